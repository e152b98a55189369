import { tapMethods } from '../hermes/tap/methods.js';
import { sessionMethods } from '../session/methods.js';
import { HOST_SETTINGS, sessionOptionsFrom } from '../session/options.js';
import { Sessions } from '../session/sessions.js';
import { serve } from '../session/transport.js';
import { defineCommand } from './command.js';
import { limitHeapGrowth } from './heap.js';
import { print, printError } from './output.js';

export const command = defineCommand({
  settings: HOST_SETTINGS,
  maxOperands: 0,
  async run(values) {
    const options = { ...sessionOptionsFrom(values), log: (message: string) => void printError(`${message}\n`) };
    const sessions = new Sessions(options);
    const methods = { ...sessionMethods(sessions), ...tapMethods(sessions, options) };
    await limitHeapGrowth();
    await serve(process.stdin, print, methods);
    return 0;
  },
});
