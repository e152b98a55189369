import t from 'tap';
import { createSession } from '../../dist/index.js';
import { lines, routine } from '../support/index.js';
import { failingLog, FAILURE, gapsIn, python, readFile, terminal } from './support.js';

const FILE = python(100);
const stretch = (text, first, last) =>
  `${text
    .split('\n')
    .slice(first - 1, last)
    .join('\n')}\n`;

t.test('a large file is an outline, which says what it lacks', async (t) => {
  for (const range of [{}, { offset: 241, limit: 700 }]) {
    const { text, omitted } = await createSession().compact(readFile('shop/prices.py', FILE, range));
    const { content, truncated, total_lines } = JSON.parse(text);
    t.ok(text.length <= 6000);
    t.same([truncated, total_lines], [true, 1200]);
    t.match(content, ' price_50 601-611,');
    t.same(omitted, { path: 'shop/prices.py', ranges: gapsIn(content) });
  }
});

t.test('where lines have no known place in a file, the files are named', async (t) => {
  const cases = {
    'cd src && cat a.py b.py': ['src/a.py', 'src/b.py'],
    'tail -n 900 a.py': ['a.py'],
    'cat a.py && make': ['a.py'],
    'cat a.py | python3': undefined,
    'cat a.py': undefined,
  };
  for (const [command, files] of Object.entries(cases))
    t.strictSame((await createSession().compact(terminal(command, FILE))).files, files, command);
});

t.test('a line that is shown only in part counts as omitted', async (t) => {
  const file = `KEY = "${'ab cd '.repeat(4000)}"\n${python(2)}`;
  const { omitted } = await createSession().compact(readFile('a.py', file));
  t.equal(omitted.ranges[0][0], 1);
});

t.test('a read in a terminal names its file', async (t) => {
  const call = terminal('cd shop && cat prices.py', FILE);
  const { text, omitted } = await createSession().compact({ ...call, args: { ...call.args, workdir: '/app' } });
  t.same(omitted, { path: '/app/shop/prices.py', ranges: gapsIn(JSON.parse(text).output) });
  t.equal((await createSession().compact(terminal('make', FILE))).omitted, undefined);
});

t.test('markers in a log or a JSON file have the numbers of the file', async (t) => {
  const log = `${routine(1500)}${FAILURE}\n${routine(500)}`;
  const { text, omitted } = await createSession().compact(readFile('app.log', log, { offset: 1001, limit: 1000 }));
  const { content } = JSON.parse(text);
  t.match(content, FAILURE);
  t.match(content, ` → ${content.length} chars`);
  const whole = await createSession().compact(readFile('app.log', routine(900)));
  t.same(whole.omitted.ranges, gapsIn(JSON.parse(whole.text).content));
  t.same(omitted.ranges, gapsIn(content));
  t.ok(omitted.ranges.every(([first, last]) => first > 1000 && last <= 2000 && (last < 1501 || first > 1501)));
  const packages = Array.from({ length: 400 }, (_, index) => [`package-${index}`, { version: `1.${index}.0` }]);
  const lock = JSON.stringify({ name: 'shop', packages: Object.fromEntries(packages) }, null, 2);
  const outline = await createSession().compact(readFile('lock.json', lock));
  t.same(outline.omitted.ranges, gapsIn(JSON.parse(outline.text).content));
});

t.test('a range of up to 400 lines is exact', async (t) => {
  const page = JSON.stringify({ status: 'running', output: routine(500) });
  const calls = [
    readFile('a.py', FILE, { offset: 100, limit: 400 }),
    readFile('a.py', FILE, { offset: 810 }),
    { ...readFile('a.py', FILE, { limit: 400 }), args: { path: 'a.py', limit: '400' } },
    terminal("sed -n '100,499p' a.py", stretch(FILE, 100, 499)),
    terminal("sed -ne '100,499p' a.py", stretch(FILE, 100, 499)),
    terminal("awk 'NR>=100 && NR<=499' a.py", stretch(FILE, 100, 499)),
    terminal('sed -n 1,200p a.py; sed -n 201,400p a.py', stretch(FILE, 1, 400)),
    { tool: 'process', args: { action: 'log', session_id: 'p', offset: 10, limit: 500 }, result: page },
  ];
  for (const call of calls) {
    t.ok(call.result.length > 14_000);
    t.equal((await createSession().compact(call)).text, call.result);
  }
});

