import { existsSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { flood, FLOOD_FILES as files, isCaughtUp, PYTHON } from './flood.js';
import { Hermes, isQuiet, pollUntil, until } from './hermes.js';

t.test('the agent carries on when the engine is killed or stopped', async (t) => {
  const hermes = await Hermes.setUp(t, { files });
  await hermes.chat(async (model) => {
    let count = 5000;
    const isShortened = async () => (await model.call('terminal', { command: `seq ${count++}` })).text.length <= 4000;
    t.ok(await isShortened());
    for (const signal of ['SIGKILL', 'SIGSTOP']) {
      const command = `echo ready; until [ -e ${signal}.go ]; do sleep 0.1; done; ${PYTHON} flood.py 100 ${signal}`;
      const look = await hermes.start(command);
      await pollUntil(look, isQuiet);
      const [engine] = hermes.engines;
      process.kill(engine, signal);
      hermes.write(`${signal}.go`, '');
      t.match(await look('wait'), { exit_code: 3 }, `the process finishes after ${signal}`);
      await until(() => !hermes.engines.includes(engine));
      t.match((await pollUntil(look, isCaughtUp)).at(-1), { output_preview: 'closing down', _weir: /chars missed/ });
      t.ok(await isShortened());
    }
  });
  t.match(hermes.log, 'did not answer a ping');
});

t.test('the agent carries on without Node', async (t) => {
  const PATH = process.env.PATH.split(':')
    .filter((folder) => !existsSync(join(folder, 'node')))
    .join(':');
  const hermes = await Hermes.setUp(t, { files, env: { PATH } });
  hermes.record({ node: join(hermes.home, 'gone') });
  await hermes.chat(async (model) => {
    t.equal((await model.call('terminal', { command: "printf '%09000d' 1" })).output, '1'.padStart(9000, '0'));
    const look = await flood(hermes, 5, 'a');
    hermes.write('a.go', '');
    t.match(await look('wait'), { exit_code: 3, output: 'closing down' });
  });
  t.match(hermes.log, /passes unchanged: Node is neither at/);
});
