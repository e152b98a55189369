// The settings of `weir run` and `weir tail`.
import type { Settings } from './setting.js';

const UPDATE_SETTINGS = {
  interval: { type: 'number', value: 'S', default: 2, min: 0, help: 'Seconds between updates of routine output' },
} as const satisfies Settings;

export const RUN_SETTINGS = {
  follow: { type: 'switch', hasVariable: false, help: 'Print updates while the command runs' },
  ...UPDATE_SETTINGS,
  timeout: {
    type: 'number',
    value: 'S',
    min: 0,
    help: 'End the command and all that it started after this many seconds, and exit 124 (0 for no limit)',
  },
  // No variable: WEIR_KEEP is the folder in which sessions keep results.
  keep: {
    type: 'text',
    value: 'PATH',
    hasVariable: false,
    help: 'Also write the whole output to this file, or to a new file in this folder',
  },
} as const satisfies Settings;

const SECONDS = { type: 'number', value: 'S', min: 0, hasVariable: false } as const;

export const TAIL_SETTINGS = {
  ...UPDATE_SETTINGS,
  fromEnd: { type: 'switch', hasVariable: false, help: 'Skip what the files hold at the start' },
  until: {
    type: 'patterns',
    value: 'REGEX',
    hasVariable: false,
    help: 'Wait for a line that matches, print one digest and exit (repeat the flag for more)',
  },
  untilQuiet: { ...SECONDS, help: 'Wait until nothing has come for this many seconds, print one digest and exit' },
  timeout: { ...SECONDS, help: 'Stop after this many seconds, and exit 124 (0 for no limit)' },
} as const satisfies Settings;

/** The settings for waiting, under the names that the library's options have. */
export const UNTIL_OPTIONS = {
  pattern: TAIL_SETTINGS.until,
  quiet: TAIL_SETTINGS.untilQuiet,
  timeout: TAIL_SETTINGS.timeout,
} satisfies Settings;
