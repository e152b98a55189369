import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { HERMES } from '../../dist/hosts/hermes/profile.js';
import { createSession } from '../../dist/index.js';
import { setUp } from '../../dist/session/options.js';
import { ToolSession } from '../../dist/session/session.js';
import { lines, weir } from '../support/index.js';
import { failingLog, python, readFile, temporaryFolder, terminal } from './support.js';

const SOURCE = python(120);
const read = (more, path = 'a.py') => readFile(path, SOURCE, {}, more);
const UNCHANGED = '{"status": "unchanged", "message": "File unchanged since last read.", "path": "a.py"}';
const BLOCKED = '{"error": "BLOCKED: You have called read_file on this exact region 3 times", "path": "a.py"}';

/** The pages that a call gets when it is made again and again, after its digest and its stub. */
async function pagesOf(session, call) {
  const pages = [];
  for (let page; (page = await session.compact(call)).mode === 'compacted' && pages.length < 99;) pages.push(page.text);
  return pages;
}

async function afterStub(call, session = createSession()) {
  t.equal((await session.compact(call)).mode, 'compacted');
  t.equal((await session.compact(call)).mode, 'duplicate');
  return session;
}

t.test("a digest of a file says once how to get the rest, in the host's terms", async (t) => {
  const notes = async (host, call) => (await createSession({ host }).compact(call)).text.match(/[^·]*gives any lines/g);
  t.same(await notes('hermes', read()), [' read_file with offset and limit gives any lines']);
  t.same(await notes('generic', terminal('cat a.py', SOURCE)), [' sed -n gives any lines']);
  t.equal(await notes('hermes', terminal('make', failingLog())), null);
});

t.test("Hermes' own answers to a repeat lead to the last page, and then stand", async (t) => {
  const session = createSession();
  await session.compact(read());
  const stub = JSON.parse((await session.compact(read({ result: UNCHANGED }))).text);
  t.match(stub, { _weir: /lines \d.* were left out there/, status: undefined });
  const pages = await pagesOf(session, read({ result: BLOCKED }));
  t.notMatch(pages.join(), 'BLOCKED');
  t.match(pages.at(-1), 'the last page');
  t.match(pages.join(), 'rate=947)');
  t.equal((await session.compact(read({ result: BLOCKED }))).text, BLOCKED);
});

t.test("Hermes' answer stands where Weir has no text that it knows to be current", async (t) => {
  const answerAfter = async (act, again = read({ result: UNCHANGED })) => {
    const session = createSession();
    await session.compact(read({ id: 'first' }));
    await act(session);
    return (await session.compact(again)).text;
  };
  t.equal(await answerAfter((session) => session.forget(['first'])), UNCHANGED);
  t.equal(await answerAfter((session) => session.compact(readFile('link/a.py', python(130)))), UNCHANGED);
  t.match(await answerAfter((session) => session.compact(readFile('./a.py', python(130)))), 'that of call 2 of');
  t.equal(await answerAfter(() => {}, read({ result: UNCHANGED }, 'lib/a.py')), UNCHANGED);
  t.equal(await answerAfter(() => {}, readFile('a.py', SOURCE, { limit: 9 }, { result: UNCHANGED })), UNCHANGED);
  const sameRange = readFile('a.py', SOURCE, { offset: 1, limit: 2000 }, { result: UNCHANGED });
  t.match(await answerAfter(() => {}, sameRange), 'rate=200)', 'a range that Hermes takes for the same read');
});

