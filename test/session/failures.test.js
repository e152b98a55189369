import t from 'tap';
import { createSession } from '../../dist/index.js';
import { lines, routine } from '../support/index.js';

/** The digest of a result, and the stub for its repeat. */
async function twice(result, options) {
  const session = createSession(options);
  const digest = await session.compact({ tool: 'deploy', result });
  const stub = await session.compact({ tool: 'deploy', result });
  t.same([digest.mode, stub.mode], ['compacted', 'duplicate']);
  return [digest.text, stub.text];
}

t.test('plain text that starts with "Error" still does, within the budget', async (t) => {
  const results = [
    `Error executing deploy: no such bucket\n${routine(900)}`,
    `Error: ${'very long '.repeat(900)}`,
    `Error: refused\n${JSON.stringify(Array.from({ length: 900 }, (_, id) => ({ id })))}`,
  ];
  for (const budget of [300, 4000]) {
    for (const result of results) {
      for (const text of await twice(result, { budget })) {
        t.match(text, /^Error.*\n(?:\[weir: |\{"_weir":)/);
        t.ok(text.length <= budget);
      }
    }
  }
  const [digest] = await twice(results[0]);
  t.equal(digest.split('no such bucket').length, 2, 'the line is shown once');
});

t.test('what says that an object failed stays near its start', async (t) => {
  const keys = Object.fromEntries(Array.from({ length: 900 }, (_, index) => [`key_${index}`, index]));
  for (const text of await twice(JSON.stringify({ status: 'failed', ...keys }))) {
    t.equal(JSON.parse(text).status, 'failed');
    t.match(text.slice(0, 500), '"failed"');
  }
  const message = lines(400, (index) => `bucket ${index} is gone`);
  for (const text of await twice(JSON.stringify({ success: false, message }))) {
    t.match(JSON.parse(text), { success: false, message: /is gone/ });
  }
  const [, stub] = await twice(JSON.stringify({ error: { code: 'quota', trace: message } }));
  t.match(JSON.parse(stub).error, /quota/);
});

t.test('"error" or "failed" is near the start only if it was, and the budget holds', async (t) => {
  const looksFailed = (text) => /"(?:error|failed)"/.test(text.slice(0, 500));
  const errors = lines(300, (n) => `level="error" ${n.toString(20).replace(/./g, (c) => c + 'ghi')} is "gone"`);
  const late = [routine(500) + errors, JSON.stringify({ content: routine(500) + errors, error: null })];
  for (const budget of [800, 4000]) {
    for (const result of [...late, `${'word '.repeat(90)}"failed"\n${errors.replaceAll('"', '')}`]) {
      for (const text of await twice(result, { budget })) {
        t.equal(looksFailed(text), looksFailed(result));
        t.ok(text.length <= budget);
      }
    }
  }
});
