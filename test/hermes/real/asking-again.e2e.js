import t from 'tap';
import { sourceOf } from '../../hosts/texts.js';
import { REFUSAL } from '../../session/guard/agent.js';
import { Hermes } from './hermes.js';

const SOURCE = sourceOf(40);

t.test('the same read again leads to the last page, although Hermes says "unchanged" and "BLOCKED"', async (t) => {
  const hermes = await Hermes.setUp(t, { files: { 'a.py': SOURCE, 'b.py': `${SOURCE}# b\n` } });
  hermes.record({ settings: { budget: 1200, audit: `${hermes.home}/audit.jsonl` } });
  await hermes.chat(async (model) => {
    const read = (path = 'a.py') => model.call('read_file', { path });
    const write = () => model.call('write_file', { path: 'a.py', content: 'x = 1\n' });
    const shown = [await read()];
    t.match(shown[0].content, 'read_file with offset and limit gives any lines');
    t.match((await read())._weir, /lines \d.* were left out there/);
    t.match((await write()).error, REFUSAL);
    while (shown.length < 20 && !shown.at(-1).content.includes('the last page')) shown.push(await read());
    t.ok(shown.length > 2, 'there are several pages');
    for (const { text } of shown) t.notMatch(text, /BLOCKED|loop warning/i);
    const all = new Set(shown.flatMap(({ content }) => content.split('\n')));
    const missing = SOURCE.split('\n').filter((line, index) => line.trim() && !all.has(`${index + 1}|${line}`));
    t.same(missing, []);
    t.match((await read()).error, /^BLOCKED/, "after the last page, Hermes' answer is true");
    await write();
    t.equal(hermes.read('a.py'), 'x = 1\n', 'the guard has counted the pages');

    await read('b.py');
    const { output } = await model.call('terminal', { command: 'cat b.py' });
    t.ok(output.startsWith(SOURCE.slice(0, 2000)), '`cat` after an outline gives the text');
  });
  const { rows } = JSON.parse(hermes.weir('stats', '--json').stdout);
  t.same(
    rows
      .filter(({ extraCalls }) => extraCalls)
      .map(({ tool, mode }) => `${tool} ${mode}`)
      .sort(),
    ['read_file fetch', 'terminal fetch', 'write_file refusal'],
  );
  t.has(
    rows.filter(({ tool }) => tool === 'write_file').map(({ calls }) => calls),
    [1, 1],
    'a refusal counts once',
  );
});
