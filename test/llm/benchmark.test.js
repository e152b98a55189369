import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import t from 'tap';
import { isRight, loadCases } from '../../perf/summaries/cases.js';
import { interval } from '../../perf/summaries/report.js';
import { CLEAN_ENV } from '../support/index.js';
import { LOG, says, serve, SUMMARY } from './server.js';

t.test('each of our own questions has its answer in its output', async (t) => {
  t.equal(loadCases(['perf/summaries/questions.json']).length, 20);
});

t.test('what counts as a right answer, and the interval', async (t) => {
  t.ok(isRight('It is the `Tenant_ID` column.', ['tenant_id']));
  t.notOk(isRight('170 times', ['17']));
  t.ok(isRight('unit of magnetic flux density', ['SI unit of magnetic flux density']));
  t.same(
    interval(5, 10).map((share) => share.toFixed(3)),
    ['0.237', '0.763'],
  );
});

t.test('a run shows five views, and asks nothing again when it is repeated', async (t) => {
  const folder = t.testdir({
    logs: {
      disk: {
        'output.txt': LOG,
        'case.json': '{ "intent": "How full is the disk?", "facts": [["is 91", "91% full"]] }',
      },
    },
  });
  const { llm, requests } = await serve(t, ({ messages }) => {
    const { content } = messages.at(-1);
    if (content.length > 20_000) return { status: 400, body: {} };
    return says(messages.length > 1 ? SUMMARY : (/\d+% full/.exec(content)?.[0] ?? 'unknown'))();
  });
  const args = ['perf/summaries/run.js', '--url', llm.baseUrl, '--out', join(folder, 'out'), join(folder, 'logs')];
  const run = async (...more) =>
    (await promisify(execFile)(process.execPath, [...args, ...more], { env: CLEAN_ENV })).stdout;
  const printed = await run('--all-views');
  t.match(printed, '| logs (1) | 0 | 1 | 1 | 0 | 1 |');
  t.match(printed, '| used | 1 |');
  const asked = requests.length;
  t.match(await run(), '| logs (1) | 0 | 1 | 1 |\n');
  t.equal(requests.length, asked);
});
