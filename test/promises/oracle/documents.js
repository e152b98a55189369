// Files and pages whose lines and definitions are known, and output that gets no totals at all.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { word } from '../../readers/samples.js';
import { checkQuotes, counted, dice, IMITATIONS, numberIn, range, textOf } from './digest.js';

/** Checks the lists below a file: each name is on its line, and the definitions add up. */
function checkNames(lists, lines, defined, quoted) {
  for (const list of lists) {
    const [, labels, more = '0'] = /^\[… also defined \(name and line\): (.*?)(?:, and ([\d,]+) more)?\]$/.exec(list);
    const names = labels.split(', ').map((label) => /^(.*) (\d+)$/.exec(label).slice(1));
    for (const [name, line] of names) {
      assert.ok(lines[line - 1].includes(name) && !quoted.includes(Number(line)), `${name} is on hidden line ${line}`);
      assert.equal(name, defined.get(Number(line)), `line ${line} defines it`);
    }
    const hidden = [...defined.keys()].filter((line) => !quoted.includes(line));
    assert.equal(names.length + numberIn(more), hidden.length, 'every definition is counted');
  }
}

/** `part` gives the lines for an index. A line that defines a name is given as `[line, name]`. */
const document = (part, options = {}) =>
  fc.tuple(fc.integer({ min: 350, max: 700 }), dice).map(([count, roll]) => {
    const parts = range(count, (at) => part(word(at), roll(at, 1000), at)).flat();
    const lines = parts.map((line) => [line].flat()[0]);
    const defined = new Map(parts.flatMap((line, at) => (Array.isArray(line) ? [[at + 1, line[1]]] : [])));
    const check = ({ remarks, body }) => {
      const isList = (row) => row.startsWith('[… also ');
      assert.ok(['', `${defined.size} records with the same keys`].includes(remarks), remarks);
      const quoted = checkQuotes(
        // What is alike in a log has a property of its own.
        body.filter((row) => !isList(row)).map((row) => (options.kind === 'log' ? row.split('  [×')[0] : row)),
        lines,
      );
      checkNames(body.filter(isList), lines, defined, quoted);
    };
    return { name: options.path, input: textOf(lines), options, check };
  });

const python = (name, roll) => [
  [`def ${name}(value):`, name],
  ...range(1 + (roll % 3), (step) => `    value = adjust_${word(roll + step)}(value)`),
  ...['    return value', ''],
];

const sql = (name, roll, at) => [
  ...(at === 0 ? ['SET statement_timeout = 0;', ''] : []),
  ...[
    [`CREATE TABLE public.${name} (`, `public.${name}`],
    '    title character varying(80),',
    `    size numeric(${roll})`,
    ');',
    '',
  ],
  ...[
    [`CREATE VIEW public.${name}_all AS`, `public.${name}_all`],
    ' SELECT title',
    `   FROM (public.${name}`,
    '     JOIN public.users u ON ((u.id = size)));',
    '',
  ],
  ...[`COPY public.${name} (title, size) FROM stdin;`, `Ana Ruiz (sales)\t${roll}`, '\\.', ''],
  ...[`ALTER TABLE ONLY public.${name}`, `    ADD CONSTRAINT ${name}_key PRIMARY KEY (title);`, ''],
];

export const source = fc.oneof(document(python, { path: 'rules.py' }), document(sql, { path: 'dump.sql' }));

export const tree = document(
  (name, roll) => [[`${name}:`, name], `  image: ${word(roll % 5)}`, `  replicas: ${roll % 4}`],
  { path: 'services.yaml' },
);

const imitation = (roll) => IMITATIONS[roll % IMITATIONS.length];

export const prose = document(
  (name, roll) => [`## About ${name}`, '', roll % 3 ? `This part tells how ${name} is set up.` : imitation(roll), ''],
  { path: 'guide.md' },
);

export const text = document(
  (name, roll, at) => [at % 9 === 4 ? imitation(roll) : `${name} ${word(roll)} ${word(at * 7)}`],
  { kind: 'text' },
);

export const log = document(
  (name, roll, at) => [`INFO handled job ${at}`, ...(roll % 9 ? [] : [`ERROR cannot open ${name}`, imitation(roll)])],
  { kind: 'log' },
);

/** A page is quoted without its tags, and its markers count lines of that text. */
export const html = fc.integer({ min: 200, max: 700 }).map((count) => {
  const lines = range(count, (at) => [`About ${word(at)}`, `It tells how ${word(at)} is set up.`]);
  const check = ({ remarks, body }) => {
    assert.equal(remarks, 'page text without tags, scripts and menus');
    checkQuotes(body, lines.flat());
  };
  const markup = lines.map(([title, words]) => `<h2>${title}</h2><p>${words}</p>`);
  return { input: textOf(['<!doctype html><html><body>', ...markup]), options: {}, check };
});

export const binary = fc.integer({ min: 600, max: 9000 }).map((count) => {
  const input = textOf(range(count, (at) => `\0\0\0\x01\x02\x03\0\0é${word(at)}\0\x04\x05\0`));
  const size = counted(Buffer.byteLength(input), 'byte');
  const check = ({ body }) => assert.deepEqual(body, [`[… full of NUL bytes: binary data or UTF-16 text, ${size}]`]);
  return { input, options: {}, check };
});
