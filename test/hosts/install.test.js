import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { weir } from '../support/index.js';
import { scratch } from './scratch.js';

const FOLDERS = { opencode: ['.config/opencode', 'plugins'], pi: ['.pi/agent', 'extensions'] };
const COPY = `weir-${'0'.repeat(32)}.txt`;

/** How each program starts a plugin, for the stand-ins here. The tests in real/ run the programs themselves. */
const PROGRAMS = [
  ['opencode', '1.19.5', "await plugin.server({ directory: '.' })"],
  ['opencode', '2.2.5', 'await plugin.setup({ tool: hooks, session: hooks, event: { subscribe: () => [] } })'],
  ['pi', '1.11.0', 'await plugin({ on() {} })'],
];

function writeProgram(path, version, loader, start) {
  const source = `#!${process.execPath}
    const hooks = { hook() {} };
    const url = () => 'data:text/javascript;base64,' + require('node:fs').readFileSync(${JSON.stringify(loader)}, 'base64');
    if (process.argv[2] === '--version') console.log('${version}');
    else import(url()).then(async ({ default: plugin }) => { ${start} });`;
  writeFileSync(path, source, { mode: 0o755 });
}

function setUp(t, [host, version, start] = PROGRAMS[1]) {
  const [folder, plugins] = FOLDERS[host];
  const [HOME, PATH] = [scratch(t), scratch(t)];
  const env = {
    HOME,
    PATH,
    XDG_CONFIG_HOME: '',
    XDG_DATA_HOME: '',
    OPENCODE_CONFIG_DIR: '',
    PI_CODING_AGENT_DIR: '',
  };
  const run = (action, more) => weir([host, action], { env: { ...env, ...more } });
  const [record, loader] = [join(HOME, folder, 'weir.json'), join(HOME, folder, plugins, 'weir.js')];
  const addProgram = (code = start) => writeProgram(join(PATH, host), version, loader, code);
  return { HOME, run, record, loader, addProgram };
}

for (const program of PROGRAMS) {
  t.test(`${program[0]} ${program[1]}: an install can be repeated, and leaves nothing behind`, async (t) => {
    const { HOME, run, record, addProgram } = setUp(t, program);
    t.match(run('install'), { status: 0, stdout: /^.*was not found on the PATH.*$/m });
    t.match(run('doctor'), { status: 1, stdout: /^fault .*was not found.*\n$/ });
    addProgram();
    const settings = `\ufeff${readFileSync(record, 'utf8').replace('{}', '{ "budget": 300 }')}`;
    writeFileSync(record, settings);
    t.equal(run('install').status, 0);
    t.equal(readFileSync(record, 'utf8'), settings);
    t.match(run('doctor'), { status: 0, stdout: /chars became [12]\d\d, with its error/ });
    t.match(run('doctor', { WEIR_ENABLED: 'false' }), { status: 1, stdout: /not shortened\n +Fix: / });
    t.equal(run('uninstall').status, 0);
    t.same(readdirSync(HOME), []);
    t.match(run('uninstall'), { status: 0, stdout: /not installed/ });
  });
}

t.test("faults are named, and others' files left alone", async (t) => {
  const { HOME, run, record, loader, addProgram } = setUp(t);
  const [folder, plugins] = FOLDERS.opencode;
  addProgram();
  mkdirSync(join(loader, '..'), { recursive: true });
  writeFileSync(join(loader, '../other.js'), '');
  run('install');
  const faults = {
    '{"settings":{"bugdet":1}}': 'no setting "bugdet"',
    '{"settings":{"budget":"x"}}': 'budget must be',
    '{': 'not valid JSON',
  };
  for (const [text, cause] of Object.entries(faults)) {
    writeFileSync(record, text);
    t.match(run('doctor').stdout, cause);
  }
  run('uninstall');
  t.same(readdirSync(join(HOME, folder), { recursive: true }), [plugins, join(plugins, 'other.js')]);
  writeFileSync(loader, '// Mine');
  for (const action of ['install', 'uninstall']) t.match(run(action), { status: 1, stderr: /not written by Weir/ });
  t.equal(readFileSync(loader, 'utf8'), '// Mine');
});

t.test('doctor says "ok" only if the program loads the plugin', async (t) => {
  const { run, addProgram } = setUp(t);
  run('install');
  addProgram('');
  t.match(run('doctor'), { status: 1, stdout: /^fault .* does not load the plugin\n +Fix: .*\n$/ });
  addProgram("console.error('bad config'); process.exit(1)");
  t.match(run('doctor'), { status: 1, stdout: /^fault .* did not start: bad config\n +Fix: .*\n$/ });
});

t.test('doctor says when a host gives too little for pruning', async (t) => {
  const { run, addProgram } = setUp(t, PROGRAMS[0]);
  run('install');
  addProgram();
  t.match(run('doctor'), {
    status: 0,
    stdout: /^warning .*not pruned: .*does not list its models.*\n +Fix: set "window"/m,
  });
  const config = JSON.stringify({ provider: { local: { npm: 'x', models: { a: {}, b: { limit: { context: 9 } } } } } });
  addProgram(`await (await plugin.server({ client: { config: { providers() {} } } })).config(${config})`);
  t.match(run('doctor').stdout, /^warning .*no limit.context is set for local\/a \(/m);
  for (const env of [{ WEIR_WINDOW: '32000' }, { WEIR_PRUNE: 'false' }])
    t.notMatch(run('doctor', env).stdout, 'warning');
});

t.test('an uninstall removes only the copies from a folder that the user chose', async (t) => {
  const { run, record } = setUp(t);
  const [keep, WEIR_KEEP] = [scratch(t), scratch(t)];
  for (const name of [COPY, 'notes.txt']) for (const one of [keep, WEIR_KEEP]) writeFileSync(join(one, name), '');
  run('install');
  writeFileSync(record, JSON.stringify({ version: 1, settings: { keep } }));
  t.equal(run('uninstall', { WEIR_KEEP }).status, 0);
  t.same([readdirSync(keep), readdirSync(WEIR_KEEP)], [['notes.txt'], ['notes.txt']]);
});
