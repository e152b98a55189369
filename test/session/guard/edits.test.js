import { renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { sourceOf } from '../../hosts/texts.js';
import { lines, routine } from '../../support/index.js';
import { Agent, rangesIn, REFUSAL } from './agent.js';

const SOURCE = sourceOf();
const numbersIn = (content) => new Set(content.match(/^\d+(?=\|)/gm).map(Number));
const covers = (message, line) => rangesIn(message).some(([first, last]) => first <= line && line <= last);

t.test('a write is refused each time, until the lines that it names were read', async (t) => {
  for (const [name, text] of Object.entries({ plain: SOURCE, windows: `\ufeff${SOURCE.replaceAll('\n', '\r\n')}` })) {
    const agent = new Agent(t, { 'a.py': text });
    const shown = numbersIn((await agent.read('a.py')).content);
    const { error } = await agent.write('a.py', 'x = 1\n');
    t.match(error, REFUSAL, name);
    t.notOk(rangesIn(error).some(([first]) => shown.has(first)));
    t.equal((await agent.write('./a.py', 'x = 1\n')).error, error.replace('a.py', './a.py'));
    // Reads of some of them leave the rest.
    await agent.read('a.py', { offset: 1, limit: 600 });
    const rest = (await agent.write('a.py', 'x = 1\n')).error;
    t.ok(rangesIn(rest)[0][0] > 600);
    await agent.readNamed('a.py', rest);
    await agent.read('a.py');
    t.notOk((await agent.write('a.py', 'x = 1\n')).error);
  }
});

t.test('a write that drops no hidden line passes', async (t) => {
  const agent = new Agent(t, { 'a.py': SOURCE, 'other.py': 'def other(order):\n    pass\n', 'small.py': 'import a\n' });
  await agent.run('cat small.py a.py');
  for (const path of ['new.py', 'small.py', 'other.py']) t.notOk((await agent.write(path, '')).error, path);
  t.notOk((await agent.write('a.py', `# Rules\n${SOURCE}`)).error);
});

t.test('a file that the model wrote, and that a failed run quotes, can be written again', async (t) => {
  const agent = new Agent(t, { 'run.log': routine(900) });
  await agent.write('test_a.py', sourceOf(12));
  t.match((await agent.run("sed '' run.log test_a.py run.log; exit 1")).output, '[… lines');
  t.notOk((await agent.write('test_a.py', 'x = 1\n')).error);
});

t.test('a file is known by any spelling of its path, and in any format', async (t) => {
  const records = Array.from({ length: 900 }, (_, id) => ({ id, name: `item ${id}` }));
  const files = {
    'a.json': JSON.stringify({ version: '1.2.3', records }, null, 2),
    'line.json': JSON.stringify(records.map(({ id }) => ({ row: id, size: id * 7 }))),
    'a.csv': `id,name\n${lines(3000, (id) => `${id},thing ${id}`)}`,
    'same.txt': lines(3000, () => 'one and the same line'),
  };
  const agent = new Agent(t, files);
  for (const name of Object.keys(files)) {
    symlinkSync(name, join(agent.folder, `link-${name}`));
    await agent.run(`cat link-${name}`);
    for (const path of [name, `~/${name}`, `@${name}`, `file://${agent.folder}/${name}`])
      t.match((await agent.call('write_file', { path, content: 'one and the same line\n' })).error, REFUSAL, path);
  }
  t.strictSame(await agent.replace('a.json', '"version": "1.2.3",', '"version": "1.3.0",'), { error: undefined });
});

t.test('a command that writes literal text over the file is refused, and any other runs', async (t) => {
  const agent = new Agent(t, { 'src/a.py': SOURCE });
  await agent.read('src/a.py');
  const commands = {
    "cat <<-END >|'src/a.py'\n\tx = 1\n\tEND": true,
    'cat > b.txt <<A && cat > src/a.py <<B\nit\'s "one\nA\ntwo\nB': true,
    'sudo tee src/a.py <<< "x = 1" 2>/dev/null': true,
    'python3 -c \'open("src/a.py", "w").write("x = 1")\'': true,
    [`cat > src/a.py <<'END'\n# Rules\n${SOURCE}END`]: false,
    'cat >> src/a.py <<END\nx = 1\nEND': false,
    'echo x | tee -a src/a.py': false,
    'echo x 2> src/a.py': false,
    'echo "x > src/a.py" # > src/a.py': false,
    'echo "$(sed s/a/b/ src/a.py)" > src/a.py': false,
    'cat > src/a.py <<END\n# Rules\n$(cat src/a.py)\nEND': false,
    'cat > wipe.sh <<END\necho x > src/a.py\nEND': false,
    'mv src/a.py old.py && echo x > src/a.py': false,
    'echo x > a.py': false,
  };
  for (const [command, isRefused] of Object.entries(commands))
    t.equal(Boolean((await agent.call('terminal', { command })).error), isRefused, command.slice(0, 60));
});

t.test('patches', async (t) => {
  const agent = new Agent(t, { 'a.py': SOURCE });
  const { content } = await agent.read('a.py');
  const [, before, first, last, after] = /^\d+\|(.+)\n\[… lines (\d+)-(\d+)\]\n\d+\|(.+)/m.exec(content);
  const hidden = SOURCE.split('\n')[first];
  const { error } = await agent.replace('a.py', `${before}\n${after}`, '');
  t.ok(rangesIn(error)[0][0] >= first, 'old text that was copied across a gap');
  t.ok(rangesIn(error).at(-1)[1] <= last);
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
  const moved = (await agent.write('b.py', '')).error;
  t.ok(covers(moved, Number(first) + 2) && !covers(moved, 3), 'hidden lines move with the file');
});

t.test('a near miss passes if the nearest block was shown, and otherwise names that block alone', async (t) => {
  const source = sourceOf(300).replaceAll('return order', 'return order or ""');
  const fileLines = source.split('\n');
  const agent = new Agent(t, { 'a.py': source });
  await agent.read('a.py');
  await agent.read('a.py', { offset: 2380, limit: 500 });
  const refusalOf = async (oldLines) =>
    (await agent.call('patch', { path: 'a.py', old_string: oldLines.join('\n'), new_string: 'pass' })).error;
  const misses = [
    (block) => block.filter(Boolean),
    (block) => block.map((line) => line.replace('""', "''")),
    (block) => block.map((line, index) => (index === 2 ? `${line} # so` : line)),
    (block) => [block[0].replace('(order,', '( order ,')],
  ];
  for (const miss of misses) {
    t.notOk(await refusalOf(miss(fileLines.slice(2504, 2514))));
    const named = rangesIn(await refusalOf(miss(fileLines.slice(2204, 2214)))).flat();
    t.ok(Math.min(...named) >= 2204 && Math.max(...named) <= 2215, String(named));
  }
  t.notOk(await refusalOf(['class Nowhere:', '    is in this file']), 'the host says that it is not there');
});

t.test('what the model wrote before an outline does not fill its gaps', async (t) => {
  const agent = new Agent(t, {});
  await agent.write('a.py', SOURCE);
  await agent.read('a.py');
  t.match((await agent.write('a.py', '')).error, REFUSAL);
});

t.test('a file that was read in full can be written after a formatter has changed it', async (t) => {
  const agent = new Agent(t, { 'a.py': SOURCE });
  await agent.read('a.py');
  await agent.readNamed('a.py', (await agent.write('a.py', '')).error);
  agent.put('a.py', SOURCE.replaceAll(', ', ',\n        '));
  t.notOk((await agent.write('a.py', '')).error);
});

t.test('a file on another machine is known from its reads', async (t) => {
  const agent = new Agent(t, { 'a.py': SOURCE });
  agent.remote = true;
  const [, before, after] = /^\d+\|(.+)\n\[… lines .*\n\d+\|(.+)/m.exec((await agent.read('a.py')).content);
  await agent.call('read_file', { path: 'a.py' }, () => ({ status: 'unchanged', message: 'File unchanged' }));
  t.notOk((await agent.replace('a.py', 'def rule_0(order):', '# One\ndef first(order):')).error);
  t.match((await agent.replace('a.py', `${before}\n${after}`, '')).error, REFUSAL);
  const { error } = await agent.write('a.py', '');
  t.match(error, REFUSAL);
  await agent.readNamed('a.py', error);
  t.notOk((await agent.write('a.py', '')).error);
});

t.test('there, a file that a command only mentions can be written once a read finds none', async (t) => {
  const agent = new Agent(t, { 'a.log': routine(900) });
  agent.remote = true;
  await agent.run("sed '' a.log # for notes.txt");
  t.match((await agent.write('notes.txt', 'x')).error, REFUSAL);
  await agent.call('read_file', { path: 'notes.txt' }, () => ({ error: 'File not found' }));
  t.notOk((await agent.write('notes.txt', 'x')).error);
});

t.test('text that may be a file, but is in none, is never outlined', async (t) => {
  const agent = new Agent(t, {});
  const print = (output) => agent.call('terminal', { command: 'podman exec web show' }, () => ({ output }));
  t.equal((await print(sourceOf(40))).output, sourceOf(40));
  const [, page, first, copy] = /^([^[]*)\[… lines (\d+)-800\]\n\[weir: saved as (.*)\]$/.exec(
    (await print(SOURCE)).output,
  );
  t.ok(SOURCE.startsWith(page) && page.split('\n').length === Number(first));
  t.ok(copy.startsWith(agent.keep));
  agent.remote = true;
  t.equal((await print(sourceOf(90))).output, sourceOf(90), 'on another machine it passes whole');
});

t.test('a session that was dropped to save memory is guarded again from its history', async (t) => {
  const { Sessions } = await import('../../../dist/serve/sessions.js');
  const { folder } = new Agent(t, { 'a.py': sourceOf(4000) });
  const sessions = new Sessions({});
  const read = { tool: 'read', args: { path: 'a.py' }, id: '1', result: SOURCE };
  const write = { tool: 'write', args: { path: 'a.py', content: '' }, folder };
  const history = [];
  for (let name = 0; name < 12; name++) {
    sessions.use(name).recall([], folder);
    sessions.use(name).check({ ...read, folder });
    history[name] = { ...read, result: (await sessions.use(name).compact(read)).text };
  }
  t.same([sessions.use(11).hasRecalled, sessions.use(0).hasRecalled], [true, false]);
  sessions.use(0).recall([history[0]], folder);
  t.match(sessions.use(0).check(write), REFUSAL);
});
