import t from 'tap';
import { HERMES } from '../../dist/hosts/hermes/profile.js';
import { OPENCODE_1 } from '../../dist/hosts/opencode/profile.js';
import { PI } from '../../dist/hosts/pi/profile.js';
import { ToolSession } from '../../dist/session/session.js';
import { setUp } from '../../dist/session/options.js';
import { lines } from '../support/index.js';
import { readFile, terminal } from './support.js';

const table = (rows) =>
  `order,customer,state\n${lines(rows, (at) => `A${at},a customer who has a long name,${at % 9 ? 'paid' : 'open'}`)}`;
const numbered = (text) => text.trimEnd().replace(/^/gm, (_, at) => `${text.slice(0, at).split('\n').length}: `);
const opened = (notice) => ({
  tool: 'read',
  args: { filePath: '/shop/orders.csv' },
  result: `<path>/shop/orders.csv</path>\n<type>file</type>\n<content>\n${numbered(table(499))}\n\n(${notice})\n</content>`,
});
const piRead = (notice) => ({ tool: 'read', args: { path: 'orders.csv' }, result: table(499).trimEnd() + notice });
const hits = (first) => lines(400, (at) => `src/part${first + at}.py:3:load(order, ${at})`);

const PROFILES = { hermes: HERMES, opencode: OPENCODE_1, pi: PI };

const CASES = [
  ['hermes', readFile('orders.csv', table(3000), { limit: 500 }), '[table, this part only: 499 rows; state: '],
  ['hermes', readFile('orders.csv', table(499)), '[table: 499 rows; state: '],
  ['opencode', opened('Showing lines 1-500 of 3001. Use offset=501 to continue.'), '[table, this part only: 499 rows'],
  ['opencode', opened('End of file - total 500 lines'), '[table: 499 rows'],
  ['pi', piRead('\n\n[Showing lines 1-500 of 3001. Use offset=501 to continue.]'), '[table, this part only: 499 rows'],
  ['pi', piRead('\n\n[2501 more lines in file. Use offset=501 to continue.]'), '[table, this part only: 499 rows'],
  ['pi', piRead(''), '[table: 499 rows'],
  [
    'pi',
    { tool: 'grep', result: `${hits(0)}\n[400 matches limit reached. Use limit=800 for more]` },
    'this part only: 400 hits',
  ],
  [
    'hermes',
    terminal(
      'grep -rn load src',
      `${hits(0)}\n... [OUTPUT TRUNCATED - 90000 chars omitted out of 99000 total] ...\n\n${hits(900)}`,
    ),
    'this part only: 800 hits',
  ],
];

t.test('totals say whether they cover a whole file, or only what the host gave', async (t) => {
  for (const [host, call, totals] of CASES) {
    const session = new ToolSession(setUp(PROFILES[host], { budget: 1000 }));
    t.match((await session.compact(call)).text, totals, `${host}: ${totals}`);
  }
});
