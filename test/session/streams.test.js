import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import t from 'tap';
import { createSession, SourceError } from '../../dist/index.js';
import { routine } from '../support/index.js';
import { FAILURE, failingLog, python, readFile, temporaryFolder, terminal } from './support.js';

/** More than a session holds. */
const LONG = failingLog(20_000);

function* inPieces(text, size = 9973) {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

t.test("a spawned command's output gets its digest, copy, stub and record", async (t) => {
  const [keep, audit] = [temporaryFolder(t), join(temporaryFolder(t), 'audit.jsonl')];
  const session = createSession({ host: 'generic', keep, audit });
  const run = (id) => {
    const child = spawn('sh', ['-c', 'cat; exit 2']);
    child.stdin.end(LONG);
    const exitCode = once(child, 'close').then(([code]) => code);
    return session.compact({ tool: 'shell', args: { command: 'make' }, result: child.stdout, exitCode, id });
  };
  const digest = await run('a');
  t.match(digest, { mode: 'compacted', inputChars: LONG.length, text: FAILURE });
  const [, file] = /^\[weir: .* exit 2 · saved as (.*) · \$ make\]\n/.exec(digest.text);
  t.ok(readFileSync(file, 'utf8') === LONG);
  const stub = await run('b');
  t.has(stub, { mode: 'duplicate', duplicateOf: 'a' });
  for (const fact of [LONG.length.toLocaleString('en'), 'exit 2', FAILURE, '[check] stopped', file])
    t.match(stub.text, fact);
  t.equal(readdirSync(keep).length, 1);
  t.equal(readFileSync(audit, 'utf8').split(`"inputChars":${LONG.length}`).length, 3);
});

t.test('a short stream gets just what its text would', async (t) => {
  for (const call of [terminal('ls', 'né 😀\n'), terminal('make', failingLog()), readFile('a.py', python(100))]) {
    const expected = await createSession().compact(call);
    for (const result of [inPieces(call.result, 7), Buffer.from(call.result), [...call.result]]) {
      t.same(await createSession().compact({ ...call, result }), expected);
    }
  }
});

t.test('policy holds for a long stream, and one that differs in its middle is no repeat', async (t) => {
  const session = createSession({ policy: { notes: 'whole', big: 300 } });
  t.ok((await session.compact({ tool: 'notes', result: inPieces(LONG) })).text === LONG);
  for (const text of [LONG, LONG.replace('job 9000 ', 'job 9001 ')]) {
    const digest = await session.compact({ tool: 'big', result: inPieces(text), exitCode: null });
    t.ok(digest.mode === 'compacted' && digest.text.length <= 300);
  }
  const read = await session.compact({ tool: 'terminal', args: { command: 'cat a.log' }, result: inPieces(LONG) });
  t.same(read.files, ['a.log']);
});

t.test('a source that fails gives what was read, and leaves no file', async (t) => {
  const keep = temporaryFolder(t);
  for (const text of [failingLog(), LONG]) {
    async function* result() {
      yield text;
      throw new Error('the pipe broke');
    }
    const error = await createSession({ keep })
      .compact({ tool: 'run', result: result() })
      .catch((thrown) => thrown);
    t.ok(error instanceof SourceError);
    t.match(error.digest.text, FAILURE);
  }
  t.same(readdirSync(keep), []);
});

t.test('a stream that stalls holds up no other call, and an abort closes it', async (t) => {
  const controller = new AbortController();
  const session = createSession({ signal: controller.signal });
  const result = new PassThrough();
  const stalled = session.compact({ tool: 'run', result });
  t.equal((await session.compact({ tool: 'run', result: routine(900) })).mode, 'compacted');
  controller.abort(new Error('enough'));
  await t.rejects(stalled, /enough/);
  t.ok(result.destroyed);
});

t.test('a rerun of a long stream is compared with the last', async (t) => {
  const session = createSession();
  const run = (id, test) => {
    const result = inPieces(`${routine(40_000)}FAILED tests/test_a.py::${test} - assert 1 == 2\n`);
    return session.compact({ tool: 'terminal', args: { command: 'pytest' }, result, exitCode: 1, id });
  };
  await run('a', 'test_vat');
  t.match(await run('b', 'test_rate'), {
    refersTo: 'a',
    text: /compared with call a, new: .*test_rate.*\n.*not printed again in this run: .*test_vat/,
  });
});
