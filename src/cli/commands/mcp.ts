// `weir mcp`: a proxy in front of an MCP server.
import { hostOptions, ownCacheFolder } from '../../hosts/common/settings.js';
import { guessMcpTool, UNGUARDED } from '../../hosts/common/unguarded.js';
import { CopyTool } from '../../hosts/mcp/copy-tool.js';
import { Messages } from '../../hosts/mcp/messages.js';
import { proxy } from '../../hosts/mcp/proxy.js';
import { HOST_SETTINGS, setUp } from '../../session/options.js';
import { MCP_SETTINGS } from '../../settings/mcp.js';
import { UsageError } from '../../settings/setting.js';
import { defineCommand } from '../command.js';
import { cannot, printError } from '../io/output.js';

/** A page of a saved copy may take this many budgets, like any other result of an MCP tool. */
const PAGE_BUDGETS = 3;

/** These settings change a request to the model, which an MCP proxy never sees. */
const { prune, explainMarkers, ...RESULT_SETTINGS } = HOST_SETTINGS;
const REQUEST_DEFAULTS = { prune: prune.default, explainMarkers: explainMarkers.default };

export const command = defineCommand({
  settings: { ...MCP_SETTINGS, ...RESULT_SETTINGS },
  wraps: true,
  maxOperands: Infinity,
  async run({ dropStructured, wholeStructured, ...values }, words) {
    if (!words[0]) throw new UsageError("give the server's command after --");
    if (dropStructured && wholeStructured)
      throw new UsageError('give --drop-structured or --whole-structured, not both');
    const log = (message: string): void => void printError(`${message}\n`);
    const setup = setUp(UNGUARDED, { ...hostOptions({ ...values, ...REQUEST_DEFAULTS }, ownCacheFolder()), log });
    const { enabled, copyFolder, keep, budget } = setup;
    const copyTool =
      enabled && copyFolder && keep ? new CopyTool(words, copyFolder, keep, PAGE_BUDGETS * budget) : undefined;
    const profile = { ...UNGUARDED, guess: guessMcpTool, copyStore: copyTool };
    const structured = dropStructured ? 'drop' : wholeStructured ? 'whole' : 'shorten';
    return proxy(words, new Messages({ ...setup, profile }, structured, copyTool)).catch((error: unknown) => {
      throw cannot(`start ${words[0]}`, error);
    });
  },
});
