import { join } from 'node:path';
import t from 'tap';
import { lines, routine } from '../../support/index.js';
import { COMPRESSING, Hermes, which } from './hermes.js';
import { SUBAGENT_GOAL } from './model.js';

const passing = (from) => lines(250, (n) => `    def test_price_${from + n}(self): self.assertEqual(${n}, ${n})`);
const TESTS = `import unittest\nclass Tax(unittest.TestCase):\n${passing(0)}    def test_price_2_vat(self): self.assertEqual("26.19", "26.20")\n${passing(250)}`;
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
  t.match(replay(hermes), { sessions: 1, total: { calls: 2, alreadyShortened: 1 }, changed: { calls: 0 } });
});

t.test('a repeat is a stub only while the first copy is in the context', async (t) => {
  const hermes = await Hermes.setUp(t, {
    config: COMPRESSING,
    files: { 'app.log': `${routine(400)}ERROR disk full\n${routine(400)}` },
  });
  await hermes.chat(async (model) => {
    const show = () => model.call('terminal', { command: 'sort -s -k1,1r app.log' });
    const first = await show();
    t.match(first.output, '[weir: shortened view');
    const repeat = await show();
    t.ok(repeat.text.length <= 600);
    t.notMatch(repeat.text, 'shortened view');

    await hermes.compress();
    t.notOk(
      model.messages.some(({ content }) => content === first.text),
      'Hermes has compressed the context',
    );
    t.equal((await show()).text, first.text);
    t.ok((await show()).text.length <= 600);
  });
  t.equal(replay(hermes).total.calls, 35, 'replay counts each call once, compressed or not');
});

t.test('scripts, parallel calls, subagents and session_search', async (t) => {
  const log = (n) => `${routine(600)}ERROR shard ${n} is corrupt\n${routine(300)}`;
  const files = Object.fromEntries([0, 1, 2, 3].map((n) => [`${n}.log`, log(n)]));
  // Without a rule, an answer passes whole up to twice the budget.
  const hermes = await Hermes.setUp(t, { files, settings: { policy: 'session_search=1x' } });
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
