// Bounds the time that a user's pattern may take. One that backtracks could otherwise block timeouts and signals for
// hours.
import { setFlagsFromString } from 'node:v8';
import { createContext, Script } from 'node:vm';
import { compilePattern } from '../settings/patterns.js';
import { printErrorLine } from './io/output.js';

/** A pattern's allowance of CPU time: its start and maximum, and what each line adds to it. */
const ALLOWANCE_MS = 1000;
const MS_PER_LINE = 0.5;
/** A repeated group, or two repeats. Without either, a line is tried from each place only once. */
const MAY_BACKTRACK = /\)[*+{]|[*+{][^*+{]{0,999}[*+{]/;

const cpuMs = (): number => process.cpuUsage().user / 1000;
const context = createContext({ work: undefined });
const callWork = new Script('work()');

/** A pattern that matches nothing once it has used up its allowance of CPU time. */
class TimeLimitedPattern extends RegExp {
  private allowance = ALLOWANCE_MS;

  override test(line: string): boolean {
    if (this.allowance < 0) return false;
    this.allowance = Math.min(ALLOWANCE_MS, this.allowance + MS_PER_LINE);
    let matches: boolean | undefined;
    let started = 0;
    context.work = (): void => {
      started = cpuMs();
      matches = super.test(line);
      this.allowance -= cpuMs() - started;
    };
    // A busy machine may let the timeout pass while the pattern has hardly run. It then gets another try.
    while (matches === undefined && this.allowance >= 0) {
      started = cpuMs();
      try {
        callWork.runInContext(context, { timeout: ALLOWANCE_MS });
      } catch {
        this.allowance -= cpuMs() - started;
      }
    }
    if (this.allowance < 0) printErrorLine(`the pattern ${this.source} backtracks too much, and is no longer used`);
    return matches ?? false;
  }
}

/** V8's linear engine takes no lookarounds, back-references, Unicode classes or long counts. */
function hasLinearForm({ source, flags }: RegExp): boolean {
  try {
    return Boolean(new RegExp(source, `${flags}l`));
  } catch {
    return false;
  }
}

/** Compiles a pattern so that matching always ends: by V8's linear engine if possible, or else with a time limit. */
export function compileBounded(given: string | RegExp): RegExp {
  setFlagsFromString('--enable-experimental-regexp-engine');
  setFlagsFromString('--enable-experimental-regexp-engine-on-excessive-backtracks');
  const pattern = compilePattern(given);
  const repeats = pattern.source.replace(/\\[pPu]\{[^\\}]*\}|\\./g, '.');
  if (!hasLinearForm(pattern)) return MAY_BACKTRACK.test(repeats) ? new TimeLimitedPattern(pattern) : pattern;
  // V8 caches by source, and would reuse what it compiled when the setting was checked, before the flags were set.
  return new RegExp(`(?:${pattern.source})`, pattern.flags);
}
