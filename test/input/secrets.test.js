import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import t from 'tap';
import { compact } from '../../dist/index.js';
import { routine, seeded } from '../support/index.js';

const VALUE = 'Zq7Zq8Zq9Zq1Zq2Zq3Zq4Zq5Zq6Zq0Zq7Zq8';
const SECRETS = [
  `ghp_${VALUE}`,
  `Authorization: Bearer ${VALUE}`,
  `DB_PASSWORD = "${VALUE}"`,
  `"apiKey": "${VALUE.slice(0, 9)} ${VALUE.slice(9)}"`,
  `postgres://app:${VALUE}@db`,
];

t.test('a cut takes a secret whole or leaves it whole, with what marks it as one', async (t) => {
  const padding = fc.oneof(fc.nat(400), fc.integer({ min: 1900, max: 2100 }), fc.constant(70_000));
  const words = (chars) => 'lorem ipsum '.repeat(6000).slice(0, chars);
  const property = fc.asyncProperty(
    fc.constantFrom(...SECRETS),
    padding,
    padding,
    fc.integer({ min: 300, max: 3000 }),
    async (secret, before, after, budget) => {
      const { text } = await compact(`${routine(90)}ERROR ${words(before)} ${secret} ${words(after)}\n`, { budget });
      assert.doesNotMatch(text.replace(secret, ''), /Zq|q\d/);
    },
  );
  await t.resolves(fc.assert(property, seeded(400)));
});

t.test('a private key is named and not shown', async (t) => {
  const encoding = { type: 'pkcs1', format: 'pem' };
  const key = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export(encoding);
  const inputs = {
    'in a log': [`ERROR bad key\n${key}ERROR gave up\n${routine(400)}`, {}],
    'behind a tag': [`ERROR bad key\n${key.replace(/^(?=.)/gm, 'web-1  | ')}ERROR gave up\n${routine(400)}`, {}],
    'on one line': [`ERROR bad key ${JSON.stringify(key)}\nERROR gave up\n${routine(400)}`, {}],
    'in source': [
      `KEY = """${key}"""\ndef end(why="ERROR gave up"):\n${'    x = 1\n'.repeat(900)}`,
      { kind: 'source' },
    ],
  };
  for (const [name, [input, options]] of Object.entries(inputs)) {
    const { text } = await compact(input, options);
    const leaked = key
      .split('\n')
      .filter((line) => line.length > 7 && !line.startsWith('-') && text.includes(line.slice(0, 8)));
    t.same(leaked, [], name);
    t.match(text, 'private key', name);
    t.match(text, 'ERROR gave up', name);
  }
});

t.test('a mention of a key hides nothing', async (t) => {
  const { text } = await compact(`WARN expected -----BEGIN RSA PRIVATE KEY-----\nERROR gave up\n${routine(400)}`);
  t.match(text, 'WARN expected -----BEGIN RSA PRIVATE KEY-----\nERROR gave up\n');
});
