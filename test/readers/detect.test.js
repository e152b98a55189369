import { readdirSync } from 'node:fs';
import t from 'tap';
import { compact } from '../../dist/index.js';
import { detect, SAMPLE_BYTES } from '../../dist/detect/detect.js';
import { readCommandLine } from '../../dist/readers/command-line.js';
import { capture, lines, routine } from '../support/index.js';
import { PIECES, sample, word } from './samples.js';

const kindOf = (text, hints = {}) =>
  detect(Buffer.from(text).subarray(0, SAMPLE_BYTES), { ...hints, command: readCommandLine(hints.command) }).kind;

t.test('each kind is known by its content, also with CRLF or in colour', async (t) => {
  for (const kind of Object.keys(PIECES)) {
    const text = sample(kind, 300);
    t.equal(kindOf(text), kind);
    t.equal(kindOf(text.replaceAll('\n', '\r\n')), kind);
    t.equal(kindOf(text.replace(/^.+/gm, '\x1b[32m$&\x1b[m')), kind);
  }
});

t.test('the output of builds and tests is a log', async (t) => {
  for (const name of readdirSync(new URL('../../perf/corpus/runs', import.meta.url))) {
    const { output, options } = capture(`runs/${name}`);
    t.strictSame([kindOf(output), kindOf(output, options)], ['log', 'log'], name);
  }
  const lookalikes = {
    compiler: (i) => `src/${word(i)}.c:${i}:5: warning: unused variable`,
    mypy: (i) => `app/${word(i)}.py:${i}: error: Missing return`,
    flake8: (i) => `./app/${word(i)}.py:${i}:80: E501 line too long`,
    'pytest -v': (i) => `tests/test_a.py::test_${word(i)} PASSED`,
    'times first': (i) => `${1700000000 + i} job done`,
    'python logging': (i) => `INFO:app.worker:job ${i} done`,
    'levels under a title': (i) => (i ? `INFO worker handled job ${i} in ${i % 9} ms` : 'starting the pool of workers'),
    training: (i) => `epoch ${i} train_loss=${30 / (i + 1)} val_loss=${23 / (i + 1)} lr=0.002`,
    'a refusal': (i) => (i ? `step ${i} done` : 'usage: deploy TARGET'),
    buildkit: (i) => `#${i} [stage 1] RUN make all of the things\n#${i} DONE 0.1s\n`,
  };
  for (const [name, make] of Object.entries(lookalikes)) t.equal(kindOf(lines(300, make)), 'log', name);
});

t.test('unknown lines that mostly differ are an answer, unless the command does work or has failed', async (t) => {
  const names = lines(300, (i) => (i ? word(i) : 'NAME'));
  t.equal(kindOf(names), 'text');
  t.equal(kindOf(names, { command: 'pkg install all' }), 'log');
  t.equal(kindOf(names, { hasFailed: true }), 'log');
});

t.test('a hint counts only if the output bears it out', async (t) => {
  const timed = lines(300, (i) => `2025-01-01 10:00:${i % 60} ERROR job ${i} failed`);
  for (const command of ['git diff', 'git log', 'git status', 'grep ERROR app.log', 'ls && make', 'cat app.log']) {
    t.equal(kindOf(routine(300), { command }), 'log', command);
    t.equal(kindOf(timed, { command }), 'log', command);
  }
  t.equal(kindOf(lines(300, word), { command: 'ls' }), 'listing');
  t.equal(
    kindOf(
      lines(300, (i) => `${i}:${word(i)}`),
      { command: 'cd src && grep -n x a.py' },
    ),
    'search',
  );
});

t.test('Markdown that is mostly code is prose', async (t) => {
  const example = (i) =>
    `## ${word(i)}\n\n\`\`\`js\nimport x from 'x';\nconst a = x(${i});\nfunction f() {\n  a();\n}\n\`\`\`\n`;
  t.equal(kindOf(`<img src="logo.svg">\n\n${lines(40, example)}`), 'prose');
});

t.test('a report with a table near its start is prose', async (t) => {
  const table = `| Name | Kind |\n|---|---|\n${lines(9, (i) => `| ${word(i)} | type |`)}`;
  t.equal(kindOf(`Here is what I found.\n\n${table}\n${sample('prose', 40)}`), 'prose');
});

t.test('a report in nested lists is no tree', async (t) => {
  const part = (i) => `## ${word(i)}\n\nFound:\n- **${word(i)}**: a part\n  - size: ${i}\n  - kept: yes\n  - line: 4\n`;
  t.not(kindOf(lines(60, part)), 'tree');
});

t.test('names and tools', async (t) => {
  t.equal(kindOf(routine(9), { path: 'src/Makefile' }), 'source');
  t.equal(kindOf(routine(9), { command: 'cat a.rs b.rs' }), 'source');
  t.equal(kindOf(routine(9), { command: 'head -n 50 README' }), 'prose');
  t.equal(kindOf(routine(300), { path: 'notes.txt' }), 'log');
  t.equal(
    kindOf(
      lines(300, (i) => `${i + 1}|INFO job done`),
      { tool: 'read_file', path: 'a.log' },
    ),
    'log',
  );
  t.equal(kindOf(sample('search', 99), { tool: 'search_files', path: 'a.py' }), 'search');
  t.equal(kindOf(sample('diff', 99), { tool: 'patch', path: 'a.py' }), 'diff');
  t.equal(kindOf(sample('diff', 99), { kind: 'prose' }), 'prose');
});

t.test('a run that echoes its code keeps its errors', async (t) => {
  const table = (i) =>
    `create table ${word(i)}(id integer primary key);\n${lines(9, (id) => `insert into ${word(i)} values(${id});`)}`;
  const error = 'Runtime error near line 161: UNIQUE constraint failed: label.id (19)';
  const echoed = `${lines(90, table)}${error}\n${lines(90, table)}`;
  t.match(await compact(echoed, { exitCode: 1 }), { kind: 'log', text: error });
  t.match(await compact(echoed), { kind: 'source', text: error });
});

t.test('the output decides where it is plainly of another kind than the command suggests', async (t) => {
  const kindOf = async (input, options) => (await compact(input, options)).kind;
  const records = lines(200, (at) => JSON.stringify({ type: 'begin', path: `src/${word(at)}.py` }));
  t.equal(await kindOf(records, { command: 'rg --json load' }), 'jsonl');

  const diff = (at) => `--- a/${word(at)}\n+++ b/${word(at)}\n@@ -1,2 +1,2 @@\n-old ${at}\n+new ${at}\n same`;
  const formatter = lines(150, (at) => `ERROR: ${word(at)} is not sorted\n${diff(at)}`);
  t.equal(await kindOf(formatter, { command: 'tidy .', exitCode: 1 }), 'diff');
  const deployment = lines(150, (at) => `${word(at % 9)} on host ${at}\n${diff(at)}`);
  t.equal(await kindOf(deployment, { command: 'rollout', exitCode: 2 }), 'log');
});

t.test('results of tests are a log, though they line up under a rule', async (t) => {
  const row = (at) => `        PASS [   0.0${10 + (at % 80)}s] (${`${at}`.padStart(3)}/300) shop ${word(at)}`;
  t.equal((await compact(`Finished profile\n────────────\n${lines(300, row)}`, { exitCode: 100 })).kind, 'log');
});
