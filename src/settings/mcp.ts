import type { Settings } from './setting.js';

export const MCP_SETTINGS = {
  dropStructured: {
    type: 'switch',
    help: "Leave out the structuredContent of a result that is shortened, and each tool's outputSchema",
  },
} as const satisfies Settings;
