import { existsSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { createSession } from '../../dist/index.js';
import { routine } from '../support/index.js';
import { FAILURE, failingLog, python, readFile, temporaryFolder, terminal } from './support.js';

const savedAs = ({ text }) => /saved as (.*?\.txt)/.exec(text)?.[1];

t.test('shortened output is saved privately, and the lines that markers name can be read there', async (t) => {
  const keep = join(temporaryFolder(t), 'kept');
  const session = createSession({ keep });
  const file = savedAs(await session.compact(terminal('make', failingLog())));
  t.equal(readFileSync(file, 'utf8'), failingLog());
  t.same([statSync(keep).mode & 0o777, statSync(file).mode & 0o777], [0o700, 0o600]);
  const back = readFile(file, failingLog(), { offset: 2, limit: 450 });
  t.equal((await session.compact(back)).text, back.result);
  t.equal(savedAs(await createSession({ keep }).compact(terminal('make', failingLog()))), file);
  t.equal(readdirSync(keep).length, 1);
});

t.test('nothing is saved that fits, is private, is a file already, or cannot be named', async (t) => {
  const keep = join(temporaryFolder(t), 'kept');
  const calls = [
    terminal('ls', 'a'),
    terminal('make', failingLog(), {}, { private: true }),
    readFile('a.py', python(99)),
  ];
  for (const call of calls) await createSession({ keep }).compact(call);
  await createSession({ keep: join(keep, 'deep'.repeat(30)), budget: 300 }).compact(terminal('make', failingLog()));
  t.notOk(existsSync(keep));
});

t.test('a digest names no file that does not hold all of the output', async (t) => {
  const folder = temporaryFolder(t);
  const logged = [];
  writeFileSync(join(folder, 'file'), '');
  for (const options of [{ keep: folder, keepMegabytes: 0.001 }, { keep: join(folder, 'file', 'kept') }]) {
    const digest = await createSession({ ...options, log: (line) => logged.push(line) }).compact(
      terminal('x', failingLog()),
    );
    t.equal(savedAs(digest), undefined);
    t.match(digest, { mode: 'compacted', text: FAILURE });
  }
  t.match(logged, [/^weir: output was not saved: /]);
});

t.test("the caps on size and age remove only Weir's own files", async (t) => {
  const keep = temporaryFolder(t);
  const [old, foreign] = [join(keep, `weir-${'0'.repeat(32)}.txt`), join(keep, 'notes.txt')];
  for (const file of [old, foreign]) {
    writeFileSync(file, '');
    utimesSync(file, 1, 1);
  }
  const session = createSession({ keep, keepMegabytes: 0.1 });
  for (let index = 0; index < 20; index++) {
    t.ok(existsSync(savedAs(await session.compact(terminal('make', routine(500 + index))))));
    t.same([existsSync(old), existsSync(foreign)], [false, true]);
  }
  t.ok(readdirSync(keep).reduce((sum, name) => sum + statSync(join(keep, name)).size, 0) <= 100_000);
});
