import { readdirSync, readFileSync, statSync } from 'node:fs';
import t from 'tap';
import { sourceOf } from '../../hosts/texts.js';
import { lines } from '../../support/index.js';
import { Agent, rangesIn, REFUSAL } from './agent.js';

const SOURCE = sourceOf();
const GIT = 'git -c user.name=Test -c user.email=test@example.com';
const rewrite = (expression) => `python3 -c 'text = open("a.py").read(); open("a.py", "w").write(${expression})'`;
const copyIn = (notice) => /as it was is at (\S*)/.exec(notice)?.[1];

t.test('a loss gets one notice, and one copy in keep', async (t) => {
  const bytes = Buffer.concat([Buffer.from(SOURCE), Buffer.from('# caf\xe9\n', 'latin1')]);
  const losses = {
    'a script': ['sh wipe.sh'],
    'a part': ["LC_ALL=C sed -i.old '700,705d' a.py"],
    'a path that is removed, and then written': ['rm a.py', 'echo x > a.py'],
  };
  for (const [name, commands] of Object.entries(losses)) {
    const agent = new Agent(t, { 'a.py': bytes, 'wipe.sh': ': > a.py' });
    await agent.run('cat $(ls a.*)');
    const notices = [];
    for (const command of commands) notices.push((await agent.run(command))._weir_lost);
    const copy = copyIn(notices.pop());
    t.notOk(notices.some(Boolean), name);
    t.ok(copy.startsWith(agent.keep) && readFileSync(copy).equals(bytes));
    t.equal(statSync(copy).mode & 0o777, 0o600);
    t.notOk((await agent.run(`cp ${copy} a.py`))._weir_lost);
    t.match((await agent.write('a.py', '')).error, REFUSAL, 'once restored, the lines are hidden again');
  }
});

t.test('without keep there is a notice and no copy', async (t) => {
  const agent = new Agent(t, { 'a.py': SOURCE }, { keep: undefined });
  await agent.read('a.py');
  t.match((await agent.run(': > a.py'))._weir_lost, /^gone or changed: lines .* which you have not been shown$/);
});

t.test('a change that loses nothing is silent', async (t) => {
  const agent = new Agent(t, { 'a.py': SOURCE });
  await agent.read('a.py');
  const commands = [
    'touch a.py',
    'echo "x = 1" >> a.py',
    rewrite(String.raw`text.replace(", ", ",\n        ").replace(")\n", ",\n    )\n")`),
    rewrite(String.raw`text.replace(",\n    )", ")").replace(",\n        ", ",")`),
    'sed -i.old s/order/purchase_order/g a.py',
    "sed -i.old 's/purchase_order/order/g; s/rule_/check_/' a.py",
    'mkdir lib && mv a.py lib/b.py',
    'echo "from lib.b import *" > a.py',
    'rm lib/b.py',
  ];
  for (const command of commands)
    t.strictSame(await agent.run(command), { error: undefined, output: '', exit_code: 0 }, command);
  t.same(readdirSync(agent.keep), []);
});

t.test('so is a loss that git can undo', async (t) => {
  const agent = new Agent(t, { 'a.py': 'x = 1\n' });
  await agent.run(`git init -qb old && git add . && ${GIT} commit -qm one && git checkout -qb new`);
  agent.put('a.py', SOURCE);
  await agent.read('a.py');
  const commands = [
    `${GIT} stash -q`,
    'git stash pop -q',
    `${GIT} commit -qam two`,
    'git checkout -q old',
    'git checkout -q new',
    'echo "y = 2" >> a.py',
    ': > a.py',
    'git checkout -q a.py',
    'git mv a.py b.py',
  ];
  for (const command of commands)
    t.strictSame(await agent.run(command), { error: undefined, output: '', exit_code: 0 }, command);
  t.match((await agent.write('b.py', '')).error, REFUSAL);
});

t.test('work that git does not hold is a loss when a checkout drops it', async (t) => {
  const agent = new Agent(t, { 'a.py': 'x = 1\n' });
  await agent.run(`git init -q && git add . && ${GIT} commit -qm one`);
  agent.put('a.py', SOURCE);
  await agent.read('a.py');
  t.equal(readFileSync(copyIn((await agent.run('git checkout -q a.py'))._weir_lost), 'utf8'), SOURCE);
});

t.test('a file that is regenerated gets no second notice', async (t) => {
  const report = (run) => `id,time\n${lines(3000, (id) => `job ${id},${(id * 7919 + run * 104729) % 100003}`)}`;
  const agent = new Agent(t, { 'a.csv': report(0) });
  let notices = 0;
  for (let run = 1; run < 6; run++) {
    await agent.run('cat a.csv');
    const result = await agent.call(
      'terminal',
      { command: 'make report' },
      () => agent.put('a.csv', report(run)) ?? {},
    );
    notices += Number('_weir_lost' in result);
  }
  t.same([notices, readdirSync(agent.keep).length], [1, 1]);
});

t.test('notices share the budget with their result, and none is dropped', async (t) => {
  const names = Array.from({ length: 10 }, (_, n) => `f${n}.py`);
  const agent = new Agent(
    t,
    Object.fromEntries(names.map((name) => [name, SOURCE.replaceAll('order', name[1] + 'x')])),
  );
  for (const name of names) await agent.read(name);
  const results = [];
  for (const command of ['for f in *.py; do : > $f; done', ':', ':'])
    results.push(
      await agent.run(
        `${command}; python3 -c 'import uuid\nfor n in range(900): print("ERROR", chr(97 + n % 26) * (n % 31), uuid.uuid4())'`,
      ),
    );
  t.ok(agent.history.slice(-3).every(({ result }) => result.length <= 4000));
  t.same(
    results.flatMap(({ _weir_lost = '' }) => _weir_lost.match(/f\d\.py/g) ?? []),
    names,
  );
});

t.test('a loss among repeated lines is told by its true place', async (t) => {
  const agent = new Agent(t, { 'a.txt': lines(9000, (n) => (n % 3 ? `value ${n % 700} of the row` : '}')) });
  await agent.run('cat a.txt');
  const ranges = rangesIn((await agent.run('sed -i.old 5000,6000d a.txt'))._weir_lost).flat();
  t.ok(ranges.every((line) => line >= 5000 && line <= 6001));
});
