// `weir serve`: answers a host's JSON-RPC requests.
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';
import { tapMethods } from '../../hosts/hermes/tap/methods.js';
import { PROFILES } from '../../hosts/profiles.js';
import { sessionMethods } from '../../serve/methods.js';
import { HOST_SETTINGS, sessionOptionsFrom } from '../../session/options.js';
import { Sessions } from '../../serve/sessions.js';
import { serve } from '../../serve/transport.js';
import { PROFILE_SETTINGS } from '../../settings/session.js';
import { defineCommand } from '../command.js';
import { limitHeapGrowth } from '../v8-flags.js';
import { openLog } from '../io/log.js';
import { print } from '../io/output.js';

/** The garbage of a 50 KB result fits in this. With less, it survives a collection and the call takes 50% longer. */
const YOUNG_BYTES = 8 << 20;

/** V8 accepts no cap on the young generation after startup, so growth is allowed only while it is small. */
function capYoungGeneration(): void {
  const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space');
  setFlagsFromString(`--semi-space-growth-factor=${young && young.space_size < YOUNG_BYTES ? 2 : 1}`);
}

export const command = defineCommand({
  settings: { ...PROFILE_SETTINGS, ...HOST_SETTINGS },
  maxOperands: 0,
  async run(values) {
    const log = openLog();
    const options = { ...sessionOptionsFrom(values), log: log.write };
    const sessions = new Sessions(options, PROFILES[values.host]);
    const methods = { ...sessionMethods(sessions), ...tapMethods(sessions, options) };
    await limitHeapGrowth();
    const send = (line: string): void => {
      print(line);
      capYoungGeneration();
    };
    await serve(process.stdin, send, methods);
    log.end();
    return 0;
  },
});
