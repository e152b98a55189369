// Features that change no score in perf/ablation.js, each with the fault that a digest has without it.
import t from 'tap';
import { compact } from '../../dist/index.js';
import { lines, routine } from '../support/index.js';
import { word } from './samples.js';
import { includesAll } from './support.js';

const digest = async (input, budget, options) => (await compact(input, { budget, ...options })).text;
const edit = (path, before, after) =>
  `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -1,1 +1,1 @@\n-${before}\n+${after}`;

t.test('trace, libraryFrame: a trace that lies in libraries alone still says where', async (t) => {
  const trace = ['Traceback (most recent call last):', '  File "/usr/lib/python3.11/ssl.py", line 9, in read'];
  const input = `${routine(300)}${trace.join('\n')}\n    return self.raw.read()\nTimeoutError: read\n${routine(300)}`;
  includesAll(t, await digest(input, 2000, { exitCode: 1 }), trace);
});

t.test('faultyCode: the line that a runner points at is shown', async (t) => {
  const source = `${lines(12, (index) => `        ${word(index)} = load()`)}>       total = bill(cart)\n`;
  const input = `${routine(300)}${source}E       KeyError: 'vat'\n${routine(300)}`;
  t.match(await digest(input, 400, { exitCode: 1 }), '>       total = bill(cart)');
});

t.test('listPosition: notable commits of long ago leave room for the newest, and for the first', async (t) => {
  const subject = (index) => `${index < 100 || index >= 200 ? 'Move' : 'Revert'} ${word(index)}`;
  const log = lines(300, (index) => `${(0xa000000 + index * 99_991).toString(16)} ${subject(index)}`);
  includesAll(t, await digest(log, 1200, { command: 'git log --oneline' }), [5, 10, 20, 100, 299].map(subject));
});

t.test('incidental: a changed rule comes before changed imports', async (t) => {
  const imports = lines(40, (index) => edit(`${index}.py`, `import ${word(index)}`, `import ${word(index + 50)}`));
  const rule = edit('z.py', 'allowed = user.is_admin and user.is_active', 'allowed = user.is_known or user.is_guest');
  t.match(await digest(`${imports}${rule}\n`, 1000), 'user.is_guest');
});

t.test('linesAfter, linesBefore: each hit gets its nearest context before any gets its farthest', async (t) => {
  const context = (hit) => lines(50, (index) => `src/${word(hit)}.py-${index + 2}-    ${word(50 * hit + index)}()`);
  const search = lines(8, (hit) => `src/${word(hit)}.py:1:def charge_${word(hit)}():\n${context(hit)}--`);
  const text = await digest(search, 2500, { command: 'rg -n -A 50 charge' });
  includesAll(
    t,
    text,
    [0, 3, 7].map((hit) => `-2-    ${word(50 * hit)}()`),
  );
});

t.test('errorWordsInValue: a failure under an ordinary key is shown', async (t) => {
  const note = (id) => (id === 400 ? 'the upload failed: connection refused' : `about ${word(id)} and its kin`);
  const records = Array.from({ length: 900 }, (_, id) => ({ id, remark: note(id) }));
  t.match(await digest(JSON.stringify(records), 1000), 'connection refused');
});

t.test('listedName: records that are too many for a line each are named in a list', async (t) => {
  const lock = lines(120, (index) => `[[package]]\nname = "${word(index)}"\nversion = "1.0.${index % 3}"\n`);
  includesAll(t, await digest(lock, 2500, { path: 'Cargo.lock' }), [30, 60, 90].map(word));
});

t.test("control: a snapshot's controls come before its links", async (t) => {
  const links = lines(300, (index) => `  - ${index % 2 ? 'link' : 'button'} "${word(index)}" [ref=e${index}]`);
  const text = await digest(`- main [ref=m1]:\n${links}`, 1000);
  t.ok(text.split('- button').length > 3 * text.split('- link').length, text);
});

t.test('pressing: what a document says must be done is shown', async (t) => {
  const rule = 'You must stop the workers before the schema is changed.';
  const paragraph = (index) =>
    index === 70 ? rule : `${lines(9, (at) => word(9 * index + at)).replaceAll('\n', ' ')}.`;
  t.match(await digest(`# Notes\n\n${lines(140, (index) => `${paragraph(index)}\n`)}`, 1000, { path: 'a.md' }), rule);
});
