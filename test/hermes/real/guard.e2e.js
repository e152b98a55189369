import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import fc from 'fast-check';
import t from 'tap';
import { sourceOf } from '../../hosts/texts.js';
import { Agent, rangesIn, REFUSAL } from '../../session/guard/agent.js';
import { seeded } from '../../support/index.js';
import { Hermes, until } from './hermes.js';

const SOURCE = sourceOf(48);

t.test('each way to lose hidden lines', async (t) => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => `${name}.py`);
  const files = Object.fromEntries(names.map((name) => [name, `${SOURCE}# ${name}\n`]));
  const hermes = await Hermes.setUp(t, { files, settings: { budget: 2500 } });
  const write = (model, path) => model.call('write_file', { path, content: 'x = 1\n' });
  await hermes.chat(async (model) => {
    const run = (command) => model.call('terminal', { command });
    const { content } = await model.call('read_file', { path: 'a.py' });
    const { error } = await write(model, 'a.py');
    t.match(error, REFUSAL);
    t.match((await write(model, 'a.py')).error, REFUSAL, 'a second write');
    const patch = '*** Begin Patch\n*** Add File: a.py\n+x = 1\n*** End Patch';
    t.match((await model.call('patch', { mode: 'patch', patch })).error, REFUSAL, 'a patch that adds the file');
    const [, before, after] = /^\d+\|(.+)\n\[… lines .*\n\d+\|(.+)/m.exec(content);
    const across = { mode: 'replace', path: 'a.py', old_string: `${before}\n${after}`, new_string: before };
    t.match((await model.call('patch', across)).error, REFUSAL, 'old text from both sides of a gap');
    for (const time of [1, 2])
      t.match((await run(`cat > a.py <<'END'\n${content}\nEND`)).error, /^Nothing was run/, `a digest, time ${time}`);
    const code = `from hermes_tools import write_file\nwrite_file("a.py", ${JSON.stringify(content)})`;
    t.match((await model.call('execute_code', { code })).error, /^Nothing was run/, 'a digest in a script');
    t.equal((await run("grep -cF '[… lines 2-9]' a.py")).output, '0', 'a search for a marker');
    t.equal(hermes.read('a.py'), files['a.py']);

    const readAll = ['read_file', { path: 'a.py', offset: 2, limit: 2000 }];
    const [, written] = await model.callAll([readAll, ['write_file', { path: 'a.py', content: 'x = 1\n' }]]);
    t.match(written, 'Nothing was written', 'a read in the same reply unlocks nothing');
    for (const [first, last] of rangesIn(error))
      await model.call('read_file', { path: 'a.py', offset: first, limit: last - first + 1 });
    await write(model, 'a.py');
    t.equal(hermes.read('a.py'), 'x = 1\n', 'a write passes once they were read');

    await run('cat -n b.py c.py');
    await run('grep -n "" d.py');
    for (const path of ['b.py', 'c.py', 'd.py']) t.match((await write(model, path)).error, REFUSAL, path);
    await model.call('patch', {
      ...across,
      path: 'b.py',
      old_string: 'def rule_0(order):',
      new_string: 'def first(order):',
    });
    t.match(hermes.read('b.py'), /^def first/, 'a patch of what was shown passes');

    t.match((await run('cat e.py')).output, '[… line');
    t.match((await run("cat > e.py <<'END'\nx = 1\nEND")).error, REFUSAL, 'a here-document');
    const copy = /as it was is at (.*)/.exec((await run('seq 2 > e.py'))._weir_lost)[1];
    t.equal(hermes.read('e.py'), '1\n2\n');
    t.ok(copy.startsWith(hermes.home));
    t.equal(readFileSync(copy, 'utf8'), files['e.py'], 'a command that drops them leaves a copy');
    t.equal(statSync(copy).mode & 0o777, 0o600);
    await run('name=f; cat $PWD/$name.py');
  });
  await hermes.chat(async (model) => t.match((await write(model, 'f.py')).error, REFUSAL, 'resumed'), '--continue');
});

