import { compilePattern } from './patterns.js';

/** A wrong option, flag or variable. The command answers it with exit code 2. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

/** One setting, declared once for the library's checks, its flag, its variable, the help and the docs. */
export interface Setting {
  type: keyof Types;
  help: string;
  default?: string | number | boolean;
  /** What stands for the value in the help, such as N. */
  value?: string;
  min?: number;
  choices?: readonly string[];
  /** The flag without its dashes, if not the setting's name in lower case with dashes. */
  flag?: string;
  /** False for a fact about one run, which no variable should set, and for a secret, which no flag should. */
  hasVariable?: false;
  hasFlag?: false;
  /** A variable of tool-output-compactor that means the same. Weir's own wins over it. */
  legacy?: string;
}

interface Types {
  text: string;
  integer: number;
  number: number;
  switch: boolean;
  patterns: (string | RegExp)[];
  encoding: string;
}

export type Settings = Record<string, Setting>;

type ValueOf<S extends Setting> = S extends { choices: readonly (infer Choice)[] } ? Choice : Types[S['type']];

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

const TYPES: Record<keyof Types, { wants: string; parse(text: string): unknown; accepts(value: unknown): boolean }> = {
  text: { wants: 'text', parse: String, accepts: (value) => typeof value === 'string' },
  integer: { wants: 'a whole number', parse: toNumber, accepts: Number.isSafeInteger },
  number: { wants: 'a number', parse: toNumber, accepts: Number.isFinite },
  switch: {
    wants: 'true or false',
    parse: (text) => SWITCH_WORDS[text.trim().toLowerCase()],
    accepts: (value) => typeof value === 'boolean',
  },
  patterns: {
    wants: "regular expressions in JavaScript's dialect (not empty, and with no POSIX class)",
    parse: (text) => text.split(/\r?\n/).filter((line) => line.trim() !== ''),
    accepts: (value) => Array.isArray(value) && value.every(isPattern),
  },
  encoding: {
    wants: 'the label of an encoding, such as utf-16le or latin1',
    parse: String,
    accepts: (value) => typeof value === 'string' && succeeds(() => new TextDecoder(value)),
  },
};

const dashed = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

export function flagOf(name: string, setting: Setting): string | undefined {
  return setting.hasFlag === false ? undefined : (setting.flag ?? dashed(name));
}

export function variableOf(name: string, setting: Setting): string | undefined {
  return setting.hasVariable === false ? undefined : `WEIR_${dashed(name).replaceAll('-', '_').toUpperCase()}`;
}

function isValid({ type, min = -Infinity, choices }: Setting, value: unknown): boolean {
  return TYPES[type].accepts(value) && !((value as number) < min) && (choices?.includes(value as string) ?? true);
}

function check(setting: Setting, label: string, value: unknown, given: unknown = value): unknown {
  if (isValid(setting, value)) return value;
  const { type, min, choices } = setting;
  const wants = choices
    ? `one of ${choices.join(', ')}`
    : TYPES[type].wants + (min === undefined ? '' : ` of at least ${min}`);
  throw new UsageError(`${label} must be ${wants}, not ${JSON.stringify(String(given))}`);
}

/** Throws if a value that the table declares is wrong. */
export function checkValues(table: Settings, values: object): void {
  for (const [name, value] of Object.entries(values)) {
    if (value !== undefined && Object.hasOwn(table, name)) check(table[name]!, name, value);
  }
}

type Flags = Record<string, string | boolean | (string | boolean)[] | undefined>;

function readOne(name: string, setting: Setting, env: NodeJS.ProcessEnv, flags: Flags): unknown {
  const { parse } = TYPES[setting.type];
  const flag = flagOf(name, setting);
  const given = flag === undefined ? undefined : flags[flag];
  if (given !== undefined) return check(setting, `--${flag}`, typeof given === 'string' ? parse(given) : given, given);
  const variable = variableOf(name, setting);
  const text = variable && env[variable];
  if (text) return check(setting, variable, parse(text), text);
  // The older plugin falls back to its default on a value that it cannot read, so such a value may be lying about.
  const legacy = setting.legacy && env[setting.legacy];
  return legacy && isValid(setting, parse(legacy)) ? parse(legacy) : setting.default;
}

/** Each setting from its flag, or else its variable, or else its default. */
export function readSettings<Table extends Settings>(
  table: Table,
  env: NodeJS.ProcessEnv,
  flags: Flags = {},
): Values<Table> {
  const entries = Object.entries(table).map(([name, setting]) => [name, readOne(name, setting, env, flags)]);
  return Object.fromEntries(entries) as Values<Table>;
}

/** A timer cannot be set for longer, and would go off at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** A setting in seconds, as a timer takes it. */
export const timerMs = (seconds: number): number => Math.min(seconds * 1000, MAX_TIMER_MS);
