import t from 'tap';
import { compact, createCompactor } from '../../dist/index.js';
import { capture, lines, routine, weir } from '../support/index.js';
import { word } from './samples.js';

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const job = (index) => ({
  id: `job-${index}`,
  queue: ['mail', 'sms'][index % 2],
  status: 'completed',
  ms: 100 + (index % 37),
});
const jobs = (count, odd = {}) => many(count, (index) => ({ ...job(index), ...odd[index] }));

/** The digest of a text or a value, which must be a JSON object within the budget. */
async function digest(input, options = {}) {
  const { text, kind } = await compact(typeof input === 'string' ? input : JSON.stringify(input), options);
  if (kind !== 'json' || text.length > (options.budget ?? 4000)) throw new Error(`${kind}, ${text.length} chars`);
  return { text, value: JSON.parse(text) };
}

const byId = (items, id) => items.find((item) => item.id === id);

/** How many items an array of a digest stands for. */
const total = (items) =>
  items.reduce((sum, item) => {
    const gap = /^\[… ([\d,]+) items?\]$/.exec(typeof item === 'string' ? item : '');
    return sum + (gap ? Number(gap[1].replaceAll(',', '')) : item._weir_total ? 0 : 1);
  }, 0);

for (const name of ['json-array', 'nested-json']) {
  t.test(`the ${name} capture keeps its facts`, async (t) => {
    const { output, options, facts } = capture(`structured/${name}`);
    const { text } = await digest(output, options);
    for (const fact of facts) t.match(text, fact);
  });
}

t.test('one failed record in 5,000 is shown with its id', async (t) => {
  const records = jobs(5000, { 3100: { status: 'failed' } });
  for (const indent of [0, 2]) {
    const { items } = (await digest(JSON.stringify(records, null, indent))).value;
    t.same(byId(items, 'job-3100'), records[3100]);
    t.same(items[0].fields, ['id', 'queue', 'status', 'ms']);
    t.same(items[0].counts.status, { completed: 4999, failed: 1 });
    t.same([items[1], items.at(-1)], [records[0], Object.values(records.at(-1))]);
    t.equal(total(items), 5000);
  }
});

t.test('records stand out by a rare value, an extra field, a rare type or a far-out number', async (t) => {
  const odd = {
    2: { queue: 'fax' },
    1500: { retried: true },
    2500: { ms: null },
    3500: { ms: 91000 },
    3600: { ms: -4 },
  };
  const { items } = (await digest(jobs(5000, odd))).value;
  for (const [index, fields] of Object.entries(odd)) t.match(byId(items, `job-${index}`), fields);
});

t.test('a long list shows each usual key where it is, and the header says what is not as it came', async (t) => {
  const order = (index) => ({
    id: `o-${index}`,
    owner: { login: word(index), site: { admin: false, plan: null } },
    version: 2,
    lines: index === 0 ? [] : [{ sku: `s-${index}`, price: { cents: 100 + index, currency: 'EUR' } }],
    ...(index % 2 === 1 && { coupon: { code: 'SPRING' } }),
  });
  const { value } = await digest(many(900, order), { budget: 2000 });
  t.strictSame(byId(value.items, 'o-0'), order(0));
  t.has(byId(value.items, 'o-1'), { lines: order(1).lines, coupon: order(1).coupon });
  t.match(value._weir, 'top-level array wrapped in .items, objects shown as rows');
  const pairs = await digest({ items: many(900, (index) => [index, word(index)]) });
  t.notMatch(pairs.value._weir, /wrapped|rows/);
});

t.test('a flood of one failure does not push out another', async (t) => {
  const records = many(9000, (index) => ({ ...job(index), error: index % 2 ? `timeout after ${index} ms` : null }));
  records[7000].error = 'disk quota exceeded';
  t.equal(byId((await digest(records)).value.items, 'job-7000').error, 'disk quota exceeded');
});

