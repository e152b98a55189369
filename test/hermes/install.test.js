import { spawnSync } from 'node:child_process';
import {
  copyFileSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { parse } from 'yaml';
import { withPlugin } from '../../dist/hosts/hermes/setup/config.js';
import { BIN, weir } from '../support/index.js';

const OTHER = `# my settings\nmodel:   {default: 'x',  size: 0x10}   # odd spacing\nflags:\n- on\nnote: >\n    folded\n    text\n`;
const run = (home, ...args) => weir(['hermes', ...args], { env: { HERMES_HOME: home, PATH: '' } });
const read = (...parts) => readFileSync(join(...parts), 'utf8');

t.test('uninstalling restores config.yaml to the byte', async (t) => {
  const sections = [
    '',
    'plugins:\n  enabled:\n    - other # needed\n',
    'plugins:\n  enabled:\n  - other\n  entries:\n    other: {a: 1}\n',
    'plugins:\n    enabled: [other]\n',
    'plugins:\n  entries:\n    other:\n      chat: 1234567890123456789\n      mode: 0644\n      size: 1.50\n      up: yes\n',
    'plugins:\n  enabled: [\n    "other", # needed\n  ]\n  note: |\n    text\n',
    'plugins: {enabled: [ other ], mode: 0644}\n',
    '# about plugins\nplugins:\n  # the list\n  enabled:\n    - other\n\n# about the rest\n',
  ];
  for (const section of sections) {
    for (const plain of [section, section + OTHER, OTHER + section, `---\n${OTHER}${section}last: 1\n`]) {
      for (const text of [plain, plain.replaceAll('\n', '\r\n'), `\ufeff${plain}`]) {
        const enabled = withPlugin(text, true);
        t.equal(parse(enabled).plugins.enabled.at(-1), 'weir');
        t.equal(withPlugin(enabled, true), enabled);
        t.equal(withPlugin(enabled, false), text);
      }
    }
  }
});

t.test('it creates what is missing, and keeps comments', async (t) => {
  const texts = [
    'plugins:\nafter: 1 # kept\n',
    'plugins: # kept\nafter: 1\n',
    'plugins: {} # kept\n',
    'plugins: ~ # kept\n',
    'plugins:\n  disabled:\n  - weir\n  - weir\n  # kept\n',
    'plugins:\n  enabled: # kept\n',
    'plugins:\n  enabled: [] # kept\n',
    'plugins:\n  disabled: [weir, other] # kept\n',
    'plugins:\n  enabled: [weir]\n  disabled: [weir] # kept\n',
    '# kept',
    'a: 1 # kept',
    '{a: 1} # kept\n',
  ];
  for (const text of texts) {
    const enabled = withPlugin(text, true);
    t.same(parse(enabled).plugins.enabled, ['weir'], text);
    t.notOk(parse(enabled).plugins.disabled?.includes('weir'));
    t.match(enabled, '# kept');
    t.match(withPlugin(enabled, false), '# kept');
  }
});

t.test('a config.yaml that cannot be edited is named, and nothing changes', async (t) => {
  const cases = {
    'a: [1\n': /not valid YAML.*line 2/,
    '- a\n': /not a mapping/,
    'plugins: yes\n': /add "weir" to the list plugins.enabled/,
    'mine: &list [a]\nplugins:\n  enabled: *list\n': /cannot edit/,
    'plugins:\n  enabled: &list [a]\nmine: *list\n': /cannot edit/,
    'base: &base {enabled: [a]}\nplugins:\n  <<: *base\n': /cannot edit/,
    'base: &base {plugins: {enabled: [a]}}\n<<: *base\n': /cannot edit/,
  };
  for (const [text, message] of Object.entries(cases)) {
    await t.test(text, async (t) => {
      const home = t.testdir({ 'config.yaml': text });
      t.match(run(home, 'install'), { status: 1, stderr: message });
      t.equal(read(home, 'config.yaml'), text);
      t.notOk(existsSync(join(home, 'plugins')));
    });
  }
});

t.test('a second install keeps the settings, and drops old code', async (t) => {
  const home = join(t.testdir(), 'new home');
  const folder = join(home, 'plugins', 'weir');
  t.equal(run(home, 'install').status, 0);
  const fresh = { version: 1, node: process.execPath, weir: BIN, settings: {} };
  t.same(JSON.parse(read(folder, 'weir.json')), fresh);
  t.equal(statSync(join(folder, 'weir.json')).mode & 0o077, 0);
  writeFileSync(
    join(folder, 'weir.json'),
    `\ufeff${JSON.stringify({ ...fresh, node: '/gone', settings: { tap: 'all' } })}`,
  );
  writeFileSync(join(folder, 'old.py'), '');
  t.equal(run(home, 'install').status, 0);
  t.same(JSON.parse(read(folder, 'weir.json')), { ...fresh, settings: { tap: 'all' } });
  t.same([existsSync(join(folder, 'old.py')), existsSync(join(folder, '__init__.py'))], [false, true]);
  t.equal(read(home, 'config.yaml'), 'plugins:\n  enabled:\n    - weir\n');

  for (const [text, message] of Object.entries({ '{,}': /not valid JSON/, '{"version":2}': /newer Weir/ })) {
    writeFileSync(join(folder, 'weir.json'), text);
    t.match(run(home, 'install'), { status: 1, stderr: message });
    t.equal(read(folder, 'weir.json'), text);
  }
  t.match(run(home, 'uninstall'), { status: 0, stdout: /Removed/ });
  t.same([existsSync(folder), read(home, 'config.yaml')], [false, '']);
  t.match(run(home, 'uninstall'), { status: 0, stdout: /not installed/ });
});

t.test('uninstall removes the saved output, also from a folder that the settings name', async (t) => {
  const files = { [`weir-${'a'.repeat(32)}.txt`]: 'token', 'notes.txt': 'mine' };
  const home = t.testdir({ cache: { weir: files }, elsewhere: { ...files } });
  run(home, 'install');
  const record = join(home, 'plugins', 'weir', 'weir.json');
  writeFileSync(record, JSON.stringify({ ...JSON.parse(read(record)), settings: { keep: join(home, 'elsewhere') } }));
  t.match(run(home, 'uninstall'), { status: 0, stdout: /saved output/ });
  for (const folder of ['cache/weir', 'elsewhere']) t.same(readdirSync(join(home, folder)), ['notes.txt']);
});

t.test("Homebrew's Node is recorded by the link that an upgrade keeps", async (t) => {
  const link = t.fixture('symlink', '../Cellar/node@22/22.1.0');
  const prefix = t.testdir({ Cellar: { 'node@22': { '22.1.0': { bin: {} } } }, opt: { 'node@22': link } });
  const node = join(prefix, 'Cellar/node@22/22.1.0/bin/node');
  copyFileSync(process.execPath, node);
  const env = { HERMES_HOME: prefix, LD_LIBRARY_PATH: join(process.execPath, '../../lib') };
  spawnSync(node, [BIN, 'hermes', 'install'], { env });
  t.equal(JSON.parse(read(prefix, 'plugins/weir/weir.json')).node, join(prefix, 'opt/node@22/bin/node'));
});

t.test("stats reads the audit log that the plugin's settings name", async (t) => {
  const record = { version: 1, tool: 'a\u2028b', mode: 'compacted', inputChars: 90, outputChars: 20, savedChars: 70 };
  const home = t.testdir({ 'audit.jsonl': `${JSON.stringify(record)}\n` });
  const stats = () => weir(['stats', '--json'], { env: { HERMES_HOME: home } });
  run(home, 'install');
  t.match(stats(), { status: 2, stderr: /name an audit log/ });
  const settings = { audit: join(home, 'audit.jsonl') };
  writeFileSync(join(home, 'plugins/weir/weir.json'), JSON.stringify({ version: 1, settings }));
  t.has(JSON.parse(stats().stdout), { calls: 1, savedChars: 70 });
});

t.test('a linked config.yaml stays a link', async (t) => {
  const home = t.testdir({ 'real.yaml': OTHER, 'config.yaml': t.fixture('symlink', 'real.yaml') });
  const { mode } = statSync(join(home, 'real.yaml'));
  run(home, 'install');
  t.ok(lstatSync(join(home, 'config.yaml')).isSymbolicLink());
  t.match(read(home, 'real.yaml'), '- weir');
  t.equal(statSync(join(home, 'real.yaml')).mode, mode);
});

t.test('profiles', async (t) => {
  const root = t.testdir({ active_profile: 'work\n', profiles: { work: {}, play: {} } });
  const folder = (...parts) => join(root, ...parts, 'plugins', 'weir');
  t.match(run(root, 'install').stdout, folder('profiles', 'work'));
  t.match(run(root, 'install', '--profile', 'play').stdout, folder('profiles', 'play'));
  t.match(run(join(root, 'profiles', 'play'), 'install').stdout, folder('profiles', 'play'));
  t.match(run(root, 'install', '--profile', 'default').stdout, folder());
  for (const name of ['none', '..'])
    t.match(run(root, 'install', '--profile', name), { status: 2, stderr: /no profile/ });
  t.match(run(root), { status: 2, stderr: /install, uninstall or doctor/ });
});

t.test('doctor names each fault and its fix', async (t) => {
  const home = t.testdir();
  const folder = join(home, 'plugins', 'weir');
  t.match(run(home, 'doctor'), { status: 1, stdout: /not installed.*\n *Fix: run `weir hermes install`/ });
  run(home, 'install');
  const settings = { budgett: 1, tap: 'yes', budget: 5000, keep: false };
  writeFileSync(join(folder, 'weir.json'), JSON.stringify({ version: 1, node: '/gone', weir: BIN, settings }));
  writeFileSync(join(home, 'config.yaml'), '');
  rmSync(join(folder, 'tap.py'));
  const { status, stdout } = run(home, 'doctor');
  t.equal(status, 1);
  t.same(stdout.match(/(?<=^fault +)\S.*/gm), [
    "the plugin's files are not this Weir's",
    'Node is no longer at /gone',
    'config.yaml does not enable it',
    'there is no setting "budgett"',
    'tap must be one of all, background, off, not "yes"',
    'no Python with Hermes was found',
  ]);
});
