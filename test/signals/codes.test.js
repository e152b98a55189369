import t from 'tap';
import { codesOf } from '../../dist/signals/codes.js';

const CODES = [
  'done status=#',
  'statusCode: #',
  'rc=-#',
  'Exit #',
  '{"level":#,"msg":"up"}',
  '"GET /a?page=2 HTTP/1.1" # 512',
  'POST /login # in 12 ms',
  'GET /error #',
];
const COUNTS = ['failures: #', 'unreachable=#', '# failed, 9 passed', 'found # type errors', '# vulnerabilities'];
const OTHER_NUMBERS = ['took # ms', 'src=#', 'status=#ab', 'target /a #', '10:20:# ERROR lost', '# failed=no'];

const codesWith = (line, number) => codesOf(line.replace('#', number));

t.test('each value of a code has its own hash, but ids share one', async (t) => {
  for (const line of CODES) {
    t.equal(new Set([0, 30, 200, 500].map((number) => codesWith(line, number))).size, 4, line);
    t.equal(codesWith(line, 7000), codesWith(line, 81_234), line);
  }
});

t.test('of a count, only zero differs', async (t) => {
  for (const line of COUNTS) {
    t.not(codesWith(line, 0), codesWith(line, 3), line);
    t.equal(codesWith(line, 3), codesWith(line, 41), line);
  }
});

t.test('other numbers are no codes', async (t) => {
  for (const line of OTHER_NUMBERS) t.equal(codesWith(line, 30), 0, line);
});
