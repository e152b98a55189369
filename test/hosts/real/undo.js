// Three turns in one process of a host, with the second undone before the third. Each turn is a script for the model.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const PASSWORD = 'test';
/** What `/tree` does when the user picks their last message. */
const PI_UNDO = `export default (pi) => pi.registerCommand('undo', {
  async handler(_, context) {
    const last = context.sessionManager.getBranch().findLast(({ message }) => message?.role === 'user');
    await context.navigateTree(last.id, { summarize: false });
  },
});`;

export async function undoInPi(host, first, second, third) {
  host.write(join('..', host.kind.folder, 'extensions/undo.js'), PI_UNDO);
  const play = async (call, model) => {
    for (const turn of [first, second]) {
      await turn(call, model);
      await model.say('Done.');
    }
    await third(call, model);
  };
  await host.run('Three.', play, 'One.', 'Two.', '/undo');
}

/** OpenCode 1 takes port 0 to mean its usual port. */
async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function addressOf(server) {
  for await (const line of createInterface(server.stdout)) {
    const url = /listening on (\S+)/.exec(line)?.[1];
    if (url) return url;
  }
  throw new Error('the server did not start');
}

/** `attach` is the flag by which a run uses the server, and `revert` undoes the last turn by the server's API. */
const undoInServer = (attach, revert) =>
  async function (host, first, second, third) {
    host.env.OPENCODE_SERVER_PASSWORD = PASSWORD;
    const args = ['serve', '--hostname', '127.0.0.1', '--port', String(await freePort())];
    const server = spawn('opencode', args, { cwd: host.project, env: host.env, stdio: ['ignore', 'pipe', 'ignore'] });
    const ended = once(server, 'exit');
    try {
      const url = await addressOf(server);
      const api = async (path, body) => {
        const headers = { authorization: `Basic ${btoa(`opencode:${PASSWORD}`)}`, 'content-type': 'application/json' };
        const response = await fetch(url + path, {
          headers,
          ...(body && { method: 'POST', body: JSON.stringify(body) }),
        });
        if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
        return response.json();
      };
      host.kind = { ...host.kind, args: ['run', attach, url] };
      await host.run('One.', first);
      await host.run('Two.', second, '--continue');
      await revert(api);
      await host.run('Three.', third, '--continue');
    } finally {
      server.kill();
      await ended;
    }
  };

export const undoInOpenCode1 = undoInServer('--attach', async (api) => {
  const [{ id }] = await api('/session');
  const messages = await api(`/session/${id}/message`);
  await api(`/session/${id}/revert`, { messageID: messages.findLast(({ info }) => info.role === 'user').info.id });
});

export const undoInOpenCode2 = undoInServer('--server', async (api) => {
  const [{ id }] = (await api('/api/session')).data;
  const messages = (await api(`/api/session/${id}/message`)).data;
  await api(`/api/session/${id}/revert/stage`, { messageID: messages.find(({ text }) => text?.includes('Two.')).id });
});
