import type { Settings } from './setting.js';

export const MCP_SETTINGS = {
  wholeStructured: {
    type: 'switch',
    help: 'Leave structuredContent as it is, also where it repeats a text that is shortened',
  },
  dropStructured: {
    type: 'switch',
    help: "Leave out the structuredContent of a result that is shortened, and each tool's outputSchema",
  },
} as const satisfies Settings;
