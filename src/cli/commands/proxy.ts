// `weir proxy`: a proxy in front of a model's server.
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { hostOptions, ownCacheFolder } from '../../hosts/common/settings.js';
import { UNGUARDED } from '../../hosts/common/unguarded.js';
import { createProxy, isLoopback } from '../../hosts/proxy/server.js';
import { Upstream } from '../../hosts/proxy/upstream.js';
import { HOST_SETTINGS, setUp } from '../../session/options.js';
import { PROXY_SETTINGS } from '../../settings/proxy.js';
import { UsageError } from '../../settings/setting.js';
import { defineCommand } from '../command.js';
import { cannot, neverBlock, print, printError, printErrorLine } from '../io/output.js';
import { limitServerHeap } from '../v8-flags.js';

const ADDRESS = '127.0.0.1';
const MAX_PORT = 65_535;

export const command = defineCommand({
  settings: { ...PROXY_SETTINGS, ...HOST_SETTINGS },
  maxOperands: 0,
  async run({ upstream: address, port, ...values }) {
    if (!address) throw new UsageError("give the model's server with --upstream URL");
    if (port > MAX_PORT) throw new UsageError(`--port must be at most ${MAX_PORT}, not ${port}`);
    const upstream = new Upstream(address);
    if (isLoopback(upstream.url.host) && upstream.url.port === String(port))
      throw new UsageError('--upstream names the proxy itself: give it another --port');
    // A log that nobody reads must not hold up requests.
    neverBlock();
    const log = (message: string): void => void printError(`${message}\n`);
    const setup = setUp(UNGUARDED, { ...hostOptions(values, ownCacheFolder()), log });
    const capYoungGeneration = await limitServerHeap();
    const server = createProxy(upstream, setup, printErrorLine).on('request', capYoungGeneration).listen(port, ADDRESS);
    await once(server, 'listening').catch((error: unknown) => {
      throw cannot(`listen on --port ${port}`, error);
    });
    const origin = `http://${ADDRESS}:${(server.address() as AddressInfo).port}`;
    print(
      `Base URL for the agent: ${origin}${upstream.basePath}\nFor Claude Code and other Anthropic clients: ${origin}\n`,
    );
    await once(server, 'close');
    return 0;
  },
});
