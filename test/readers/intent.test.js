import t from 'tap';
import { compact, createSession } from '../../dist/index.js';
import { capture, lines, weir } from '../support/index.js';
import { sample, word } from './samples.js';
import { includesAll } from './support.js';

/** A long document of paragraphs that all use a language's common words, with one sentence of its own in the middle. */
function documentWith(sentence, common) {
  const paragraph = (i) => `${lines(12, (j) => common(word(20 * i + j))).replaceAll('\n', '')}`;
  return `# Notes\n\n${lines(80, (i) => `${paragraph(i)}${i === 47 ? sentence + paragraph(99) : ''}\n`)}`;
}

const QUESTIONS = [
  [
    'When was the lighthouse painted?',
    'They painted both lighthouses in 1911. ',
    (name) => `When the ${name} was new, it was used. `,
  ],
  ['¿Cuándo se pintó el faro?', 'El faro se pintó en 1911. ', (name) => `Cuándo se usa el ${name} no se sabe. `],
  ['Когда покрасили маяк?', 'Маяки покрасили в 1911 году. ', (name) => `Когда ${name} новый, его берут. `],
  ['灯塔是什么时候粉刷的？', '两座灯塔于1911年粉刷。', (name) => `${name}是什么时候用的，没有人知道。`],
  ['ประภาคารทาสีเมื่อไร', 'ประภาคารทาสีในปี 1911. ', (name) => `${name}ใช้เมื่อไรไม่มีใครรู้. `],
];

t.test('a question finds its sentence in any script, as intent and as focus', async (t) => {
  for (const [question, answer, common] of QUESTIONS) {
    const input = documentWith(answer, common);
    t.notMatch((await compact(input, { path: 'a.md', budget: 1000 })).text, '1911');
    for (const option of ['intent', 'focus']) {
      const { text } = await compact(input, { path: 'a.md', budget: 1000, [option]: question });
      includesAll(t, text, [answer.trim()]);
      t.notMatch(text, /^> /m);
    }
  }
});

t.test('the paragraph that was asked for is whole before others get the room', async (t) => {
  const [question, answer, common] = QUESTIONS[0];
  const input = documentWith(answer, common);
  const asked = input.split('\n').find((line) => line.includes('1911'));
  includesAll(t, (await compact(input, { path: 'a.md', intent: question })).text, [asked.trim()]);
});

t.test('names match by their parts, and numbers whole', async (t) => {
  const input = sample('source', 300).replace('return value + 200', 'return HTTPRetryLimit + 1234567');
  for (const intent of ['why is the retry limit so low', 'HTTP_RETRY_LIMIT', 'what is 1234567']) {
    t.match((await compact(input, { path: 'a.py', intent })).text, 'HTTPRetryLimit + ', intent);
  }
  t.notMatch((await compact(input, { path: 'a.py', intent: 'what is 1234568' })).text, 'HTTPRetryLimit + ');
});

t.test('a long focus counts in full, and of a very long intent the end does', async (t) => {
  const [question, answer, common] = QUESTIONS[0];
  const input = documentWith(answer, common);
  const chatter = (count) => lines(count, (i) => `zz${word(i)}`);
  const finds = async (options) => (await compact(input, { path: 'a.md', ...options })).text.includes('1911');
  t.ok(await finds({ focus: chatter(40) + question }));
  t.ok(await finds({ intent: chatter(50_000) + question }));
  t.notOk(await finds({ intent: question + chatter(50_000) }));
});

t.test('an intent pushes out no failure, and is never shown', async (t) => {
  const intent = 'Compiling and running the passing tests of the zeppelin module: ok, test, passed, finished';
  for (const name of ['runs/cargo', 'runs/go-test', 'runs/pytest-verbose']) {
    const { output, options, facts } = capture(name);
    const [plain, steered] = await Promise.all([options, { ...options, intent }].map((all) => compact(output, all)));
    includesAll(
      t,
      steered.text,
      facts.flat().filter((fact) => plain.text.includes(fact)),
    );
    t.notMatch(JSON.stringify(steered), 'zeppelin');
  }
});

