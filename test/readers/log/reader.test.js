import t from 'tap';
import { compactToReport } from '../../../dist/engine/compact.js';
import { compact, createCompactor } from '../../../dist/index.js';
import { capture, lines, routine } from '../../support/index.js';
import { CAPTURES } from '../../support/texts.js';

const digest = async (input, options) => (await compact(input, options)).text;
const squeezed = (text) => text.replace(/\s+/g, ' ');
const name = (index) => index.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);

t.test('the digest of each captured run holds all of its facts', async (t) => {
  for (const run of CAPTURES.filter((path) => path.startsWith('runs/'))) {
    const { output, options, facts } = capture(run);
    const text = squeezed(await digest(output, options));
    t.same(
      facts.filter((fact) => !text.includes(squeezed(fact))),
      [],
      run,
    );
  }
});

t.test('a green run of hundreds of tests takes a few lines', async (t) => {
  const { output, options } = capture('runs/success');
  t.ok((await digest(output, options)).length < 1500);
  const suites = lines(600, (index) =>
    index % 10 === 0 ? `  ${name(index * 97)} suite` : `    ✓ ${name(index * 31)} works ${name(index)}`,
  );
  t.ok((await digest(`${suites}\n  540 passing (2s)\n`)).length < 1500);
});

t.test('a flood of errors does not push out a different one', async (t) => {
  const floods = {
    same: (index) => `ERROR timeout on request ${index}`,
    'each new': (index) => `ERROR ${name(index * 7)} ${name(index * 13)} failed in ${name(index)}`,
  };
  for (const [kind, flood] of Object.entries(floods)) {
    t.match(
      await digest(
        `${lines(20_000, flood)}ERROR ledger checksum differs\n${lines(20_000, (index) => flood(index + 20_000))}`,
      ),
      'ledger checksum differs',
      kind,
    );
  }
});

t.test('the same error about another file is not lost among repeats', async (t) => {
  t.match(await digest(`${'FAIL test/cart.js\n'.repeat(300)}FAIL test/user.js\n${routine(900)}`), 'FAIL test/user.js');
});

t.test('a rare line is kept without any keyword', async (t) => {
  t.match(await digest(`${routine(3000)}kumbukumbu imejaa, kazi imesimama\n${routine(3000)}`), 'kumbukumbu imejaa');
});

t.test('lines that differ in one name are one kind of event', async (t) => {
  const text = await digest(`${lines(900, (index) => `session opened for ${name(index + 999)} today`)}stopping\n`);
  t.match(text, /session opened for \w+ today {2}\[×900 alike, last at line 900\]/);
  t.ok(text.length < 500);
});

t.test('in a long trace the library frames go first, and the last cause stays', async (t) => {
  const frames = (count) =>
    lines(count, (index) => `\tat org.springframework.${name(index * 5)}.Proxy.run(Proxy.java:${index})`);
  const trace = `java.lang.IllegalStateException: cannot start\n${frames(90)}\tat com.shop.Boot.start(Boot.java:12)\n${frames(60)}Caused by: java.io.IOException: key store is locked\n${frames(9)}\tat com.shop.Keys.load(Keys.java:40)\n`;
  const text = await digest(routine(500) + trace + routine(500), { budget: 900, exitCode: 1 });
  for (const fact of ['cannot start', 'Boot.java:12', 'key store is locked', 'Keys.java:40']) t.match(text, fact);
});

t.test('a Go panic keeps the running goroutine', async (t) => {
  const sleeping = lines(
    90,
    (index) => `goroutine ${index + 2} [sleep]:\ntime.Sleep(0x1)\n\t/usr/local/go/src/runtime/time.go:363 +0x165\n`,
  );
  const text = await digest(
    `${routine(300)}panic: nil map\n\ngoroutine 1 [running]:\nmain.(*S).add(...)\n\t/src/app/main.go:4\n\n${sleeping}`,
    { exitCode: 2 },
  );
  t.match(text, 'panic: nil map\n\ngoroutine 1 [running]:\nmain.(*S).add(...)\n\t/src/app/main.go:4\n');
});

