import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { isAlive, withEnoughTime } from '../../live/support.js';
import { ERROR, flood, FLOOD_FILES, isCaughtUp, PYTHON } from './flood.js';
import { Hermes, isQuiet, pollUntil, until, which } from './hermes.js';

const TOKEN = `ghp_${'Zq7'.repeat(12)}`;

/** A key with a pause in its middle, and tokens at every place where a long line could be cut. */
const SECRETS = `
from waiting import wait_for
print("ready")
wait_for("start.go")
body = ["Zq7K" * 15 + f"{n:04}" for n in range(24)]
print("error: cannot use -----BEGIN RSA PRIVATE KEY-----", *body[:12], sep="\\n")
wait_for("key.go")
print(*body[12:], "Zq7K==", "-----END RSA PRIVATE KEY-----", sep="\\n")
print("error: token ${TOKEN.slice(0, 13)}", end="", flush=True)
wait_for("token.go")
print("${TOKEN.slice(13)} was refused")
print("error: colours ${TOKEN.slice(0, 7)}\\x1b[31m${TOKEN.slice(7)}\\x1b[0m")
print("error: " + "${TOKEN} " * 20000)
for n in range(200): print("error:", "word " * n, "Authorization: Bearer", "Zq7" * 20, "more " * 200)
`;

const files = { ...FLOOD_FILES, 'secrets_made_up.py': SECRETS };

t.test('without the plugin, an error in 5 MB is lost', async (t) => {
  const hermes = await Hermes.setUp(t, { files, hasPlugin: false });
  await hermes.chat(async () => {
    const look = await flood(hermes, 5, 'a');
    hermes.write('a.go', '');
    for (const action of ['poll', 'wait', 'log']) t.notMatch((await look(action)).text, ERROR);
  });
});

for (const [shell, megabytes] of Object.entries({ bash: 100, zsh: 5 })) {
  t.test(`under ${shell}`, async (t) => {
    const hermes = await Hermes.setUp(t, { files: { ...files, 'scratch/kept.txt': '' }, env: { SHELL: which(shell) } });
    await hermes.chat(async (model) => {
      const look = await flood(hermes, megabytes, 'a');
      const polls = await pollUntil(look, isQuiet);
      const delivering = polls.filter(({ output_preview }) => output_preview.split('\n').includes(ERROR));
      t.match(delivering, [{ status: 'running', output_preview: ERROR, command: `${PYTHON} flood.py ${megabytes} a` }]);
      t.equal(delivering.length, 1, 'no later poll quotes the error as new');
      t.ok(polls.indexOf(delivering[0]) <= polls.findIndex(isCaughtUp), 'it comes as soon as it has been read');
      t.ok(polls.every(({ text }) => text.split('\n')[0].length <= 4000));
      hermes.write('a.go', '');
      const end = await look('wait');
      t.match(end, { status: 'exited', exit_code: 3, output: new RegExp(`${ERROR}.*closing down`, 's') });
      t.match((await look('log', { limit: 5 })).output, /job \d+99999 .*\nclosing down/, "Hermes' own log goes on");

      const secrets = await hermes.start(`${PYTHON} secrets_made_up.py`);
      await pollUntil(secrets, isQuiet);
      hermes.write('start.go', '');
      await pollUntil(secrets, ({ output_preview }) => output_preview.includes('PRIVATE KEY'));
      hermes.write('key.go', '');
      await pollUntil(secrets, ({ unfinished_line }) => unfinished_line === 'error: token');
      hermes.write('token.go', '');
      t.match((await secrets('wait')).output, /BEGIN RSA PRIVATE KEY[\s\S]*error: colours ghp_/);
      const results = model.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
      const kept = join(hermes.data, 'cache', 'weir');
      const copies = readdirSync(kept).map((name) => hermes.read(name, kept));
      t.match([...results, ...copies].join(''), 'REDACTED PRIVATE KEY');
      t.notOk(
        [...results, ...copies].some((text) => /Zq7K|Zq7Zq7Z/.test(text)),
        'no more of a secret shows than Hermes leaves of one',
      );

      const reader = await hermes.start(`cat; echo "$0 read nothing"; ${PYTHON} flood.py 0 never`);
      await pollUntil(reader, ({ output_preview }) => output_preview.includes(`${shell} read nothing`));
      await until(() => hermes.read('never.printed') !== undefined);
      t.match(await reader('kill'), { status: 'killed', output: 'read nothing' });
      await until(() => !isAlive(reader.pid));

      const dangerous = await model.call('terminal', { command: 'rm -rf ./scratch', background: true });
      t.match(dangerous, { status: 'blocked' }, 'a dangerous command still needs approval');
      t.ok(existsSync(join(hermes.project, 'scratch', 'kept.txt')));
      t.equal(model.messages.filter(({ content }) => /"approval"|"blocked"/.test(content)).length, 1, 'and no other');
    });
  });
}

t.test('an error in 100 MB of foreground output reaches the model, with no setting changed', async (t) => {
  const hermes = await Hermes.setUp(t, { files: { ...files, 'a.go': '', 'sub/x': '' } });
  await hermes.chat(async (model) => {
    const command = `cd sub && export SEEN=yes && ${PYTHON} ../flood.py 100 ../a`;
    const { text, output, exit_code, _weir } = await model.call('terminal', { command });
    t.ok(text.length <= 4000 && exit_code === 3);
    t.match(output, new RegExp(`${ERROR}.*closing down\\s*$`, 's'));
    t.notMatch(hermes.log, 'checked inside Hermes', 'a worker has done the checking');
    const [, path] = /saved in part as (\S+)/.exec(_weir);
    t.match((await model.call('read_file', { path, offset: 200_001, limit: 1 })).content, `200001|${ERROR}`);
    t.match((await model.call('terminal', { command: 'echo $SEEN $PWD' })).output, /^yes .*sub$/);
    const timedOut = await withEnoughTime(
      (timeout) => model.call('terminal', { command: `${PYTHON} ../flood.py 1 never`, timeout }),
      () => hermes.read('sub/never.printed') !== undefined,
    );
    t.match(timedOut, { exit_code: 124, output: new RegExp(`${ERROR}.*timed out after ${timedOut.seconds}s`, 's') });
  });
});

t.test('a completion notice gains the whole run, and /weir shows the savings', async (t) => {
  const hermes = await Hermes.setUp(t, { files });
  await hermes.interactive(async (model, type) => {
    type('Do the work.');
    await model.call('terminal', { command: 'seq 5000' });
    await flood(hermes, 5, 'a', { notify_on_complete: true });
    await model.say('It is running.');
    hermes.write('a.go', '');
    const notice = (await model.asked()).at(-1);
    t.match(notice, { role: 'user', content: new RegExp(`Background process.*${ERROR}`, 's') });
    await model.say('It has ended.');
    await until(() => hermes.screen.includes('It has ended.'));
    type('/weir');
    await until(() => /saved/i.test(hermes.screen.split('It has ended.').at(-1)));
  });
});
