// Defines what a command is, and parses its flags.
import { parseArgs, type ParseArgsConfig } from 'node:util';
import { flagOf, readSettings, type Settings, UsageError, type Values } from '../settings/setting.js';

export interface Command<Table extends Settings = Settings> {
  settings: Table;
  /** Whether flags end at the first other word, because the rest is a command line of its own. */
  wraps?: boolean;
  /** The most words that may follow besides flags. */
  maxOperands: number;
  /** Returns the exit code. */
  run(values: Values<Table>, operands: string[]): Promise<number>;
}

export function defineCommand<Table extends Settings>(command: Command<Table>): Command<Table> {
  return command;
}

interface Parsed {
  /** What to print instead of running the command. */
  infoFlag: 'help' | 'version' | undefined;
  values: Values<Settings>;
  operands: string[];
}

export function parseCommandLine({ settings, wraps, maxOperands }: Command, args: string[]): Parsed {
  const options: NonNullable<ParseArgsConfig['options']> = {
    help: { type: 'boolean', short: 'h' },
    version: { type: 'boolean' },
  };
  for (const [name, setting] of Object.entries(settings)) {
    const flag = flagOf(name, setting);
    if (flag)
      options[flag] = { type: setting.type === 'switch' ? 'boolean' : 'string', multiple: setting.type === 'patterns' };
  }
  // Not strict, so that a value may start with a dash (`--exit-code -9`) and each error can be named in one line.
  const config = { options, strict: false, tokens: true } as const;
  const wrapped = wraps ? parseArgs({ ...config, args }).tokens.find(({ kind }) => kind === 'positional') : undefined;
  const own = args.slice(0, wrapped?.index);
  const { values: flags, positionals, tokens } = parseArgs({ ...config, args: own });
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    if (!Object.hasOwn(options, token.name)) throw new UsageError(`unknown flag ${token.rawName}`);
    if (options[token.name]!.type === 'string' && token.value === undefined)
      throw new UsageError(`${token.rawName} needs a value`);
  }
  const operands = [...positionals, ...args.slice(own.length)];
  if (operands.length > maxOperands)
    throw new UsageError(`unexpected argument ${JSON.stringify(operands[maxOperands])}`);
  const infoFlag = (['help', 'version'] as const).find((flag) => flags[flag] === true);
  return { infoFlag, values: infoFlag ? {} : readSettings(settings, process.env, flags), operands };
}
