// Declares, checks and reads settings. The other files in this folder are tables of them.
import { compilePattern } from './patterns.js';

/** A wrong option, flag or variable. The command answers it with exit code 2. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

/** One setting, declared once for the library's checks, its flag, its variable, the help and the docs. */
export interface Setting {
  type: keyof ValueTypes;
  help: string;
  default?: string | number | boolean;
  /** The placeholder for the value in the help, such as N. */
  value?: string;
  min?: number;
  choices?: readonly string[];
  /** The flag without its dashes, if not the setting's name in lower case with dashes. */
  flag?: string;
  /**
   * `hasVariable` is false for a fact about one run. `hasFlag` is false for a secret, or where a flag would make no
   * sense.
   */
  hasVariable?: false;
  hasFlag?: false;
  /** The equivalent variable of tool-output-compactor. Weir's own variable overrides it. */
  legacy?: string;
}

interface ValueTypes {
  text: string;
  integer: number;
  number: number;
  switch: boolean;
  patterns: (string | RegExp)[];
  encoding: string;
}

export type Settings = Record<string, Setting>;

type ValueOf<S extends Setting> = S extends { choices: readonly (infer Choice)[] } ? Choice : ValueTypes[S['type']];

export type Values<Table extends Settings> = {
  [Name in keyof Table]: ValueOf<Table[Name]> | (Table[Name] extends { default: unknown } ? never : undefined);
};

const SWITCH_WORDS: Record<string, boolean> = {
  ...{ 1: true, true: true, yes: true, on: true },
  ...{ 0: false, false: false, no: false, off: false },
};

function succeeds(attempt: () => unknown): boolean {
  try {
    attempt();
    return true;
  } catch {
    return false;
  }
}

/** An empty pattern would match every line. */
const isPattern = (value: unknown): boolean =>
  value instanceof RegExp || (typeof value === 'string' && value !== '' && succeeds(() => compilePattern(value)));
const toNumber = (text: string): number => (text.trim() === '' ? NaN : Number(text));

const TYPES: Record<
  keyof ValueTypes,
  { expected: string; parse(text: string): unknown; accepts(value: unknown): boolean }
> = {
  text: { expected: 'text', parse: String, accepts: (value) => typeof value === 'string' },
  integer: { expected: 'a whole number', parse: toNumber, accepts: Number.isSafeInteger },
  number: { expected: 'a number', parse: toNumber, accepts: Number.isFinite },
  switch: {
    expected: 'true or false',
    parse: (text) => SWITCH_WORDS[text.trim().toLowerCase()],
    accepts: (value) => typeof value === 'boolean',
  },
  patterns: {
    expected: "regular expressions in JavaScript's dialect (not empty, and with no POSIX class)",
    parse: (text) => text.split(/\r?\n/).filter((line) => line.trim() !== ''),
    accepts: (value) => Array.isArray(value) && value.every(isPattern),
  },
  encoding: {
    expected: 'the label of an encoding, such as utf-16le or latin1',
    parse: String,
    accepts: (value) => typeof value === 'string' && succeeds(() => new TextDecoder(value)),
  },
};

const kebabCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

export function flagOf(name: string, setting: Setting): string | undefined {
  return setting.hasFlag === false ? undefined : (setting.flag ?? kebabCase(name));
}

export function variableOf(name: string, setting: Setting): string | undefined {
  return setting.hasVariable === false ? undefined : `WEIR_${kebabCase(name).replaceAll('-', '_').toUpperCase()}`;
}

function isValid({ type, min = -Infinity, choices }: Setting, value: unknown): boolean {
  return TYPES[type].accepts(value) && !((value as number) < min) && (choices?.includes(value as string) ?? true);
}

function check(setting: Setting, label: string, value: unknown, given: unknown = value): unknown {
  if (isValid(setting, value)) return value;
  const { type, min, choices } = setting;
  const expected = choices
    ? `one of ${choices.join(', ')}`
    : TYPES[type].expected + (min === undefined ? '' : ` of at least ${min}`);
  throw new UsageError(`${label} must be ${expected}, not ${JSON.stringify(String(given))}`);
}

/** Throws if a value that the table declares is wrong. */
export function checkValues(table: Settings, values: object): void {
  for (const [name, value] of Object.entries(values)) {
    if (value !== undefined && Object.hasOwn(table, name)) check(table[name]!, name, value);
  }
}

type Flags = Record<string, string | boolean | (string | boolean)[] | undefined>;

function readSetting(name: string, setting: Setting, env: NodeJS.ProcessEnv, flags: Flags): unknown {
  const { parse } = TYPES[setting.type];
  const flag = flagOf(name, setting);
  const given = flag === undefined ? undefined : flags[flag];
  if (given !== undefined) return check(setting, `--${flag}`, typeof given === 'string' ? parse(given) : given, given);
  const variable = variableOf(name, setting);
  const text = variable && env[variable];
  if (text) return check(setting, variable, parse(text), text);
  // tool-output-compactor ignores an invalid value, so users may have one set. It is ignored here too.
  const legacy = setting.legacy && env[setting.legacy];
  return legacy && isValid(setting, parse(legacy)) ? parse(legacy) : setting.default;
}

/** Each setting from its flag, or else its variable, or else its default. */
export function readSettings<Table extends Settings>(
  table: Table,
  env: NodeJS.ProcessEnv,
  flags: Flags = {},
): Values<Table> {
  const entries = Object.entries(table).map(([name, setting]) => [name, readSetting(name, setting, env, flags)]);
  return Object.fromEntries(entries) as Values<Table>;
}

/** A timer with a longer delay would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Converts a setting in seconds to a delay that a timer accepts. */
export const timerMs = (seconds: number): number => Math.min(seconds * 1000, MAX_TIMER_MS);
