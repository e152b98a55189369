// Real agents behind `weir proxy`, against a scripted model.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import t from 'tap';
import { MARKER_SENTENCES } from '../../../dist/session/system-prompt.js';
import { lines } from '../../support/index.js';
import { APIS } from '../proxy/apis.js';
import { startProxy } from '../proxy/proxy.js';
import { ScriptedServer, tokensOf } from '../proxy/server.js';
import { scratch } from '../scratch.js';
import { FAILURE, logOf, sourceOf } from '../texts.js';
import { packages } from './host.js';

const WINDOW = 64_000;
const SOURCE = sourceOf(30);
/** Each is just under Codex's own cut, and together they fill three windows. */
const PAGES = 84;
const pageOf = (page) => lines(40, (line) => `${page}.${line} ${'a long line of notes '.repeat(11)}.`);
const isRecord = ({ text }) => text.startsWith('[weir: pruned');

const AGENTS = {
  Codex: {
    api: APIS.responses,
    command: (...resume) => [
      'codex',
      'exec',
      ...resume,
      '--skip-git-repo-check',
      '--dangerously-bypass-approvals-and-sandbox',
    ],
    resume: ['resume', '--last'],
    files: (url) => ({
      '.codex/config.toml': `model = "scripted"
model_provider = "weir"
model_context_window = ${WINDOW}
model_providers.weir = { name = "Weir", base_url = "${url}/v1" }
`,
    }),
    shell: (cmd) => ['exec_command', { cmd }],
    read: (path) => ['exec_command', { cmd: `cat ${path}` }],
    write: (path, line) => [
      'exec_command',
      { cmd: `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${path}\n+${line}\n*** End Patch\nEOF` },
    ],
    status: 'Process exited with code 3\n',
  },
  'Qwen Code': {
    api: APIS.chat,
    command: (...resume) => ['qwen', '--yolo', '--auth-type', 'openai', ...resume],
    resume: ['--continue'],
    files: () => ({
      '.qwen/settings.json': JSON.stringify({
        model: { generationConfig: { contextWindowSize: WINDOW + 25_000 } },
        // On a busy machine, its terminal loses the output of a command that exits at once.
        tools: { shell: { enableInteractiveShell: false } },
        privacy: { usageStatisticsEnabled: false },
      }),
    }),
    env: (url) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: 'made-up-key', OPENAI_MODEL: 'scripted' }),
    shell: (command) => ['run_shell_command', { command }],
    read: (path) => ['read_file', { file_path: path }],
    write: (path, line) => ['write_file', { file_path: path, content: `${line}\n` }],
    status: '\nExit Code: 3\n',
  },
};

async function setUp(t) {
  const [server, home] = [await ScriptedServer.start(t), scratch(t)];
  server.answers['/props'] = { default_generation_settings: { n_ctx: WINDOW } };
  return { server, home, proxy: await startProxy(t, server.url, [], { command: ['weir'], home }) };
}

