import { readFileSync } from 'node:fs';
import t from 'tap';
import { createSession } from '../../dist/index.js';
import { LOG, PROSE, says, serve, SUMMARY } from './server.js';

const TIDES = 'Boats "wait" for the tide.\nIt turns twice a day.';
const page = (content) => ({ url: 'https://tides.example/', title: 'Tides', content, error: null });
const fetched = (...contents) => ({ tool: 'web_extract', result: JSON.stringify({ results: contents.map(page) }) });
const terminal = (command, fields) => ({
  tool: 'terminal',
  args: { command },
  result: JSON.stringify({ output: LOG, exit_code: 0, error: null, ...fields }),
});

t.test('a fetched page is summarized inside its envelope', async (t) => {
  const { llm } = await serve(t, says(TIDES));
  const { text, mode } = await createSession({ llm }).compact(fetched(PROSE));
  t.equal(mode, 'summarized');
  t.ok(text.length <= 4000);
  const [{ content, ...rest }] = JSON.parse(text).results;
  t.same(rest, { url: 'https://tides.example/', title: 'Tides', error: null });
  t.match(content, `not a quotation]\n${TIDES}\n[weir: end of summary]\n`);
});

t.test('the audit says why there is no summary, and holds no key', async (t) => {
  const { llm } = await serve(t, () => ({ status: 401, body: { error: 'made-up-key is wrong' } }));
  const audit = `${t.testdir()}/audit.jsonl`;
  const { text } = await createSession({ llm: { ...llm, apiKey: 'made-up-key' }, audit }).compact(fetched(PROSE));
  t.equal(text, (await createSession().compact(fetched(PROSE))).text);
  const record = readFileSync(audit, 'utf8');
  t.match(JSON.parse(record), { mode: 'compacted', reason: /; no summary: the server answered 401/ });
  t.notMatch(record, 'made-up-key');
});

t.test('the pages of one result share a deadline', async (t) => {
  const { llm, requests } = await serve(t, () => {});
  const call = fetched(PROSE, `${PROSE}More.\n`, `${PROSE}Still more.\n`);
  const { text, reason } = await createSession({ llm: { ...llm, deadlineSeconds: 1 } }).compact(call);
  t.equal(text, (await createSession().compact(call)).text);
  t.match(reason, /no summary: the deadline/);
  t.ok(requests.length <= 1);
});

t.test('file reads, failures and private results stay away from the model', async (t) => {
  const { llm, requests } = await serve(t, says(SUMMARY));
  for (const call of [
    { tool: 'read_file', args: { path: 'tides.md' }, result: JSON.stringify({ content: PROSE.repeat(3) }) },
    terminal('cat run.log'),
    terminal('./release.sh', { exit_code: 1 }),
    terminal('./release.sh', { error: 'timed out' }),
    { ...terminal('./release.sh'), private: true },
  ]) {
    t.equal((await createSession({ llm }).compact(call)).mode, 'compacted');
  }
  t.same(requests, []);
  t.equal((await createSession({ llm }).compact(terminal('./release.sh'))).mode, 'summarized');
});
