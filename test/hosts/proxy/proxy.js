import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { BIN, CLEAN_ENV } from '../../support/index.js';
import { scratch } from '../scratch.js';

/** A real `weir proxy` on a free port. `command` is the program and its first arguments. */
export async function startProxy(
  t,
  upstream,
  flags = [],
  { command = [process.execPath, BIN], home = scratch(t) } = {},
) {
  const args = [...command.slice(1), 'proxy', '--upstream', upstream, '--port', '0', ...flags];
  const child = spawn(command[0], args, { env: { ...CLEAN_ENV, HOME: home, XDG_CACHE_HOME: '' } });
  t.teardown(() => child.kill());
  const proxy = { home, log: '', pid: child.pid };
  child.stderr.on('data', (chunk) => (proxy.log += chunk));
  proxy.printed = String((await once(child.stdout, 'data'))[0]);
  proxy.url = /http:\/\/[\d.:]+/.exec(proxy.printed)[0];
  /** Ends it, so that `log` is complete. */
  proxy.stop = () => child.kill() && once(child, 'close');
  proxy.open = (path, { body, ...options } = {}) =>
    request(proxy.url, { path, method: body === undefined ? 'GET' : 'POST', agent: false, ...options }).end(body);
  proxy.send = async (path, options) => {
    const [response] = await once(proxy.open(path, options), 'response');
    return { status: response.statusCode, headers: response.headers, text: await text(response) };
  };
  return proxy;
}