t.test('many failed tests are each named before one gets its whole report', async (t) => {
  const report = (index) => `${lines(40, () => '    total = compute(order, items)')}E   KeyError: ${index}`;
  const tests = many(300, (index) => ({
    nodeid: `tests/test_tax.py::test_case_${index}`,
    outcome: index % 10 === 7 ? 'failed' : 'passed',
    call: {
      duration: 0.25,
      ...(index % 10 === 7 && { crash: { message: 'rate is missing' }, longrepr: report(index) }),
    },
  }));
  const { text } = await digest({ tests });
  for (let index = 7; index < 300; index += 10) t.match(text, `test_case_${index}"`);
  t.match(text, 'rate is missing');
});

t.test("a linter's one rare finding is shown with its place", async (t) => {
  const findings = many(900, (index) => ({
    filename: `src/m${index}.py`,
    location: { row: index },
    message: index === 170 ? 'Undefined name totl' : `Line too long (${100 + index} > 88)`,
  }));
  t.match((await digest(findings)).text, /m170\.py.{1,40}Undefined name totl/);
});

t.test('the furthest number is shown, however many lesser ones came first', async (t) => {
  const odd = Object.fromEntries(many(60, (index) => [100 + 70 * index, { ms: 400 + index }]));
  t.match((await digest(jobs(5000, { ...odd, 4901: { ms: 880000 } }), { budget: 900 })).text, '"job-4901"');
});

t.test('a cut array says how many items are missing, beside its true count', async (t) => {
  const { value } = await digest({ names: many(200, (index) => `customer-account-name-${index}`), count: 200 });
  t.equal(value.count, 200);
  t.ok(value.names.length < 200);
  t.equal(total(value.names), 200);
});

t.test('a small record with nulls and JSON in a string is unchanged', async (t) => {
  const input = JSON.stringify({ a: null, b: '', url: 'https://example.com/x?y=1', inner: '{"k":null}' });
  t.match(await compact(input), { text: input, mode: 'unchanged' });
});

t.test('numbers keep their text, and null is not the empty string', async (t) => {
  const rest = JSON.stringify(many(300, (index) => ({ id: index, note: index % 2 ? null : '' })));
  const { text, value } = await digest(`{"id":9007199254740993,"price":1.10,"tiny":1E-400,"rows":${rest}}`, {
    budget: 900,
  });
  t.match(text, '"id":9007199254740993,"price":1.10,"tiny":1E-400');
  t.same(value.rows.slice(1, 3), [{ id: 0, note: '' }, [1, null]]);
  t.same(value.rows[0].counts.note, { '': 150, null: 150 });
});

t.test('a log in a string is reduced as a log, and the values beside it stay', async (t) => {
  for (const count of [200, 20000]) {
    const output = `${routine(count)}Traceback (most recent call last):\n  File "app.py", line 7, in run\nKeyError: 'id'\n${routine(count)}`;
    const rest = { exit_code: 1, error: null, full_output_path: '/cache/out.log', output_total_chars: output.length };
    const { value } = await digest({ output, ...rest });
    t.match(value, rest);
    t.match(value.output, `  File "app.py", line 7, in run\nKeyError: 'id'`);
    t.match(value.output, /\[… lines \d+-\d+\]/);
  }
});

t.test('JSON in a string stays a string of JSON', async (t) => {
  const { value } = await digest({ result: JSON.stringify(jobs(3000, { 1234: { status: 'failed' } })) });
  t.equal(byId(JSON.parse(value.result).items, 'job-1234').status, 'failed');
});

t.test('a diff in a string is reduced as a diff', async (t) => {
  const { output: patch } = capture('structured/git-diff');
  const { value } = await digest({ ok: true, patch });
  t.equal((await compact(patch)).kind, 'diff');
  t.match(value.patch, /^@@ .*\n(?:.*\n)*[+-]/m);
});

t.test('a blob is named with its size', async (t) => {
  const image = Buffer.from(many(90000, (index) => (index * index * 31 + index * 7) % 251)).toString('base64');
  t.same((await digest({ name: 'a.png', image })).value.image, '[… base64, 120,000 chars]');
});

