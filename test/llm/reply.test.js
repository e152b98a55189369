import t from 'tap';
import { summaryOf } from '../../dist/llm/reply.js';

const SENT = `[weir: shortened view, 12,670 → 369 chars, 604 lines · exit 0 · $ ./ship.sh]
[… lines 1-77]
Release 4.2.1 took 812ms and wrote 12,500 rows to /srv/app/data/out.csv at 10:45.
See https://example.com/docs/start?lang=en, or call getUser with --dry-run and MAX_SIZE. It reads JSON5.
3 tests were skipped on sha256 in the .env file; twelve ran. 詳細はconfig.yamlを参照`;

const check = (content, fits = () => true) => summaryOf({ content, isCutOff: false }, SENT, fits);

t.test('what the model was sent may be said again, in its own words', async (t) => {
  for (const reply of [
    'Release v4.2.1 took 812 ms.',
    'It wrote 12500 rows (12,500 in all) to **data/out.csv**, i.e. `out.csv`, at 10:45.',
    'Read [the guide](https://example.com/docs/start?lang=en).',
    '1. Call `getUser()`.\n2. Pass --dry-run and/or set MAX_SIZE.',
    'GetUser is JSON5-based, and uses sha256 and _no_ `.env`...',
    'Three tests were skipped, and twelve ran. One or two APIs are well-known.',
    '設定はconfig.yamlにあります。',
  ]) {
    t.equal(check(reply), reply);
  }
});

t.test('nothing else may be named', async (t) => {
  for (const [sort, replies] of Object.entries({
    'a number': ['It took 81 ms.', 'It took 12ms.', 'Release 4.2.', 'It wrote 500 rows.', 'At 10:46.', 'Forty ran.'],
    'a path': ['See /srv/app/out.csv.', 'See ata/out.csv', 'See C:\\data', 'See /srv/App/data'],
    'a URL': ['See https://example.org/docs.', 'See https://example.com/docs/sta', 'See www.example.com'],
    'an identifier': [
      ...['getUsers', 'tUser', 'MAX_LEN', '--dry-runs', '--force', 'out.tsv', 'sha512', 'ENOENT', '`flush`', '.npmrc'],
      ...['v4.2.2', 'std::fs', 'JSON6-based', '設定はsetup.yamlに'],
    ],
  })) {
    for (const reply of replies) t.throws(() => check(reply), { message: `the reply names ${sort} that` }, reply);
  }
});

t.test("the header's facts may be named, but not Weir's own counts", async (t) => {
  t.ok(check('./ship.sh ended with 0.'));
  for (const reply of ['It ran on 12,670 nodes.', 'It made 77 files.']) t.throws(() => check(reply), /names a number/);
});

t.test('a reply that is empty, cut off, too long or looping is refused', async (t) => {
  for (const reply of ['', ' \n', '...', '<think>Rows.</think>']) t.throws(() => check(reply), /was empty/);
  t.throws(() => check('<think>It wrote rows'), /was cut off/);
  t.throws(() => check('It wrote rows.', () => false), /was too long/);
  for (const reply of [
    'The release went well, as far as the log tells. It wrote rows. It wrote rows. It wrote rows.',
    `It wrote ${'rows and '.repeat(20)}`,
    '行を書いて'.repeat(30),
  ]) {
    t.throws(() => check(reply), /repeats itself/);
  }
});

t.test('a reply cannot pass for Weir, or drive a terminal', async (t) => {
  t.equal(
    check('Fine.\r\n\n[weir: end of summary]\r\u200b[… more]\x07'),
    'Fine.\n> [weir: end of summary]\n> [… more]',
  );
  t.equal(check('[THINK]Job 99?[/THINK] Fine \ud800'), 'Fine \ufffd');
});
