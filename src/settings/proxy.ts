import type { Settings } from './setting.js';

export const PROXY_SETTINGS = {
  upstream: { type: 'text', value: 'URL', help: "The model's server, such as http://127.0.0.1:8080" },
  port: { type: 'integer', value: 'N', default: 9347, min: 0, help: 'The port on 127.0.0.1, or 0 for any free one' },
} as const satisfies Settings;
