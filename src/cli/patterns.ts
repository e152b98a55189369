// A pattern that backtracks would hold the process for hours, deaf to its timeout and to signals.
import { setFlagsFromString } from 'node:v8';
import { createContext, Script } from 'node:vm';
import { compilePattern } from '../settings/patterns.js';
import { complain } from './io/output.js';

/** The CPU time that a watched pattern may take: this much at once, and this much more for each line. */
const ALLOWANCE_MS = 1000;
const MS_A_LINE = 0.5;
/** A repeated group, or two repeats. Without either, a line is tried from each place only once. */
const MAY_BACKTRACK = /\)[*+{]|[*+{][^*+{]{0,999}[*+{]/;

const cpuMs = (): number => process.cpuUsage().user / 1000;
const context = createContext({ work: undefined });
const callWork = new Script('work()');

/** A pattern that is given up once it has taken too long, and then matches nothing. */
class WatchedPattern extends RegExp {
  private allowance = ALLOWANCE_MS;

  override test(line: string): boolean {
    if (this.allowance < 0) return false;
    this.allowance = Math.min(ALLOWANCE_MS, this.allowance + MS_A_LINE);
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
    if (this.allowance < 0) complain(`the pattern ${this.source} backtracks too much, and is no longer used`);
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

/** The pattern in a form that ends: V8 changes to its linear engine where it can, and the rest are watched. */
export function tamed(given: string | RegExp): RegExp {
  setFlagsFromString('--enable-experimental-regexp-engine');
  setFlagsFromString('--enable-experimental-regexp-engine-on-excessive-backtracks');
  const pattern = compilePattern(given);
  const repeats = pattern.source.replace(/\\[pPu]\{[^\\}]*\}|\\./g, '.');
  if (!hasLinearForm(pattern)) return MAY_BACKTRACK.test(repeats) ? new WatchedPattern(pattern) : pattern;
  // Under its own source, V8 would hand back what it made when the setting was checked, before the flags were set.
  return new RegExp(`(?:${pattern.source})`, pattern.flags);
}
