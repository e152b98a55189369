import t from 'tap';
import { compact } from '../../dist/index.js';
import { lines } from '../support/index.js';

const code = lines(300, (index) => `export function step${index}(a) {\n  return a + ${index};\n}`);
const notes = lines(90, (index) => `## Part ${index}\n\nThis part says how the thing is used by those who need it.\n`);
const tests = `TAP version 13\n${lines(80, (index) => `# Subtest: case ${index}\n${index === 55 ? 'not ' : ''}ok ${index} - case ${index}`)}# fail 1\n`;

t.test("a later program's failure survives after a file", async (t) => {
  for (const [file, kind] of [
    [code, 'source'],
    [notes, 'prose'],
  ]) {
    t.match((await compact(file + tests, { kind })).text, 'not ok 55 - case 55');
    t.match(
      (await compact(`${file}Illegal division by zero at -e line 1.\n`, { kind })).text,
      'Illegal division by zero',
    );
  }
});

t.test('a dump in YAML keeps its failed state', async (t) => {
  const pods = lines(
    200,
    (index) => `- metadata:\n    name: web-${index}\n  status:\n    phase: ${index === 120 ? 'Failed' : 'Running'}`,
  );
  t.match((await compact(`items:\n${pods}`, { path: 'pods.yaml' })).text, 'phase: Failed');
});
