// Times Weir beside a baseline, and reads its peak memory, on large inputs of several shapes.
//
//   node perf/speed.js [--megabytes N] [--runs N] [--only SHAPE] [CORPUS...]
//
// The log is made of the corpora's outputs, over and over with other digits.
import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { BIN, casesIn, measure, median, OWN_CORPORA, printTable } from './support/measure.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    megabytes: { type: 'string', default: '100' },
    runs: { type: 'string', default: '3' },
    only: { type: 'string' },
  },
});
const folder = mkdtempSync(join(tmpdir(), 'weir-speed-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
const file = join(folder, 'input');

const below = (limit) => Math.floor(Math.random() * limit);
const word = () => (1e6 + below(1e10)).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
const batch = (make) => () => Array.from({ length: 1000 }, make).join('');
const logs = (positionals.length > 0 ? positionals : OWN_CORPORA.filter((set) => set.endsWith('runs')))
  .flatMap(casesIn)
  .map((one) => readFileSync(one.file, 'utf8'));

function nextLog(turn) {
  const shift = below(10);
  return `${logs[turn % logs.length].replace(/(?<!\[[\d;]*)\d/g, (digit) => (Number(digit) + shift) % 10)}\n`;
}

const record = () =>
  JSON.stringify({
    id: below(1e9),
    user: word(),
    state: 'done',
    cost: below(1e5) / 7,
    tags: ['x'],
    geo: { zip: `${below(1e5)}` },
  });

const GREP = ['grep', ['grep', '-aciE', 'error|exception|traceback|fail|warn|denied|fatal|panic|timeout', file]];
const PARSE = ['JSON.parse', [process.execPath, '-e', 'JSON.parse(fs.readFileSync(process.argv[1], "utf8"))', file]];
const START = ['an empty Node program', [process.execPath, '-e', '']];

const SHAPES = {
  log: { piece: nextLog, baseline: GREP },
  'every line a new error': { piece: batch(() => `ERROR ${word()} lost ${word()} at ${word()}\n`), baseline: GREP },
  'timed lines, none alike': {
    piece: batch(() => `10:20:${10 + below(50)} ${word()} took ${word()}\n`),
    baseline: GREP,
  },
  'an access log': {
    piece: batch(() => `10.0.0.${below(255)} "GET /users/${below(1e5)} HTTP/1.1" ${below(100) ? 200 : 502} 512\n`),
    baseline: GREP,
  },
  'one line': { piece: batch(() => 'and so on '), baseline: GREP },
  'progress redraws': { piece: batch(() => `\r\x1b[K${below(100)}% [====>   ]`), baseline: GREP },
  binary: { piece: () => randomBytes(1 << 16), baseline: GREP },
  'JSON records': { start: '[', piece: batch(() => `${record()},`), end: '{}]', baseline: PARSE },
  'JSON, one string': { start: '{"output":"', piece: batch(() => 'tick\\n'), end: '"}', baseline: PARSE },
  'JSON, every key new': { start: '{', piece: batch(() => `"${word()}":0,`), end: '"end":0}', baseline: GREP },
  'JSON Lines': { piece: batch(() => `${record()}\n`), baseline: GREP },
  'a 50 KB log': { piece: batch(() => `INFO ${word()} took ${below(999)} ms\n`), bytes: 5e4, baseline: START },
};

const rows = Object.entries(SHAPES)
  .filter(([name]) => name === (flags.only ?? name))
  .map(([name, { start = '', piece, end = '', bytes = flags.megabytes * 1e6, baseline }]) => {
    writeFileSync(file, start);
    for (let turn = 0; statSync(file).size < bytes; turn++) appendFileSync(file, piece(turn));
    appendFileSync(file, end);
    const run = (argv) => measure(argv, { env: { LC_ALL: 'C' } });
    const pairs = Array.from({ length: flags.runs }, () => [run([process.execPath, BIN, file]), run(baseline[1])]);
    if (!pairs.every(([own]) => own.ok)) throw new Error(`Weir failed on: ${name}`);
    const ratio = median(pairs.map(([own, other]) => own.seconds / other.seconds));
    const peak = Math.max(...pairs.map(([own]) => own.megabytes));
    // grep exits 1 when it finds nothing, and JSON.parse fails on more text than a string can hold.
    const hasBaseline = baseline === GREP || pairs.every(([, other]) => other.ok);
    return [
      name,
      median(pairs.map(([own]) => own.seconds)).toFixed(2),
      hasBaseline ? `${ratio.toFixed(2)}× ${baseline[0]}` : `${baseline[0]} failed`,
      Math.round(peak),
    ];
  });
printTable([['Input', 'Seconds', 'Ratio', 'Peak MB'], ...rows]);