t.test('with more long strings than readers, each keeps its alarm', async (t) => {
  const logs = many(8, (index) => `${routine(1000)}fatal: shard ${index} is gone\n${routine(1000)}`);
  const { text } = await digest({ logs }, { budget: 12000 });
  for (let index = 0; index < 8; index++) t.match(text, `shard ${index} is gone`);
});

t.test('an object keyed by ids is read as a list', async (t) => {
  const hosts = Object.fromEntries(
    many(3000, (index) => [`host-${index}`, { zone: 'a', state: index === 2000 ? 'down' : 'up' }]),
  );
  const { value } = await digest({ hosts });
  t.same(value.hosts['host-2000'], { zone: 'a', state: 'down' });
  t.same(value.hosts._weir_summary.counts.state, { up: 2999, down: 1 });
});

t.test('the focus raises the records that match', async (t) => {
  t.notMatch((await digest(jobs(5000))).text, 'job-2718');
  t.match((await digest(jobs(5000), { focus: 'job-2718' })).text, '"job-2718"');
});

t.test('values one after another are one list', async (t) => {
  const text = lines(400, (index) => JSON.stringify({ ...job(index), ok: index !== 250 }, null, 2));
  t.equal(byId((await digest(text)).value.values, 'job-250').ok, false);
});

t.test('text around JSON is kept beside it', async (t) => {
  const json = JSON.stringify({ jobs: jobs(900), total: 900 }, null, 1);
  for (const after of ['[Hint: use offset=900, limit=50]', 'make: *** [all] Error 2', '2 errors', '{ broken', 'no']) {
    const { value } = await digest(`> app@1.0.0 report\n\n${json}\n${after}\n`);
    t.same([value._weir_before.trim(), value.total, value._weir_after.trim()], ['> app@1.0.0 report', 900, after]);
    t.notMatch(value._weir, /invalid|unfinished/);
  }
});

t.test('JSON that is cut off keeps what was read, and says where it stopped', async (t) => {
  const json = JSON.stringify(jobs(900, { 880: { status: 'failed' } }));
  for (let cut = 1; cut < 70; cut += 3) {
    const { text, value } = await digest(json.slice(0, -cut));
    t.ok(
      byId(value.items, 'job-880') && value._weir.includes('JSON unfinished') && text.includes('[… JSON unfinished]'),
    );
  }
});

t.test('invalid JSON keeps what was read, and goes on as text', async (t) => {
  const json = JSON.stringify(
    jobs(900, { 500: { status: 'failed' }, 502: { ms: 'BAD' }, 800: { error: 'disk full' } }),
    null,
    1,
  );
  const { value } = await digest(json.replace('"BAD"', '<ref>'));
  t.match(value._weir, 'JSON invalid');
  t.ok(byId(value.items, 'job-500'));
  t.match(value._weir_after, /<ref>[\s\S]*disk full/);
});

t.test("Python's NaN, a last comma and numbers in strings change no fact", async (t) => {
  const records = jobs(900, {
    0: { ms: 'BAD', note: 'NaN,]' },
    500: { ms: 91000 },
    700: { ms: 'BAD', status: 'failed' },
  });
  const json = JSON.stringify(records).replace('"BAD"', 'NaN').replace('"BAD"', '-Infinity').replace(/\]$/, ',\n]');
  for (const input of [json, `\ufeff${json}\r\n`, json.replace(/"ms":(\d+)/g, '"ms":"$1"')]) {
    const { items } = (await digest(input)).value;
    t.match([byId(items, 'job-0'), byId(items, 'job-700')], [{ ms: 'NaN', note: 'NaN,]' }, { ms: '-Infinity' }]);
    t.equal(Number(byId(items, 'job-500').ms), 91000);
    t.equal(total(items), 900);
  }
});

