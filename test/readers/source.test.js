import t from 'tap';
import { compact } from '../../dist/index.js';
import { Engine } from '../../dist/engine/engine.js';
import { definedIn } from '../../dist/readers/document/source/syntax.js';
import { lines } from '../support/index.js';
import { sample, word } from './samples.js';
import { accountsFor, bodyOf, includesAll, report } from './support.js';

t.test('definitions in many languages', async (t) => {
  const names = {
    'async def fetch(url, *, retries=3):': 'fetch',
    'class Parser(Base):': 'Parser',
    'export default async function* walk(root) {': 'walk',
    'export const parse = (text) => {': 'parse',
    'Stream.prototype.pipe = function (dest) {': 'Stream.prototype.pipe',
    'func (s *Server) Serve(l net.Listener) error {': 'Serve',
    'type Handler interface {': 'Handler',
    'var DefaultTransport RoundTripper = &Transport{': 'DefaultTransport',
    "pub(crate) unsafe fn read<'a>(buf: &'a [u8]) -> Result<()> {": 'read',
    'impl<T: Clone> Stack<T> {': 'Stack',
    'static mut COUNTER: u32 = 0;': 'COUNTER',
    'static const char *name_of(int code)': 'name_of',
    'struct node *find(struct node *root) {': 'find',
    'const Batch & Cache::batch() const {': 'Cache::batch',
    'Cache::Cache(': 'Cache::Cache',
    'typedef struct node node_t;': 'node_t',
    'typedef int (*compare_fn) (const void *, const void *);': 'compare_fn',
    'package http': 'http',
    '#define MAX_DEPTH 12': 'MAX_DEPTH',
    'public static <T> List<T> copyOf(List<T> items) throws IOException {': 'copyOf',
    'def self.valid?(token)': 'self.valid?',
    'local function trim(s)': 'trim',
    'cleanup() {': 'cleanup',
    'CREATE TABLE IF NOT EXISTS orders (': 'orders',
    'if (ready) {': undefined,
    'return parse(text);': undefined,
    'print(total)': undefined,
  };
  for (const [code, name] of Object.entries(names)) t.equal(definedIn(code, '')?.name, name, code);
});

t.test('code that handles errors is an outline, with no failure', async (t) => {
  const input = `import os\n\n${sample('source', 60)}`;
  for (const hints of [{ path: 'a.py' }, { command: 'cat a.py' }, { tool: 'read_file' }, {}]) {
    const { text, kind, failures } = report(input, hints);
    t.strictSame({ kind, failures }, { kind: 'source', failures: 0 });
    includesAll(t, text, ['import os', ...input.match(/^def .*/gm)]);
    accountsFor(t, text, input);
  }
});

t.test('a guard never loses its body without a marker', async (t) => {
  const guards = lines(
    3,
    (i) => `  if (x === ${i}) {\n    audit('a rather long message about case ${i}');\n    return ${i};\n  }`,
  );
  const input = lines(3, (i) => `function pick${i}(x) {\n${guards}  return x;\n}`);
  for (let budget = 300; budget < input.length; budget += 41) {
    accountsFor(t, (await compact(input, { path: 'a.js', budget })).text, input);
  }
});

t.test("markers give the file's own numbers", async (t) => {
  const input = sample('source', 60);
  const numbered = (gutter) =>
    input
      .replace(/\n$/, '')
      .split('\n')
      .map((line, at) => `${gutter(at + 701)}${line}\n`)
      .join('');
  const cases = [
    [input, { path: 'a.py', firstLine: 701 }],
    [input, { command: "sed -n '701,1000p' a.py" }],
    [numbered((number) => `${number}|`), {}],
    [numbered((number) => `${String(number).padStart(6)}\t`), { command: 'cat -n a.py | tail -n 300' }],
  ];
  for (const [text, hints] of cases)
    accountsFor(t, (await compact(text, hints)).text, text.replace(/^ +(?=\d+\t)/gm, ''), 701);
  t.match(
    (await compact(input, { command: 'tail -n 300 a.py' })).text,
    'line numbers count from the start of this output',
  );
});