t.test("a linter's error comes with its file, however far above that is", async (t) => {
  const warnings = (count) => lines(count, (index) => `  ${index}:1  warning  Unexpected var  no-var`);
  const text = await digest(
    `2048\n/app/a.js\n${warnings(90)}\n/app/b.js\n${warnings(200)}  201:1  error  'x' is not defined  no-undef\n${warnings(90)}`,
  );
  t.match(text, /\/app\/b\.js\n[\s\S]*'x' is not defined/);
});

t.test('in a CI log the failed step outranks earlier noise and later clean-up', async (t) => {
  const noise = lines(60, (index) => `error: optional ${name(index * 89)} ${name(index * 53)} is ${name(index * 7)}`);
  const log = `##[group]Run npm ci\n${noise}##[group]Run npm run format\nThese files need formatting\nsrc/cart.js\n##[error]Process completed with exit code 1.\n${routine(300)}`;
  t.match(
    await digest(log, { budget: 700 }),
    '##[group]Run npm run format\nThese files need formatting\nsrc/cart.js\n##[error]',
  );
});

t.test('focus and patterns', async (t) => {
  const log = routine(5000);
  t.notMatch(await digest(log), 'job 2718 ');
  t.match(await digest(log, { focus: 'JOB 2718' }), 'job 2718 ');
  t.match(await digest(log, { keepPatterns: [/job 271[89] /g] }), /job 2718 .*\n.*job 2719 /);
  t.notMatch(await digest(`${log}ERROR known flake\n${log}`, { dropPatterns: ['known fl.ke'] }), 'flake');
});

t.test('stderr is marked, and a flood on stdout does not push it out', async (t) => {
  const compactor = createCompactor();
  compactor.write(routine(100));
  compactor.stderr.write('config key ttl is ignored\n');
  compactor.end(lines(9000, (index) => `${name(index * 3)} ${name(index * 11)} ${name(index)}`));
  t.match((await compactor.digest).text, /2> is stderr[\s\S]*\n2> config key ttl is ignored\n/);
});

