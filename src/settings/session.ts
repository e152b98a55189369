import { READING_SETTINGS } from './engine.js';
import type { Settings } from './setting.js';

const { keepPatterns, dropPatterns } = READING_SETTINGS;
const { default: USUAL_BUDGET, ...budget } = READING_SETTINGS.budget;

/** Below this many tokens, the default budget shrinks with the window. */
const SMALL_WINDOW = 32_000;
/** A smaller digest has little room beside its header and the path of its saved copy. */
const MIN_DEFAULT_BUDGET = 1000;

export const defaultBudget = (window = Infinity): number =>
  Math.max(MIN_DEFAULT_BUDGET, Math.floor(USUAL_BUDGET * Math.min(1, window / SMALL_WINDOW)));

export const AUDIT_SETTINGS = {
  audit: { type: 'text', value: 'FILE', help: 'The audit log, which has one JSON line for each decision' },
} as const satisfies Settings;

/** The session's settings that have the same type as a flag and as a library option. */
export const SESSION_VALUES = {
  enabled: {
    type: 'switch',
    default: true,
    hasFlag: false,
    legacy: 'TOOL_SLIM_ENABLED',
    help: 'Set to false to pass every result as it is',
  },
  budget: { ...budget, help: `${budget.help}. Default: ${USUAL_BUDGET}, or less in a window under ${SMALL_WINDOW}` },
  keepPatterns,
  dropPatterns,
  minSaving: {
    type: 'integer',
    value: 'N',
    default: 0,
    min: 0,
    legacy: 'TOOL_SLIM_MIN_SAVING_CHARS',
    help: 'Pass a result that is over its budget by less than this',
  },
  dedupe: {
    type: 'switch',
    default: true,
    hasFlag: false,
    legacy: 'TOOL_SLIM_DEDUP',
    help: 'Set to false to send repeats and polls in full',
  },
  dedupeMinChars: {
    type: 'integer',
    value: 'N',
    default: 4000,
    min: 0,
    legacy: 'TOOL_SLIM_DEDUP_MIN_CHARS',
    help: 'The smallest result, in characters, whose repeat becomes a stub',
  },
  dedupeWindow: {
    type: 'integer',
    value: 'N',
    default: 50,
    min: 0,
    legacy: 'TOOL_SLIM_DEDUP_WINDOW',
    help: 'How many results a session remembers',
  },
  explainMarkers: {
    type: 'switch',
    default: true,
    hasFlag: false,
    help: 'Set to false to add nothing about markers to the system prompt',
  },
  window: {
    type: 'integer',
    value: 'TOKENS',
    min: 2000,
    help: "The model's context, within which old results are pruned. A host's own figure counts if it is lower",
  },
  prune: {
    type: 'switch',
    default: true,
    hasFlag: false,
    help: 'Set to false to leave old results in a context that is nearly full',
  },
  keep: { type: 'text', value: 'FOLDER', help: 'Save output that is shortened here, and name the file in its digest' },
  keepMegabytes: { type: 'number', value: 'N', default: 200, min: 0, help: 'The cap on the size of saved output' },
  keepDays: { type: 'number', value: 'N', default: 7, min: 0, help: 'The cap on the age of saved output' },
  ...AUDIT_SETTINGS,
  auditMegabytes: { type: 'number', value: 'N', default: 10, min: 0, help: 'The cap on the size of the audit log' },
  logDecisions: { type: 'switch', legacy: 'TOOL_SLIM_AUDIT', help: 'Also write each audit record to stderr' },
} as const satisfies Settings;

export const SESSION_SETTINGS = {
  ...SESSION_VALUES,
  policy: {
    type: 'text',
    value: 'RULES',
    help: 'Rules by tool, such as "read_file=8000,mcp_*=2x,notes=whole,Bash=terminal"',
  },
} as const satisfies Settings;

export const PROFILE_SETTINGS = {
  host: {
    type: 'text',
    value: 'NAME',
    default: 'hermes',
    // A variable would reach the server that a host's plugin starts.
    hasVariable: false,
    choices: ['hermes', 'generic'],
    help: 'Whose tools the calls come from',
  },
} as const satisfies Settings;
