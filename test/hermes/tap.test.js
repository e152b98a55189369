import t from 'tap';
import { jsonLines } from '../live/support.js';
import { lines, routine, weir } from '../support/index.js';

const ERROR = 'ERROR payment 4711 was charged twice\n';

/** Gives the answer to each look. A string is output, a number is output that never arrives, and an object is a look. */
function looksAt(steps, flags = []) {
  let at = 0;
  const requests = steps.flatMap((step) => {
    const start = at;
    at += typeof step === 'number' ? step : (step.length ?? 0);
    if (typeof step === 'number') return [];
    if (typeof step === 'string') return { method: 'tap.write', params: { text: step, at: start, chars: step.length } };
    const { method = 'tap.look', ...params } = step;
    return { id: 1, method, params: { session: 's', tool: 'process', total: at, ...params } };
  });
  const line = ({ params, ...request }) =>
    JSON.stringify({ jsonrpc: '2.0', ...request, params: { tap: 'p', ...params } });
  const { stdout } = weir(['serve', ...flags], { input: lines(requests.length, (n) => line(requests[n])) });
  return jsonLines(stdout).map(({ result, error }) => result ?? error);
}

t.test('each look gives what is new, and the last gives the whole run', async (t) => {
  const steps = [
    routine(5000) + ERROR + routine(5000),
    {},
    {},
    'listening on :8080\n',
    {},
    { whole: true, exitCode: 3 },
  ];
  const [first, quiet, next, last] = looksAt(steps);
  t.match(first.text, ERROR);
  t.match(JSON.stringify(quiet), 'no new output');
  t.match(next.text, 'listening on :8080\n');
  t.ok(next.text.length < 200);
  t.match(last.text, ERROR);
  t.match(last.text, 'exit 3');
});

t.test("one reader's look uses up nothing for another", async (t) => {
  const [parent, child] = [{ reader: 'parent' }, { reader: 'child' }];
  const looks = looksAt(['ready\n', parent, routine(900) + ERROR + routine(900), child, parent, parent, child]);
  for (const { text } of looks.slice(1, 3)) t.match(text, ERROR);
  for (const look of looks.slice(3)) t.match(JSON.stringify(look), 'no new output');
});

t.test('the text leaves room for the rest of the result, with its escapes', async (t) => {
  const errors = lines(300, (n) => `error: "${'abcdefghij'[n % 10].repeat(1 + (n % 29))}" is not "\\known"`);
  const flags = ['--budget', '1200', '--keep', t.testdir()];
  for (const { text, note } of looksAt([errors, { frame: 400 }, { frame: 400, whole: true }], flags)) {
    t.ok(JSON.stringify(text).length - 2 + `, "_weir": "${note}"`.length <= 800);
    t.match(note, /^saved as /);
  }
});

t.test('text that never arrived is reported', async (t) => {
  const looks = looksAt([1200, 'one\n', {}, 'two\n', {}, 50, { waiting: 50 }, { whole: true }]);
  t.match(looks, [
    { text: 'one\n', note: /^1,200 chars missed$/ },
    { text: 'two\n', note: undefined },
    { note: /^50 chars not read yet/ },
    { note: /^1,250 chars missed$/ },
  ]);
});

t.test('a tap that is closed, evicted or unknown gives no text', async (t) => {
  const others = Array.from({ length: 80 }, (_, tap) => ({ method: 'tap.write', tap, text: '', at: 0, chars: 0 }));
  const answers = looksAt([{}, 'one\n', { method: 'tap.close' }, {}, 'two\n', ...others, {}, { method: 'tap.write' }]);
  t.match(answers.pop().message, /needs text/);
  t.ok(answers.every((answer) => Object.keys(answer).length === 0));
});
