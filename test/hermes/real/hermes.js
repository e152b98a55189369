import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { weir } from '../../support/index.js';
import { CONTEXT_TOKENS, ScriptedModel } from './model.js';

const VERSION = /hermes-agent==(.*)/.exec(readFileSync(new URL('../hermes.txt', import.meta.url), 'utf8'))[1];

export const which = (name) => execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim();

export async function until(isDone) {
  while (!(await isDone())) await sleep(100, undefined, { ref: false });
}

/** Polls until one of the polls is as wanted, and gives them all. */
export async function pollUntil(look, isWanted) {
  const polls = [];
  await until(async () => isWanted(polls[polls.push(await look('poll')) - 1]));
  return polls;
}

/** A poll of a tapped process that has printed nothing since the last. */
export const isQuiet = ({ text }) => text.includes('no new output');

export const COMPRESSING = { compression: { protect_first_n: 0, protect_last_n: 2, target_ratio: 0.1 } };

const configFor = (port, { model, ...config } = {}) => ({
  model: {
    provider: 'custom',
    base_url: `http://127.0.0.1:${port}/v1`,
    default: 'scripted',
    api_key: 'none',
    context_length: CONTEXT_TOKENS,
    ...model,
  },
  agent: { api_max_retries: 1, max_turns: 1000 },
  approvals: { mode: 'manual', timeout: 2 },
  updates: { check: false },
  telemetry: { shared_metrics: { enabled: false, send: false } },
  model_catalog: { enabled: false },
  security: { tirith_enabled: false, allow_lazy_installs: false },
  lsp: { enabled: false },
  ...config,
});

/** Hermes has no switch for these look-ups, but makes none while its cache is fresh. */
const freshCaches = () => ({
  '.update_check': { ts: Date.now() / 1000, behind: 0, rev: null, ver: VERSION },
  'models_dev_cache.json': { none: { models: {} } },
  'cache/openrouter_model_metadata.json': { none: {} },
});

/** A user's home with Hermes set up in it, and a project folder. */
export class Hermes {
  home = realpathSync(mkdtempSync(join(tmpdir(), 'weir-')));
  data = join(this.home, '.hermes');
  project = join(this.home, 'project');
  model = new ScriptedModel();
  toolsets = 'terminal,file,code_execution,session_search,delegation';
  /** What the user asks. */
  request = 'Do the work.';

  static async setUp(t, { files = {}, config, settings, env, hasPlugin = true } = {}) {
    const hermes = new Hermes();
    const { home, data, project, model } = hermes;
    const port = await model.listen();
    t.teardown(() => {
      hermes.process?.kill();
      model.close();
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    });
    hermes.env = {
      ...{ HOME: home, HERMES_HOME: data, PATH: process.env.PATH, SHELL: which('bash'), LANG: 'C.UTF-8' },
      ...{ PYTHONPATH: join(import.meta.dirname, 'site'), SCRIPTED_MODEL_PORT: port, ...env },
    };
    mkdirSync(project);
    hermes.write('.zshrc', '', home);
    hermes.write('config.yaml', stringify(configFor(port, config)), data);
    for (const [name, value] of Object.entries(freshCaches())) hermes.write(name, JSON.stringify(value), data);
    for (const [name, text] of Object.entries(files)) hermes.write(name, text);
    if (hasPlugin) hermes.weir('hermes', 'install');
    if (settings) hermes.record({ settings });
    return hermes;
  }