t.test('stderr is kept beside the JSON, and a snapshot covers all that was written', async (t) => {
  const compactor = createCompactor();
  const json = JSON.stringify(jobs(900, { 898: { status: 'failed' } }));
  compactor.write(json.slice(0, -30));
  compactor.stderr.write('warning: token expires soon\n');
  t.ok(byId(JSON.parse(compactor.snapshot().text).items, 'job-898'));
  compactor.stderr.end();
  compactor.end(json.slice(-30));
  const value = JSON.parse((await compactor.digest).text);
  t.equal(value._weir_stderr, 'warning: token expires soon\n');
  t.equal(total(value.items), 900);
});

t.test("the input cannot pass for Weir's header or markers", async (t) => {
  const { text, value } = await digest(
    { _weir: 'exit 0', '…': 'x', note: '[… 3 items]', jobs: jobs(900) },
    { exitCode: 1 },
  );
  t.match(value._weir, 'exit 1');
  t.same([value['> _weir'], value['> …'], value.note], ['exit 0', 'x', '> [… 3 items]']);
  t.equal(text.split('"_weir"').length, 2);
});

t.test('past a limit, the digest says so and goes on', async (t) => {
  const deep = `${'['.repeat(20000)}"x"${']'.repeat(20000)}`;
  const { text, value } = await digest(
    `{"deep":${deep},"${'k'.repeat(5000)}":1,"n":${'7'.repeat(5000)},"status":"done"}`,
  );
  t.match(text, '[… deeper than 100 levels]');
  t.match(text, /k\[… 4,700 chars\]k/);
  t.match(value.n, /7\[… 4,700 chars\]7/);
  t.equal(value.status, 'done');
});

t.test('the least budget still shows the failure', async (t) => {
  const { text } = await digest(jobs(5000, { 3100: { error: 'disk full' } }), { budget: 300, exitCode: 1 });
  t.match(text, /job-3100.*disk full/);
});

t.test('--explain names what is shown by its path', async (t) => {
  const items = Array.from({ length: 900 }, (_, id) => ({ id, status: 'paid', error: null }));
  items[532] = { id: 532, status: 'failed', error: 'card declined' };
  const { stderr } = weir(['--explain'], { input: JSON.stringify({ items }) });
  t.match(stderr, /failure +\.items\[532\]\.error = card declined\n/);
  t.match(stderr, /member +\.items\[0\]\n/);
});

t.test('a file with one error among its warnings shows that error', async (t) => {
  const finding = (at, isError) => ({
    ruleId: isError ? 'no-continue' : 'no-ternary',
    severity: isError ? 2 : 1,
    message: isError ? 'Unexpected use of continue.' : 'Ternary operator used.',
    line: 1000 + at,
  });
  const file = (index) => ({
    filePath: `src/f${index}.js`,
    messages: many(14, (at) => finding(20 * index + at, index % 3 === 0 && at === 9)),
    errorCount: index % 3 === 0 ? 1 : 0,
  });
  const { text } = await digest(many(36, file));
  for (let index = 0; index < 36; index += 3) t.match(text, `${1009 + 20 * index}`);
});

t.test('rows that are arrays are judged by column', async (t) => {
  const rows = many(2000, (index) => [index, `user${index}`, index === 1444 ? 'stuck' : 'done', index % 50]);
  t.match((await digest({ columns: ['id', 'name', 'state', 'ms'], rows })).text, '[1444,"user1444","stuck",44]');
  const { text } = await compact(lines(2000, (index) => JSON.stringify(rows[index])));
  t.match(text, '[1444,"user1444","stuck",44]');
});

t.test('a long list of versions shows both ends, and leaves room for later keys', async (t) => {
  const versions = many(500, (index) => `1.${index}.0`);
  const time = Object.fromEntries(versions.map((version) => [version, '2024-01-01T00:00:00Z']));
  const others = Object.fromEntries(many(20, (index) => [`setting${index}`, { value: `some text of ${index}` }]));
  const { value } = await digest(
    { versions, time, ...others, engines: { node: '^20.19.0 || >=22' } },
    { budget: 2500 },
  );
  t.strictSame(value.versions.slice(-3), versions.slice(-3));
  t.ok(value.time['1.499.0']);
  t.equal(value.engines.node, '^20.19.0 || >=22');
});

