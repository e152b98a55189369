import t from 'tap';
import { createSession } from '../../dist/index.js';
import { lines } from '../support/index.js';
import { Agent } from './guard/agent.js';
import { python, terminal } from './support.js';

const outputOf = async (command, output, more) =>
  JSON.parse((await createSession().compact(terminal(command, output, {}, more))).text).output;

t.test('the map of a first page goes on from the disk, if the page matches the file there', async (t) => {
  const file = `${python(100)}class Ledger:\n    def post(self):\n        return "on disk only"\n`;
  const page = (text) => () => ({ content: lines(600, (at) => `${at + 1}|${text.split('\n')[at]}`), truncated: true });
  const read = async (text, remote) => {
    const agent = Object.assign(new Agent(t, { 'a.py': file }), { remote, intent: 'What does Ledger do?' });
    return (await agent.call('read_file', { path: 'a.py' }, page(text))).content;
  };
  const local = await read(file);
  t.match(local, 'Ledger 1201-1203 (post 1202-1203)]');
  t.notMatch(local, 'on disk only');
  for (const content of [await read(file, true), await read(file.replaceAll('weigh', 'scale'))])
    t.match(content, /map of lines 1-600, .*price_49 from 589\]/);
});

t.test('a method that the intent names is whole, under its class', async (t) => {
  const methods = python(100).replace(/^(?=.)/gm, '    ');
  const output = await outputOf('cat a.py', `class Shop:\n${methods}`, { intent: 'Fix Shop.price_70' });
  t.match(output, '\nclass Shop:\n');
  t.match(output, `\n${methods.split('\n\n')[70]}\n`);
});

t.test('a large diff names every file, and shows whole hunks', async (t) => {
  const hunk = (file) =>
    `@@ -1,2 +1,22 @@\n a\n${lines(20, (at) => `+rate_${file}_${at} = lookup(${at}, "${file}")`)} b\n`;
  const section = (file) =>
    `diff --git a/m${file}.py b/m${file}.py\n--- a/m${file}.py\n+++ b/m${file}.py\n${hunk(file)}`;
  const output = await outputOf('git diff', Array.from({ length: 40 }, (_, file) => section(file)).join(''));
  t.ok(output.length <= 6000);
  t.match(output, '\n@@ ');
  for (let file = 0; file < 40; file++) {
    t.match(output, `m${file}.py +20 -0 (${file * 26 + 1}-${file * 26 + 26})`);
    t.equal(output.includes(section(file)), output.includes(`+rate_${file}_`));
  }
});

t.test('an answer takes a form that loses nothing, if one is small enough', async (t) => {
  const folder = 'packages/shop/src/main/billing/';
  const hits = lines(200, (at) => `${folder}m${at >> 3}.py:${at + 1}:rate = ${at}`);
  const grouped = lines(200, (at) => `${at % 8 ? '' : `m${at >> 3}.py\n`}${at + 1}:rate = ${at}`);
  const relative = `paths are relative to ${folder}]\n`;
  t.equal(
    await outputOf('grep -rn rate .', hits),
    `[weir: all 200 lines · hits grouped under their file · ${relative}${grouped}`,
  );
  const paths = lines(300, (at) => `${folder}m${at}.py`);
  t.equal(await outputOf('git ls-files', paths), `[weir: all 300 lines · ${relative}${paths.replaceAll(folder, '')}`);

  const rows = [['id', 'note', 'seats'], ...Array.from({ length: 150 }, (_, at) => [at, at % 9 ? 'a b' : '', at % 7])];
  const table = (bar) => lines(rows.length, (at) => rows[at].map((cell) => `${cell}`.padEnd(30)).join(bar));
  const padded = table(' | ').replace('\n', `\n${'-'.repeat(31)}+${'-'.repeat(32)}+${'-'.repeat(31)}\n`);
  t.match(
    await outputOf('psql -c select', padded),
    lines(150, (at) => rows[at + 1].join(' | ').replace('|  |', '| |')),
  );
  t.notMatch(await outputOf('./report', table('  ')), '[weir: all', 'only its place shows an empty cell');

  const data = Array.from({ length: 150 }, (_, id) => ({ id, tags: ['a  "b"', 'c'] }));
  t.equal(await outputOf('./export', JSON.stringify(data, null, 4)), JSON.stringify(data));
});
