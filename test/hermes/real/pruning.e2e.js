// Old results give way to records, in place of Hermes' compaction.
import { isDeepStrictEqual } from 'node:util';
import t from 'tap';
import { MARKER_SENTENCES } from '../../../dist/session/system-prompt.js';
import { sourceOf } from '../../hosts/texts.js';
import { REFUSAL } from '../../session/guard/agent.js';
import { Hermes } from './hermes.js';
import { tokensOf } from './model.js';

/** The smallest that Hermes takes. It compacts at 85% of this. */
const WINDOW = 64_000;
/** Each file is about 4,700 tokens, and passes whole. */
const FILES = Object.fromEntries(Array.from({ length: 42 }, (_, n) => [`part${n}.py`, `# part ${n}\n${sourceOf(59)}`]));

const isRecord = ({ content }) => /^\[weir: pruned /.test(content);
const recordsIn = ({ messages }) => messages.filter(isRecord);
const turnsOf = (model) => model.requests.filter(({ tools }) => tools);
/** Hermes itself leaves out the `name` of a result that it has loaded from its stored history. */
const promptOf = ({ messages }) => messages.map((message) => ({ ...message, name: undefined }));
const wasCompacted = (model) => model.requests.some((body) => JSON.stringify(body).includes('CONTEXT COMPACTION'));

async function setUp(t, { settings, config, env } = {}) {
  const hermes = await Hermes.setUp(t, {
    files: FILES,
    settings: { budget: 5000, ...settings },
    config: { model: { context_length: WINDOW }, ...config },
    env,
  });
  hermes.toolsets = 'terminal,file';
  Object.assign(hermes.model, { promptTokens: tokensOf, maxTokens: WINDOW });
  return hermes;
}

const read = (n) => ['read_file', { path: `part${n}.py`, limit: 2000 }];

/** Reads two files in each reply, and gives the results. */
async function readFiles(model, from, to) {
  const results = [];
  for (let n = from; n < to; n += 2) results.push(...(await model.callAll([read(n), read(n + 1)])));
  return results;
}

t.test('a run of three windows is never compacted, also after a resume', async (t) => {
  const hermes = await setUp(t);
  const { model } = hermes;
  const write = (n) => model.call('write_file', { path: `part${n}.py`, content: 'x = 1\n' });
  const results = [];
  await hermes.chat(async () => {
    await model.call('terminal', { command: 'seq 1000 1400; echo "error: no such table"; exit 3' });
    results.push(...(await readFiles(model, 0, 24)));
    const [run, file] = recordsIn(model);
    t.match(run.content, /\$ seq 1000 1400.*exit\D*3.*no such table/);
    t.match(file.content, /read_file part0\.py/);
    const copy = await model.call('read_file', { path: /saved as ([^\s\]]+)/.exec(run.content)[1] });
    t.match(copy.content, /1000\n[\s\S]*1400\n/, 'the text of a run is saved');

    t.match((await write(0)).error, REFUSAL, 'a pruned file cannot be overwritten from memory');
    t.equal(hermes.read('part0.py'), FILES['part0.py']);
    t.same(await model.callAll([read(0)]), [results[0]], 'reading it again gives the text, and no warning');
    await write(0);
    t.equal(hermes.read('part0.py'), 'x = 1\n', 'the write then passes');
  });
  const beforeResume = turnsOf(model).length;
  await hermes.chat(async () => {
    t.match((await write(1)).error, REFUSAL, 'the guard knows what was pruned before the resume');
    results.push(...(await readFiles(model, 24, 42)));
  }, '--continue');

  t.ok(results.join('').length / 4 > 3 * WINDOW, 'the results alone fill three windows');
  t.notOk(wasCompacted(model));
  const turns = turnsOf(model);
  t.ok(turns.every((body) => tokensOf(body) < WINDOW * 0.85));
  t.ok(turns.every(({ messages }) => messages[0].content.endsWith(`\n\n${MARKER_SENTENCES}`)));
  const changed = [...turns.keys()].slice(1).filter((at) => {
    const earlier = promptOf(turns[at - 1]);
    return !isDeepStrictEqual(promptOf(turns[at]).slice(0, earlier.length), earlier);
  });
  const batches = [...turns.keys()]
    .slice(1)
    .filter((at) => recordsIn(turns[at]).length > recordsIn(turns[at - 1]).length);
  t.same(changed, batches, 'only a batch changes the prefix');
  t.notOk(changed.includes(beforeResume), 'the resume keeps it');
  t.ok(batches.length < turns.length / 2);
  t.notMatch(hermes.log, /WARNING.* weir:|ERROR.* weir:/);

  const stored = hermes.storedResults();
  t.ok(results.every((text) => stored.includes(text)) && !stored.some((content) => isRecord({ content })));
});