t.test('the flag, the option and a call agree, and one output leaves nothing behind for the next', async (t) => {
  const [intent, answer, common] = QUESTIONS[0];
  const input = documentWith(answer, common);
  const { text } = await compact(input, { command: 'cat a.md', intent });
  t.equal(weir(['--command', 'cat a.md', '--intent', intent], { input }).stdout, text);
  const session = createSession({ budget: 1000 });
  const call = (result, path) =>
    session.compact({ tool: 'terminal', args: { command: `cat ${path}` }, result, intent });
  await call(
    lines(3000, (i) => `${answer}${word(i)}\n`),
    'b.md',
  );
  t.match((await call(input, 'a.md')).text, answer.trim());
});

t.test('a focus also finds the start of a hash, the end of a word and bare signs', async (t) => {
  const hash = (i) => (Math.imul(i + 1, 0x9e3779b1) >>> 0).toString(16).repeat(3);
  const input = lines(400, (i) => `def ${word(i)}():\n${lines(4, (j) => `    pin("${hash(4 * i + j)}")`)}`);
  const finds = async (text, focus) => (await compact(text, { path: 'a.py', budget: 1000, focus })).text;
  t.match(await finds(input, hash(999).slice(0, 7)), hash(999));
  t.match(await finds(input.replace(hash(999), 'ECONNREFUSED'), 'refused'), 'ECONNREFUSED');
  t.match(await finds(input.replace(hash(999), 'a <=> b'), '<=>'), 'a <=> b');
});

const textOf = async (input, options) => (await compact(input, { budget: 1500, ...options })).text;

t.test('one rare word of a short intent shows every line that has it', async (t) => {
  const needs = (i) => `├── ${i % 50 === 40 ? 'gizmo' : word(i + 500)} [required: <${i}]`;
  const input = lines(250, (i) => (i % 5 === 4 ? `${word(i)}==1.0` : needs(i)));
  const text = await textOf(input, { intent: 'Find which packages constrain the gizmo version.' });
  includesAll(t, text, [40, 90, 140, 190, 240].map(needs));
});

t.test('common words that are adjacent in the intent find the name that joins them', async (t) => {
  const name = (i) => [`MAX_${word(i)}`, `${word(i)}_HEAP`, word(i), word(i + 900)][i % 4].toUpperCase();
  const input = lines(400, (i) => `${i === 300 ? 'MAX_HEAP' : name(i)}=${i}`);
  t.notMatch(await textOf(input), 'MAX_HEAP=');
  t.match(await textOf(input, { intent: 'Check the max heap' }), 'MAX_HEAP=300');
});

t.test('a plural finds its singular, and the words of any request find nothing alone', async (t) => {
  const special = { 200: 'port=8080', 250: 'cpu=12', 300: 'the=which' };
  const input = lines(400, (i) => special[i] ?? `${word(i)}=${i}`);
  const text = await textOf(input, { intent: 'Which are the ports and CPUs?' });
  includesAll(t, text, ['port=8080', 'cpu=12']);
  t.equal(await textOf(input, { intent: 'Which is the one?' }), await textOf(input));
});

t.test('a word finds the names that shorten it or join it to another', async (t) => {
  const listWith = (name) => lines(400, (i) => `${i === 300 ? name : word(i)}=${i}`);
  const finds = async (intent, name) => (await textOf(listWith(name), { intent })).includes(`${name}=300`);
  const named = [
    ['Is SSL there?', 'libssl'],
    ['How much memory?', 'hw.memsize'],
    ['How much memory?', 'work_mem'],
    ['How many CPUs?', 'logicalcpu'],
    ['Limit the header count', 'MAXHEADERS'],
    ['Read the zip file', 'zipfile'],
    ['How many retries?', 'retry_limit'],
    ['Is there a proxy?', 'no_proxies'],
  ];
  for (const [intent, name] of named) t.ok(await finds(intent, name), name);
  const byChance = [
    ['Which port?', 'report'],
    ['How much memory?', 'member'],
    ['Which connection?', 'silicon'],
  ];
  for (const [intent, name] of byChance) t.notOk(await finds(intent, name), name);
});

