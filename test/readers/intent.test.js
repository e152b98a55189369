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