t.test('a read that was undone unlocks nothing', async (t) => {
  const config = { approvals: { mode: 'manual', destructive_slash_confirm: false } };
  const hermes = await Hermes.setUp(t, { files: { 'a.py': SOURCE }, settings: { budget: 2500 }, config });
  await hermes.interactive(async (model, type) => {
    const turn = async (request, play) => {
      type(request);
      await play();
      await model.say(`Done with ${request}.`);
      await until(() => new RegExp(`Done with ${request}[^]*❯`).test(hermes.screen));
    };
    await turn('one', () => model.call('read_file', { path: 'a.py' }));
    await turn('two', () => model.call('read_file', { path: 'a.py', offset: 2, limit: 2000 }));
    type('/undo');
    await until(() => /Undid/.test(hermes.screen));
    type('\x15');
    await turn('three', async () => {
      t.match((await model.call('write_file', { path: 'a.py', content: 'x = 1\n' })).error, REFUSAL);
    });
  });
});

/** Gives the text that Hermes makes of each `[text, old, new]`. */
const MATCHER = `
import json, sys
from tools.fuzzy_match import fuzzy_find_and_replace
json.dump([fuzzy_find_and_replace(*edit)[0] for edit in json.load(sys.stdin)], sys.stdout)`;

/** The ways in which a model gets old text wrong. */
const SLIPS = [
  (rows) => rows,
  (rows) => rows,
  (rows) => rows.map((row) => row.trim()),
  (rows) => rows.filter((row) => row.trim()),
  (rows) => [...rows, ''],
  (rows) => [rows[0].slice(6), ...rows.slice(1).map((row) => ` ${row}`)],
  (rows) => rows.with(rows.length >> 1, `${rows[rows.length >> 1]} # so`),
];

t.test("no patch that passes loses a hidden line to Hermes' matcher", async (t) => {
  const python = (name) => execFileSync('python', ['-c', `import ${name} as m; print(open(m.__file__).read())`]);
  const files = { 'rules.py': SOURCE, 'textwrap.py': python('textwrap'), 'locks.py': python('asyncio.locks') };
  const agent = new Agent(t, files, { budget: 2500 });
  const edits = [];
  for (const path of Object.keys(files)) {
    const text = agent.text(path);
    const rows = [...(await agent.read(path)).content.matchAll(/^(\d+)\|(.*)/gm)];
    const shown = new Set(rows.map(([, number]) => number - 1));
    const hidden = text.split('\n').filter((line, index) => line.trim() && !shown.has(index));
    const choice = fc.tuple(fc.nat(rows.length - 1), fc.integer({ min: 2, max: 8 }), fc.constantFrom(...SLIPS));
    for (const [start, length, slip] of fc.sample(fc.noBias(choice), seeded(100))) {
      const picked = rows.slice(start, start + length);
      const old = slip(picked.map(([, , line]) => line)).join('\n');
      const isFaithful =
        old !== '' && picked.at(-1)[1] - picked[0][1] < picked.length && old === picked.map((row) => row[2]).join('\n');
      const args = { path, old_string: old, new_string: 'pass' };
      const isRefused = Boolean(agent.session.check({ tool: 'patch', args, folder: agent.folder }));
      edits.push({ text, old, hidden, isFaithful, isRefused });
    }
  }
  const input = JSON.stringify(edits.map(({ text, old }) => [text, old, 'pass']));
  const options = { input, maxBuffer: 1e9, env: { ...process.env, HERMES_HOME: agent.folder } };
  const outcomes = JSON.parse(execFileSync('python', ['-B', '-c', MATCHER], options));
  const count = (lines, line) => lines.filter((other) => other.trim() === line.trim()).length;
  const losing = edits.filter(({ hidden }, index) => {
    const left = outcomes[index].split('\n');
    return hidden.some((line) => count(left, line) < count(hidden, line));
  });
  const faithful = edits.filter(({ isFaithful }) => isFaithful);
  t.comment(`${edits.length} patches: ${losing.length} would lose lines, ${faithful.length} are faithful`);
  t.ok(losing.length > 5 && faithful.length > 5, 'the run has both sorts');
  t.same(
    losing.filter(({ isRefused }) => !isRefused).map(({ old }) => old),
    [],
  );
  t.same(
    faithful.filter(({ isRefused }) => isRefused).map(({ old }) => old),
    [],
  );
});
