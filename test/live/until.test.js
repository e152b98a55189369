import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { routine, weir } from '../support/index.js';
import { jsonLines, startWeir } from './support.js';

t.test('--until waits for a file and its line, prints one digest and exits 0', async (t) => {
  const cwd = t.testdir();
  const run = startWeir(t, ['tail', 'app.log', '--until', 'listening on', '--json'], { cwd });
  appendFileSync(join(cwd, 'app.log'), `${routine(3000)}WARN no cache\nlistening on :8080\n${routine(3000)}`);
  t.equal(await run.status, 0);
  const digests = jsonLines(run.stdout);
  t.match(digests, {
    length: 1,
    0: { until: 'matched', text: /line 3002 matched[\s\S]*no cache\nlistening on :8080\n/ },
  });
});

t.test('a wait ends with silence, with --timeout, or with its input', async (t) => {
  const cwd = t.testdir({ 'app.log': 'ready\n' });
  const tail = (...flags) => weir(['tail', 'app.log', ...flags], { cwd });
  t.has(tail('--until-quiet', '0.2'), { status: 0, stdout: '[weir: line 1 · silent for 0.2 s]\nready\n' });
  t.has(tail('--until', 'never', '--timeout', '0.2'), {
    status: 124,
    stdout: '[weir: line 1 · timed out after 0.2 s · no line matched]\nready\n',
  });
  t.has(weir(['tail', '--until', 'never'], { input: 'bye\n' }), {
    status: 1,
    stdout: '[weir: line 1 · no line matched]\nbye\n',
  });
  t.match(tail('--until', '('), { status: 2, stderr: '--until' });
});

t.test('several files share one digest, in which each line has its source', async (t) => {
  const cwd = t.testdir({ 'api.log': `${routine(3000)}ERROR no database\n`, 'web.log': 'ready\n' });
  const { stdout } = weir(['tail', 'api.log', 'web.log', '--until', 'ready', '--budget', '700'], { cwd });
  t.match(stdout, '\napi.log | ERROR no database\n[weir: line 1 · web.log · line 1 matched]\nweb.log | ready\n');
  t.ok(stdout.length <= 700);
});

t.test('thirty files keep to the budget, with the match and the failures first and the rest named', async (t) => {
  const names = Array.from({ length: 30 }, (_, index) => `s${index + 10}.log`);
  const files = Object.fromEntries(names.map((name) => [name, routine(300)]));
  for (const name of ['s25.log', 's39.log']) files[name] += `ERROR no database\n${routine(50)}`;
  files['s38.log'] += 'ready\n';
  const cwd = t.testdir(files);
  const tail = (...flags) => weir(['tail', ...names, ...flags], { cwd }).stdout;
  const quiet = tail('--until-quiet', '1');
  t.ok(quiet.length <= 4000);
  for (const name of ['s25.log', 's39.log']) t.match(quiet, `\n${name} | ERROR no database\n`);
  const [, count, omitted] = /\[… (\d+) more files: (.*)\]\n$/.exec(quiet);
  const unshown = names.filter((name) => !quiet.includes(`${name} | `));
  t.same([Number(count), omitted.split(', ')], [unshown.length, unshown]);
  const small = tail('--until-quiet', '1', '--budget', '300');
  t.ok(small.length <= 300);
  t.match(small, /s25.log \| ERROR no database\n[\s\S]*29 more files, 1 with a failure: s39.log \(failure\), s10/);
  t.match(tail('--until', '^ready', '--budget', '400'), 's38.log | ready\n');
});

t.test('--from-end skips what a file holds, and still counts its lines', async (t) => {
  const cwd = t.testdir({ 'old.log': `ERROR old\n${routine(20_000)}` });
  const run = startWeir(t, ['tail', 'old.log', 'new.log', '--from-end', '--interval', '0'], { cwd });
  await run.shows(/new.log is not there yet/);
  appendFileSync(join(cwd, 'old.log'), 'one\n');
  appendFileSync(join(cwd, 'new.log'), 'two\n');
  await run.shows(/\[weir: line 20002 · old.log\]\nold.log \| one\n/);
  await run.shows(/new.log \| two\n/);
  t.notMatch(run.stdout, 'ERROR');
});
