import t from 'tap';
import { capture, routine, weir } from '../../support/index.js';
import { Agent } from './agent.js';

const GAP = '[… lines 2-899]';

/** An agent that was given `GAP`. */
async function agentWith(t, files) {
  const agent = new Agent(t, files);
  t.match((await agent.call('terminal', { command: 'make' }, () => ({ output: routine(900) }))).output, GAP);
  return agent;
}

const MARKERS = [
  GAP,
  '[… line 7]',
  '["[… deeper than 64 levels]"]',
  '["[… other fields]"]',
  'x = [… 1,200 chars]',
  '[… base64, 900 chars]',
  '[… also defined, with line: a 1, b 9]',
  'slow  [×31 alike, last at line 371]',
  '[weir: shortened view, 34,623 → 1,310 chars, 402 lines]',
  '{"_weir": "shortened view, 34,623 → 1,310 chars"}',
];

t.test('no write puts a marker into a file', async (t) => {
  const agent = await agentWith(t, { 'notes.md': `A gap looks like ${GAP}.` });
  const digests = ['runs/cargo', 'structured/json-array'].map(
    (name) => weir([], { input: capture(name).output }).stdout,
  );
  for (const marker of [...MARKERS, ...digests])
    t.match((await agent.write('a.md', `a\n${marker}\nb`)).error, /^Nothing was written/, marker.slice(0, 40));
  t.ok((await agent.patch(`*** Update File: a.py\n+${GAP}`)).error);
  t.notOk((await agent.write('a.md', 'He said […] and [… so on] at [weir: the dam]')).error);
  t.notOk((await agent.write('notes.md', `${GAP} is a gap.`)).error, 'one that the file holds passes');
  t.ok((await agent.write('notes.md', '[… line 8]')).error);
});

t.test('nor does a command or a script, however often it is tried', async (t) => {
  const agent = await agentWith(t, { 'notes.md': GAP });
  const isRefused = async (tool, args) => Boolean((await agent.call(tool, args)).error);
  const commands = {
    [`cat > a.py <<'END'\ndef a():\n${GAP}\nEND`]: true,
    [`cat <<END | tee a.json\n{"rows":[1,"[… 40 items]"]}\nEND`]: true,
    [`echo "{\\"_weir\\":\\"shortened view\\"}">a.json`]: true,
    [`text='${GAP}'; printf %s "$text" >> 2024.txt`]: true,
    [`sed -i 's/a/${GAP}/' a.py`]: true,
    [`grep -c x a.py; bash -c "echo '${GAP}' > a.py"`]: true,
    [`grep -F '${GAP}' a.py`]: false,
    [`rg -nF "${GAP}" . 2>&1 | tee hits.txt > /dev/null`]: false,
    [`grep -rF -f - . <<'END' 2>/dev/null\n${GAP}\nEND`]: false,
    [`gh pr edit --body 'Steps\n${GAP}'`]: true,
    [`git commit -m 'Explain [… lines 1-2]'`]: false,
    [`sed -i 's/${GAP}//' notes.md`]: false,
  };
  for (const [command, expected] of Object.entries(commands))
    t.same(
      [await isRefused('terminal', { command }), await isRefused('terminal', { command })],
      [expected, expected],
      command,
    );
  const scripts = {
    [`write_file("a.py", "def a():\\n${GAP}\\n")`]: true,
    'open("a.py", "w").write("[\\u2026 line 2]")': true,
    [`Path("a.py").write_text("""a\n${GAP}""")`]: true,
    [`hits = [n for n in names if "${GAP}" in open(n).read()]\nopen("hits", "w").write(str(hits))`]: false,
    [`print(search_files(pattern="${GAP}"))`]: false,
  };
  for (const [code, expected] of Object.entries(scripts))
    t.equal(await isRefused('execute_code', { code }), expected, code);
});

t.test('nor any other tool, unless it only searches, talks or plans', async (t) => {
  const agent = await agentWith(t, {});
  const calls = [
    ['mcp_notes_save_note', { id: 7, note: { blocks: [`a\n${GAP}`] } }, true],
    ['mcp_store_put', JSON.stringify({ value: JSON.stringify([GAP]) }), true],
    ['tool_call', { name: 'mcp_wiki_search_and_replace', arguments: { find: 'a', with: GAP } }, true],
    ['mcp_wiki_search_and_replace', { find: GAP, with: 'a' }, false],
    ['mcp_notes_save_note', { note: 'Never given out: [… lines 1-2]' }, false],
    ['patch', { path: 'a.md', old_string: GAP, new_string: '' }, false],
    ...['search_files', 'web_search', 'todo', 'clarify', 'delegate_task'].map((tool) => [tool, { text: GAP }, false]),
  ];
  for (const [tool, args, isRefused] of calls) {
    const { error } = await agent.call(tool, args, () => ({ echo: tool === 'todo' ? args : '' }));
    t.equal(Boolean(error), isRefused, tool);
  }
  const save = async () => (await agent.call('mcp_notes_save_note', { note: GAP })).error;
  agent.resume();
  t.ok(await save(), 'also after a resume');
  await agent.call('mcp_notes_get_note', { id: 8 }, () => ({ result: `A gap looks like ${GAP}` }));
  t.notOk(await save(), 'a note that holds the marker already can be saved');
});

t.test('odd arguments refuse nothing and break nothing', async (t) => {
  const logged = [];
  const agent = new Agent(t, {}, { log: (line) => logged.push(line) });
  const odd = [null, '{', { path: 7, content: 1 }, { path: '\0', content: '' }, { command: `'"${'*/'.repeat(3000)}` }];
  for (const args of [...odd, { path: '.', old_string: '' }, { patch: '*** Move to: x\n@@' }])
    for (const tool of ['write_file', 'patch', 'terminal', 'read_file']) t.notOk((await agent.call(tool, args)).error);
  t.same(logged, []);
});
