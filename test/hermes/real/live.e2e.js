// Each look at a running process tells its present state.
import { join } from 'node:path';
import t from 'tap';
import { lines } from '../../support/index.js';
import { COMPRESSING, Hermes, isQuiet, pollUntil, until, which } from './hermes.js';
import { SUBAGENT_GOAL } from './model.js';

const PYTHON = which('python');
const TSC = join(import.meta.dirname, '../../../node_modules/.bin/tsc');

/** What a look quotes, without Weir's own lines. */
const quoted = ({ output_preview }) => output_preview.replace(/^\[weir: .*\n?/gm, '');
const pollFor = async (look, text) => (await pollUntil(look, (poll) => quoted(poll).includes(text))).at(-1);
const quietPoll = async (look) => (await pollUntil(look, isQuiet)).at(-1);
/** Waits without a look, so that the next one has all of it to tell. */
const printed = (look, pattern) => until(async () => pattern.test((await look('log', { limit: 100 })).output));

t.test('tsc --watch is broken and mended', async (t) => {
  const config = JSON.stringify({ compilerOptions: { noEmit: true, types: [], lib: ['es5'] } });
  const hermes = await Hermes.setUp(t, { files: { 'tsconfig.json': config, 'tax.ts': 'let rate = 1;\n' } });
  await hermes.chat(async () => {
    const look = await hermes.start(`${process.execPath} ${TSC} --watch`);
    await pollFor(look, 'Found 0 errors');
    hermes.write('tax.ts', 'let rate: number = "high";\n');
    await pollFor(look, 'Found 1 error');
    t.match((await quietPoll(look)).output_preview, 'TS2322', 'the failure stands in a poll with nothing new');
    hermes.write('tax.ts', 'let rate = unknownRate;\n');
    await printed(look, /TS2304[\s\S]*Found 1 error/);
    hermes.write('tax.ts', 'let rate = 2;\n');
    await printed(look, /TS2304[\s\S]*Found 0 errors/);
    const mended = await look('poll');
    t.match(mended.output_preview, 'not printed again in this run');
    for (const poll of [mended, await look('poll')]) {
      t.match(quoted(poll), 'Found 0 errors');
      t.notMatch(quoted(poll), /error TS|Found 1 error/);
    }
  });
});

t.test('a server that has died is polled twice, by a subagent, and after compression', async (t) => {
  const app = 'async def app(scope, receive, send): pass\n';
  const hermes = await Hermes.setUp(t, { config: COMPRESSING, files: { 'shop.py': app } });
  await hermes.chat(async (model) => {
    const look = await hermes.start(`${PYTHON} -m uvicorn shop:app --reload --host 127.0.0.1 --port 0`);
    await pollFor(look, 'Application startup complete');
    t.match((await quietPoll(look)).output_preview, 'http://127.0.0.1:');
    hermes.write('shop.py', app.replace('):', ')'));
    await printed(look, /^SyntaxError/m);

    const delegated = model.call('delegate_task', { goal: SUBAGENT_GOAL });
    t.match(quoted(await look('poll', {}, model.subagent)), 'SyntaxError');
    await model.subagent.say('It is down.');
    await delegated;
    const first = await look('poll');
    t.match(quoted(first), /shop\.py", line 1[\s\S]*SyntaxError/, 'the subagent has not used up the error');
    const second = await quietPoll(look);
    t.match(quoted(second), 'SyntaxError');
    t.ok(second.output_preview.length < 600);

    await hermes.compress();
    t.notOk(model.messages.some(({ content }) => content === first.text));
    const anew = await look('poll');
    t.match(quoted(anew), /shop\.py", line 1[\s\S]*SyntaxError/);
    t.ok(anew.output_preview.length > second.output_preview.length);
  }, '--yolo');
});

t.test('a silent job, a prompt and a bar that is wiped', async (t) => {
  const job = `
import os, time, tqdm
for _ in tqdm.tqdm(range(30), leave=False, mininterval=0): pass
print("epoch 1 done")
print("Overwrite? [y/N]", end="", flush=True)
while os.path.exists(__file__): time.sleep(0.1)
`;
  const hermes = await Hermes.setUp(t, { files: { 'job.py': job } });
  await hermes.chat(async () => {
    const look = await hermes.start(`${PYTHON} job.py`);
    t.match(quoted(await pollFor(look, 'epoch 1')), /^epoch 1 done$/m);
    await quietPoll(look);
    const waits = [];
    for (let n = 0; n < 4; n++) waits.push(await look('wait', { timeout: 1 }));
    for (const wait of waits) t.match(wait, { output: 'epoch 1 done', unfinished_line: 'Overwrite? [y/N]' });
    t.ok(new Set(waits.map(({ output }) => output)).size < waits.length, 'the silence is told in coarse steps');
  });
});

t.test('a rerun says what is new and what is not printed again in this run', async (t) => {
  const passing = lines(250, (n) => `    def test_price_${n}(self): pass`);
  const command = `${PYTHON} -B -m unittest -v test_tax`;
  const failing = (name) => `    def test_${name}(self): self.assertEqual("${name}", "right")\n`;
  const suite = (...names) =>
    `import unittest\nclass Tax(unittest.TestCase):\n${passing}${names.map(failing).join('')}`;
  const hermes = await Hermes.setUp(t, { files: { 'test_tax.py': suite('rounding', 'refund') } });
  await hermes.chat(async (model) => {
    await model.call('terminal', { command });
    hermes.write('test_tax.py', suite('refund', 'vat_line'));
    const { output } = await model.call('terminal', { command });
    t.match(output, /^\[weir: compared with call .*new: test_vat_line/m);
    t.match(output, /^\[weir: compared with call .*not printed again in this run: test_rounding/m);
    t.match(output, "'refund' != 'right'");
  });
});
