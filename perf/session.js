// A short session's size and recall, then the latency and memory of `weir serve`.
//
//   node perf/session.js [--calls 20000]
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { createSession } from '../dist/index.js';
import { poll, readFile, startServer, terminal } from '../test/session/support.js';
import { capture } from '../test/support/index.js';

const { values } = parseArgs({ options: { calls: { type: 'string', default: '20000' } } });

/** The session that tool-output-compactor published: a read, the same read, and a log. */
const PUBLISHED = { readChars: 23_330, logChars: 96_088, outputChars: 17_308 };
const SESSIONS = 500;
const LATENCY_CALLS = 200;

/** Put into the service's log, three times each, beside the failure that it has. */
const PLANTED = [
  'ERROR syncd.db: could not serialize access due to concurrent update',
  'ERROR syncd.http: upstream inventory answered 503',
  'CRITICAL syncd.disk: no space left on device',
  'ERROR syncd.auth: token for partner feed has expired',
];

/** The call that `make` gives for the most lines of `text` that keep its result within `chars`. */
function sized(text, chars, make) {
  const lines = text.slice(0, chars).split('\n').slice(0, -1);
  while (make(lines.join('\n')).result.length > chars) lines.pop();
  return { call: make(lines.join('\n')), text: lines.join('\n') };
}

const folder = new URL('../src/session/', import.meta.url);
const SOURCE = readdirSync(folder, { recursive: true })
  .filter((name) => name.endsWith('.ts'))
  .sort()
  .map((name) => readFileSync(new URL(name, folder), 'utf8'))
  .join('');
const service = capture('runs/python-service-log');
const logCall = (text) => terminal(service.options.command, text);
const readCall = (text) => readFile('session.ts', text);

function serviceLog() {
  const lines = service.output.split('\n');
  for (let at = 0; at < 3 * PLANTED.length; at++) {
    const index = lines.findIndex((line, number) => number > 40 + 80 * at && line.includes(' INFO '));
    lines.splice(index, 0, lines[index].replace(/INFO .*/, PLANTED[at % PLANTED.length]));
  }
  return lines.join('\n');
}

async function measureSession() {
  const read = sized(SOURCE, PUBLISHED.readChars, readCall);
  const log = sized(serviceLog(), PUBLISHED.logChars, logCall);
  const session = createSession({ policy: { read_file: 8000 } });
  const digests = [];
  for (const { call } of [read, read, log]) digests.push(await session.compact(call));
  console.table(digests.map(({ mode, kind, inputChars, outputChars }) => ({ mode, kind, inputChars, outputChars })));
  const total = digests.reduce((sum, { outputChars }) => sum + outputChars, 0);
  const defined = read.text.matchAll(/^(?:export )?(?:async )?(?:function\*?|class|interface|type|const|let) (\w+)/gm);
  const names = [...defined].map(([, name]) => name);
  const outline = JSON.parse(digests[0].text).content;
  // A name counts where it is defined, or listed with its line. A mere use of it does not.
  const isKept = (name) =>
    new RegExp(`(?:function\\*?|class|interface|type|const|let) ${name}\\b|[:,] ${name} \\d`).test(outline);
  const errors = [...PLANTED, ...service.facts].filter((error) => log.text.includes(error));
  const errorsKept = errors.filter((error) => JSON.parse(digests[2].text).output.includes(error));
  console.log(`session: ${total} chars, against ${PUBLISHED.outputChars} published`);
  console.log(`top-level definitions kept: ${names.filter(isKept).length} of ${names.length}`);
  console.log(`distinct error lines kept: ${errorsKept.length} of ${errors.length}\n`);
}

/** No two of its results are the same, so none is answered with a stub. */
const varied = (make, text) => (index) => make(`# ${index}\n${text}`);
const of50Kb = (text, make) => varied(make, sized(text, 50_000, make).text);

async function measureLatency() {
  const { output: tests, options } = capture('runs/pytest-mass-failure');
  const { output: array } = capture('structured/json-array');
  const records = JSON.parse(array).filter((_, index, all) => index < (50_000 * all.length) / array.length);
  const cases = {
    'passed whole (the cost of the pipe)': (index) => ({ tool: 'todo', result: `${index}${tests.slice(0, 50_000)}` }),
    'service log': of50Kb(service.output, logCall),
    'failing tests': of50Kb(tests, (text) => terminal(options.command, text, { exit_code: 1 })),
    'source read': of50Kb(SOURCE, readCall),
    'JSON records': (index) => ({ tool: 'api', result: JSON.stringify({ index, records }) }),
  };
  const rows = {};
  for (const [name, make] of Object.entries(cases)) {
    const server = startServer();
    const times = [];
    for (let index = 0; index < LATENCY_CALLS; index++) {
      const params = { session: 's', ...make(index) };
      const started = performance.now();
      await server.ask('compact', params);
      times.push(performance.now() - started);
    }
    await server.stop();
    const at = (share) => Number(times.toSorted((a, b) => a - b)[Math.floor(share * times.length)].toFixed(1));
    rows[name] = { chars: make(0).result.length, 'median ms': at(0.5), 'p95 ms': at(0.95) };
  }
  console.table(rows);
}

async function measureMemory(calls) {
  const server = startServer();
  const makers = [
    varied(logCall, service.output.slice(0, 12_000)),
    varied(readCall, SOURCE.slice(0, 14_000)),
    () => logCall(service.output.slice(0, 8000)),
    (index) => poll(service.output.slice(0, 1000 + index)),
  ];
  const rss = [];
  for (let index = 1; index <= calls; index++) {
    const call = makers[Math.floor(index / SESSIONS) % makers.length](index);
    await server.ask('compact', { session: `s${index % SESSIONS}`, id: `call_${index}`, ...call });
    if (index % Math.ceil(calls / 10) > 0) continue;
    rss.push(Math.round(execFileSync('ps', ['-o', 'rss=', '-p', server.child.pid], { encoding: 'utf8' }) / 1024));
  }
  await server.stop();
  console.log(`RSS in MB after each tenth of ${calls} calls in ${SESSIONS} sessions: ${rss.join(' ')}`);
}

await measureSession();
await measureLatency();
await measureMemory(Number(values.calls));