t.test('a line of stderr does not shift them', async (t) => {
  const engine = new Engine({ path: 'a.py', budget: 1200 });
  engine.write(sample('source', 10));
  engine.write('warning: disk is nearly full\n', true);
  engine.write(sample('source', 10));
  engine.end();
  const { text } = engine.report();
  t.match(text, '2> warning: disk is nearly full');
  t.match(text, /-100\]\n$/);
});

t.test('a comment opener in a string swallows nothing', async (t) => {
  const input = `const glob = 'src/*';\n${lines(40, (i) => `function ${word(i)}() {\n${lines(9, (j) => `  step(${j}, glob, options);`)}}`)}`;
  includesAll(t, (await compact(input, { path: 'a.js' })).text, input.match(/^function .*/gm));
});

t.test('methods come before bodies, which are shown whole', async (t) => {
  const method = (i) =>
    `    def ${word(i)}(self):\n        for item in self.items:\n${lines(6, (j) => `            deep(item, ${j}, self.options)`)}`;
  const { text } = await compact(`class Big:\n${lines(30, method)}`, { path: 'a.py', budget: 2900 });
  t.equal(text.match(/ def /g).length, 30);
  const bodies = text.match(/ for item .*\n(?: +deep.*\n)*/g).map((body) => body.split('deep(').length - 1);
  t.strictSame(bodies.slice(0, 4), [6, 6, 6, 6]);
  t.ok(bodies.filter((count) => count < 6).length <= 1, 'only the last to be chosen may be cut to fit');
});

t.test('definitions whose lines do not fit are still named, with their lines', async (t) => {
  const { text } = await compact(sample('source', 600), { path: 'a.py', budget: 12_000 });
  const names = bodyOf(text).at(-1);
  const lost = Array.from({ length: 600 }, (_, i) => i).filter(
    (i) => !text.includes(`def ${word(i)}(`) && !new RegExp(` ${word(i)} ${5 * i + 1}\\b`).test(names),
  );
  t.strictSame(lost, []);
  t.match((await compact(sample('source', 5000), { path: 'a.py' })).text, /, and 4,\d\d\d more\]\n$/);
});

t.test('the focus is shown inside its function', async (t) => {
  const { text } = await compact(sample('source', 600), { path: 'a.py', focus: '412"' });
  includesAll(t, text, [`def ${word(412)}(value):\n    if value is None:\n        raise ValueError("error 412")`]);
});

t.test('what a later command prints survives', async (t) => {
  const trace = 'Traceback (most recent call last):\n  File "a.py", line 3, in <module>\nKeyError: \'port\'\n';
  const command = 'cat a.py && python a.py';
  includesAll(t, (await compact(sample('source', 900) + trace, { command, exitCode: 1 })).text, trace.split('\n'));
  includesAll(t, (await compact(`${sample('source', 900)}no luck today\n`, { command })).text, ['no luck today']);
});

t.test('so are the methods of one large class', async (t) => {
  const method = (i) =>
    `    public Invoice ${word(i)}(Customer customer, List<Line> lines) {\n        return null;\n    }\n`;
  const { text } = await compact(`import java.util.List;\n\npublic class Billing {\n${lines(120, method)}}\n`, {
    path: 'A.java',
  });
  includesAll(t, text, ['import java.util.List;', `Invoice ${word(20)}(Customer`, `${word(119)} ${4 + 4 * 119}]`]);
  t.notMatch(text, ' more]');
});

t.test("a docstring's first words are shown, and not its quotes alone", async (t) => {
  const body = lines(30, (j) => `    step(${j})`);
  const input = lines(20, (i) => `def ${word(i)}():\n    """\n    Mends ${word(i)}.\n    """\n${body}`);
  includesAll(t, (await compact(input, { path: 'a.py', budget: 2000 })).text, input.match(/Mends .*/g));
});

