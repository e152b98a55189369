import { createHash } from 'node:crypto';
import t from 'tap';
import { createSession } from '../../dist/index.js';
import { lines } from '../support/index.js';
import { readFile } from './support.js';

// A host knows a secret by its whole form. So it must be shown whole, for the host to hide, or not at all.
const noise = (seed) => createHash('sha512').update(`${seed}`).digest('base64').replace(/\W/g, 'x');
const TOKEN = `ghp_${noise('token').slice(0, 36)}`;
const KEY = `-----BEGIN RSA PRIVATE KEY-----\n${lines(20, (index) => `k3y${noise(index).slice(0, 61)}`)}-----END RSA PRIVATE KEY-----`;

const leaks = (text) =>
  text.replaceAll(TOKEN, '').includes('ghp_') || text.replace(/-----BEGIN[^…]*?-----END/g, '').includes('k3y');

t.test('a field that is cut short splits no token and no key', async (t) => {
  const leaked = [];
  for (const secret of [TOKEN, KEY]) {
    for (let lead = 0; lead < 60; lead += 2) {
      const text = `${'a '.repeat(lead)}${secret} ${'and more '.repeat(400)}`;
      const result = JSON.stringify({ output: 'ok', ...Array(24).fill(text) });
      const digest = await createSession().compact({ tool: 'terminal', result });
      if (digest.mode !== 'compacted' || leaks(digest.text)) leaked.push(digest.text);
    }
  }
  t.same(leaked, []);
});

t.test('a range is cut before a key or after it', async (t) => {
  const leaked = [];
  for (let rows = 196; rows < 230; rows += 3) {
    const file = `${lines(rows, () => 'word '.repeat(20))}${KEY}\n${lines(100, () => 'word '.repeat(20))}`;
    const digest = await createSession().compact(readFile('a.txt', file, { limit: 400 }));
    if (digest.mode !== 'compacted' || leaks(digest.text)) leaked.push(rows);
  }
  t.same(leaked, []);
});

t.test("a stub's notice and a failure's first line split no token", async (t) => {
  const leaked = [];
  for (let lead = 0; lead < 240; lead += 7) {
    const session = createSession({ budget: 600 });
    const line = `Error:${' '.repeat(lead)}${'x'.repeat(lead % 90)} ${TOKEN} was refused`;
    const output = `${line}\n${'fine\n'.repeat(900)}${line}`;
    for (const result of [output, JSON.stringify({ output, exit_code: 1 })]) {
      const call = { tool: 'terminal', args: { command: line }, result };
      for (const { text } of [await session.compact(call), await session.compact(call)])
        if (leaks(text)) leaked.push(text);
    }
  }
  t.same(leaked, []);
});
