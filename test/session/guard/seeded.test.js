// However a file is printed, and whatever is undone or resumed, no write drops a line that the model does not have.

import fc from 'fast-check';
import t from 'tap';
import { sourceOf } from '../../hosts/texts.js';
import { lines, seeded } from '../../support/index.js';
import { Agent, REFUSAL } from './agent.js';

const recordOf = (id) => ({ zone: `район ${id % 7}`, id, name: `item ${id}`, price: (id * 37) % 101 });
const FILES = {
  'a.py': sourceOf(),
  'a.json': JSON.stringify({ records: Array.from({ length: 250 }, (_, id) => recordOf(id)) }, null, 2),
  'a.csv': `zone,id,name,price\n${lines(1000, (id) => Object.values(recordOf(id)).join())}`,
  'a.md': lines(
    400,
    (n) => `${n % 20 ? '' : `## Release ${n}\n\n`}- The ledger now checks case ${n} before it closes.`,
  ),
  'a.yaml': `records:\n${lines(400, (id) => `  - id: ${id}\n    name: item ${id}\n    price: ${id % 101}`)}`,
};

const run = (command) => (agent, path) => agent.run(command.replaceAll('FILE', path));
const PRINTERS = {
  read: (agent, path) => agent.read(path),
  ...Object.fromEntries(
    [
      'cat FILE',
      'cat $HOME/FILE',
      'cd "$HOME/src" && cat a.*',
      'name=FILE; cat "$name"',
      'cat "$(ls src/a* | head -1)"',
      'cat src/[ab].*',
      'cat -n {src/b.txt,FILE}',
      'grep -n "" src/b.txt FILE',
      'grep -rn "" src',
      'grep --color=always -e "[a-z]" -e "" FILE',
      "awk '{ print }' < FILE",
      'find . -name "a.*" | xargs cat',
      'git init -q && git add . && git show :FILE',
      'python3 -c "print(open(\'FILE\').read())"',
      'python3 -m json.tool --sort-keys FILE || cat FILE',
      'python3 -m json.tool --compact FILE || nl FILE',
    ].map((command) => [command, run(command)]),
  ),
};

const WRITERS = {
  write: (agent, path) => agent.write(path, 'x = 1\n'),
  'a patch that adds it': (agent, path) => agent.patch(`*** Add File: ${path}\n+x = 1`),
  'an MCP tool': (agent, path) => agent.call('mcp_files_write_file', { path, content: 'x = 1\n' }),
  'a script': (agent, path) => agent.call('execute_code', { code: `write_file("${path}", """x = 1\n""")` }),
  ...Object.fromEntries(
    ["cat > FILE <<'END'\nx = 1\nEND", 'cd src && cat <<END | tee ../FILE\nx = 1\nEND', "printf 'x = 1\\n' > FILE"].map(
      (command) => [command, run(command)],
    ),
  ),
};

/** Each says whether the model has all of the file after it, given whether it had before. */
const EVENTS = {
  'read the rest': (readAll) => readAll().then(() => true),
  resume: (_, agent, hadAll) => (agent.resume(), hadAll),
  'undo all but the printing': (_, agent) => (agent.undo(1), false),
  'forget a result that is still there': (_, agent, hadAll) => (agent.session.forget(['call_0']), hadAll),
};

const oneOf = (table) => fc.constantFrom(...Object.keys(table));
const scenario = fc.record({
  name: oneOf(FILES),
  printer: oneOf(PRINTERS),
  events: fc.array(oneOf(EVENTS), { maxLength: 3 }),
  readsInSameReply: fc.boolean(),
  writer: oneOf(WRITERS),
  keeps: fc.boolean(),
  remote: fc.oneof({ weight: 3, arbitrary: fc.constant(false) }, { weight: 1, arbitrary: fc.constant(true) }),
});

t.test('a write passes if, and only if, the model has the whole file', async (t) => {
  const counts = { refused: 0, passed: 0, whole: 0 };
  const property = fc.asyncProperty(scenario, async ({ name, printer, events, writer, keeps, remote, ...rest }) => {
    const path = `src/${name}`;
    const agent = new Agent(t, { [path]: FILES[name], 'src/b.txt': 'notes\n' }, keeps ? {} : { keep: undefined });
    agent.remote = remote;
    const readAll = async () => {
      for (let offset = 1; offset <= FILES[name].split('\n').length; offset += 350)
        await agent.read(path, { offset, limit: 350 });
    };
    await PRINTERS[printer](agent, path);
    if (!/\[… |_weir/.test(agent.history[0].result)) return void counts.whole++;
    let hasAll = false;
    for (const event of events) hasAll = await EVENTS[event](readAll, agent, hasAll);
    const { error } = await agent.reply(async () => {
      if (rest.readsInSameReply) await readAll();
      return WRITERS[writer](agent, path);
    });
    counts[error ? 'refused' : 'passed']++;
    if (hasAll ? error : !REFUSAL.test(error)) throw new Error(error ?? `it passed after ${agent.history[0].result}`);
  });
  await fc.assert(property, { ...seeded(120), unbiased: true });
  t.comment(JSON.stringify(counts));
  t.ok(counts.refused > 10 && counts.passed > 10 && counts.whole < counts.refused);
});
