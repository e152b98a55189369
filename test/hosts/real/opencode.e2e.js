import { join } from 'node:path';
import t from 'tap';
import { CONTEXT_TOKENS } from '../../hermes/real/model.js';
import { APP } from './host.js';
import { scenarios } from './scenarios.js';

const OFF = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD', 'SHARE'];

scenarios(t, {
  name: 'opencode',
  args: ['run'],
  folder: '.config/opencode',
  loader: 'plugins/weir.js',
  env: Object.fromEntries(OFF.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
  config: (baseURL) => ({
    'opencode.json': {
      ...{ model: 'mock/m', permission: 'allow', autoupdate: false, share: 'disabled', snapshot: false },
      ...{ lsp: false, formatter: false, compaction: { tail_turns: 0 } },
      provider: {
        mock: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL, apiKey: 'none' },
          models: { m: { limit: { context: CONTEXT_TOKENS, output: 4000 } } },
        },
      },
      mcp: { jobs: { type: 'local', command: [process.execPath, join(APP, 'server.js')] } },
    },
    // Without these two, OpenCode tries to install a package as it starts.
    'node_modules/.keep': '',
    'package-lock.json': { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } },
  }),
  twoSeconds: 2000,
  calls: {
    read: (filePath, range) => ['read', { filePath, ...range }],
    write: (filePath, content) => ['write', { filePath, content }],
    edit: (filePath, oldString, newString) => ['edit', { filePath, oldString, newString }],
    mcpTool: 'jobs_output',
  },
});
