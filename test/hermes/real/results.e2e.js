import { join } from 'node:path';
import t from 'tap';
import { lines, routine } from '../../support/index.js';
import { Hermes, which } from './hermes.js';
import { CONTEXT_TOKENS, SUBAGENT_GOAL } from './model.js';

const passing = (from) => lines(250, (n) => `    def test_price_${from + n}(self): self.assertEqual(${n}, ${n})`);
const TESTS = `import unittest\nclass Tax(unittest.TestCase):\n${passing(0)}    def test_price_2_vat(self): self.assertEqual("26.19", "26.20")\n${passing(250)}`;
const SOURCE = lines(
  60,
  (n) =>
    `def rule_${n}(order):\n${lines(6, (step) => `    order = adjust(order, rule=${n}, step=${step}, reason="seasonal price")`)}    return order`,
);
const RUN_TESTS = { command: `${which('python')} -m unittest -v test_tax` };

const replay = (hermes) => JSON.parse(hermes.weir('replay', join(hermes.data, 'state.db'), '--json').stdout);

t.test('a failing test run arrives within budget, as a failure, with its cause', async (t) => {
  const files = { 'test_tax.py': TESTS };
  const plain = await Hermes.setUp(t, { files, hasPlugin: false });
  await plain.chat(async (model) => t.ok((await model.call('terminal', RUN_TESTS)).text.length > 25_000));
  const hermes = await Hermes.setUp(t, { files });
  await hermes.chat(async (model) => {
    const { text, output, exit_code } = await model.call('terminal', RUN_TESTS);
    t.ok(text.length <= 4000);
    t.equal(exit_code, 1);
    for (const fact of ['test_price_2_vat', 'test_tax.py", line 253', "'26.19' != '26.20'", 'FAILED (failures=1)']) {
      t.match(output, fact);
    }
    t.equal((await model.call('terminal', { command: 'echo short' })).output, 'short');
  });
  t.match(hermes.log, /Tool terminal returned error/, 'Hermes took it for a failure');

  const { total } = replay(plain);
  t.ok(total.inputChars > 25_000 && total.outputChars <= 4000, 'replay shows what Weir would have saved');
  t.ok(total.errorLines > 0 && total.errorLinesKept === total.errorLines);
  t.match(replay(hermes), { sessions: 1, total: { calls: 2 }, changed: { calls: 0 } });
});

