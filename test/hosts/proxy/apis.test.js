import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import t from 'tap';
import { compact } from '../../../dist/index.js';
import { MARKER_SENTENCES } from '../../../dist/session/system-prompt.js';
import { lines } from '../../support/index.js';
import { scratch } from '../scratch.js';
import { ARTICLE, FACTS, FAILURE, logOf, sourceOf } from '../texts.js';
import { APIS } from './apis.js';
import { setUp } from './exchange.js';
import { tokensOf } from './server.js';

const LOG = logOf(2000);
const BUILD = ['bash', { command: 'make' }, LOG];
const READ = ['read_file', { path: 'a.py' }, sourceOf(12)];
const OVERWRITE = ['write_file', { path: 'a.py', content: 'x = 1\n' }];
const LIST = ['bash', { command: 'ls' }];
const WINDOW = 8000;
const notes = (count) =>
  Array.from({ length: count }, (_, page) => [
    'read_file',
    { path: `${page}.txt` },
    lines(30, (line) => `${page}.${line} ${'a line of notes '.repeat(6)}`),
  ]);
const isRecord = (text) => text.startsWith('[weir: pruned');
const textType = (name) => (name === 'responses' ? 'input_text' : 'text');

for (const name of Object.keys(APIS)) {
  t.test(`${name}: results are shortened, and all else passes as it came`, async (t) => {
    const { api, client, proxy, exchange } = await setUp(t, name);
    const source = sourceOf(300);
    const request = client.request([
      BUILD,
      ['read_file', { path: 'a.py' }, source],
      ['bash', { command: 'cat b.py' }, `${source}\n`],
    ]);
    const exact = '"seed":18446744073709551615,"temperature":1.0,"logit_bias":{"9": 1, "2": -1}';
    const { raw, sent, headers, results } = await exchange(`{${exact},${JSON.stringify(request).slice(1)}`);
    t.ok(results[0].includes(FAILURE) && results[0].length <= 4000);
    const copy = /saved as (\S+)/.exec(results[0])[1];
    t.equal(readFileSync(copy, 'utf8'), LOG);
    t.ok(copy.startsWith(join(proxy.home, '.cache/weir')));
    t.equal(statSync(copy).mode & 0o777, 0o600);
    t.same(results.slice(1), [source, `${source}\n`], 'a file passes whole, also through a shell');
    t.equal(api.system(sent), `Be brief.\n\n${MARKER_SENTENCES}`);
    const undone = raw
      .replace(JSON.stringify(results[0]), () => JSON.stringify(LOG))
      .replace(JSON.stringify(api.system(sent)), '"Be brief."');
    t.equal(undone, `{${exact},${JSON.stringify(request).slice(1)}`);
    t.match(headers, { authorization: 'Bearer made-up-key', 'accept-encoding': 'identity' });

    const block = { type: textType(name), text: LOG, cache_control: { type: 'ephemeral' } };
    const image = { type: 'image', source: 'opaque' };
    const again = await exchange(client.request([['bash', { command: 'make' }, [block, image]]]));
    t.equal(again.results[0], results[0], 'a block gets the same text as a string');
    t.match(again.raw, JSON.stringify([{ ...block, text: results[0] }, image]));
  });

  t.test(`${name}: what Weir has shortened already is left alone`, async (t) => {
    const { client, exchange } = await setUp(t, name, ['--budget', '1000']);
    const { text: digest } = await compact(ARTICLE);
    const { results } = await exchange(client.request([['bash', { command: 'weir run -- make' }, digest]]));
    t.same(results, [digest]);
    const fromPlugin = JSON.stringify(client.request([BUILD])).replace('"Be brief."', JSON.stringify(MARKER_SENTENCES));
    t.equal((await exchange(fromPlugin)).raw, fromPlugin, "and so is the whole request of a plugin's host");
  });

  t.test(`${name}: old results are pruned in batches, also after a restart`, async (t) => {
    const home = scratch(t);
    const flags = ['--window', String(WINDOW)];
    const { api, client, exchange } = await setUp(t, name, flags, { home });
    const steps = [['bash', { command: 'make' }, logOf(20)], ...notes(30)];
    const sent = [];
    for (let count = 1; count <= steps.length; count++)
      sent.push(await exchange({ ...client.request(steps.slice(0, count)), stream: count % 2 === 0 }));
    t.ok(Math.max(...sent.map((request) => tokensOf(request.sent))) < WINDOW);
    const positionsWhere = (test) => [...sent.keys()].filter((at) => at > 0 && test(sent[at], sent[at - 1]));
    const batches = positionsWhere(
      (now, last) => now.results.filter(isRecord).length > last.results.filter(isRecord).length,
    );
    const extend = (now, last) => isDeepStrictEqual(now.slice(0, last.length), last);
    t.same(
      positionsWhere((now, last) => !extend(api.items(now.sent), api.items(last.sent))),
      batches,
    );
    t.ok(batches.length > 1 && batches.length < steps.length / 2, `${batches.length} batches`);
    t.match(sent.at(-1).results[0], new RegExp(`^\\[weir: pruned.*\\$ make.*${FAILURE}.*saved as`));

    const restarted = await setUp(t, name, flags, { home });
    t.same((await restarted.exchange(client.request(steps))).results, sent.at(-1).results);
    const summary = await restarted.exchange({ ...client.request(steps), tools: undefined });
    t.same(summary.results, sent.at(-1).results, 'a request for a summary, which has no tools, is pruned too');
  });

  for (const stream of [false, true]) {
    t.test(`${name}, ${stream ? 'streamed' : 'whole'}: the reply`, async (t) => {
      const { client, server, exchange } = await setUp(t, name, ['--window', String(WINDOW)]);
      const ask = (steps, calls) => exchange({ ...client.request(steps), stream }, calls);
      server.words = 'Now, die Änderung.';

      server.tokens = () => WINDOW * 0.7;
      t.notOk((await ask(notes(3))).results.some(isRecord));
      server.tokens = tokensOf;
      t.ok((await ask(notes(4))).results.some(isRecord), "the server's count of tokens leads to pruning");

      const steps = [READ, ...notes(12)];
      const stopped = await ask(steps, [OVERWRITE]);
      t.match(stopped.reply.words, /^Now, die Änderung\.\n\n\[weir: a call of write_file was stopped.*replace a\.py/);
      t.match(stopped.reply, { calls: { length: 0 }, callsTools: false });
      t.notMatch(stopped.text, 'x = 1', 'no event holds the call');
      const before = server.bodies.length;
      const mixed = await ask(steps, [OVERWRITE, LIST]);
      t.same([mixed.reply.calls, mixed.reply.callsTools], [[LIST], true], 'another call of the reply stays');
      t.equal(server.bodies.length, before + 1, 'nothing is tried again');
      t.same(
        (await ask([...steps, READ], [OVERWRITE])).reply.calls,
        [OVERWRITE],
        'a file that was read again is written',
      );

      const marker = ['write_file', { path: 'b.py', content: 'a\n[… lines 2-84]\n' }];
      t.match((await ask([BUILD], [marker])).reply, { words: "Weir's marker", calls: { length: 0 } });
      const heredoc = ['bash', { command: "cat > a.py <<'EOF'\nx = 1\nEOF" }];
      t.match((await ask(steps, [heredoc])).reply.words, 'Nothing was run');
    });
  }
}

t.test('the request decides what a digest keeps', async (t) => {
  const { client, exchange } = await setUp(t, 'chat');
  const request = client.request([['fetch', { url: 'u' }, ARTICLE]]);
  request.messages[1].content = 'Where was the zeppelin moored?';
  t.match((await exchange(request)).results[0], FACTS[0]);
});

t.test('a request without a system message gets one, first', async (t) => {
  const { client, exchange } = await setUp(t, 'chat');
  const request = client.request([BUILD]);
  request.messages.shift();
  const { raw, sent } = await exchange(JSON.stringify(request).replace('{"role":"user",', '{"role":"user","n":1.0,'));
  t.same(sent.messages[0], { role: 'system', content: MARKER_SENTENCES });
  t.match(raw, '{"role":"user","n":1.0,');
});

t.test('a result that cannot be saved passes whole', async (t) => {
  const file = join(scratch(t), 'file');
  writeFileSync(file, '');
  const { client, exchange } = await setUp(t, 'chat', ['--keep', join(file, 'folder')]);
  t.same((await exchange(client.request([BUILD]))).results, [LOG]);
});

t.test('a diff passes whole up to five times the budget', async (t) => {
  const { client, exchange } = await setUp(t, 'chat');
  const diff = `diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -0,0 +1,400 @@\n${sourceOf(40).replace(/^(?=.|\n)/gm, '+')}`;
  t.same((await exchange(client.request([['bash', { command: 'git diff' }, diff]]))).results, [diff]);
});

t.test('reads are pruned only where writes can be checked', async (t) => {
  const { client, exchange } = await setUp(t, 'chat', ['--window', String(WINDOW)]);
  const unknownWriter = { read_file: ['path'], grep_search: ['pattern'], store: ['where', 'what'] };
  t.notOk((await exchange(client.request(notes(12), unknownWriter))).results.some(isRecord));
  const prints = notes(12).map(([, { path }, text]) => ['bash', { command: `cat ${path}` }, text]);
  t.ok((await exchange(client.request(prints, { bash: ['command'] }))).results.some(isRecord), 'a shell alone can');
});

t.test('what lets a pruned file be written', async (t) => {
  const { client, exchange } = await setUp(t, 'chat', ['--window', String(WINDOW)]);
  const read = (path, text = READ[2]) => ['read_file', { path }, text];
  const write = (path) => ['write_file', { path, content: '' }, 'Written.'];
  const longer = sourceOf(13);
  const cases = [
    [true, 'docs/a.py', [read('./docs/a.py')], 'docs/a.py', 'reading it again'],
    [true, 'docs/a.py', [read('/p/docs/a.py')], '/p/docs/a.py', 'reading it by the path that is written'],
    [true, 'docs/a.py', [write('docs/a.py')], 'docs/a.py', 'having written it'],
    [true, 'docs/a.py', [read('docs/a.py', 'Error: ENOENT: no such file')], 'docs/a.py', 'finding it gone'],
    [true, 'a.py', [], 'docs/a.py', 'another file of that name'],
    [false, 'docs/a.py', [], '/p/docs/a.py', 'not its absolute path'],
    [false, 'docs/a.py', [read('a.py', longer)], 'docs/a.py', 'not reading another file of that name'],
    [false, '/p/docs/a.py', [read('a.py', longer), write('a.py')], '/p/docs/a.py', 'nor one that only may be it'],
    [false, 'docs/a.py', [read('docs/a.py', 'Error: too many open files')], 'docs/a.py', 'not a read that failed'],
  ];
  for (const [passes, pruned, later, path, label] of cases) {
    const old = [read(pruned), ...notes(12)];
    await exchange(client.request(old));
    const { reply } = await exchange(client.request([...old, ...later]), [write(path)]);
    t.equal(reply.callsTools, passes, label);
  }
  const tools = { read_file: ['path'], grep_search: ['pattern'], update_file: ['path', 'content'] };
  const update = ['update_file', OVERWRITE[1]];
  t.same((await exchange(client.request([READ, ...notes(12)], tools), [update])).reply.calls, []);
});

t.test('output that only starts with a digest, or a thought that quotes Weir, is still shortened', async (t) => {
  const { client, exchange } = await setUp(t, 'messages');
  const request = client.request([
    ['bash', { command: 'weir run -- make; make test' }, (await compact(LOG)).text + LOG],
  ]);
  request.messages[1].content[0].thinking = MARKER_SENTENCES;
  const { results, sent } = await exchange({ ...request, system: [] });
  t.ok(results[0].length <= 4000);
  t.equal(sent.system, MARKER_SENTENCES);
});
