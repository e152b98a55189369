// How to set up and drive each host that loads a plugin. Give one to `Host.setUp`.

import { join } from 'node:path';
import { CONTEXT_TOKENS } from '../../hermes/real/model.js';
import { APP } from './host.js';
import { undoInOpenCode1, undoInOpenCode2, undoInPi } from './undo.js';

const MCP_SERVER = [process.execPath, join(APP, 'server.js')];
const OPENCODE_OFF = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD', 'SHARE'];
const PI_TOOLS = 'read,bash,edit,write,grep,codemode,mcp__jobs__output,mcp__jobs__read_text_file,mcp__jobs__write_file';

const openCodeConfig = (baseURL, more) => ({
  model: 'mock/m',
  permission: 'allow',
  autoupdate: false,
  share: 'disabled',
  snapshot: false,
  lsp: false,
  formatter: false,
  provider: {
    mock: {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL, apiKey: 'none' },
      // OpenCode gives a model with this name its patch tool in place of `write` and `edit`.
      models: Object.fromEntries(
        ['m', 'gpt-5'].map((id) => [id, { limit: { context: CONTEXT_TOKENS, output: 4000 } }]),
      ),
    },
  },
  ...more,
});

export const OPENCODE_1 = {
  name: 'opencode',
  // `doctor` tries both, so neither may lead to the other version.
  commands: ['opencode', 'opencode2'],
  version: '1.19.5',
  program: 'opencode-ai/bin/opencode.exe',
  args: ['run'],
  patchFlags: ['--model', 'mock/gpt-5'],
  folder: '.config/opencode',
  loader: 'plugins/weir.js',
  settings: 'opencode.json',
  env: Object.fromEntries(OPENCODE_OFF.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
  config: (baseURL, command = MCP_SERVER) => ({
    'opencode.json': openCodeConfig(baseURL, {
      compaction: { tail_turns: 0 },
      mcp: { jobs: { type: 'local', command } },
    }),
    // Without these two, OpenCode tries to install a package as it starts.
    'node_modules/.keep': '',
    'package-lock.json': { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } },
  }),
  remoteServer: (url) => ({ mcp: { remote: { type: 'remote', url } } }),
  turnOffPlugin: (host) => (host.env.OPENCODE_PURE = '1'),
  undoSecond: undoInOpenCode1,
  scriptEnv: { OPENCODE_EXPERIMENTAL_CODE_MODE: '1' },
  outputInScript: (args) => `await tools.jobs.output(${args})`,
  twoSeconds: 2000,
  calls: {
    shell: (command, more) => ['bash', { command, description: 'Runs it', ...more }],
    read: (filePath, range) => ['read', { filePath, ...range }],
    write: (filePath, content) => ['write', { filePath, content }],
    edit: (filePath, oldString, newString) => ['edit', { filePath, oldString, newString }],
    patch: (patchText) => ['apply_patch', { patchText }],
    script: (code) => ['execute', { code }],
    mcp: (tool, args) => [`jobs_${tool}`, args],
  },
};

export const OPENCODE_2 = {
  ...OPENCODE_1,
  version: '2.2.5',
  program: '@opencode/cli/bin/opencode.exe',
  // Without the flag, a server stays behind.
  args: ['run', '--standalone'],
  config: (baseURL, command = MCP_SERVER) => ({
    'opencode.json': openCodeConfig(baseURL, {
      compaction: { preserve_recent_tokens: 100 },
      // Its default is to offer a server's tools only to scripts.
      mcp: {
        jobs: { type: 'local', command, codemode: false },
        scripted: { type: 'local', command: MCP_SERVER },
      },
    }),
  }),
  turnOffPlugin: (host) => host.configure((settings) => ({ ...settings, plugin: ['-weir'] })),
  undoSecond: undoInOpenCode2,
  // It asks for a summary as it asks for any other reply, and wants its own headings.
  summary: '## Objective\n- Run some commands.',
  // Its MCP servers connect in the background.
  async awaitServers(call) {
    const list = () => call('execute', { code: 'return Object.keys(tools);' });
    while (!(await list()).includes('scripted')) await call('shell', { command: 'sleep 1' });
  },
  outputInScript: (args) => `await tools.scripted.output(${args})`,
  calls: {
    shell: (command, more) => ['shell', { command, ...more }],
    read: (path, range) => ['read', { path, ...range }],
    write: (path, content) => ['write', { path, content }],
    edit: (path, oldString, newString) => ['edit', { path, oldString, newString }],
    patch: (patchText) => ['patch', { patchText }],
    script: (code) => ['execute', { code }],
    mcp: (tool, args) => [`jobs_${tool}`, args],
  },
};

export const PI = {
  name: 'pi',
  version: '1.11.0',
  program: '.bin/pi',
  args: ['--provider', 'mock', '--model', 'm', '--tools', PI_TOOLS, '--print'],
  folder: '.pi/agent',
  loader: 'extensions/weir.js',
  settings: 'settings.json',
  env: { PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1', PI_TELEMETRY: '0' },
  config: (baseUrl, [command, ...args] = MCP_SERVER) => ({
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
    'mcp.json': { mcpServers: { jobs: { command, args, exposure: 'direct' } } },
  }),
  turnOffPlugin: (host) => host.configure((settings) => ({ ...settings, extensions: ['-extensions/weir.js'] })),
  undoSecond: undoInPi,
  cancelsCompaction: true,
  outputInScript: (args) => `(await tools.mcp__jobs__output(${args})).content[0].text`,
  twoSeconds: 2,
  calls: {
    shell: (command, more) => ['bash', { command, ...more }],
    read: (path, range) => ['read', { path, ...range }],
    write: (path, content) => ['write', { path, content }],
    edit: (path, oldText, newText) => ['edit', { path, edits: [{ oldText, newText }] }],
    script: (code) => ['codemode', { code }],
    mcp: (tool, args) => [`mcp__jobs__${tool}`, args],
  },
};

export const KINDS = { 'OpenCode 1': OPENCODE_1, 'OpenCode 2': OPENCODE_2, pi: PI };