t.test('`cat` after an outline gives the first page, and says where the next begins', async (t) => {
  const session = createSession();
  await session.compact(read({ id: 'first' }, '/srv/shop/a.py'));
  const { output } = JSON.parse((await session.compact(terminal('cat shop/a.py', SOURCE))).text);
  const [page, next] = output.split(/\[… lines (\d+)-1440\]\n\[weir: the first page/);
  t.ok(SOURCE.startsWith(page));
  t.equal(page.split('\n').length, Number(next));
  t.match((await session.compact(terminal('cat lib/a.py', `${SOURCE}#`))).text, 'shortened view', 'another file');
  session.forget();
  t.match((await session.compact(terminal('cat shop/a.py', SOURCE))).text, 'shortened view');
});

t.test('a run stays a stub, which names its copy', async (t) => {
  const call = terminal('make', failingLog());
  const session = await afterStub(call, createSession({ keep: temporaryFolder(t) }));
  t.match(await session.compact(call), { mode: 'duplicate', text: /saved as \S+\.txt/ });
});

t.test('pages reach every record of JSON data, and every part of a long line', async (t) => {
  const items = Array.from({ length: 900 }, (_, id) => ({ id, name: `item_${id}`, note: 'x'.repeat(id % 50) }));
  const data = { tool: 'lookup', result: JSON.stringify({ status: 'ok', items }) };
  const parts = (await pagesOf(await afterStub(data), data)).map((page) => JSON.parse(page)._weir_page);
  t.equal(parts.join('\n').replace(/^\[(?:…|weir).*|\n/gm, ''), data.result);

  const line = lines(9000, (index) => `w${index}é😀`).replaceAll('\n', ' ');
  const long = terminal('cat a.txt', line);
  const pieces = (await pagesOf(await afterStub(long), long)).map((page) => JSON.parse(page).output);
  t.equal(pieces.join('').replace(/\[… [\d,]+ chars?\]|\n\[weir[^\]]*\]/g, ''), line);
});

t.test('calls at one time get pages in turn, and the pages start again once one is forgotten', async (t) => {
  const session = await afterStub(read());
  const [first, second] = await Promise.all(['p1', 'p2'].map((id) => session.compact(read({ id }))));
  t.not(first.text, second.text);
  session.forget(['p1']);
  t.equal((await session.compact(read())).text, first.text);
});

for (const remote of [false, true]) {
  t.test(`the guard counts pages as shown, and savings are net (remote: ${remote})`, async (t) => {
    const folder = temporaryFolder(t);
    const audit = join(folder, 'audit.jsonl');
    writeFileSync(join(folder, 'a.py'), SOURCE);
    const session = new ToolSession(setUp(HERMES, { audit }));
    const write = { tool: 'write_file', args: { path: 'a.py', content: 'x = 1\n' } };
    const run = async (call) => session.check({ ...call, folder, remote }) ?? (await session.compact(call)).text;
    const sent = [await run(read()), await run(read({ result: UNCHANGED }))];
    let refusals = 0;
    for (let refusal; (refusal = session.check({ ...write, folder, remote })); refusals++) {
      t.notMatch(sent.at(-1), 'the last page');
      await session.compact({ ...write, result: JSON.stringify({ error: refusal }) });
      sent.push(await run(read({ result: BLOCKED })));
      if (refusals > 9) break;
    }
    t.match(sent.at(-1), 'the last page');

    const records = readFileSync(audit, 'utf8').trim().split('\n').map(JSON.parse);
    const extras = records.filter(({ extra }) => extra);
    t.same(
      extras.map(({ extra }) => extra),
      Array(refusals).fill(['refusal', 'fetch']).flat(),
    );
    t.ok(extras.every(({ savedChars, outputChars }) => savedChars === -outputChars));
    const stats = JSON.parse(weir(['stats', audit, '--json']).stdout);
    t.match(stats, { calls: 2 + 2 * refusals, extraCalls: 2 * refusals });
    t.ok(stats.savedChars < 0, 'reading all of the file cost more than it would have without Weir');
    t.match(weir(['stats', audit]).stdout, new RegExp(`^write_file +${refusals} +${refusals} +100\\.0 +-\\d`, 'm'));
  });
}

t.test('a fetch is a read of hidden lines, or any use of a saved copy', async (t) => {
  const keep = temporaryFolder(t);
  const audit = join(keep, 'audit.jsonl');
  const session = createSession({ audit, keep });
  const [offset] = (await session.compact(read())).omitted.ranges.at(-1);
  const [, copy] = /saved as (\S+\.txt)/.exec((await session.compact(terminal('make', failingLog()))).text);
  for (const call of [
    readFile('a.py', SOURCE, { offset, limit: 1 }),
    readFile('a.py', SOURCE, { offset, limit: 1 }),
    readFile('b.py', SOURCE, { offset, limit: 1 }),
    terminal(`grep ERROR ${copy}`, 'ERROR db'),
  ])
    await session.compact(call);
  const extras = readFileSync(audit, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).extra ?? '-');
  t.equal(extras.join(' '), '- - fetch - - fetch');
});

t.test('"unchanged" is never answered from a file of the same name in another folder', async (t) => {
  const session = new ToolSession(setUp(HERMES, {}));
  const readIn = (folder, call) => (session.check({ ...call, folder }), session.compact(call));
  const [first, second] = [temporaryFolder(t), temporaryFolder(t)];
  await readIn(first, read({ id: '1' }));
  await readIn(second, readFile('a.py', SOURCE.replaceAll('price', 'cost'), {}, { id: '2' }));
  t.equal((await readIn(first, read({ id: '3', result: UNCHANGED }))).text, UNCHANGED);
  t.match(await readIn(second, read({ id: '4', result: UNCHANGED })), { duplicateOf: '2' });
});

t.test("a read that spells out Hermes' default range is the same read", async (t) => {
  const session = createSession();
  const page = `${SOURCE.split('\n').slice(0, 500).join(' # checked against the ledger\n')}\n`;
  t.equal((await session.compact(readFile('a.py', page, {}, { id: '1' }))).mode, 'compacted');
  const again = readFile('a.py', page, { offset: 1, limit: 500 }, { id: '2', result: UNCHANGED });
  t.match((await session.compact(again)).text, /\d\| +total/);
});
