// What the guard does in each host that loads a plugin.

import { sourceOf } from '../texts.js';
import { Host } from './host.js';

/** Long enough for an outline, and short enough that pi does not cut it in an MCP result. */
const SOURCE = sourceOf(64);
/** With this budget the source is too large to pass whole, and one range still gives all of it. */
const BUDGET = '3000';
const REFUSAL = /Nothing was (?:written|run).*lines \d+-\d+/;
const FILE_SERVER = ['mcp-server-filesystem', '.'];
const MARKER = /\[… lines \d+-\d+\]/;
/** Changes the indentation and the spacing of each line, and breaks it in two. */
const FORMATTER = `import { readFileSync, writeFileSync } from 'node:fs';
const text = readFileSync(process.argv[2], 'utf8');
writeFileSync(process.argv[2], text.replaceAll('    ', '\\t').replaceAll('(order, ', '(\\n\\t\\torder,'));
console.log('1 file reformatted');`;

export function guardScenarios(t, kind) {
  const { shell, read, write, mcp } = kind.calls;
  const readAll = (path) => read(path, { offset: 2, limit: 2000 });

  t.test('each way to lose hidden lines', async (t) => {
    const files = Object.fromEntries(['b', 'c'].map((name) => [`${name}.py`, SOURCE.replaceAll('rule', name)]));
    const host = await Host.setUp(t, kind, { ...files, 'format.mjs': FORMATTER });
    host.env.WEIR_BUDGET = BUDGET;
    await host.run('Tidy up.', async (call, model) => {
      t.match(await call(...shell('cat $HOME/project/b.py')), MARKER);
      t.match(await call(...write('b.py', 'x = 1\n')), REFUSAL, 'a path that only the shell can resolve');
      t.match(await call(...shell("cat > b.py <<'END'\nx = 1\nEND")), REFUSAL, 'a here-document');
      const [whole, written] = await model.callAll([readAll('b.py'), write('b.py', 'x = 1\n')]);
      t.notMatch(whole, MARKER);
      t.match(written, REFUSAL, 'a read in the same reply unlocks nothing');
      t.equal(host.read('b.py'), files['b.py']);
      await call(...write('b.py', 'x = 1\n'));
      t.equal(host.read('b.py'), 'x = 1\n', 'from the next request on, it does');

      t.match(await call(...read('c.py')), MARKER);
      t.equal((await call(...shell('node format.mjs c.py'))).trim(), '1 file reformatted', 'a formatter is no loss');
      t.not(host.read('c.py'), files['c.py']);
      t.equal(await call(...shell('printf ok')), 'ok');
    });
  });

  t.test('a read that was undone unlocks nothing', async (t) => {
    const host = await Host.setUp(t, kind, { 'a.py': SOURCE });
    host.env.WEIR_BUDGET = BUDGET;
    const outline = async (call) => t.match(await call(...read('a.py')), MARKER);
    const readRest = async (call) => t.notMatch(await call(...readAll('a.py')), MARKER);
    await kind.undoSecond(host, outline, readRest, async (call, model) => {
      t.match(await call(...write('a.py', 'x = 1\n')), REFUSAL);
      t.equal(model.messages.filter(({ role }) => role === 'tool').length, 2, 'the host has dropped the read');
    });
    t.equal(host.read('a.py'), SOURCE);
  });

  t.test("an MCP server's tools for files", async (t) => {
    const host = await Host.setUp(t, { ...kind, config: (url) => kind.config(url, FILE_SERVER) }, { 'a.py': SOURCE });
    host.env.WEIR_BUDGET = BUDGET;
    await host.run('Tidy up.', async (call) => {
      await kind.awaitServers?.(call);
      const outline = await call(...read('a.py'));
      const writeTo = (path, content) => call(...mcp('write_file', { path: `${host.project}/${path}`, content }));
      t.match(await writeTo('a.py', outline), 'Nothing was written');
      t.match(await writeTo('copy.py', outline), /Nothing was written.*Weir's mark/, 'nor may a marker go elsewhere');
      t.match(await writeTo('a.py', 'x = 1\n'), REFUSAL);
      t.equal(host.read('a.py'), SOURCE);

      const whole = await call(...mcp('read_text_file', { path: `${host.project}/a.py` }));
      t.equal(whole.trim(), SOURCE.trim(), 'a read is whole');
      await writeTo('a.py', 'x = 1\n');
      t.equal(host.read('a.py'), 'x = 1\n', 'and unlocks the file');
    });
  });
}
