// What Weir cuts can still be had, and what must be whole is not cut.
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import t from 'tap';
import { lines, routine } from '../../support/index.js';
import { Hermes } from './hermes.js';

const savedPath = (text) => /saved (?:as|to:?) ([^\s\]"\\]+)/.exec(text)[1];
const IN_CACHE = /\/\S+\/cache\/web\/[^\s\]"]+/;
const unnumbered = ({ content }) => content.replace(/^ *\d+\|/gm, '');
const hex = (n) => createHash('sha256').update(String(n)).digest('hex');

/** Stand-ins for a server's tool and a browser, which Hermes hides behind its bridge. The snapshot's cut is Hermes' own. */
const TOOL = `
import json
def register(ctx):
    def add(name, run):
        schema = {"name": name, "description": name, "parameters": {"type": "object", "properties": {}}}
        ctx.register_tool(name, "ci", schema, lambda args, **_: json.dumps(run()))
    def snapshot():
        from tools.browser_tool import _truncate_snapshot
        return {"snapshot": _truncate_snapshot("".join(f'- link "Order {n}" [ref=e{n}]\\n' for n in range(2000)))}
    add("mcp_ci_log", lambda: {"result": open("ci.log").read()})
    add("browser_page", snapshot)
`;

const codes = lines(150, (n) => `Created invitation ${n} with code ${hex(n).slice(0, 24)}`);

/** Stands in for `ssh`. It runs the command here, in another home, where no path leads to Hermes' folder. */
const SSH = `#!/usr/bin/env bash
while [[ $1 != *@* ]]; do shift; done
shift
command="$*"
cd "$FAR_HOME" && HOME=$FAR_HOME exec bash -c "\${command//"$HIDDEN"//absent}"
`;

/** Has Hermes run its tools on its SSH backend, whose home holds the codes. */
async function overSsh(t, config) {
  const hermes = await Hermes.setUp(t, {
    config: { ...config, terminal: { backend: 'ssh', ssh_host: '127.0.0.1', ssh_user: 'far', cwd: '~' } },
  });
  const [bin, far] = ['bin', 'far'].map((name) => join(hermes.home, name));
  hermes.write('codes', codes, far);
  hermes.write('ssh', SSH, bin);
  hermes.write('scp', '#!/bin/sh\nexit 1\n', bin);
  for (const name of readdirSync(bin)) chmodSync(join(bin, name), 0o755);
  Object.assign(hermes.env, { PATH: `${bin}:${hermes.env.PATH}`, FAR_HOME: far, HIDDEN: hermes.data });
  return hermes;
}

t.test('on another backend, every tool can read a copy, which stays there only for the turn', async (t) => {
  const hermes = await overSsh(t, { plugins: { enabled: ['ci'] } });
  hermes.addPlugin('ci', TOOL);
  hermes.toolsets = 'terminal,file,code_execution,ci';
  const code = hex(77).slice(0, 24);
  let path;
  await hermes.chat(async (model) => {
    const run = async (command) => (await model.call('terminal', { command })).output;
    t.match(await run(`ls ${hermes.data}`), 'No such file', "the backend lacks Hermes' folder");
    const digest = await run('sort -s -k1,1 codes; rm codes');
    path = savedPath(digest);
    t.notMatch(digest, code);
    t.notOk(existsSync(dirname(path)), 'nothing is uploaded until it is asked for');
    const ways = [
      ['read_file', { path }],
      ['terminal', { command: `cat '${path}'` }],
      ['terminal', { command: `grep 'invitation 77 ' ${path}` }],
      ['terminal', { command: `cd ${dirname(path)} && sed -n 78p ${basename(path)}; cd` }],
      ['search_files', { pattern: 'invitation 77 ', path }],
      ['execute_code', { code: `print(open("${path}").readlines()[77])` }],
    ];
    for (const [tool, args] of ways) {
      rmSync(dirname(path), { recursive: true, force: true });
      t.match((await model.call(tool, args)).text, code, JSON.stringify(args));
    }
    t.equal(hermes.read(path, '/'), codes.trim());
    t.same([statSync(path).mode & 0o777, statSync(dirname(path)).mode & 0o777], [0o600, 0o700]);
    t.notMatch((await model.call('browser_page', {})).text, '[weir', "Hermes' own copy is out of reach");
  });
  t.same(readdirSync(dirname(path)), []);
  rmSync(dirname(path), { recursive: true });
});

t.test('a backend that takes no copy gets the output whole', async (t) => {
  const hermes = await overSsh(t);
  await hermes.chat(async (model) => {
    const run = async () => (await model.call('terminal', { command: 'sort -s -k1,1 codes' })).output;
    const path = savedPath(await run());
    writeFileSync(dirname(path), 'a file where the folder would be');
    t.teardown(() => rmSync(dirname(path)));
    t.ok((await model.call('read_file', { path })).error);
    t.equal(await run(), codes.trim());
  });
  t.match(hermes.log, 'results now pass whole');
});

t.test('output that was printed once', async (t) => {
  const hermes = await Hermes.setUp(t, {
    files: { codes, 'app.log': routine(600), 'long.log': `${routine(2000)}ERROR disk full\n${routine(2000)}` },
  });
  await hermes.chat(async (model) => {
    const path = savedPath((await model.call('terminal', { command: 'sort -s -k1,1 codes' })).text);
    t.equal(dirname(path), join(hermes.data, 'cache', 'weir'));
    t.same([statSync(path).mode & 0o777, statSync(dirname(path)).mode & 0o777], [0o600, 0o700]);
    t.equal(unnumbered(await model.call('read_file', { path })).trim(), codes.trim());

    const read = await model.call('read_file', { path: 'app.log', limit: 2000 });
    t.notMatch(read.text, 'saved as', 'a file needs no copy');
    const [first, last] = /\[… lines (\d+)-(\d+)\]/.exec(read.content).slice(1).map(Number);
    const gap = await model.call('read_file', { path: 'app.log', offset: first, limit: Math.min(9, last - first + 1) });
    t.match(gap.content, `${first}|INFO worker handled job ${first - 1} in`);

    const long = await model.call('terminal', { command: 'cat long.log' });
    const [, gapEnd, context] = /-(\d+)\]\n((?:INFO.*\n)*)ERROR disk full/.exec(long.output);
    t.equal(Number(gapEnd) + context.split('\n').length, 2001, 'what Hermes cut is put back, with true numbers');

    const look = await hermes.start('cat app.log');
    t.match(look.hint, 'notify_on_complete', "the start record keeps Hermes' hint");
    // Hermes removes the shell's own complaints only if they all come in its first chunk.
    const copy = hermes.read(savedPath((await look('wait')).text), '/').replace(/^(?:bash: .*\n)+/, '');
    t.equal(copy, routine(600));
    const page = await look('log');
    const offset = Number(/offset ([\d,]+)/.exec(page.output)[1].replace(',', ''));
    t.equal((await look('log', { offset, limit: 1 })).output, /^INFO.*ms/m.exec(page.output)[0]);
  });
});

