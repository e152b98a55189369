// A run of three windows' length, in each host that loads a plugin.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { MARKER_SENTENCES } from '../../../dist/session/system-prompt.js';
import { CONTEXT_TOKENS, tokensOf } from '../../hermes/real/model.js';
import { lines } from '../../support/index.js';
import { ARTICLE, FAILURE, logOf, sourceOf } from '../texts.js';
import { Host } from './host.js';

const WINDOW = 64_000;
/** Ranges pass whole, and each of these is a tenth of the window. */
const PAGES = 34;
const PAGE_LINES = 100;
const pageOf = (page) => lines(PAGE_LINES, (line) => `${page}.${line} ${'a long line of notes '.repeat(11)}`);
const SOURCE = sourceOf(8);
const RECORD = /\[weir: (?:old result removed|pruned)/;

const recordsIn = ({ messages }) => messages.filter(({ role, content }) => role === 'tool' && RECORD.test(content));
const extendsRequest = (request, { messages }) =>
  isDeepStrictEqual(request.messages.slice(0, messages.length), messages);
const isSummaryRequest = ({ messages }) =>
  /summar/i.test(JSON.stringify(messages.at(-1))) && JSON.stringify(messages).includes('page-1.txt');

/** A host whose model has the small window, and reports the true size of each request. */
async function setUp(t, kind, files) {
  const pages = Array.from({ length: PAGES }, (_, page) => [`page-${page}.txt`, pageOf(page)]);
  const shrink = (_, value) => (value === CONTEXT_TOKENS ? WINDOW : value);
  const config = (url) => JSON.parse(JSON.stringify(kind.config(url)), shrink);
  const host = await Host.setUp(t, { ...kind, config }, { ...Object.fromEntries(pages), ...files });
  host.model.promptTokens = tokensOf;
  return host;
}

export function pruningScenarios(t, kind) {
  const { shell, read, write, mcp } = kind.calls;
  const readPage = (page) => read(`page-${page}.txt`, { offset: 1, limit: PAGE_LINES });

  t.test('a run of three windows', async (t) => {
    const build = `${ARTICLE.slice(0, 1500)}\n${FAILURE}\n`;
    const host = await setUp(t, kind, { 'a.py': SOURCE, build, job: ARTICLE + logOf(200) });
    const bodies = host.model.requests;
    const requests = () => bodies.filter(({ tools }) => tools);
    let readTokens = 0;
    const readPages = async (call, from, to) => {
      for (let page = from; page < to; page++) readTokens += tokensOf({ messages: await call(...readPage(page)) });
    };

    const begin = async (call) => {
      await kind.awaitServers?.(call);
      t.match(await call(...read('a.py')), 'def rule_7(order):');
      await call(...shell('node -p \'fs.readFileSync("build", "utf8")\'; exit 3'));
      t.match(await call(...mcp('output', { job: join(host.project, 'job'), fails: true })), FAILURE);
      await readPages(call, 0, PAGES / 2);
    };
    await host.run('Where was the zeppelin moored?', begin);
    const beforeResume = requests().length;

    const resume = async (call) => {
      await readPages(call, PAGES / 2, PAGES);
      t.match(await call(...write('a.py', 'x = 1\n')), 'Nothing was written', 'a write from memory is refused');
      t.equal(host.read('a.py'), SOURCE);
      t.match(await call(...read('a.py')), 'order = record(order, 7, 6)', 'a pruned file can be read again');
      await call(...write('a.py', 'x = 1\n'));
      t.equal(host.read('a.py'), 'x = 1\n', 'and then be written');
    };
    await host.run('Now for the marmalade.', resume, '--continue');

    const sent = requests();
    t.ok(readTokens > 3 * WINDOW, 'the results fill three windows');
    t.notOk(bodies.some(isSummaryRequest), 'the host never compacts');
    t.ok(Math.max(...sent.map(tokensOf)) < WINDOW, 'each request fits');
    const positionsWhere = (test) => [...sent.keys()].filter((at) => at > 0 && test(sent[at], sent[at - 1]));
    const batches = positionsWhere((request, last) => recordsIn(request).length > recordsIn(last).length);
    const changes = positionsWhere((request, last) => !extendsRequest(request, last));
    t.same(changes, batches, 'the prefix changes only with a batch');
    t.ok(batches[0] < beforeResume && !batches.includes(beforeResume), 'a resume keeps the pruned prefix');
    t.ok(batches.length <= PAGES / 2, `most requests have no batch: ${batches.length} do`);
    const explained = ({ messages }) => messages[0].content.split(MARKER_SENTENCES).length === 2;
    t.ok(sent.every(explained), 'the system message explains the markers, once');

    const records = recordsIn(sent.at(-1)).map(({ content }) => content);
    const run = records.find((record) => record.includes('readFileSync'));
    t.match(run, new RegExp(`exit 3.*${FAILURE}`), 'the record of a run says how it ended');
    t.match(readFileSync(/saved as ([^\s\]]+)/.exec(run)[1], 'utf8'), build, 'and where its text is');
    t.match(records.join('\n'), /output.*failed/, 'a failed tool gets a record too');

    const compact = async (call, model) => {
      model.promptTokens = WINDOW - 100;
      while (!bodies.some(isSummaryRequest)) await call(...shell('true'));
      model.promptTokens = tokensOf;
      if (kind.summary) await model.say(kind.summary);
      await call(...shell('true'));
    };
    await host.run('Go on.', compact, '--continue');
    t.match(JSON.stringify(bodies.find(isSummaryRequest)), RECORD, "the host's request for a summary is pruned");
    t.ok(Math.max(...bodies.map(tokensOf)) < WINDOW, 'it fits, and so does what follows it');
    t.notOk(existsSync(join(host.home, kind.folder, 'weir.log')), 'no fault was logged');
  });

  const skip = !kind.cancelsCompaction && 'no plugin can stop its compaction';
  t.test('large results at once', { skip }, async (t) => {
    const host = await setUp(t, kind);
    await host.run('Read the notes.', async (call, model) => {
      for (const page of [0, 1, 2, 3, 4]) await call(...readPage(page));
      t.same(recordsIn(model), []);
      await model.callAll([5, 6, 7].map(readPage));
      t.ok(recordsIn(model).length > 0);
    });
    t.notOk(host.model.requests.some(isSummaryRequest), 'a batch takes the place of the compaction');
  });
}