t.test('a version finds its section', async (t) => {
  const input = lines(90, (i) => `## 2.${90 - i}.0\n\n* Fix ${word(i)} in the store\n`);
  includesAll(t, await textOf(input, { path: 'a.md', intent: 'What changed in 2.41.0?' }), ['## 2.41.0', word(49)]);
});

t.test('an option that matches comes with its text', async (t) => {
  const option = (i) => `  --${word(i)}  ${i === 170 ? 'Maximum time for a transfer' : `Use ${word(i + 300)}`}`;
  const input = `Usage: tool [options]\n${lines(240, option)}`;
  t.match(await textOf(input, { intent: 'Find the option that caps the time of a transfer' }), option(170));
});

t.test('a heading that matches brings its code, and the sections under it', async (t) => {
  const section = (i) => `## ${word(i)}\n\nAbout it.\n\n### Example\n\n\`\`\`js\nconsole.log(${i});\n\`\`\`\n`;
  const text = await textOf(lines(90, section), { path: 'a.md', intent: `How is ${word(70)} used?` });
  t.match(text, section(70));
  t.notMatch(text.slice(text.indexOf(`## ${word(1)}`)), /### Example\n\[…/, 'a recurring title never stands alone');
});

t.test('each part of an intent gets its turn', async (t) => {
  const about = (i) => (i === 150 ? 'proxy' : i % 10 === 5 ? 'retry delay' : word(i + 500));
  const option = (i) => `  --${word(i)}   Sets the ${about(i)} that is used\n             for ${word(i + 900)}.`;
  const input = `Usage: tool [options]\n\n${lines(200, option)}`;
  includesAll(t, await textOf(input, { intent: 'Set the retry delay and the proxy.' }), [option(5), option(150)]);
});

t.test("a manual's entries are whole, and a function is found by its name", async (t) => {
  const name = (i) => (i === 60 ? 'CloseAll' : word(i));
  const entry = (i) =>
    `func ${name(i)}(n int) error\n    Will close all files for ${word(i)}.\n\n    It takes ${i} ms.\n`;
  const options = { command: 'go doc -all files', budget: 1500 };
  const { kind, text } = await compact(lines(80, entry), { ...options, intent: 'How do I close them?' });
  t.equal(kind, 'prose');
  includesAll(t, text, [entry(60)]);
  t.match(await textOf(lines(80, entry), options), `${word(30)} 151`, 'other entries are listed by name');
  t.not((await compact(lines(300, word), { budget: 1500, command: 'make help' })).kind, 'prose');
});

t.test('text after the last option is not shown as a part of it', async (t) => {
  const options = lines(90, (i) => `  --${word(i)}\n      Turns on ${word(i + 500)}.`);
  const input = `Usage: tool [options]\n\n${options}\nthe exit status is 2 after a timeout, and is 0 at other times.\n`;
  t.match(await textOf(input, { intent: 'What is the exit status?' }), /\]\nthe exit status is 2/);
});

t.test('a search shows the constant that the intent spells out', async (t) => {
  const use = (i) => `src/${word(i % 40)}.py:${i + 9}:    ${word(i)}(read_timeout=${word(i + 500)})`;
  const constant = (i) => `src/${word(i % 40)}.py:2:${i === 250 ? 'READ' : word(i).toUpperCase()}_TIMEOUT = ${i}`;
  const input = lines(300, (i) => (i % 2 ? use(i) : constant(i)));
  const command = 'grep -rni timeout src';
  t.notMatch(await textOf(input, { command }), '= 250');
  t.match(await textOf(input, { command, intent: 'What is the read timeout?' }), 'READ_TIMEOUT = 250');
});

