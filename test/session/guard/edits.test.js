import { existsSync, readdirSync, readFileSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { sourceOf } from '../../hosts/texts.js';
import { lines } from '../../support/index.js';
import { Agent, rangesIn } from './agent.js';

const SOURCE = sourceOf();
const REFUSAL = /^Nothing was written\. .*lines? \d/;
const numbersIn = (content) => new Set(content.match(/^\d+(?=\|)/gm).map(Number));

async function readAll(agent, path, refusal) {
  for (const [first, last] of rangesIn(refusal)) await agent.read(path, { offset: first, limit: last - first + 1 });
}

t.test('a write is refused each time, until the lines that it names were read', async (t) => {
  for (const [name, text] of Object.entries({ plain: SOURCE, windows: `\ufeff${SOURCE.replaceAll('\n', '\r\n')}` })) {
    const agent = new Agent(t, { 'a.py': text });
    const shown = numbersIn((await agent.read('a.py')).content);
    const { error } = await agent.write('a.py', 'x = 1\n');
    t.match(error, REFUSAL, name);
    t.notOk(rangesIn(error).some(([first]) => shown.has(first)));
    t.equal((await agent.write('./a.py', 'x = 1\n')).error, error.replace('a.py', './a.py'));
    // Reads of some of them leave the rest.
    await agent.read('a.py', { offset: 1, limit: 300 });
    const rest = (await agent.write('a.py', 'x = 1\n')).error;
    t.ok(rangesIn(rest)[0][0] > 300);
    await readAll(agent, 'a.py', rest);
    await agent.read('a.py');
    t.notOk((await agent.write('a.py', 'x = 1\n')).error);
  }
});

t.test('a write that drops no hidden line passes', async (t) => {
  const agent = new Agent(t, { 'a.py': SOURCE, 'same.py': SOURCE, 'small.py': 'import rules\n' });
  await agent.run('cat small.py a.py');
  for (const path of ['new.py', 'small.py', 'same.py']) t.notOk((await agent.write(path, '')).error, path);
  t.notOk((await agent.write('a.py', `# Rules\n${SOURCE}`)).error);
});

const PRINTERS = [
  'cat src/a.py',
  'cat -n src/b.py src/a.py',
  'grep -n "" src/a.py',
  'grep -n "" src/b.py src/a.py',
  'cd src && cat *.py && echo done',
  'tail -n 700 src/a.py',
  "awk '{ print }' < src/a.py",
  'for name in src/a.py; do cat "$name"; done',
  'python3 -c "print(open(\'src/a.py\').read())"',
];

t.test('however a file was printed, also before the session was resumed', async (t) => {
  for (const command of [...PRINTERS, 'find . -name "?.py" | xargs cat', 'grep -rn "" src']) {
    const agent = new Agent(t, { 'src/a.py': SOURCE, 'src/b.py': 'import rules\n' });
    await agent.run(command);
    t.match((await agent.write('src/a.py', '')).error, REFUSAL, command);
    if (!PRINTERS.includes(command)) continue;
    agent.resume();
    const { error } = await agent.write('src/a.py', '');
    t.match(error, REFUSAL, `${command}, resumed`);
    await readAll(agent, 'src/a.py', error);
    agent.resume();
    t.notOk((await agent.write('src/a.py', '')).error);
  }
});

t.test('a file is known through a link, and in any format', async (t) => {
  const records = Array.from({ length: 900 }, (_, id) => ({ id, name: `item ${id}` }));
  const files = {
    'a.json': JSON.stringify({ version: '1.2.3', records }, null, 2),
    'line.json': JSON.stringify(records),
    'a.csv': `id,name\n${lines(3000, (id) => `${id},item ${id}`)}`,
    'same.txt': lines(3000, () => 'one and the same line'),
  };
  const agent = new Agent(t, files);
  for (const name of Object.keys(files)) {
    symlinkSync(name, join(agent.folder, `link-${name}`));
    await agent.run(`cat link-${name}`);
    t.match((await agent.write(name, 'one and the same line\n')).error, REFUSAL, name);
  }
  t.strictSame(await agent.replace('a.json', '"version": "1.2.3",', '"version": "1.3.0",'), { error: undefined });
});

t.test('patches', async (t) => {
  const agent = new Agent(t, { 'a.py': SOURCE });
  const { content } = await agent.read('a.py');
  const [, before, first, after] = /^\d+\|(.+)\n\[… lines (\d+)-\d+\]\n\d+\|(.+)/m.exec(content);
  const hidden = SOURCE.split('\n')[first];
  const { error } = await agent.replace('a.py', `${before}\n${after}`, '');
  t.equal(rangesIn(error)[0][0], Number(first), 'old text that was copied across a gap');
  t.match((await agent.replace('a.py', hidden, '')).error, REFUSAL, 'a guess');
  t.match((await agent.replace('a.py', '', 'x = 1')).error, REFUSAL, 'no old text');
  for (const body of [
    '*** Add File: a.py\n+x',
    '*** Delete File: a.py',
    '*** Update File: other.py\n*** Move to: a.py',
    `*** Update File: a.py\n@@\n ${before}\n-${after}`,
  ])
    t.match((await agent.patch(body)).error, REFUSAL, body);

  t.strictSame(await agent.replace('a.py', 'def rule_0(order):', '# One\n# Two\ndef first(order):'), {
    error: undefined,
  });
  t.strictSame(await agent.replace('a.py', 'return order', 'return result', true), { error: undefined }, 'a renaming');
  await agent.patch(
    '*** Move File: a.py -> b.py',
    () => renameSync(join(agent.folder, 'a.py'), join(agent.folder, 'b.py')) ?? {},
  );
  t.ok(
    rangesIn((await agent.write('b.py', '')).error).some(([line]) => line === Number(first) + 2),
    'hidden lines move with the file',
  );
});

t.test('what has left the context does not fill the gaps of a new outline', async (t) => {
  const agent = new Agent(t, { 'a.py': SOURCE });
  for (const offset of [1, 401]) await agent.read('a.py', { offset, limit: 400 });
  agent.session.forget(['call_1']);
  await agent.read('a.py');
  t.ok(rangesIn((await agent.write('a.py', '')).error)[0][0] > 400);
});

t.test('a file on another machine is known from its reads', async (t) => {
  const agent = new Agent(t, { 'a.py': SOURCE });
  agent.remote = true;
  await agent.read('a.py');
  t.notOk((await agent.replace('a.py', 'def rule_0(order):', 'def first(order):')).error);
  t.match((await agent.replace('a.py', 'def rule_50(order):\ndef rule_51(order):', '')).error, REFUSAL);
  const { error } = await agent.write('a.py', '');
  t.match(error, REFUSAL);
  await readAll(agent, 'a.py', error);
  t.notOk((await agent.write('a.py', '')).error);
});

t.test('a command is never stopped, and a loss is told with a copy', async (t) => {
  const bytes = Buffer.concat([Buffer.from(SOURCE), Buffer.from('# caf\xe9\n', 'latin1')]);
  const agent = new Agent(t, { 'a.py': bytes, 'wipe.sh': ': > a.py' });
  await agent.read('a.py');
  for (const command of ['echo "x = 1" >> a.py', "LC_ALL=C sed -i.old '$d' a.py", 'touch a.py'])
    t.notOk((await agent.run(command))._weir_lost, command);
  t.notMatch(readdirSync(agent.folder).join(), 'weir', 'no copy is left where nothing was lost');
  for (const command of ["cat > a.py <<'END'\nx = 1\nEND", 'sh wipe.sh', 'rm a.py']) {
    const { _weir_lost: notice, exit_code } = await agent.run(command);
    const copy = /as it was is at (.*)/.exec(notice)[1];
    t.equal(exit_code, 0, command);
    t.ok(readFileSync(copy).equals(bytes));
    t.equal(statSync(copy).mode & 0o777, 0o600);
    t.notOk(existsSync(join(agent.folder, 'a.py')) && agent.text('a.py').includes('rule'), 'nothing is undone');
    t.notOk((await agent.run(`cp ${copy} a.py`))._weir_lost);
    t.match((await agent.write('a.py', '')).error, REFUSAL, 'once restored, the lines are hidden again');
  }
});

t.test('a loss among repeated lines is told by its true place', async (t) => {
  const agent = new Agent(t, { 'a.txt': lines(9000, (n) => (n % 3 ? `value ${n % 700} of the row` : '}')) });
  await agent.run('cat a.txt');
  const ranges = rangesIn((await agent.run('sed -i.old 5000,6000d a.txt'))._weir_lost).flat();
  t.ok(ranges.every((line) => line >= 5000 && line <= 6001));
});
