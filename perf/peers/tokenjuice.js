// Gives standard input to tokenjuice with the command and exit code, by which it picks its rule.
// It takes seconds a case, so it runs once, with its cap raised from 1,200 characters to Weir's default.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

const { PEERS, COMMAND, EXIT_CODE } = process.env;
const { reduceExecution } = await import(pathToFileURL(`${PEERS}/node_modules/tokenjuice/dist/index.js`));
const input = {
  toolName: 'exec',
  command: COMMAND,
  exitCode: Number(EXIT_CODE),
  combinedText: readFileSync(0, 'utf8'),
};
process.stdout.write((await reduceExecution(input, { maxInlineChars: 4000, recordStats: false })).inlineText);
