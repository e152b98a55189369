import { KINDS } from './kinds.js';
import type { Settings } from './setting.js';

/** How any output is read and shortened. */
export const READING_SETTINGS = {
  budget: {
    type: 'integer',
    value: 'N',
    default: 4000,
    min: 300,
    legacy: 'TOOL_SLIM_MAX_CHARS',
    help: 'The most characters that a digest may have',
  },
  kind: { type: 'text', value: 'K', choices: KINDS, help: 'What the input is, where Weir should not guess' },
  focus: { type: 'text', value: 'TEXT', help: 'Words to look for: lines that contain them rank higher' },
  intent: {
    type: 'text',
    value: 'TEXT',
    hasVariable: false,
    help: 'What the agent is doing, in free text: related lines rank higher, but never above a failure',
  },
  keepPatterns: {
    type: 'patterns',
    flag: 'keep-pattern',
    value: 'REGEX',
    help: 'Show log lines that match before all others (repeat the flag for more)',
  },
  dropPatterns: {
    type: 'patterns',
    flag: 'drop-pattern',
    value: 'REGEX',
    help: 'Leave out log lines that match (repeat the flag for more)',
  },
  encoding: { type: 'encoding', value: 'E', help: 'The encoding of the input, if not UTF-8' },
} as const satisfies Settings;

/** The reading settings, and those that describe where the output came from. */
export const ENGINE_SETTINGS = {
  ...READING_SETTINGS,
  command: { type: 'text', value: 'TEXT', hasVariable: false, help: 'The command that printed the input' },
  exitCode: { type: 'integer', value: 'N', hasVariable: false, help: 'Its exit code, for the digest to show' },
  path: { type: 'text', value: 'PATH', hasVariable: false, help: 'The file that piped input came from, as a hint' },
  firstLine: {
    type: 'integer',
    value: 'N',
    min: 1,
    hasVariable: false,
    help: "The file's own number for the first line of an excerpt of source or prose",
  },
} as const satisfies Settings;

export const OUTPUT_SETTINGS = {
  json: { type: 'switch', hasVariable: false, help: 'Print JSON' },
} as const satisfies Settings;