t.test('a search shows a common line in the file that the intent names', async (t) => {
  const input = lines(300, (i) => `src/${i === 200 ? 'billing' : word(i)}.py:4:import ${i % 2 ? word(i) : 'os'}`);
  const text = await textOf(input, { command: 'grep -rn import src', intent: 'What does billing load?' });
  t.match(text, 'src/billing.py:4:import os');
});

t.test('a search counts the hits with a named word that did not fit', async (t) => {
  const hit = (i) => `src/${word(i)}.js:${i + 1}:  send(${word(i + 2000)}, ${i % 25 === 7 ? 'ledger' : 'queue'});`;
  const options = { command: 'grep -rn send src', intent: 'What goes to the ledger?' };
  const text = await textOf(lines(1000, hit), options);
  const [, more] = /at least (\d+) more lines with "ledger"/.exec(text);
  t.equal(Number(more) + text.match(/ledger\);$/gm).length, 40);
  t.notMatch(await textOf(lines(1000, hit), { ...options, budget: 8000 }), 'more lines with');
});

t.test('every record has its title before matching bodies get the room', async (t) => {
  const body = (i) => `I searched the open issues. ${lines(60, (j) => word(60 * i + j)).replaceAll('\n', ' ')}`;
  const issues = Array.from({ length: 20 }, (_, i) => ({ number: i, title: `Wrong ${word(i + 2000)}`, body: body(i) }));
  const text = await textOf(JSON.stringify(issues), { budget: 2000, intent: 'List the open issues' });
  includesAll(
    t,
    text,
    issues.map(({ title }) => title),
  );
});

t.test('a nested label is a column, and a short list keeps its shape', async (t) => {
  const actions = (i) => (i === 20 ? ['delete', 'create'] : [i % 6 === 5 ? 'update' : 'no-op']);
  const record = (i) => ({ address: word(i), change: { actions: actions(i), after: { note: word(i).repeat(60) } } });
  const input = JSON.stringify(Array.from({ length: 24 }, (_, i) => record(i)));
  const [summary, ...items] = JSON.parse(await textOf(input, { budget: 4000 })).items;
  t.same(summary.counts['change.actions[]'], { 'no-op': 19, update: 4, delete: 1, create: 1 });
  t.same(items[11].change.actions, ['update']);
  t.notOk(items.some(Array.isArray));
});

t.test('a long hit keeps what was searched for', async (t) => {
  const filler = (i) => lines(40, (j) => word(40 * i + j)).replaceAll('\n', ' ');
  const input = lines(12, (i) => `${word(i)}.md:3:${filler(i)} support ends on day ${i}. ${filler(i + 20)}`);
  const text = await textOf(input, { budget: 4000, command: 'grep -rnE "ends on d.y|expires" .' });
  t.equal(text.match(/ends on day/g).length, 12);
});

t.test('a long tag keeps its name before its ids and times', async (t) => {
  const ids = lines(5, (j) => ` ref${j}="5b6ef18d-3e40-5149-9a8c-44c8853b2cd${j}"`).replaceAll('\n', '');
  const input = `<?xml version="1.0"?>\n<run>\n${lines(8, (i) => `  <result${ids} testName="${word(i)}"${ids} />`)}</run>\n`;
  t.equal((await textOf(input)).match(/testName="\w+"/g).length, 8);
});

t.test('counts in descending order keep their top', async (t) => {
  const row = (i) => `${String(Math.ceil(9000 / (i + 1))).padStart(7)} 10.0.${i % 7}.${i % 251}`;
  includesAll(
    t,
    await textOf(lines(900, row)),
    Array.from({ length: 30 }, (_, i) => row(i)),
  );
});

t.test('a path that says nothing leaves the kind to the command', async (t) => {
  const input = lines(300, (i) => `${word(i)} ${word(i + 1)}`);
  t.equal((await compact(input, { budget: 1000, path: 'output.txt', command: 'cat notes.md' })).kind, 'prose');
});