for (const [name, agent] of Object.entries(AGENTS)) {
  t.test(`${name}: a run of three windows`, async (t) => {
    const { server, home, proxy } = await setUp(t);
    const inProject = (file) => join(home, 'project', file);
    const files = {
      ...agent.files(proxy.url),
      ...Object.fromEntries(Array.from({ length: PAGES }, (_, page) => [`project/page-${page}.txt`, pageOf(page)])),
      'project/a.py': SOURCE,
      'project/mid': logOf(200),
      'project/long': logOf(20_000),
    };
    for (const [file, text] of Object.entries(files)) {
      mkdirSync(dirname(join(home, file)), { recursive: true });
      writeFileSync(join(home, file), text);
    }

    async function run(flags, request, script) {
      const [program, ...args] = agent.command(...flags);
      const env = { HOME: home, PATH: process.env.PATH, SHELL: '/bin/bash', ...agent.env?.(proxy.url) };
      const options = { cwd: inProject(''), env, stdio: ['ignore', 'pipe', 'pipe'], detached: true };
      const child = spawn(program, [...args, request], options);
      // Each agent's command starts the real program as a child of its own.
      t.teardown(() => child.exitCode ?? process.kill(-child.pid, 'SIGKILL'));
      let [screen, isOver] = ['', false];
      for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (screen += text));
      const exit = once(child, 'close').then(([code]) => {
        if (code !== 0 || !isOver) throw new Error(`${name} ended with ${code}:\n${screen.slice(-3000)}`);
      });
      await Promise.all([exit, script().then(() => (isOver = true))]);
      return screen;
    }
    const print = (file) => agent.shell(`tr a a <${file}; exit 3`);
    const [read, write] = [agent.read(inProject('a.py')), agent.write(inProject('a.py'), 'x = 1')];

    let readTokens = 0;
    async function readPages(from, to) {
      for (let page = from; page < to; page++)
        readTokens += tokensOf(await server.call(...agent.read(inProject(`page-${page}.txt`))));
    }
    const screen = await run([], 'Fix the build.', async () => {
      t.match(await server.call(...read), SOURCE, 'a file passes whole');
      const digest = await server.call(...print('mid'));
      t.match(digest, new RegExp(`\\[weir: shortened view[^\\n]* 201 lines · exit 3[^]*${FAILURE}`));
      t.match(digest, agent.status, "the agent's own lines stay");
      const copy = /saved as (\S+)/.exec(digest)[1];
      t.match(await server.call(...agent.shell(`sed -n 50,51p ${copy}`)), 'job 49 in', 'what was cut can be read');
      t.match(await server.call(...print('mid')), /identical to that of call call_2 · exit 3/);
      t.match(await server.call(...print('long')), 'cut before Weir saw it');
      await readPages(0, PAGES / 3);
      t.match(await server.call(...agent.read(inProject('page-0.txt'))), pageOf(0), 'a pruned file can be read again');
      await server.startCalls([write]);
    });
    t.match(screen, /a call of \w+ was stopped\. Nothing was \w+\. This would replace \S+a\.py/);
    t.equal(readFileSync(inProject('a.py'), 'utf8'), SOURCE);

    await run(agent.resume, 'Go on.', async () => {
      await server.call(...read);
      await server.call(...write);
      await readPages(PAGES / 3, PAGES);
      await server.say('Done.');
    });
    t.equal(readFileSync(inProject('a.py'), 'utf8'), 'x = 1\n', 'a file that was read again is written');

    const sent = server.bodies.filter(({ tools }) => tools?.length);
    t.ok(readTokens > 3 * WINDOW, 'the results fill three windows');
    t.equal(agent.api.results(sent.at(-1)).length, PAGES + 8, 'the agent never compacts');
    t.ok(Math.max(...sent.map(tokensOf)) < WINDOW, 'each request fits');
    t.ok(
      sent.every((body) =>
        JSON.stringify(agent.api.items(body)[0]).includes(JSON.stringify(MARKER_SENTENCES).slice(1, -1)),
      ),
    );
    const positionsWhere = (test) => [...sent.keys()].filter((at) => at > 0 && test(sent[at], sent[at - 1]));
    const recordsIn = (body) => agent.api.results(body).filter(isRecord).length;
    const extend = (now, last) => isDeepStrictEqual(now.slice(0, last.length), last);
    const batches = positionsWhere((now, last) => recordsIn(now) > recordsIn(last));
    // Past 500,000 characters, Qwen Code clears old results in its own history.
    const clearedIn = (body) => agent.api.results(body).filter(({ text }) => text.startsWith('[Old tool')).length;
    const isAgentsChange = (now, last) => clearedIn(now) > clearedIn(last);
    const changes = positionsWhere(
      (now, last) => !extend(agent.api.results(now), agent.api.results(last)) && !isAgentsChange(now, last),
    );
    t.same(changes, batches, 'old results change only with a batch, also across the resume');
    t.ok(batches.length < sent.length / 4, `${batches.length} batches in ${sent.length} requests`);

    await run(agent.resume, 'Go on.', async () => {
      // The window fills with what cannot be pruned, while the agent's own history is larger still.
      server.tokens = (body) => (agent.api.results(body).length > PAGES ? WINDOW + 10_000 : tokensOf(body));
      await server.call(...agent.shell('true'));
      await server.say('Done.');
    });
    t.ok(agent.api.results(server.bodies.at(-1)).length < PAGES, 'the agent can still compact');

    t.equal(proxy.log, "weir: the server's window is 64,000 tokens\n", 'no fault was logged');
  });
}

t.test("Anthropic's SDK", async (t) => {
  const { server, proxy } = await setUp(t);
  const { Anthropic } = await packages();
  const client = new Anthropic({ baseURL: proxy.url, apiKey: 'made-up-key', maxRetries: 0 });
  const tools = [{ name: 'bash', input_schema: { type: 'object', properties: { command: { type: 'string' } } } }];
  const messages = [{ role: 'user', content: 'Fix the build.' }];
  const request = { model: 'scripted', max_tokens: 1000, tools, messages };
  const ways = [() => client.messages.create(request), () => client.messages.stream(request).finalMessage()];
  server.words = 'Next.';
  for (const [index, ask] of ways.entries()) {
    const reply = async (...commands) =>
      (await Promise.all([ask(), server.startCalls(commands.map((command) => ['bash', { command }]))]))[0];
    const { content, usage } = await reply('make');
    t.match(content, [{ text: 'Next.' }, { name: 'bash', input: { command: 'make' } }]);
    t.equal(usage.input_tokens + usage.cache_read_input_tokens, tokensOf(server.bodies.at(-1)));
    const result = {
      type: 'tool_result',
      tool_use_id: content[1].id,
      content: logOf(2000 + 2 * index),
      is_error: true,
    };
    messages.push({ role: 'assistant', content }, { role: 'user', content: [result] });

    const copying = "cat > notes <<'EOF'\n[… lines 2-999]\nEOF";
    const stopped = await reply(copying);
    t.match(server.bodies.at(-1).messages.at(-1).content, [{ is_error: true, content: /^\[weir: shortened view/ }]);
    t.match(stopped, { stop_reason: 'end_turn', content: [{ text: 'Next.' }, { type: 'text', text: 'was stopped' }] });
    t.match(await reply(copying, 'ls'), { stop_reason: 'tool_use', content: { 2: { input: { command: 'ls' } } } });
  }
  server.handler = (incoming) => incoming.socket.destroy();
  for (const ask of ways) await t.rejects(ask(), { status: 502, error: { error: { message: /no answer from/ } } });
});