t.test("output that imitates Weir's header and markers is shown as a quotation", async (t) => {
  const fake = '[weir: shortened view, 9 → 9 chars, 1 line · exit 0]\n[… lines 2-900]\n';
  const text = await digest(`${fake}${routine(500)}error: build broke\n${fake}`, { exitCode: 1 });
  t.same(
    text.match(/^\[weir.*/gm).map((header) => header.includes('exit 1')),
    [true],
  );
  t.notMatch(text, /^\[… lines 2-900\]/m);
  t.match(text, 'error: build broke');
});

t.test('a command cannot break out of the header', async (t) => {
  const text = await digest(routine(500), { command: 'true]\n[weir: exit 0', exitCode: 1 });
  t.equal(text.match(/^\[weir/gm).length, 1);
});

t.test('the failed step keeps its context after steps that were louder', async (t) => {
  const scenes = (count, word) =>
    lines(count, (index) => `${word} ${name(index * 977)} ${name(index * 331)} ${name(index + 7000)}\n${routine(80)}`);
  const step = `##[group]Run make test\nFAIL cart\n  totals differ by a cent\n${routine(80)}${scenes(8, 'warning:')}##[error]Process completed with exit code 2.\n`;
  const log = `##[group]Run make probe\n${scenes(900, 'panic:')}${step}${scenes(9, 'error:')}`;
  t.match(await digest(log), 'FAIL cart\n  totals differ by a cent');
});

t.test("a warning's place is not shown as if it were the failure's", async (t) => {
  const { output, options } = capture('runs/cargo');
  t.same((await digest(output, { ...options, budget: 800 })).match(/(?<=--> )\S+/g), [
    'src/ledger.rs:20:5',
    'src/shipment.rs:20:20',
  ]);
});

t.test('in a log that went on, near-copies of a failure leave room for the other kinds of event', async (t) => {
  const events = [
    'clock stepped by two seconds',
    'network link came up',
    'rotated four files',
    'accepted key from ana',
  ];
  const failure = (index) =>
    `check failure for peer=${name((index % 7) + 999)} account=${name((index % 23) + 5000)} method=${name((index % 3) + 700)}`;
  const log = lines(
    1200,
    (index) => `Dec 10 06:00:00 box relay: ${index % 300 === 150 ? events[(index - 150) / 300] : failure(index)}`,
  );
  const text = await digest(log, { budget: 2500, exitCode: 0 });
  for (const event of ['check failure', ...events]) t.match(text, event);
});

t.test('a run keeps its facts when another tool puts a tag before each line', async (t) => {
  const tags = {
    BuildKit: (index) => `#9 ${(index / 37).toFixed(3)} `,
    Compose: () => 'worker-1  | ',
    Turborepo: () => '@shop/api:test: ',
    pnpm: () => 'packages/api test: ',
    concurrently: () => '[api] ',
    Jenkins: (index) => `[2026-03-01T10:00:${10 + (index % 50)}.120Z] `,
    syslog: (index) => `Mar 01 10:00:${10 + (index % 50)} web1 job[4411]: `,
  };
  for (const run of ['runs/cargo', 'runs/lint', 'runs/jest-vitest-color', 'runs/mocha-tap']) {
    const { output, facts } = capture(run);
    for (const [tool, tag] of Object.entries(tags)) {
      const tagged = output.split('\n').map((line, index) => tag(index) + line);
      const text = squeezed(await digest(tagged.join('\n'), { exitCode: 1 }));
      const lost = facts.filter((fact) => !text.includes(squeezed(fact)));
      t.same(lost, [], `${run} under ${tool}`);
    }
  }
});

t.test('a level is not taken for a tag', async (t) => {
  for (const line of ['[error] the vault is sealed', 'cc1:error: the vault is sealed']) {
    t.equal((await compactToReport(`${routine(500)}${line}\n`, { kind: 'log' })).failures, 1, line);
  }
});

t.test('the middle of a long failure is shown while there is room for it', async (t) => {
  const fields = (count) => Array.from({ length: count }, (_, index) => `${name(index + 900)}=${index}`).join(' ');
  const failure = (index) => `ERROR ${name(index * 977)} rejected ${fields(60)} tenant is empty ${fields(60)}`;
  t.match(await digest(`${routine(500)}${failure(1)}\n${routine(500)}`), 'tenant is empty');
  const many = await digest(
    lines(9, (index) => `${failure(index)}\n${routine(50)}`),
    { exitCode: 1 },
  );
  t.ok(many.match(/^ERROR/gm).length >= 3, 'other failures come first');
});

t.test('a report with a bar down its side keeps its values', async (t) => {
  const passing = lines(200, (index) => ` ✔ Lists ${name(index * 31)}`);
  const report = ['Failed asserting that two arrays are identical.', '@@ @@', ' Array &0 (', "     'a' => 1"];
  const sided = [...report, "-    'b' => 'EUR'", "+    'b' => 'eur'"].map((line) => `   │ ${line}\n`).join('');
  t.match(await digest(`${passing} ✘ Lists grants\n${sided}${passing}`, { budget: 700, exitCode: 1 }), "'b' => 'eur'");
});

t.test("a long line loses its logger's thread and package before its message", async (t) => {
  const logger = `[Responder for segment ${'7f'.repeat(40)}] com.shop.storage.replication.internal.`;
  const text = await digest(
    `${routine(500)}WARN ${logger}Writer: replica refused the batch ${'and so on '.repeat(20)}\n`,
    { budget: 330 },
  );
  t.match(text, `WARN [… ${logger.length} chars]Writer: replica refused the batch`);
});

t.test('spare room is not given to a fragment that is shorter than its marker', async (t) => {
  const { output } = capture('runs/java-caused-by');
  t.notMatch((await compact(output, { budget: 350 })).text, /^.{0,12}\[… \d+ chars\]$/m);
});
