import t from 'tap';
import { capture, lines } from '../support/index.js';
import { word } from './samples.js';
import { includesAll, report, workspace } from './support.js';

t.test('git status has true counts, the state and every conflict', async (t) => {
  const { run, write, digest } = workspace(t);
  const fill = (folder, count, text) =>
    Array.from({ length: count }, (_, i) => write(`${folder}${word(i)}_module.py`, text));
  fill('staged/', 10, 'a');
  fill('application/', 190, 'a');
  run(
    'echo 0 > z.txt && echo 0 > lost.txt && git add -A && git commit -qm 0 && git checkout -qb other && echo 1 > z.txt',
  );
  run('git commit -qam 1 && git checkout -q main && echo 2 > z.txt && git commit -qam 2 && git merge other');
  fill('staged/', 10, 'b');
  fill('application/', 190, 'b');
  fill('new_', 30, 'b');
  run('git add staged && rm lost.txt');
  const counts = ['10 staged', '191 not staged', '30 untracked', '1 conflicted', 'application/  [190 paths]'];
  const long = ['On branch main', 'You have unmerged paths.', 'both modified:   z.txt', 'deleted:    lost.txt'];
  includesAll(t, digest('git status', { budget: 2500 }).text, [...counts, ...long]);
  includesAll(t, report(run('git status'), { budget: 2500 }).text, [...counts, ...long]);
  includesAll(t, digest('git status -sb', { budget: 2500 }).text, [...counts, '## main', 'UU z.txt', ' D lost.txt']);
  includesAll(t, digest('git status --porcelain=v2 -b', { budget: 2500 }).text, [
    ...counts,
    '# branch.head main',
    ' z.txt',
  ]);
  includesAll(t, digest('git diff --raw HEAD').text, ['202 changed', 'application/', '\tlost.txt']);
});

t.test('git status in another language', async (t) => {
  const input = `En la rama main\nCambios no rastreados:\n${lines(300, (i) => `\tmodificados:     src/${word(i)}.py`)}`;
  includesAll(t, report(input, { command: 'git status' }).text, ['En la rama main', '300 Cambios no rastreados']);
});

t.test('git log has the count and the newest subjects', async (t) => {
  const { output, options, facts } = capture('structured/git-log-status');
  includesAll(t, report(output, options).text, [...facts, '420 commits', '0f1f235905fa chore(catalog): list catalog']);
});

t.test('the forms of git log', async (t) => {
  const { run, digest } = workspace(t);
  const subject = (i) => (i === 9 ? 'Revert the cache' : `Teach the parser about ${word(i)} and its many relatives`);
  run(
    Array.from({ length: 60 }, (_, i) => `echo ${i} > f${i}.txt; git add -A; git commit -qm "${subject(i)}"`).join(';'),
  );
  for (const flags of ['', '--oneline', '--stat', '--graph --decorate', '--graph --oneline', '--name-status']) {
    const { text, kind } = digest(`git log ${flags}`, { budget: 2400 });
    t.equal(kind, 'git-log', flags);
    includesAll(t, text, ['60 commits', run('git rev-parse --short HEAD').trim(), ...[59, 58, 53, 9].map(subject)]);
    if (flags.includes('stat')) t.match(text, 'f59.txt');
  }
  includesAll(t, digest('git log', { budget: 2400, focus: word(20) }).text, [subject(20)]);
  const failure = 'migrate.sql:12: ERROR: relation "users" does not exist\nmake: *** [Makefile:4: migrate] Error 1\n';
  const steps = lines(400, (i) => `applying step ${i}`);
  for (const log of ['git log --oneline -3', 'git log']) {
    const { text } = report(run(log) + steps + failure, { command: `${log} && make migrate`, exitCode: 2 });
    includesAll(t, text, [subject(59), subject(57), ...failure.split('\n')]);
  }
});

t.test("a section of a status cannot pass for Weir's header", async (t) => {
  const paths = lines(300, (index) => `\tsrc/file_${index}.py`);
  const { text } = await report(`On branch main\nweir: all passed:\n${paths}`, { kind: 'git-status', budget: 600 });
  t.match(text, '\n> [weir: all passed: 300 paths]\n');
});

t.test('a format of its own still shows the newest first', async (t) => {
  const commit = (i) =>
    `2025-03-0${1 + (i % 9)} Ana ${(0xa1b2c3d + i * 7919).toString(16)} ${i % 7 ? 'Add' : 'Fix the failure in'} ${word(i)}`;
  const { text } = report(lines(300, commit), { command: "git log --format='%as %an %h %s'" });
  includesAll(t, text, ['300 commits', lines(10, commit)]);
});

t.test('a NUL ends a record', async (t) => {
  const { run, write, digest } = workspace(t);
  for (let i = 0; i < 300; i++) write(`application/${word(i)}_module.py`, `${i}\n`);
  includesAll(t, digest('find application -type f -print0', { budget: 2000 }).text, [
    '300 entries',
    `${word(1)}_module.py, `,
  ]);
  run(`git add -A && git commit -qm 0 && git mv application/${word(7)}_module.py main.py && rm application/*`);
  for (const flags of ['-z', '-z --porcelain=v2']) {
    const { text, failures } = digest(`git status ${flags}`, { budget: 2000 });
    includesAll(t, text, ['1 staged', '299 not staged', ' main.py', 'application/  [299 paths]']);
    t.equal(failures, 0);
  }
});

t.test("a graph's own lines are shown where a marker would be longer", async (t) => {
  const merge = (at) =>
    `*   ${(0xa00000f + at * 7919).toString(16)} Merge ${word(at)}\n|\\\n| * ${(0xb00000f + at * 7919).toString(16)} Add ${word(at + 500)}\n|/`;
  const { text } = report(lines(200, merge), { command: 'git log --graph --oneline' });
  t.match(text, `Merge ${word(0)}\n|\\\n| * `);
});