t.test('the header counts the matching rows that did not fit', async (t) => {
  const row = (i) => `${word(i)},${i},/var/run/sockets/${word(i)}.sock,${i % 25 === 7 ? 'LISTEN' : 'CLOSED'}`;
  const input = `name,pid,path,state\n${lines(1000, row)}`;
  const options = { path: 'a.csv', intent: 'Which are listening?' };
  const text = await textOf(input, options);
  const [, more] = /at least (\d+) more lines with "LISTEN"/.exec(text);
  t.equal(Number(more) + text.match(/,LISTEN$/gm).length, 40);
  t.notMatch(await textOf(input, { ...options, budget: 4400 }), 'more lines with');
});

t.test('words that the intent joins into a name count most together', async (t) => {
  const names = ['port-name', 'flow-rate', 'rate-limit', 'port-mode', 'max-rate', 'port-kind'];
  const input = lines(900, (at) => `${word(at)} ${at === 500 ? 'port-rate' : names[at % 6]} ${word(at + 900)}`);
  t.match((await compact(input, { intent: 'what is the port-rate?', budget: 600 })).text, `${word(500)} port-rate`);
});

t.test("a product's name matches however it is capitalised", async (t) => {
  const input = lines(900, (at) => (at === 500 ? 'libsqlite3-0 3.40.1' : `lib${word(at)} 1.${at}`));
  t.match((await compact(input, { intent: 'Which SQLite is installed?', budget: 600 })).text, 'libsqlite3-0');
});

t.test('a word of three letters finds its plural', async (t) => {
  const input = lines(900, (at) => (at === 500 ? 'only refs/tags here' : `${word(at)} refs/${word(at + 900)}`));
  t.match((await compact(input, { intent: 'Where is the tag?', budget: 600 })).text, 'refs/tags');
});

t.test('short names match, and so does a name that a flag runs into', async (t) => {
  for (const [row, intent] of [
    ['qs 6.1.0', 'Which qs do we ship?'],
    ['-mavx2 off', 'Is AVX2 on?'],
  ]) {
    const input = lines(900, (at) => (at === 500 ? row : `${word(at + 700)} ${at}.1`));
    t.match((await compact(input, { intent, budget: 600 })).text, row);
  }
});

t.test('of two matches in a change log, the newer comes first', async (t) => {
  const release = (at) =>
    `## 1.${300 - at}.0\n\n- ${at === 6 ? 'Cookies expire.' : at > 100 ? `Signed cookies expire after ${at} days.` : `Add ${word(at)}.`}\n`;
  t.match(
    (await compact(lines(300, release), { path: 'a.md', intent: 'why do cookies expire', budget: 900 })).text,
    'Cookies expire.',
  );
});

t.test('errors that did not stop a run leave room for what was asked', async (t) => {
  const input = lines(400, (at) =>
    at === 250 ? 'the ferry left at noon' : `✗ ${word(at)} may ${word(at + 500)} the ${word(at + 900)}`,
  );
  t.match((await compact(input, { kind: 'log', intent: 'when did the ferry leave?', exitCode: 0 })).text, 'ferry left');
});

t.test('a record that the intent names is shown, though another of its names matches better', async (t) => {
  const entry = (at) => [
    `node_modules/${{ 300: 'qs', 320: 'path-to-regexp' }[at] ?? word(at + 700)}`,
    { version: `${at}.1.0`, license: at % 9 ? 'MIT' : word(at), needs: at % 150 ? {} : { qs: '^6' } },
  ];
  const input = JSON.stringify(
    { packages: Object.fromEntries(Array.from({ length: 600 }, (_, at) => entry(at))) },
    null,
    2,
  );
  const { text } = await compact(input, { intent: 'Which versions of qs and path-to-regexp do we ship?' });
  includesAll(t, text, ['300.1.0', '320.1.0']);
});