  write(name, text, folder = this.project) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }

  read(name, folder = this.project) {
    return existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : undefined;
  }

  /** Changes the plugin's weir.json. */
  record(changes) {
    const name = 'plugins/weir/weir.json';
    this.write(name, JSON.stringify({ ...JSON.parse(this.read(name, this.data)), ...changes }), this.data);
  }

  /** Installs another plugin, which config.yaml must enable. */
  addPlugin(name, code) {
    this.write(`plugins/${name}/plugin.yaml`, `name: ${name}\n`, this.data);
    this.write(`plugins/${name}/__init__.py`, code, this.data);
  }

  /** Starts a background process, and gives a function that calls `process` on it, as `agent`. */
  async start(command, more) {
    const { session_id, pid, hint } = await this.model.call('terminal', { command, background: true, ...more });
    const look = (action, args, agent = this.model) => agent.call('process', { action, session_id, ...args });
    return Object.assign(look, { pid, hint });
  }

  /** Has Hermes compress the context. That takes `COMPRESSING` in its config. */
  async compress() {
    // These push earlier results out of the tail that Hermes protects.
    const fillers = Array.from({ length: 30 }, (_, n) => ['terminal', { command: `printf '%03500d' ${n}` }]);
    for (let n = 0; n < fillers.length; n += 10) await this.model.callAll(fillers.slice(n, n + 10));
    this.model.promptTokens = CONTEXT_TOKENS * 0.9;
    await this.model.call('terminal', { command: 'true' });
    this.model.promptTokens = 1000;
  }

  weir(...args) {
    return weir(args, { env: this.env });
  }

  get log() {
    return this.read('logs/agent.log', this.data);
  }

  /** The text of each result in Hermes' stored history. */
  storedResults() {
    const query = `SELECT json_group_array(content) FROM messages WHERE role = 'tool'`;
    const code = 'import sqlite3, sys; print(sqlite3.connect(sys.argv[1]).execute(sys.argv[2]).fetchone()[0])';
    return JSON.parse(execFileSync('python', ['-c', code, join(this.data, 'state.db'), query], { maxBuffer: 1e8 }));
  }

  /** The ids of the `weir serve` processes that this Hermes has started. */
  get engines() {
    const listed = execFileSync('ps', ['-Aww', '-o', 'pid=', '-o', 'ppid=', '-o', 'args='], { encoding: 'utf8' });
    return (listed.match(new RegExp(`\\d+(?= +${this.process.pid} .* serve$)`, 'gm')) ?? []).map(Number);
  }

  /** Runs `script` as the model of one `hermes chat` turn. */
  chat(script, ...flags) {
    const finish = async (model) => {
      await script(model);
      await model.say('Done.');
    };
    return this.chatUntilStopped(finish, ...flags);
  }

  /** Like `chat`, for a turn that the model does not end itself. */
  chatUntilStopped(script, ...flags) {
    return this.#run(['hermes', 'chat', '-Q', '-t', this.toolsets, '-q', this.request, ...flags], script, 'ignore');
  }

  /** Runs Hermes on a terminal. `script` also gets a function that types a line. */
  interactive(script) {
    const onTerminal = [
      'python',
      '-c',
      'import pty, sys; pty.spawn(sys.argv[1:])',
      'hermes',
      'chat',
      '-t',
      this.toolsets,
    ];
    const type = (line) => this.process.stdin.write(`${line}\r`);
    const finish = async (model) => {
      await until(() => this.screen.includes('❯'));
      await script(model, type);
      type('/exit');
    };
    return this.#run(onTerminal, finish, 'pipe');
  }

  async #run([program, ...args], script, stdin) {
    this.screen = '';
    this.process = spawn(program, args, { cwd: this.project, env: this.env, stdio: [stdin, 'pipe', 'pipe'] });
    for (const stream of [this.process.stdout, this.process.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => (this.screen += text));
    }
    let isOver = false;
    const exit = once(this.process, 'exit').then(([code]) => {
      if (code !== 0 || !isOver) throw new Error(`Hermes ended with ${code}:\n${this.screen}\n${this.log}`);
    });
    await Promise.all([exit, script(this.model).then(() => (isOver = true))]);
    const refused = this.read('refused.txt', this.home);
    if (refused) throw new Error(`Hermes tried to reach more than the model:\n${refused}`);
  }
}