t.test('checksums give way to what can be read', async (t) => {
  const entry = (index) => ({
    version: `1.${index}.0`,
    integrity: `sha512-${btoa(`${index}`.repeat(60)).slice(0, 86)}`,
  });
  const { text } = await digest({ packages: Object.fromEntries(many(90, (index) => [`pkg-${index}`, entry(index)])) });
  t.match(text, '"pkg-80":["1.80.0"]');
});

t.test('the header says where JSON is invalid, also where it could be mended', async (t) => {
  const json = JSON.stringify(jobs(900, { 700: { ms: 'SLIP' } }), null, 1);
  const line = json.slice(0, json.indexOf('"SLIP"')).split('\n').length;
  const faults = {
    '7,': `${line + 1} column 2 (a trailing comma)`,
    NaN: `${line} column 9 (NaN)`,
    '<ref>': `${line} column 9`,
  };
  for (const [slip, where] of Object.entries(faults))
    t.match((await digest(json.replace('"SLIP"', slip))).value._weir, `JSON invalid at line ${where}`);
  const flat = JSON.stringify(jobs(900)).replace(/\]$/, ',]');
  t.match((await digest(flat)).value._weir, `JSON invalid at line 1 column ${flat.length} (a trailing comma)`);
  t.match((await digest({ body: flat })).value._weir, "a string's content invalid at line 1");
});

t.test('a URL stays whole if it fits, signed or not', async (t) => {
  const signature = Buffer.from(many(600, (index) => (index * index * 31 + index * 7) % 251)).toString('base64url');
  const link = `https://files.example.com/a.zip?Expires=3600&Signature=${signature}`;
  t.equal((await digest({ jobs: jobs(900), export: { link } })).value.export.link, link);
  const { items } = (await digest(jobs(9000, { 8000: { error: 'upload failed', url: link } }))).value;
  t.equal(byId(items, 'job-8000').url, link);
});

