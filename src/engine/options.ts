// The options that the library's functions accept, and what the engine derives from them.
import type { Kind } from '../digest/digest.js';
import { readCommandLine } from '../readers/command-line.js';
import type { Hints } from '../readers/reader.js';
import { ENGINE_SETTINGS } from '../settings/engine.js';
import { compilePattern } from '../settings/patterns.js';
import { checkValues } from '../settings/setting.js';
import { Terms } from '../signals/terms.js';

export interface EngineOptions {
  /** The most characters that the digest may have: 4,000 by default, 300 at least. */
  budget?: number | undefined;
  /** The kind of input. By default Weir detects it from the hints below and from the start of the input. */
  kind?: Kind | undefined;
  /** The command that printed the input. It is shown in the header, and hints at the kind. */
  command?: string | undefined;
  /** Shown in the header in place of the command, whose arguments may hold a secret. */
  label?: string | undefined;
  exitCode?: number | undefined;
  /** The file that the input came from, as a hint at its kind. It is never opened. */
  path?: string | undefined;
  /** The agent's tool that gave the input, as a hint at its kind. */
  tool?: string | undefined;
  /** The file's own number for the first line of source code or prose that starts in the middle of a file. */
  firstLine?: number | undefined;
  /** Words to look for, in any case. Lines that contain them score higher. */
  focus?: string | undefined;
  /** What the agent is doing, in free text. Related lines score higher, but never above a failure. */
  intent?: string | undefined;
  /** Log lines that match one of these come first. A string is read as a regular expression. */
  keepPatterns?: (string | RegExp)[] | undefined;
  /** Log lines that match one of these are left out. */
  dropPatterns?: (string | RegExp)[] | undefined;
  /** The label of the input's encoding, for `TextDecoder`. UTF-8 by default. */
  encoding?: string | undefined;
}

/** Readers size their stores for at least this budget, so that a digest does not depend on the engine's own budget. */
const MIN_STORE_BUDGET = 16_000;

export function budgetOf(options: EngineOptions): number {
  return options.budget ?? ENGINE_SETTINGS.budget.default;
}

/** Checks the options, and turns them into what readers take. */
export function hintsFrom(options: EngineOptions): Hints {
  checkValues(ENGINE_SETTINGS, options);
  const { kind, command, path, tool, firstLine, focus, intent, keepPatterns, dropPatterns } = options;
  return {
    budget: Math.max(budgetOf(options), MIN_STORE_BUDGET),
    kind,
    command: readCommandLine(command),
    path,
    tool,
    hasFailed: Boolean(options.exitCode),
    firstLine,
    terms: focus || intent ? new Terms({ focus, intent, command }) : undefined,
    keep: keepPatterns?.map(compilePattern),
    drop: dropPatterns?.map(compilePattern),
  };
}
