import { chmodSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { Hermes, which } from './hermes.js';

t.test('doctor makes a round trip inside Hermes, and names a competing plugin', async (t) => {
  const hermes = await Hermes.setUp(t, { config: { plugins: { enabled: ['slim'] } } });
  t.match(hermes.weir('hermes', 'doctor'), { status: 0, stdout: /^(?:ok .*\n)+$/ });
  hermes.addPlugin('slim', 'def register(ctx):\n    ctx.register_hook("transform_tool_result", lambda **_: None)\n');
  t.match(hermes.weir('hermes', 'doctor'), { status: 0, stdout: /warning +the plugin slim uses the same hook before/ });
  hermes.record({ settings: { llm: true } });
  t.match(hermes.weir('hermes', 'doctor'), { status: 1, stdout: /not shortened.*WEIR_LLM_BASE_URL/ });
  t.equal(hermes.read('refused.txt', hermes.home), undefined);
  t.equal(hermes.read('cache/weir', hermes.data), undefined);
});

t.test('doctor says why old results are not pruned', async (t) => {
  const doctorOf = (hermes) => hermes.weir('hermes', 'doctor');
  const other = await Hermes.setUp(t, { config: { model: { api_mode: 'anthropic_messages' } } });
  t.match(doctorOf(other), { status: 0, stdout: /warning +old results are not pruned: .*anthropic_messages/ });
  const hermes = await Hermes.setUp(t, { config: { plugins: { enabled: ['other'] } } });
  hermes.addPlugin('other', 'def register(ctx):\n    ctx.register_middleware("llm_request", lambda **_: None)\n');
  t.match(doctorOf(hermes).stdout, /not pruned: another plugin changes requests/);
  const remove = 'import agent.chat_completion_helpers as m\ndef register(ctx):\n    del m.handle_max_iterations\n';
  hermes.addPlugin('other', remove);
  t.match(doctorOf(hermes).stdout, /not pruned: this Hermes has no .*handle_max_iterations/);
});

t.test('doctor goes through a launcher like that of newer releases', async (t) => {
  const hermes = await Hermes.setUp(t);
  const code = `import runpy, site, glob; site.addsitedir(glob.glob('${dirname(which('hermes'))}/../lib/*/site-packages')[0])`;
  // With -S, this Python has Hermes only after the code.
  const command = JSON.stringify([which('python'), '-S', '-c', code]);
  hermes.write('bin/hermes', `#!/bin/sh\n[ "$1" = --print-runtime-command ] && /bin/cat "$0.json"\n`);
  hermes.write('bin/hermes.json', command);
  chmodSync(join(hermes.project, 'bin/hermes'), 0o755);
  hermes.env.PATH = join(hermes.project, 'bin');
  t.match(hermes.weir('hermes', 'doctor'), { status: 0, stdout: /^(?:ok .*\n)+$/ });
});

t.test('a plugin from an older Weir fails open, and says to install again', async (t) => {
  const hermes = await Hermes.setUp(t);
  // The first plugin named no protocol.
  const file = 'plugins/weir/settings.py';
  hermes.write(file, hermes.read(file, hermes.data).replace(/.*"WEIR_PLUGIN_PROTOCOL".*/, ''), hermes.data);
  await hermes.chat(async (model) => {
    t.equal((await model.call('terminal', { command: "printf '%09000d' 1" })).output, '1'.padStart(9000, '0'));
  });
  t.match(hermes.log, /WARNING.*run `weir hermes install` again/);
  t.match(hermes.weir('hermes', 'doctor'), { status: 1, stdout: /not this Weir's\n.*`weir hermes install` again/ });
});
