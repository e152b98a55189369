import { homedir } from 'node:os';
import { join } from 'node:path';
import { hostOptions } from '../../hosts/common/settings.js';
import { UNGUARDED } from '../../hosts/common/unguarded.js';
import { Answers } from '../../hosts/mcp/answers.js';
import { proxy } from '../../hosts/mcp/proxy.js';
import { HOST_SETTINGS, setUp } from '../../session/options.js';
import { MCP_SETTINGS } from '../../settings/mcp.js';
import { UsageError } from '../../settings/setting.js';
import { defineCommand } from '../command.js';
import { cannot, printError } from '../io/output.js';

export const command = defineCommand({
  settings: { ...MCP_SETTINGS, ...HOST_SETTINGS },
  wraps: true,
  maxOperands: Infinity,
  async run({ dropStructured = false, ...values }, words) {
    if (!words[0]) throw new UsageError("give the server's command after --");
    const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'weir');
    const log = (message: string): void => void printError(`${message}\n`);
    const setup = setUp(UNGUARDED, { ...hostOptions(values, cache), log });
    return proxy(words, new Answers(setup, dropStructured)).catch((error: unknown) => {
      throw cannot(`start ${words[0]}`, error);
    });
  },
});