t.test('an outline can be read into, and never costs the file', async (t) => {
  const hermes = await Hermes.setUp(t, { files: { 'rules.py': SOURCE, 'other.py': `${SOURCE}# other\n` } });
  const unnumbered = (content) => content.replace(/^ *\d+\|/gm, '');
  await hermes.chat(async (model) => {
    const { text, content, truncated } = await model.call('read_file', { path: 'rules.py' });
    t.ok(text.length <= 12_000 && truncated);
    t.match(content, 'def rule_59(order):');
    const [first, last] = /\[… lines (\d+)-(\d+)\]/.exec(content).slice(1).map(Number);
    const gap = await model.call('read_file', { path: 'rules.py', offset: first, limit: last - first + 1 });
    t.equal(
      unnumbered(gap.content).replace(/\n$/, ''),
      SOURCE.split('\n')
        .slice(first - 1, last)
        .join('\n'),
    );

    const write = (content) => model.call('write_file', { path: join(hermes.project, 'rules.py'), content });
    t.match((await write(unnumbered(content))).error, /Weir's mark/);
    const edit = {
      path: 'rules.py',
      old_string: 'def rule_3(order):',
      new_string: 'def rule_3(order):\n[… lines 26-31]',
    };
    t.match((await model.call('patch', edit)).error, /Weir's mark/);
    const { error } = await write('rules = []\n');
    t.match(error, /only in outline: lines \d+-\d+/);
    t.notMatch(error, ` ${first}-${last},`, 'the gap that was read is not named');
    t.equal(hermes.read('rules.py'), SOURCE);
    await write('rules = []\n');
    t.equal(hermes.read('rules.py'), 'rules = []\n', 'a second write is meant');
    await model.call('read_file', { path: 'other.py' });
  });
  await hermes.chat(async (model) => {
    t.match(
      (await model.call('write_file', { path: 'other.py', content: '' })).error,
      /only in outline/,
      'after a resume',
    );
  }, '--continue');
  t.equal(hermes.read('other.py'), `${SOURCE}# other\n`);
});

t.test('an outline from a terminal never costs the file either', async (t) => {
  const files = { 'a.py': '# small\n', 'b.py': SOURCE, 'sub/c.py': SOURCE.replaceAll('rule', 'step') };
  const hermes = await Hermes.setUp(t, { files });
  await hermes.chat(async (model) => {
    const write = (name) => model.call('write_file', { path: join(hermes.project, name), content: '' });
    const { output } = await model.call('terminal', { command: 'cat a.py b.py' });
    t.match((await model.call('terminal', { command: `cat > b.py <<'END'\n${output}\nEND` })).error, /Weir's mark/);
    t.match((await write('b.py')).error, /only in outline: lines \d+/);
    t.notOk((await write('a.py')).error);
    await model.call('terminal', { command: 'cd sub && cat c.py' });
    t.match((await write('sub/c.py')).error, /only in outline/);
  });
  for (const name of ['b.py', 'sub/c.py']) t.equal(hermes.read(name), files[name]);
});

t.test('a repeat is a stub only while the first copy is in the context', async (t) => {
  const config = { compression: { protect_first_n: 0, protect_last_n: 2, target_ratio: 0.1 } };
  const hermes = await Hermes.setUp(t, {
    config,
    files: { 'app.log': `${routine(400)}ERROR disk full\n${routine(400)}` },
  });
  await hermes.chat(async (model) => {
    const show = () => model.call('terminal', { command: 'sort -s -k1,1r app.log' });
    const first = await show();
    t.match(first.output, '[weir: shortened view');
    const repeat = await show();
    t.ok(repeat.text.length <= 600);
    t.notMatch(repeat.text, 'shortened view');

    // These push the digest out of the tail that Hermes protects.
    for (let n = 0; n < 8; n++) await model.call('terminal', { command: `head -${250 + n} app.log` });
    model.promptTokens = CONTEXT_TOKENS * 0.9;
    await model.call('terminal', { command: 'true' });
    model.promptTokens = 1000;
    t.notOk(
      model.messages.some(({ content }) => content === first.text),
      'Hermes has compressed the context',
    );
    t.equal((await show()).text, first.text);
    t.ok((await show()).text.length <= 600);
  });
  t.equal(replay(hermes).total.calls, 13, 'replay counts each call once, compressed or not');
});

t.test('scripts, parallel calls, subagents and session_search', async (t) => {
  const log = (n) => `${routine(600)}ERROR shard ${n} is corrupt\n${routine(300)}`;
  const files = Object.fromEntries([0, 1, 2, 3].map((n) => [`${n}.log`, log(n)]));
  const hermes = await Hermes.setUp(t, { files });
  await hermes.chat(async (model) => {
    const code = `from hermes_tools import terminal\nprint(len(terminal("cat 0.log")["output"]))`;
    t.equal(Number((await model.call('execute_code', { code })).output), log(0).trim().length, 'a script gets it raw');

    const reads = await model.callAll(Object.keys(files).map((path) => ['read_file', { path, limit: 2000 }]));
    reads.forEach((text, n) => t.ok(text.length <= 12_000 && text.includes(`shard ${n} is corrupt`)));
    t.equal(hermes.engines.length, 1);

    const count = async (agent) => (await agent.call('terminal', { command: 'echo zebra; seq 3000' })).text;
    const digest = await count(model);
    const delegated = model.call('delegate_task', { goal: SUBAGENT_GOAL });
    t.equal(await count(model.subagent), digest, "a subagent gets no stub of its parent's result");
    await model.subagent.say('Counted.');
    await delegated;
    t.notMatch(await count(model), 'shortened view', 'while the parent does');
  }, '--yolo');
  await hermes.chat(async (model) => {
    const [{ session_id }] = (await model.call('session_search', { query: 'zebra' })).results;
    const found = await model.call('session_search', { session_id });
    t.ok(found.text.length <= 4000);
    t.match(found, { success: true, text: /weir/ });
  });
});

t.test('doctor makes a round trip inside Hermes, and names a competing plugin', async (t) => {
  const hermes = await Hermes.setUp(t, { config: { plugins: { enabled: ['slim'] } } });
  t.match(hermes.weir('hermes', 'doctor'), { status: 0, stdout: /^(?:ok .*\n)+$/ });
  hermes.write('plugins/slim/plugin.yaml', 'name: slim\n', hermes.data);
  const code = 'def register(ctx):\n    ctx.register_hook("transform_tool_result", lambda **_: None)\n';
  hermes.write('plugins/slim/__init__.py', code, hermes.data);
  t.match(hermes.weir('hermes', 'doctor'), { status: 0, stdout: /warning +the plugin slim uses the same hook before/ });
  hermes.record({ settings: { llm: true } });
  t.match(hermes.weir('hermes', 'doctor'), { status: 1, stdout: /not shortened.*WEIR_LLM_BASE_URL/ });
  t.equal(hermes.read('refused.txt', hermes.home), undefined);
});
