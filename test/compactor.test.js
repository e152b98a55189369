import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough, Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import t from 'tap';
import { compact, createCompactor, SourceError } from '../dist/index.js';
import { routine } from './support/index.js';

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
