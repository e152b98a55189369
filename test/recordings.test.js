// Replays the recordings of real watchers, servers and jobs, and checks each look against its labels.
import { readdirSync, readFileSync } from 'node:fs';
import t from 'tap';
import { createCompactor } from '../dist/index.js';

const CORPUS = new URL('../perf/corpus/live/', import.meta.url);
const quoted = (text) => text.replace(/^\[(?:weir|…).*\n/gm, '');

for (const name of readdirSync(CORPUS)) {
  t.test(name, async (t) => {
    const read = (file) => readFileSync(new URL(`${name}/${file}`, CORPUS), 'utf8');
    const { command, looks } = JSON.parse(read('case.json'));
    const chunks = JSON.parse(`[${read('chunks.jsonl').trim().split('\n')}]`);
    const compactor = createCompactor({ command });
    for (const { at, whole, exit_code: exitCode, facts = [], past = [], absent = [], max_chars: most } of looks) {
      while (chunks[0]?.t <= at) {
        const { fd, text } = chunks.shift();
        (fd === 2 ? compactor.stderr : compactor).write(text);
      }
      const { text } = whole ? compactor.snapshot({ exitCode }) : compactor.update();
      for (const fact of facts) t.match(text, fact);
      for (const failure of past) t.notMatch(quoted(text), failure);
      for (const noise of absent) t.notMatch(text, noise);
      if (most) t.ok(text.length <= most, text);
    }
  });
}
