import t from 'tap';
import { capture, weir } from '../../support/index.js';
import { Agent } from './agent.js';

const GAP = '[… lines 7-318]';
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
  const agent = new Agent(t, { 'notes.md': `A gap looks like ${GAP}.` });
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
  const agent = new Agent(t, { 'notes.md': GAP });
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
    [`git commit -m 'Remove ${GAP} -> done'`]: false,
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
    [`if len(rows) > 0: print(1)  # Fills ${GAP}`]: false,
  };
  for (const [code, expected] of Object.entries(scripts))
    t.equal(await isRefused('execute_code', { code }), expected, code);
});

t.test('odd arguments refuse nothing and break nothing', async (t) => {
  const logged = [];
  const agent = new Agent(t, {}, { log: (line) => logged.push(line) });
  const odd = [null, '{', { path: 7, content: 1 }, { path: '\0', content: '' }, { command: `'"${'*/'.repeat(3000)}` }];
  for (const args of [...odd, { path: '.', old_string: '' }, { patch: '*** Move to: x\n@@' }])
    for (const tool of ['write_file', 'patch', 'terminal', 'read_file']) t.notOk((await agent.call(tool, args)).error);
  t.same(logged, []);
});