t.test("Hermes' own pointers, what it would have saved, and a worker's task", async (t) => {
  const config = {
    plugins: { enabled: ['ci'] },
    toolsets: ['kanban'],
    tools: { tool_search: { enabled: 'on' } },
    web: { backend: 'tavily' },
    security: { tirith_enabled: false, allow_lazy_installs: false, allow_private_urls: true },
  };
  const hermes = await Hermes.setUp(t, { config, files: { 'ci.log': routine(8000) } });
  const server = `http://127.0.0.1:${hermes.env.SCRIPTED_MODEL_PORT}`;
  const page = lines(
    900,
    (n) => `Paragraph ${n} tells how the tide in harbour ${hex(n).slice(0, 6)} turns twice a day.\n`,
  );
  Object.assign(hermes.env, { TAVILY_BASE_URL: server, TAVILY_API_KEY: 'none' });
  hermes.model.answers['/extract'] = { results: [{ url: `${server}/tides`, raw_content: page }] };
  hermes.addPlugin('ci', TOOL);
  hermes.toolsets = 'file,web,kanban,ci';
  await hermes.chat(async (model) => {
    const { results } = await model.call('web_extract', { urls: [`${server}/tides`] });
    t.match(results, [{ content: '[weir: ' }]);
    const copy = IN_CACHE.exec(results[0].content)[0];
    t.match((await model.call('read_file', { path: copy, offset: 901, limit: 1 })).content, 'Paragraph 450 ');

    const { result } = await model.call('tool_call', { name: 'mcp_ci_log', arguments: {} });
    t.equal(hermes.read(savedPath(result), '/'), routine(8000));

    const { snapshot } = await model.call('tool_call', { name: 'browser_page', arguments: {} });
    t.ok(snapshot.length < 4000);
    t.match(hermes.read(IN_CACHE.exec(snapshot)[0], '/'), '[ref=e1999]');

    const body = lines(120, (n) => `${n}. The export must keep column ${hex(n).slice(0, 8)} as it is.`).trim();
    const { task_id } = await model.call('kanban_create', { title: 'Export', assignee: 'default', body });
    t.equal((await model.call('kanban_show', { task_id })).task.body, body);
  });
  t.match(hermes.weir('replay').stdout, /^mcp_ci_log /m);
});

t.test('stored settings win: no tap in the foreground, and only Hermes saves', async (t) => {
  const hermes = await Hermes.setUp(t, {
    config: { plugins: { enabled: ['ci'] } },
    files: { 'ci.log': routine(8000) },
    settings: { tap: 'background', keep: false },
  });
  hermes.addPlugin('ci', TOOL);
  hermes.toolsets = 'terminal,file,ci';
  hermes.env.TMPDIR = hermes.home;
  await hermes.chat(async (model) => {
    t.match((await model.call('terminal', { command: 'cat ci.log' })).output, /before Weir saw it, at line \d+/);
    const [text] = await model.callAll([['mcp_ci_log', {}]]);
    t.equal(JSON.parse(hermes.read(savedPath(text), '/')).result, routine(8000));
  });
  t.notOk(existsSync(join(hermes.data, 'cache', 'weir')));
});