t.test('wrappers, templates and macros hide no definition', async (t) => {
  const body = lines(12, (j) => `\tif (more) step(${j}, options);`);
  const files = {
    'a.d.ts': `declare module "fs" {\n${lines(30, (i) => `    export function ${word(i)}(): void;\n    /**\n${body}     */`)}}\n`,
    'a.js': `wrap(exports, () => {\n${lines(30, (i) => `    function ${word(i)}() {\n${body}    }`)}});\n`,
    'a.h': `namespace std VISIBLE(default)\n{\nBEGIN_NAMESPACE\n  template<typename T>\n    class List\n    {\n    public:\n${lines(
      30,
      (i) => `#define STEP_${i} \\\n  check(${i})\n      void ${word(i)}()\n      {\n${body}      }`,
    )}    };\n}\n`,
  };
  for (const [path, input] of Object.entries(files)) {
    const { shown } = report(input, { path });
    const defined = shown.filter(({ why, text }) => why.startsWith('signature') && text.includes('()')).length;
    t.equal(defined, 30, path);
    if (path === 'a.d.ts') t.match((await compact(input, { path, budget: 800 })).text, ` ${word(29)} `);
  }
});

const handler = (i, steps = 8) =>
  `// ${word(i)}Handler serves one route.\n// It is safe to call twice.\nfunc ${word(i)}Handler(r *Request) error {\n` +
  `${lines(steps, (j) => `\t${word(100 * i + j)} := r.Field("${word(100 * i + j + 50)}")${j % 3 === 2 ? '\n' : ''}`)}\treturn nil\n}\n`;
const handlers = `package web\n\n${lines(60, (i) => handler(i, i === 41 ? 40 : 8))}`;

t.test('a function that the intent names is shown whole, with its comment', async (t) => {
  for (const i of [17, 41]) {
    const { text } = await compact(handlers, { path: 'a.go', intent: `Let me see what ${word(i)}Handler does.` });
    includesAll(t, text, [handler(i, i === 41 ? 40 : 8), ...handlers.match(/\w+Handler(?=\()/g)]);
  }
});

t.test('no gap of a line or two is left, and numbers lose their padding', async (t) => {
  const numbered = lines(700, (at) => `${String(at + 1).padStart(6)}\t${handlers.split('\n')[at]}`);
  for (let budget = 1000; budget < 9000; budget += 1300) {
    const { text } = await compact(numbered, { command: 'cat -n a.go', budget });
    const gaps = [...text.matchAll(/^\[… lines? (\d+)(?:-(\d+))?\]$/gm)];
    t.ok(gaps.length > 0 && gaps.every(([, first, last = first]) => last - first >= 2));
    t.notMatch(text, /^ +\d+\t/m);
    t.ok(text.length > 0.9 * budget, 'the room is spent');
  }
});

t.test('a merge conflict comes first', async (t) => {
  const conflict = '<<<<<<< HEAD\n\tlimit := 10\n=======\n\tlimit := 20\n>>>>>>> feature\n';
  const input = handlers.replace(`\t${word(3004)} :=`, `${conflict}$&`);
  includesAll(t, (await compact(input, { path: 'a.go', budget: 1500 })).text, [conflict, `func ${word(30)}Handler(`]);
});

t.test('far into a file, what is asked for still comes with its owners, and a count says "at least"', async (t) => {
  const store = `class Ledger:\n    def settle(self):\n${lines(20, (i) => `        step(${i})`)}        return quorum\n\n`;
  const input = sample('source', 7000) + store + sample('source', 50);
  const { text } = await compact(input, { path: 'a.py', intent: 'Where does the quorum come from?' });
  includesAll(t, text, ['class Ledger:\n    def settle(self):\n[… lines', '        return quorum']);
  t.match(text, /, and at least [\d,]+ more\]\n$/);
});

t.test('a blame is outlined by its code, with the numbers of its file', async (t) => {
  const blamed = (line, at) =>
    `cd3e85b8 (Ana Ruiz 2026-01-02 10:00:00 +0100 ${String(at + 201).padStart(4)}) ${line}\n`;
  const input = lines(80, (index) => `def ${word(index)}(rows):\n    total = sum(rows)\n    return total`);
  const { text } = await compact(input.trimEnd().split('\n').map(blamed).join(''), { command: 'git blame a.py' });
  t.match(text, `${word(79)} 438`);
  t.notMatch(text, /cd3e85b8 \d/);
});
