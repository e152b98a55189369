import t from 'tap';
import { tapMethods } from '../../dist/hosts/hermes/tap/methods.js';
import { Sessions } from '../../dist/serve/sessions.js';
import { routine } from '../support/index.js';

const ERROR = 'ERROR payment 4711 was charged twice\n';

function open(options) {
  const sessions = new Sessions({});
  const methods = tapMethods(sessions, options);
  let at = 0;
  return {
    methods,
    skip: (chars) => (at += chars),
    write(text) {
      methods['tap.write']({ tap: 'p', command: 'make', text, at, chars: text.length });
      at += text.length;
    },
    look: (params) => methods['tap.look']({ tap: 'p', total: at, ...params }),
  };
}

t.test('each look gives what is new, and the last gives the whole run', async (t) => {
  const { write, look } = open();
  write(routine(5000) + ERROR + routine(5000));
  t.match(look().text, ERROR);
  t.same(look(), { text: '', note: 'no new output since the last look' });
  write(routine(5000));
  t.notMatch(look().text, ERROR);
  write('listening on :8080\n');
  t.same(look(), { text: 'listening on :8080\n' });
  const { text } = look({ whole: true, exitCode: 3 });
  t.match(text, ERROR);
  t.match(text, 'exit 3');
});

t.test('the text leaves room for the rest of the result, with its escapes', async (t) => {
  const { write, look } = open({ budget: 1000 });
  for (let n = 0; n < 300; n++) write(`error: "${'abcdefghij'[n % 10].repeat(1 + (n % 29))}" is not "\\known"\n`);
  for (const whole of [false, true]) t.ok(JSON.stringify(look({ whole, frame: 400 }).text).length - 2 <= 600);
});

t.test('text that never arrived is reported', async (t) => {
  const { write, skip, look } = open();
  skip(1200);
  write('one\n');
  t.same(look(), { text: 'one\n', note: '1,200 chars missed' });
  write('two\n');
  t.same(look(), { text: 'two\n' });
  skip(50);
  t.match(look({ waiting: 50 }).note, /^50 chars not read yet/);
  t.equal(look({ whole: true }).note, '1,250 chars missed');
});

t.test('a tap that is closed, evicted or unknown gives no text', async (t) => {
  const { methods, write, look } = open();
  t.same(look(), {});
  write('one\n');
  methods['tap.close']({ tap: 'p' });
  t.same(look(), {});
  write('two\n');
  for (let tap = 0; tap < 80; tap++) methods['tap.write']({ tap, text: '', at: 0, chars: 0 });
  t.same(look(), {});
  t.throws(() => methods['tap.write']({ tap: 'p' }), /needs text/);
});