t.test('a longer range is exact once the file has been outlined, even the very same read', async (t) => {
  const session = createSession({ budget: 3000 });
  const call = readFile('shop/a.py', FILE, { offset: 1, limit: 500 });
  t.equal((await session.compact(call)).mode, 'compacted');
  t.equal((await session.compact(call)).text, call.result);
  const bySed = terminal('sed -n 301,800p /app/shop/a.py', stretch(FILE, 301, 800));
  t.equal((await session.compact(bySed)).text, bySed.result);
  t.equal((await session.compact(readFile('shop/b.py', FILE, { offset: 2, limit: 500 }))).mode, 'compacted');
});

t.test('past 24,000 characters a range is cut once, at its end, and the rest can be had', async (t) => {
  const file = lines(400, (index) => `row ${index} ${'"x" '.repeat(30)}`);
  const session = createSession();
  const seen = [];
  for (let gap = [1, 400]; gap;) {
    const { text, omitted } = await session.compact(readFile('a.txt', file, { offset: gap[0], limit: 401 - gap[0] }));
    const { content } = JSON.parse(text);
    t.ok(text.length <= 24_000);
    t.same(omitted?.ranges ?? [], gapsIn(content));
    [gap] = gapsIn(content);
    seen.push(...content.split('\n').slice(0, gap ? -1 : undefined));
  }
  t.equal(`${seen.map((line) => line.replace(/^\d+\|/, '')).join('\n')}\n`, file);
});

t.test('one line that is too long is cut between characters', async (t) => {
  const { text, omitted } = await createSession().compact(terminal('sed -n 7,8p a.js', `${'😀'.repeat(30_000)}\nb\n`));
  t.ok(text.length <= 24_000);
  t.match(JSON.parse(text).output, /^(?:😀)+\[… [\d,]+ chars\]\n\[… line 8\]$/);
  t.same(omitted.ranges, [[7, 8]]);
});

t.test('a page that is fetched loses its tags, and one that is read keeps them', async (t) => {
  const page = `<!doctype html>\n<html>\n<body>\n${lines(400, (at) => `<p class="n${at}">The river rises in hill ${at}.</p>`)}</body>\n</html>\n`;
  const compact = (call) => createSession().compact(call);
  for (const call of [terminal('curl example.org', page), { tool: 'web_extract', result: page }]) {
    t.equal((await compact(call)).kind, 'html');
  }
  for (const call of [readFile('index.html', page), readFile('template', page), terminal('cat a.html', page)]) {
    t.match((await compact(call)).text, /<p class=/);
  }
});

t.test("whatever the kind, the markers of a long range have the file's numbers", async (t) => {
  const name = (index) => index.toString(26).replace(/./g, (digit) => 'bacedifogu'[parseInt(digit, 26) % 10] + digit);
  const makers = [
    (index) => `${name(index * 7)} ${name(index * 131)}${` ${name(index)}`.repeat(index % 5)}`,
    (index) => `${name(index).padEnd(12)}  Running   ${String(index % 90).padStart(4)}   ${index % 7}d`,
    (index) => (index % 4 === 0 ? `${name(index)}:` : `  key_${index % 4}: ${name(index)} on the third shelf`),
  ];
  for (const make of makers) {
    const { text, omitted } = await createSession().compact(terminal('sed -n 1001,2000p notes', lines(1000, make)));
    const gaps = gapsIn(JSON.parse(text).output);
    t.ok(gaps.length > 0 && gaps.every(([first, last]) => first > 1000 && last <= 2000));
    t.same(omitted.ranges, gaps);
  }
});

t.test("the empty row that Hermes numbers after a page's last line is no line", async (t) => {
  for (const [path, text] of [
    ['shop.py', python(100)],
    ['shop.log', failingLog()],
  ]) {
    const call = readFile(path, text, { limit: 500 }, { args: { path } });
    const fields = JSON.parse(call.result);
    const place = path === 'shop.py' ? { hint: 'Use offset=501 (showing 1-500 of 1200 lines)' } : { total_lines: 500 };
    call.result = JSON.stringify({ ...fields, ...place, content: `${fields.content}\n501|` });
    const session = createSession({ budget: 2000 });
    const contents = [];
    for (const id of ['digest', 'stub', 'page']) contents.push((await session.compact({ ...call, id })).text);
    t.match(contents[0], ', 500 lines');
    t.match(contents[2], '500 lines in all');
    t.notMatch(contents.join(), /501 lines|[-"n]501[\]|]/);
  }
});
