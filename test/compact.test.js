import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import t from 'tap';
import { compact, SourceError, UsageError } from '../dist/index.js';
import { routine } from './support/index.js';

t.test('a string, bytes and streams of either give the same digest', async (t) => {
  const log = `${routine(400)}error: 😀 is not a name\n`;
  const digest = await compact(log);
  t.same(Object.keys(digest), ['text', 'mode', 'kind', 'reason', 'inputChars', 'outputChars']);
  t.match(digest, { mode: 'compacted', kind: 'log', inputChars: log.length });
  t.match(digest.text, `${log.length.toLocaleString('en')} → ${digest.text.length} chars, 401 lines`);
  const insidePair = log.indexOf('😀') + 1;
  t.same(await compact(new Uint8Array(Buffer.from(log))), digest);
  t.same(await compact(new Response(log).body), digest);
  t.same(await compact(Readable.from([log.slice(0, insidePair), log.slice(insidePair)])), digest);
});

t.test('empty input gives empty output', async (t) => {
  t.match(await compact(''), { text: '', mode: 'unchanged', outputChars: 0 });
});

t.test('a source that fails midway is reported with a digest of what was read', async (t) => {
  async function* source() {
    yield `${routine(400)}error: first sign\n`;
    throw new Error('disk gone');
  }
  const error = await compact(source()).catch((thrown) => thrown);
  t.type(error, SourceError);
  t.match(error.message, 'disk gone');
  t.match(error.digest.text, /input ended early[\s\S]*error: first sign/);
});

t.test('an abort ends the wait for a stalled source', async (t) => {
  const controller = new AbortController();
  const digest = compact(new Readable({ read() {} }), { signal: controller.signal });
  controller.abort(new Error('enough'));
  await t.rejects(digest, { message: 'enough' });
});

t.test('the event loop runs while a long string is read, so an abort stops it', async (t) => {
  const controller = new AbortController();
  setImmediate(() => controller.abort(new Error('enough')));
  await t.rejects(compact(routine(1000).repeat(2000), { signal: controller.signal }), { message: 'enough' });
});

t.test('a source that will not be read is closed, and its error absorbed', async (t) => {
  const aborted = () => ({ signal: AbortSignal.abort() });
  const abortedLater = () => ({ signal: AbortSignal.timeout(1) });
  const alive = setInterval(() => {}, 1000);
  t.teardown(() => clearInterval(alive));
  for (const options of [aborted, abortedLater, () => ({ budget: 1 }), () => ({ llm: { baseUrl: 'nowhere' } })]) {
    const stream = new Readable({ read() {}, destroy: (error, done) => done(new Error('closing failed')) });
    await t.rejects(compact(stream, options()));
    t.ok(stream.destroyed);
    await new Promise((cancel) => t.rejects(compact(new ReadableStream({ cancel }), options())));
  }
  await t.rejects(compact(createReadStream('no such file'), aborted()), { name: 'AbortError' });
  const objects = Readable.from([{}, {}]);
  await t.rejects(compact(objects), TypeError);
  t.ok(objects.destroyed);
});

t.test('an exit code of null is none', async (t) => {
  t.same(await compact(routine(400), { exitCode: null }), await compact(routine(400)));
});

t.test('wrong options and sources are named', async (t) => {
  const wrong = [
    { budget: 299 },
    { budget: 1e3 + 0.5 },
    { kind: 'xml' },
    { encoding: 'klingon' },
    { keepPatterns: ['('] },
  ];
  for (const options of wrong) {
    const error = await compact('x', options).catch((thrown) => thrown);
    t.type(error, UsageError);
    t.match(error.message, `${Object.keys(options)[0]} must be`);
  }
  await t.rejects(compact(42), TypeError);
  await t.rejects(compact([{}]), TypeError);
});