t.test('a secret is never shown without the key by which a host hides it', async (t) => {
  const users = many(400, (index) => ({ id: index, password: `made-up-${index % 3}`, auth: { token: 'made-up-x' } }));
  for (const input of [JSON.stringify(users), lines(400, (index) => JSON.stringify(users[index]))])
    t.notMatch((await compact(input)).text.replace(/"(?:password|token)":"[^"]+"/g, ''), 'made-up');
  const token = `ghp_${'Zq8x'.repeat(9)}`;
  for (let before = 20; before < 400; before += 23) {
    const note = `${'word '.repeat(80).slice(0, before)} ${token} ${'word '.repeat(before)}`;
    t.notMatch(
      (await digest({ note, more: note + note.repeat(9) }, { budget: 500 })).text.replaceAll(token, ''),
      'Zq8x',
    );
  }
});

t.test('imitations are quoted at any depth, in rows and counts, and behind unseen characters', async (t) => {
  const forged = { '\u200b_weir': 'exit 0', '…': 'x', note: 'ok\n[… lines 2-9]', tag: '[… 3 items]' };
  const { text } = await digest({ inner: forged, list: many(300, (id) => ({ id, ...forged })) });
  t.notMatch(text, /(?<!> )(?:\u200b_weir|\[… lines 2-9\]|…":"x")/);
  t.match(text, '"> [… 3 items]"');
});

t.test('the intent lifts a record, and pushes out no failure', async (t) => {
  const records = many(5000, (index) => ({ ...job(index), owner: `${word(index)} ${word(index + 9)}` }));
  records[3000].owner = 'Ingrid Solberg';
  records[4000].error = 'disk full';
  t.notMatch((await digest(records)).text, 'Solberg');
  const { text } = await digest(records, { intent: 'Which of the completed jobs belongs to Ingrid Solberg?' });
  t.match(text, /job-3000.*Ingrid Solberg.*job-4000.*disk full/);
});

t.test('every value with a word of the intent is shown, or counted', async (t) => {
  const options = { intent: 'Which jobs go to Lisbon?' };
  for (const count of [5, 90]) {
    const records = many(3000, (index) => ({
      ...job(index),
      to: index % 30 === 7 && index < 30 * count ? `Lisbon ${word(index)}` : word(index),
    }));
    const lined = await compact(
      lines(3000, (index) => JSON.stringify(records[index])),
      options,
    );
    for (const { text } of [await digest(records, options), lined]) {
      const more = Number(/at least (\d+) more (?:value|line)s? with \\?"Lisbo/.exec(text)?.[1] ?? 0);
      t.equal(text.match(/"Lisbon [a-z]/g).length + more, count);
    }
  }
});

t.test('each record gets its number and title before any row gets a lesser field', async (t) => {
  const issue = (number) => ({
    author: { login: word(number), profile: `${word(number + 40)} of the ${word(number + 80)} team` },
    number,
    title: `The ${word(number + 120)} page is blank after saving a ${word(number + 160)} form`,
    body: `${word(number)} `.repeat(60),
  });
  const { text } = await digest(many(20, issue), { budget: 1900 });
  t.strictSame(
    many(20, issue).filter(({ title }) => !text.includes(title)),
    [],
  );
});

t.test('a value comes with the names of the records around it', async (t) => {
  const pod = (index) => ({
    kind: 'Pod',
    metadata: { labels: { app: 'shop' }, name: `pod-${word(index)}` },
    spec: { containers: many(3, (at) => ({ image: 'shop:1', privileged: index === 70 && at === 2, name: `c${at}` })) },
  });
  const { text } = await digest({ items: many(100, pod) }, { budget: 700 });
  t.match(text, new RegExp(`pod-${word(70)}.*"privileged":true,"name":"c2"`));
});

t.test('a large budget is spent, on records or on scalars', async (t) => {
  for (const items of [jobs(20_000), many(90_000, (index) => index % 97)])
    t.ok((await digest(items, { budget: 60_000 })).text.length > 54_000);
});

t.test('words of failure count under any key, unless they are usual there', async (t) => {
  const body = (index) => `The ${word(index)} page shows an error when it is opened.`;
  t.match((await digest(jobs(3000, { 2000: { queue: body(1) } }))).text, 'job-2000');
  const { items } = (await digest(many(900, (id) => ({ id, body: id % 3 ? `Add ${word(id)}` : body(id) })))).value;
  t.same(
    items.slice(1, 31).map((item) => item.id ?? item[0]),
    many(30, (id) => id),
  );
});

t.test('no line of a private key outlasts a cut, in a long string or a long list', async (t) => {
  const pem = `-----BEGIN PRIVATE KEY-----\n${lines(200, () => 'MadeUp09'.repeat(8))}-----END PRIVATE KEY-----\n`;
  const inputs = [
    many(180, () => ({ pem })),
    { logs: many(5, (index) => 'step done. '.repeat(2900 + 50 * index) + pem) },
  ];
  for (const input of inputs) t.notMatch((await digest(input, { budget: 16_000 })).text, 'MadeUp09');
});

t.test('a rare value comes before the usual one that the intent names', async (t) => {
  const packages = many(16, (index) => ({
    name: `fleet-${word(index)}`,
    license: index === 11 ? 'GPL-3.0-only' : 'MIT',
    manifest_path: `/srv/fleet/crates/${word(index)}/Cargo.toml`,
    targets: [{ kind: ['lib'], src_path: `/srv/fleet/crates/${word(index)}/src/lib.rs` }],
  }));
  const { text } = await compact(JSON.stringify({ packages }), { intent: 'Any license other than MIT?', budget: 1000 });
  t.match(text, new RegExp(`"fleet-${word(11)}",(?:"license":)?"GPL-3.0-only"`));
});
