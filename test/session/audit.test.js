import { existsSync, readFileSync, readlinkSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { createSession } from '../../dist/index.js';
import { weir } from '../support/index.js';
import { failingLog, startServer, temporaryFolder, terminal } from './support.js';

const recordsIn = (file) => readFileSync(file, 'utf8').trimEnd().split('\n').map(JSON.parse);

/** A log of a digest, its repeat, and a result that fits. */
async function audited(t) {
  const audit = join(temporaryFolder(t), 'logs', 'audit.jsonl');
  const session = createSession({ audit });
  const call = terminal('deploy --token s3cret', failingLog());
  const digests = [];
  for (const next of [call, call, { tool: 'todo', result: 's3cret' }]) digests.push(await session.compact(next));
  return { audit, digests };
}

t.test('a record has the decision and nothing of the call', async (t) => {
  const { audit, digests } = await audited(t);
  const records = recordsIn(audit);
  const keys = 'version time tool mode kind reason inputChars outputChars savedChars ms';
  for (const record of records) t.equal(Object.keys(record).join(' '), keys);
  t.match(records[0], {
    version: 1,
    time: /^\d{4}-.*Z$/,
    tool: 'terminal',
    mode: 'compacted',
    kind: 'log',
    ms: Number,
  });
  t.equal(records[0].savedChars, digests[0].inputChars - digests[0].outputChars);
  t.equal(records[1].savedChars, digests[0].outputChars - digests[1].outputChars, 'a duplicate saves only its digest');
  t.notMatch(readFileSync(audit, 'utf8'), /s3cret|deploy|billing/);
  t.equal(statSync(audit).mode & 0o777, 0o600);
});

t.test('the log stays under its cap, even after a writer died with the lock', async (t) => {
  const audit = join(temporaryFolder(t), 'audit.jsonl');
  writeFileSync(`${audit}.lock`, '');
  utimesSync(`${audit}.lock`, 1, 1);
  const session = createSession({ audit, auditMegabytes: 0.004 });
  for (let index = 0; index < 100; index++) await session.compact({ tool: `t${index}`, result: '' });
  t.ok(statSync(audit).size + statSync(`${audit}.1`).size <= 4000);
  t.equal(recordsIn(audit).at(-1).tool, 't99');
});

t.test('several writers lose and tear no record, also across a rotation', async (t) => {
  const audit = join(temporaryFolder(t), 'audit.jsonl');
  const servers = [1, 2, 3].map(() => startServer([], { WEIR_AUDIT: audit, WEIR_AUDIT_MEGABYTES: '0.15' }));
  const call = { session: 's', tool: 'run', result: 'ok' };
  await Promise.all(servers.map((server) => server.ask('ping')));
  await Promise.all(Array.from({ length: 600 }, (_, index) => servers[index % 3].ask('compact', call)));
  await Promise.all(servers.map((server) => server.stop()));
  t.ok(existsSync(`${audit}.1`));
  t.equal(JSON.parse(weir(['stats', audit, '--json']).stdout).calls, 600);
});

t.test('a log that cannot be written costs no digest, and is reported once', async (t) => {
  const logged = [];
  const session = createSession({ audit: temporaryFolder(t), log: (line) => logged.push(line) });
  for (const count of [400, 401])
    t.equal((await session.compact(terminal('make', failingLog(count)))).mode, 'compacted');
  t.match(logged, { length: 1, 0: /audit log was not written/ });
});

t.test('weir stats shows savings by tool and mode', async (t) => {
  const { audit, digests } = await audited(t);
  const { stdout } = weir(['stats'], { env: { WEIR_AUDIT: audit } });
  t.match(stdout, /^terminal +compacted +1 +30,195 .* 9\d% {2}█{20}$/m);
  t.match(stdout, new RegExp(`^terminal +duplicate +1 +${digests[0].outputChars} `, 'm'));
  t.match(stdout, /^total +3 /m);
  const stats = JSON.parse(weir(['stats', audit, '--json']).stdout);
  t.match(stats, { calls: 3, savedChars: digests[0].inputChars - digests[1].outputChars, rows: { length: 3 } });
  writeFileSync(audit, `\ufeff${readFileSync(audit, 'utf8').replaceAll('\n', '\r\n')}{"version":2}\n{"vers`);
  t.match(weir(['stats', audit]), { status: 0, stdout, stderr: /skipped 2 lines/ });
});

t.test('weir stats names what is wrong', async (t) => {
  const file = join(temporaryFolder(t), 'file');
  t.match(weir(['stats']), { status: 2, stderr: /WEIR_AUDIT/ });
  t.match(weir(['stats', file]), { status: 1, stderr: /no such file/ });
  writeFileSync(file, 'hello\n');
  t.match(weir(['stats', file]), { status: 1, stderr: /not an audit log/ });
});

t.test('a log that is a link stays one', async (t) => {
  const [link, file] = [join(temporaryFolder(t), 'link.jsonl'), join(temporaryFolder(t), 'audit.jsonl')];
  symlinkSync(file, link);
  const session = createSession({ audit: link, auditMegabytes: 0.004 });
  for (let index = 0; index < 15; index++) await session.compact({ tool: 't', result: '', intent: 's3cret' });
  t.same([readlinkSync(link), existsSync(`${file}.1`)], [file, true]);
  t.equal(JSON.parse(weir(['stats', link, '--json']).stdout).calls, 15);
  t.notMatch(readFileSync(file, 'utf8'), 's3cret');
});

t.test('a log of version 1 opens, and goes on', async (t) => {
  const audit = join(temporaryFolder(t), 'audit.jsonl');
  writeFileSync(
    audit,
    '{"version":1,"time":"2026-12-01T09:00:00.000Z","tool":"terminal","mode":"compacted","kind":"log","reason":"over the budget of 4,000","inputChars":30195,"outputChars":335,"savedChars":29860,"ms":12.5}\n',
  );
  await createSession({ audit }).compact({ tool: 'todo', result: 'ok' });
  t.match(JSON.parse(weir(['stats', audit, '--json']).stdout), { calls: 2, savedChars: 29_860 });
});
