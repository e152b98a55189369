import fc from 'fast-check';
import t from 'tap';
import { PIECES, word } from '../readers/samples.js';
import { lines, seeded } from '../support/index.js';

const record = (i) => ({ name: word(i), size: (i * 37) % 900, state: 'ready' });
const row = (i) => [word(i), word(i % 5), (i * 37) % 900];
const padded = (cells) =>
  cells
    .map((cell) => String(cell).padEnd(12))
    .join('')
    .trimEnd();

/** For every kind: what opens and closes its output, and the piece with a given index. */
export const OUTPUTS = {
  ...Object.fromEntries(Object.entries(PIECES).map(([kind, piece]) => [kind, { piece }])),
  log: { piece: (i) => `/app/${word(i)}.js\n  ${i + 1}:1  error  ${word(i)} is not ${word(i + 1)}` },
  json: { head: '[', piece: (i) => `${JSON.stringify(record(i))},`, tail: '{}]' },
  jsonl: { piece: (i) => JSON.stringify(record(i)) },
  csv: { head: 'name,owner,size\n', piece: (i) => row(i).join(',') },
  table: { head: `${padded(['NAME', 'OWNER', 'SIZE'])}\n`, piece: (i) => padded(row(i)) },
  tree: { head: 'items:\n', piece: (i) => `- name: ${word(i)}\n  spec:\n    image: ${word(i)}:${i % 90}` },
  html: {
    head: '<!doctype html><html><body>',
    piece: (i) => `<h2>About ${word(i)}</h2><p>It tells how ${word(i)} is set up.</p>`,
  },
  text: { piece: (i) => `${word(i)} ${word(i * 3)} ${word(i * 7)}` },
  mixed: {
    head: 'HTTP/1.1 200 OK\nContent-Type: application/json\n\n[',
    piece: (i) => `${JSON.stringify(record(i))},`,
    tail: '{}]',
  },
  binary: { piece: (i) => `\0\0\0\x01\x02\x03\0\0${word(i)}\0\x04\x05\0` },
};

export function outputOf(kind, count, first = 0) {
  const { head = '', piece, tail = '' } = OUTPUTS[kind];
  return head + lines(count, (index) => piece(first + index)) + tail;
}

export const holds = (name, runs, ...property) =>
  t.test(name, (t) =>
    t.resolves(
      fc.assert(fc.asyncProperty(...property), { ...seeded(runs), endOnFailure: true, includeErrorInReport: true }),
    ),
  );
