import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough, Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import t from 'tap';
import { compact, createCompactor, SourceError, UsageError } from '../dist/index.js';
import { lines, routine } from './support/index.js';

const LOG = `${routine(2000)}ERROR payment declined\n${routine(2000)}`;

t.test('gives the digest that compact() gives, however often it was looked at', async (t) => {
  const compactor = createCompactor({ exitCode: 1 });
  for (let at = 0; at < LOG.length; at += 7001) {
    compactor.write(LOG.slice(at, at + 7001));
    compactor.update();
    compactor.snapshot();
  }
  t.match(compactor.snapshot().text, 'payment declined');
  t.strictSame(await compactor.end().digest, await compact(LOG, { exitCode: 1 }));
});

t.test('holds nothing back, so a writer never has to wait or spare its buffer', async (t) => {
  const compactor = createCompactor();
  const buffer = Buffer.from(LOG);
  compactor.write(buffer);
  buffer.fill(0);
  t.equal(compactor.writableLength, 0);
  await pipeline(Readable.from(Array(50).fill(LOG)), compactor);
  t.match((await compactor.digest).text, 'ERROR payment declined  [×51 alike');
});

t.test('takes strings in any of Node’s encodings', async (t) => {
  t.equal((await createCompactor().end('6869', 'hex').digest).text, 'hi');
});

t.test("takes a child's two streams, and waits for the later one", async (t) => {
  const child = spawn('sh', ['-c', 'cat; exec >&-; sleep 0.2; echo "last word" >&2']);
  const compactor = createCompactor();
  compactor.status = { exitCode: 2, notes: ['a note'] };
  child.stdout.pipe(compactor);
  child.stderr.pipe(compactor.stderr);
  child.stdin.end(LOG);
  t.match((await compactor.digest).text, /exit 2 · a note[\s\S]*\n2> last word\n$/);
});

const LEAVING = {
  'is destroyed': (source) => source.destroy(),
  'is unpiped': (source) => source.unpipe(),
  'ends without ending stderr': (source) => source.end(),
};
for (const [what, leave] of Object.entries(LEAVING)) {
  for (const isEarly of [true, false]) {
    t.test(
      `a source of stderr that ${what} ${isEarly ? 'before' : 'after'} stdout's end holds up nothing`,
      async (t) => {
        const compactor = createCompactor();
        const source = new PassThrough();
        source.pipe(compactor.stderr, { end: false });
        source.write('said\n');
        if (!isEarly) compactor.end();
        await nextTurn();
        leave(source);
        await nextTurn();
        if (isEarly) compactor.end();
        t.equal((await compactor.digest).text, 'said\n');
      },
    );
  }
}

t.test('an abort rejects with its reason, whenever it comes', async (t) => {
  const reason = new Error('enough');
  await t.rejects(createCompactor({ signal: AbortSignal.abort(reason) }).digest, reason);
  const controller = new AbortController();
  const compactor = createCompactor({ signal: controller.signal });
  new PassThrough().pipe(compactor.stderr);
  compactor.end(LOG);
  await nextTurn();
  controller.abort(reason);
  await t.rejects(compactor.digest, reason);
  t.ok(compactor.stderr.destroyed);
});

t.test('a failed source or a destroyed stream rejects with a digest of what had come', async (t) => {
  const failing = async function* () {
    yield LOG;
    throw new Error('cable pulled');
  };
  const endings = [
    (compactor) => pipeline(failing, compactor).catch(() => {}),
    (compactor) => compactor.write(LOG, () => compactor.destroy()),
    (compactor) => compactor.write(LOG, () => compactor.stderr.destroy(new Error('cable pulled'))),
  ];
  for (const end of endings) {
    const compactor = createCompactor();
    end(compactor);
    const error = await compactor.digest.catch((error) => error);
    t.type(error, SourceError);
    t.match(error.digest.text, /input ended early[\s\S]*payment declined/);
  }
});

t.test('the last update can be taken after the end', async (t) => {
  const compactor = createCompactor();
  await once(compactor.end('done'), 'close');
  t.equal(compactor.update({ exitCode: 0 }).text, '[weir: line 1 · exit 0]\ndone\n');
});

t.test('a wrong status is refused, and a close event can be passed on as it is', async (t) => {
  const compactor = createCompactor();
  compactor.write(LOG);
  for (const method of ['snapshot', 'update', 'look']) t.throws(() => compactor[method]({ budget: NaN }), UsageError);
  t.match(compactor.snapshot({ exitCode: null, signal: 'SIGKILL' }).text, /^\[weir: [^\n]* lines · ended by SIGKILL\]/);
  t.notMatch(compactor.update({ exitCode: null, signal: null }).text, 'null');
});

t.test('many pipes into stderr are all read, and leave no listener behind', async (t) => {
  const compactor = createCompactor();
  const listeners = (stream) => stream.eventNames().reduce((sum, name) => sum + stream.listenerCount(name), 0);
  const before = listeners(compactor.stderr);
  const sources = Array.from({ length: 30 }, () => new PassThrough());
  for (const source of sources) source.pipe(compactor.stderr);
  const last = sources.pop();
  for (const [at, source] of sources.entries()) await once(at % 2 ? source.end('x\n') : source.destroy(), 'close');
  last.unpipe();
  t.equal(listeners(compactor.stderr), before);
  t.equal((await compactor.end().digest).text, 'x\n'.repeat(14));
});

t.test('until() waits for a line, even one that is like thousands before it, and shows it', async (t) => {
  const compactor = createCompactor();
  const waiting = compactor.until({ pattern: 'shard 4321 ' });
  compactor.write(lines(9000, (index) => `INFO shard ${index} is up`));
  const { reason, match, digest } = await waiting;
  t.strictSame([reason, match], ['matched', { line: 4322, text: 'INFO shard 4321 is up', stderr: false }]);
  t.match(digest.text, /line 4322 matched[\s\S]*\nINFO shard 4321 is up\n/);
  compactor.stderr.write('Password: ');
  t.match(await compactor.until({ pattern: /password/i }), { match: { text: 'Password: ', stderr: true } });
});

t.test('until() also ends with silence, a timeout, the input or an abort', async (t) => {
  const controller = new AbortController();
  const [compactor, aborted] = [createCompactor(), createCompactor({ signal: controller.signal })];
  t.equal((await compactor.until({ pattern: 'never', quiet: 0.01 })).reason, 'quiet');
  t.equal((await compactor.until({ pattern: 'never', timeout: 0.01 })).reason, 'timeout');
  await t.rejects(compactor.until({ pattern: '(' }), UsageError);
  const waits = [compactor.until({ pattern: 'never' }), aborted.until()];
  compactor.end('bye\n');
  t.match(await waits[0], { reason: 'ended', digest: { text: 'bye\n' } });
  controller.abort(new Error('enough'));
  await t.rejects(waits[1], { message: 'enough' });
});
