import { spawnSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import t from 'tap';
import { compact } from '../../dist/index.js';
import { capture, lines, seeded } from '../support/index.js';
import { word } from './samples.js';
import { bodyOf, includesAll } from './support.js';

const menu = `<nav><ul>${lines(200, (i) => `<li><a href="/${i}">Menu ${word(i)}</a>`)}</ul></nav>`;
const paragraphs = (count, from = 0) =>
  lines(count, (i) => `<p>This part tells how ${word(from + i)} is set up, and <em>what</em> it is for.</p>`);
const page = (body) =>
  `<!doctype html><html><head><title>Pumps &amp; valves</title><style>p { color: red }</style>` +
  `<script>throw new Error("<p>no chunk</p>")</script></head><body>${menu}<main>${body}</main></body></html>`;
const digest = async (input, options) => (await compact(input, { command: 'curl -s localhost', ...options })).text;

t.test('a page gives its title, headings and text, and says that tags were cut', async (t) => {
  const body =
    '<h1>Priming<a href="#p">¶</a></h1><p>Open the <code>bleed</code>\n valve&nbsp;first.<br>Then wait.</p>' +
    '<pre>pump prime\n  --slow</pre><table><tr><th>Size<th>Flow<tr><td><p>DN20</p><td>3 m³/h</table><!-- draft -->';
  for (const input of [
    page(body),
    page(body).replaceAll('</a>\n', '</a>'),
    `\ufeff\r\n${page(body).replaceAll('\n', '\r\n')}`,
  ]) {
    const { text, kind } = await compact(input);
    t.equal(kind, 'html');
    t.match(text, /^\[weir: .*page text without tags, scripts and menus/);
    t.strictSame(bodyOf(text), [
      ...['Pumps & valves', '[… 200 lines]', 'Priming', 'Open the bleed valve first.', 'Then wait.'],
      ...['pump prime', '  --slow', 'Size\tFlow', 'DN20\t3 m³/h'],
    ]);
  }
});

t.test('captured pages keep their facts', async (t) => {
  for (const name of ['markup/html-docs-behind-sidebar', 'markup/html-minified-product']) {
    const { output, options, facts } = capture(name);
    includesAll(t, await digest(output, { ...options, budget: 1000 }), facts);
  }
});

t.test('a file that is read stays source', async (t) => {
  for (const hints of [
    { command: 'cat index.html' },
    { tool: 'read_file', path: 'index.html' },
    { command: 'cat a.ejs' },
  ]) {
    t.match(await compact(page(paragraphs(200)), hints), { kind: 'source', text: '<!doctype html>' });
  }
});

t.test('warnings, errors of the server and what the intent names come out of a long page', async (t) => {
  const error = '<br><b>Fatal error</b>:  Uncaught TypeError: round() takes a number in /srv/cart.php:88<br>';
  const body = [
    '<div class="box box-warning"><p>Nie mit Benzin betreiben.</p></div>',
    error,
    '<h2>Winter</h2><p>Drain the impeller before frost.</p>',
  ].map((part, at) => paragraphs(300, 300 * at) + part);
  const text = await digest(page(body.join('') + paragraphs(300, 900)), { intent: 'protect the impeller from frost' });
  includesAll(t, text, ['Nie mit Benzin', 'Fatal error: Uncaught TypeError', 'Winter\nDrain the impeller']);
  t.ok(text.length > 3600, 'the room is spent');
  const huge = await digest(page(paragraphs(12_000) + error + paragraphs(300)).replaceAll('\n', ''));
  includesAll(t, huge, ['its end was only searched for errors', 'Uncaught TypeError', '[… at least ']);
});

t.test('a private key is not shown, and a secret stays beside its label', async (t) => {
  const { privateKey } = generateKeyPairSync('ed25519', { privateKeyEncoding: { type: 'pkcs8', format: 'pem' } });
  const text = await digest(page(`<pre>${privateKey}</pre><p>${'word '.repeat(197)}password: hunter2-of-many</p>`));
  t.notMatch(text, privateKey.split('\n')[1]);
  t.match(text, 'password: hunter2-of-many');
});

t.test('broken and cut-off markup gives what there is', async (t) => {
  const kept = '<p>The seal is part 7.';
  const inputs = [
    `<html><nav>${menu}<main>${kept}<a href="/cut`,
    `<html>${menu}${kept}<!-- never closed ${'x'.repeat(9000)}`,
    `<html>${'<div><font>'.repeat(5000)}<script>let a = 1</script>${'</b></table>'.repeat(99)}${kept}`,
    `<html>${menu}<svg/>${kept}</html>\ncurl: (18) transfer closed with 12 bytes remaining`,
  ];
  for (const input of inputs) {
    const text = await digest(input);
    t.match(text, '\nThe seal is part 7.\n');
    t.notMatch(text, /Menu|let a|xxx/);
  }
  t.match(await digest(inputs[3]), 'curl: (18) transfer closed');
  t.match(await digest(`<html>${menu}`), `Menu ${word(20)}`, 'a page that is all menu shows the menu');
});

t.test('any markup gives one digest within its budget, however it is chunked', async (t) => {
  const marks =
    '<p>|</p>|<pre>|</pre>|<script>|</script>|<!--|-->|<a href="|">|<h2>|</h2>|<nav>|<main>|<td>|<tr>|<svg>|</svg>|' +
    '<title>|</title>|<![CDATA[|&amp;|&#27;[31m|&#xD800;|&no|<|\n|\r|[… 3 lines]|[weir: x]|<div class="alert">|FATAL: lost';
  const long = fc.constantFrom('😀'.repeat(700), ' '.repeat(1200), 'Some words. '.repeat(99));
  const markup = fc.array(fc.oneof(fc.constantFrom(...marks.split('|')), fc.string({ unit: 'grapheme' }), long), {
    maxLength: 80,
    size: 'max',
  });
  const holds = async (parts, budget, size) => {
    const bytes = Buffer.from(`<html>${' '.repeat(17_000)}${parts.join('')}`);
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
      bytes.subarray(at * size, (at + 1) * size),
    );
    const text = await digest(bytes, { budget });
    return (
      text.length <= budget &&
      text.isWellFormed() &&
      !/\x1b|\n\[weir/.test(text) &&
      text === (await digest(chunks, { budget }))
    );
  };
  const sizes = [fc.integer({ min: 300, max: 4000 }), fc.integer({ min: 7, max: 900 })];
  await t.resolves(fc.assert(fc.asyncProperty(markup, ...sizes, holds), seeded(80)));
});

t.test('one huge token is not held', async (t) => {
  const script = `
    import { compact } from '${new URL('../../dist/index.js', import.meta.url)}';
    for (const [start, unit, end] of [['<!--', 'a', '-->'], ['<p class="', 'a', '">'], ['<p', 'a', '>'], ['<script>', 'a', '</script>'], ['', '<b>', '']]) {
      let growth;
      function* page() {
        yield '<html>' + ' '.repeat(20000) + start;
        gc();
        const before = process.memoryUsage().heapUsed;
        for (let count = 0; count < 100; count++) yield Buffer.alloc(30000, unit);
        gc();
        growth = process.memoryUsage().heapUsed - before;
        yield end + '<p>The end';
      }
      const { text } = await compact(page());
      console.log(growth < 1e6 && text.endsWith('The end\\n'));
    }`;
  const { stdout } = spawnSync(process.execPath, ['--expose-gc', '--input-type=module', '-e', script], {
    encoding: 'utf8',
  });
  t.equal(stdout, 'true\n'.repeat(5));
});
