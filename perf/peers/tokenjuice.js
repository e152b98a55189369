// Gives standard input to tokenjuice with the command and exit code, by which it picks its rule.
// On Node 20 it takes ten seconds and more for a large log, so compare on Node 24.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

const { PEERS, COMMAND, EXIT_CODE, BUDGET } = process.env;
const { reduceExecution } = await import(pathToFileURL(`${PEERS}/node_modules/tokenjuice/dist/index.js`));
const input = {
  toolName: 'exec',
  command: COMMAND,
  exitCode: Number(EXIT_CODE),
  combinedText: readFileSync(0, 'utf8'),
};
process.stdout.write((await reduceExecution(input, { maxInlineChars: Number(BUDGET), recordStats: false })).inlineText);
