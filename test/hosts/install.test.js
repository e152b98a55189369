import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { weir } from '../support/index.js';
import { scratch } from './scratch.js';

const FOLDERS = { opencode: ['.config/opencode', 'plugins'], pi: ['.pi/agent', 'extensions'] };

for (const [host, [folder, plugins]] of Object.entries(FOLDERS)) {
  const setUp = (t) => {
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
    return { HOME, PATH, run, record: join(HOME, folder, 'weir.json'), loader: join(HOME, folder, plugins, 'weir.js') };
  };

  t.test(`${host}: an install can be repeated, and leaves nothing behind`, async (t) => {
    const { HOME, PATH, run, record } = setUp(t);
    t.match(run('install'), { status: 0, stdout: /^.*was not found on the PATH.*$/m });
    t.match(run('doctor'), { status: 1, stdout: /^fault .*was not found.*\nok / });
    writeFileSync(join(PATH, host), '');
    const settings = `\ufeff${readFileSync(record, 'utf8').replace('{}', '{ "budget": 300 }')}`;
    writeFileSync(record, settings);
    t.equal(run('install').status, 0);
    t.equal(readFileSync(record, 'utf8'), settings);
    t.match(run('doctor'), { status: 0, stdout: /chars became [12]\d\d, with its error/ });
    t.match(run('doctor', { WEIR_ENABLED: 'false' }), { status: 1, stdout: /not shortened\n +Mend: / });
    t.equal(run('uninstall').status, 0);
    t.same(readdirSync(HOME), []);
    t.match(run('uninstall'), { status: 0, stdout: /not installed/ });
  });

  t.test(`${host}: faults are named, and others' files left alone`, async (t) => {
    const { HOME, run, record, loader } = setUp(t);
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
}
