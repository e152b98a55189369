// How many of a source file's top-level definitions its digest names. Universal Ctags says what the file defines.
//
//   node perf/outline.js [--budget 12000] FILE...
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { compact } from '../dist/index.js';

const { values, positionals: files } = parseArgs({
  allowPositionals: true,
  options: { budget: { type: 'string', default: '12000' } },
});
if (files.length === 0) {
  console.error('usage: node perf/outline.js [--budget N] FILE...');
  process.exit(2);
}

function definitionsIn(file, lines) {
  const tags = execFileSync('ctags', ['-f', '-', '--excmd=number', '--extras=-{anonymous}', resolve(file)], {
    encoding: 'utf8',
    maxBuffer: 1 << 28,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return tags
    .split('\n')
    .filter(Boolean)
    .map((tag) => tag.split('\t'))
    .map(([name, , line]) => ({ name, line: parseInt(line), text: lines[parseInt(line) - 1] }))
    .filter(({ text }) => /^[^\s/*]/.test(text));
}

let missed = 0;
for (const file of files) {
  const source = readFileSync(file, 'utf8');
  const lines = source.split(/\r?\n/);
  const { text, kind } = await compact(source, { path: file, budget: Number(values.budget) });
  const shown = new Set(text.split('\n'));
  const listed = new Set(text.match(/^\[… also defined.*/m)?.[0].match(/[\w$]+[!?]? \d+/g));
  const definitions = definitionsIn(file, lines);
  const unquoted = definitions.filter(({ text }) => !shown.has(text));
  const unnamed = unquoted.filter(({ name, line }) => !listed.has(`${name} ${line}`));
  console.log(
    `${file}: ${kind}, ${lines.length - 1} lines, ${source.length} → ${text.length} chars; ` +
      `${definitions.length - unnamed.length} of ${definitions.length} named, ${definitions.length - unquoted.length} by their line`,
  );
  for (const { line, text } of unnamed.slice(0, 8)) console.log(`    missed ${line}: ${text.slice(0, 100)}`);
  missed += unnamed.length;
}
process.exitCode = missed === 0 ? 0 : 1;
