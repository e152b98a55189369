#!/usr/bin/env node
// The entry point of the `weir` command.
import { readFileSync } from 'node:fs';
import { type Settings, UsageError, type Values } from '../settings/setting.js';
import { parseCommandLine } from './command.js';
import { COMMANDS, DEFAULT_COMMAND } from './commands.js';
import { causeOf, printErrorLine, flushOutput, print } from './io/output.js';
import { stopCode } from './stop.js';

async function version(): Promise<string> {
  const { packageFile } = await import('../packages/own-files.js');
  return JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version;
}

async function boundPatterns(settings: Settings, values: Values<Settings>): Promise<void> {
  for (const [name, { type }] of Object.entries(settings)) {
    const given = values[name] as string[] | undefined;
    if (given === undefined || type !== 'patterns') continue;
    const { compileBounded } = await import('./patterns.js');
    values[name] = given.map(compileBounded);
  }
}

async function main(args: string[]): Promise<number> {
  const [name = ''] = args;
  const named = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  const entry = named ?? DEFAULT_COMMAND;
  const { command } = await entry.load();
  const { infoFlag, values, operands } = parseCommandLine(command, named ? args.slice(1) : args);
  if (infoFlag) {
    print(infoFlag === 'help' ? (await import('./help.js')).helpText(entry, command.settings) : `${await version()}\n`);
    return 0;
  }
  await boundPatterns(command.settings, values);
  return command.run(values, operands);
}

function fail(error: unknown): number {
  const isUsage = error instanceof UsageError;
  printErrorLine(`${causeOf(error)}${isUsage ? ' (see --help)' : ''}`);
  return isUsage ? 2 : 1;
}

// Node would print the line that threw, which in this bundle is pages long.
process.on('uncaughtException', (error) => process.exit(fail(error)));

void main(process.argv.slice(2))
  .catch(fail)
  .then(async (code) => {
    const isWritten = await flushOutput(() => stopCode() !== undefined);
    process.exitCode = code || (isWritten ? 0 : (stopCode() ?? 1));
  });
