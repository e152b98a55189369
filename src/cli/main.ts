#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { packageFile } from '../packages/own-files.js';
import { UsageError } from '../settings/setting.js';
import { parseCommandLine } from './command.js';
import { COMMANDS, DEFAULT_COMMAND } from './commands.js';
import { causeOf, print, printError } from './output.js';

async function main(args: string[]): Promise<number> {
  const [name = ''] = args;
  const named = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  const entry = named ?? DEFAULT_COMMAND;
  const { command } = await entry.load();
  const { help, version, values, operands } = parseCommandLine(command, named ? args.slice(1) : args);
  if (help) print((await import('./help.js')).helpText(entry, command.settings));
  else if (version) print(`${JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version}\n`);
  else return command.run(values, operands);
  return 0;
}

main(process.argv.slice(2)).then(
  (code) => (process.exitCode = code),
  (error: unknown) => {
    const isUsage = error instanceof UsageError;
    printError(`weir: ${causeOf(error)}${isUsage ? ' (see --help)' : ''}\n`);
    process.exitCode = isUsage ? 2 : 1;
  },
);
