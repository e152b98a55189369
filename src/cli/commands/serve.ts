// `weir serve`: answers a host's JSON-RPC requests.
import { tapMethods } from '../../hosts/hermes/tap/methods.js';
import { PROFILES } from '../../hosts/profiles.js';
import { sessionMethods } from '../../serve/methods.js';
import { HOST_SETTINGS, sessionOptionsFrom } from '../../session/options.js';
import { Sessions } from '../../serve/sessions.js';
import { serve } from '../../serve/transport.js';
import { PROFILE_SETTINGS } from '../../settings/session.js';
import { defineCommand } from '../command.js';
import { limitServerHeap } from '../v8-flags.js';
import { openLog } from '../io/log.js';
import { print } from '../io/output.js';

export const command = defineCommand({
  settings: { ...PROFILE_SETTINGS, ...HOST_SETTINGS },
  maxOperands: 0,
  async run(values) {
    const log = openLog();
    const options = { ...sessionOptionsFrom(values), log: log.write };
    const sessions = new Sessions(options, PROFILES[values.host]);
    const methods = { ...sessionMethods(sessions), ...tapMethods(sessions, options) };
    const capYoungGeneration = await limitServerHeap();
    const send = (line: string): void => {
      print(line);
      capYoungGeneration();
    };
    await serve(process.stdin, send, methods);
    log.end();
    return 0;
  },
});