t.test('the closing request at max_turns fits', async (t) => {
  const hermes = await setUp(t, { config: { agent: { api_max_retries: 1, max_turns: 8 } } });
  await hermes.chatUntilStopped(async (model) => {
    await readFiles(model, 0, 14);
    await model.startCalls([read(14), read(15)]);
  });
  const closing = hermes.model.requests.find(({ messages }) => /maximum number of tool/.test(messages.at(-1).content));
  t.ok(tokensOf(closing) < WINDOW * 0.85 && recordsIn(closing).length > 0);
  t.match(closing.messages.at(-2).content, '# part 15');
  t.match(hermes.screen, 'Earlier, some commands were run.', 'the model answered it');
  t.notOk(hermes.storedResults().some((content) => isRecord({ content })));
});

t.test('Hermes compacts when pruning cannot free enough', async (t) => {
  const hermes = await setUp(t);
  await hermes.chat(async (model) => {
    await readFiles(model, 0, 14);
    t.ok(recordsIn(model).length > 0 && !wasCompacted(model));
    // What the model wrote is never pruned.
    model.words = 'Thinking it over. '.repeat(2000);
    for (let n = 0; n < 7 && !wasCompacted(model); n++) await model.call('terminal', { command: `echo ${n}` });
    model.words = null;
  });
  t.ok(wasCompacted(hermes.model));
  t.ok(turnsOf(hermes.model).every((body) => tokensOf(body) <= WINDOW));
});

t.test('Hermes compacts when the engine is gone', async (t) => {
  const hermes = await setUp(t);
  await hermes.chat(async (model) => {
    await readFiles(model, 0, 14);
    t.ok(recordsIn(model).length > 0 && !wasCompacted(model));
  });
  hermes.write('broken.cjs', 'process.exit(1)', hermes.home);
  hermes.record({ weir: `${hermes.home}/broken.cjs` });
  await hermes.chat(async (model) => t.same(recordsIn({ messages: await model.asked() }), []), '--continue');
  t.ok(wasCompacted(hermes.model));
  t.ok(turnsOf(hermes.model).every((body) => tokensOf(body) <= WINDOW));
});

t.test('`window` prunes sooner, and `prune` and `explainMarkers` turn it off', async (t) => {
  const hermes = await setUp(t, { settings: { window: 32_000 } });
  hermes.write('lib/AGENTS.md', 'Indent with tabs.');
  await hermes.chat(async (model) => {
    const { text } = await model.call('terminal', { command: 'seq 1000 1400; ls lib/AGENTS.md' });
    await readFiles(model, 0, 6);
    t.ok(recordsIn(model).length > 0);
    t.match(text, 'Indent with tabs.');
    t.equal(model.messages[3].content, text, 'a result to which Hermes added instructions stays');
  });
  Object.assign(hermes.env, { WEIR_PRUNE: 'false', WEIR_EXPLAIN_MARKERS: 'false' });
  await hermes.chat(async (model) => {
    await readFiles(model, 6, 12);
    t.notMatch(model.messages[0].content, MARKER_SENTENCES);
    t.ok(wasCompacted(model));
  }, '--continue');
  t.same(turnsOf(hermes.model).slice(5).flatMap(recordsIn), []);
});
