import { join } from 'node:path';
import t from 'tap';
import { CONTEXT_TOKENS } from '../../hermes/real/model.js';
import { logOf } from '../texts.js';
import { APP, Host } from './host.js';
import { scenarios } from './scenarios.js';

const TOOLS = 'read,bash,edit,write,grep,codemode,mcp__jobs__output';

const PI = {
  name: 'pi',
  args: ['--provider', 'mock', '--model', 'm', '--tools', TOOLS, '--print'],
  folder: '.pi/agent',
  loader: 'extensions/weir.js',
  env: { PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1', PI_TELEMETRY: '0' },
  config: (baseUrl) => ({
    'models.json': {
      providers: {
        mock: {
          baseUrl,
          api: 'openai-completions',
          apiKey: 'none',
          models: [{ id: 'm', contextWindow: CONTEXT_TOKENS }],
        },
      },
    },
    'settings.json': { compaction: { keepRecentTokens: 100 } },
    'mcp.json': {
      mcpServers: { jobs: { command: process.execPath, args: [join(APP, 'server.js')], exposure: 'direct' } },
    },
  }),
  twoSeconds: 2,
  calls: {
    read: (path, range) => ['read', { path, ...range }],
    write: (path, content) => ['write', { path, content }],
    edit: (path, oldText, newText) => ['edit', { path, edits: [{ oldText, newText }] }],
    mcpTool: 'mcp__jobs__output',
  },
};

scenarios(t, PI);

t.test('a script gets its results as they are', async (t) => {
  const host = await Host.setUp(t, PI, { short: logOf(600) });
  const code = "const { output } = await tools.bash({ command: 'cat short' }); return `length ${output.length}`;";
  await host.run('Count.', async (call) => t.match(await call('codemode', { code }), `length ${logOf(600).length}`));
});
