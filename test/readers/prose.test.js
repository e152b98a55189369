import t from 'tap';
import { compact } from '../../dist/index.js';
import { lines } from '../support/index.js';
import { sample, word } from './samples.js';
import { accountsFor, includesAll, report } from './support.js';

const filler = (i) => `Further remarks on ${word(i)} go on for a while and say little that is new.\n`;

t.test('headings come first, then leads, then code', async (t) => {
  const input = `# Guide\n\n${lines(20, (i) => `## ${word(i)}\n\nLead of ${word(i)} is here.\n\n${lines(8, filler)}\`\`\`sh\n# no heading\nrun ${i}\n\`\`\`\n`)}`;
  const { text, kind } = await compact(input, { path: 'guide.md', budget: 3000 });
  t.equal(kind, 'prose');
  includesAll(t, text, [...input.match(/^(?:## |Lead ).*/gm), '```sh\n# no heading\nrun 19\n```']);
  accountsFor(t, text, input);
  includesAll(t, (await compact(input, { path: 'guide.md', budget: 800 })).text, input.match(/^## .*/gm));
});

t.test('a fence that is shown is closed, and a traceback in it is no failure', async (t) => {
  const block = `\`\`\`\nTraceback (most recent call last):\n${lines(300, (i) => `  step ${i} of the example`)}\`\`\`\n`;
  const { text, failures } = report(`# Title\n\nIt fails like this.\n\n${block}`, { kind: 'prose' });
  t.equal(text.match(/^```$/gm).length, 2);
  t.equal(failures, 0);
  t.match(text, 'step 0 of');
});

t.test('a passage that matches the focus comes with its heading', async (t) => {
  const input = `${sample('prose', 900)}## Tuning\n\n${lines(9, filler)}Set the quorum\nto three.\n\n${sample('prose', 900)}`;
  includesAll(t, (await compact(input, { focus: 'quorum' })).text, ['## Tuning', 'Set the quorum\nto three.']);
});

t.test('a change log shows what is newest', async (t) => {
  const input = lines(
    300,
    (i) => `## 1.${300 - i}.0\n\n${lines(3, (j) => `- Changed ${word(3 * i + j)} for the better`)}`,
  );
  includesAll(t, (await compact(input, { path: 'CHANGELOG.md' })).text, [
    '## 1.300.0',
    word(0),
    word(2),
    '## 1.299.0',
    word(3),
  ]);
});

t.test('underlined and numbered headings', async (t) => {
  const body = lines(12, filler);
  const underlined = lines(15, (i) => `Part ${word(i)}\n---------\n\n${body}`);
  includesAll(t, (await compact(underlined, { path: 'a.rst' })).text, underlined.match(/^Part .*/gm));
  const numbered = `Terms\n\n${lines(15, (i) => `  ${i}. About ${word(i)}.\n\n${body}`)}`;
  includesAll(t, (await compact(numbered, { path: 'terms.txt' })).text, numbered.match(/\d+\. About .*/g));
});

t.test("a man page and a command's help name every option, and report no failure", async (t) => {
  const about = '           It fails with an error if the file cannot be read, and goes on otherwise.\n';
  const options = lines(90, (i) => `       -${word(i)[0]}, --${word(i)}=<file>\n${about.repeat(3)}`);
  const starts = [
    'TOOL(1)      Manual      TOOL(1)\n\nNAME\n       tool - mends files\n\nOPTIONS\n',
    'Usage: tool [OPTION]...\n\n',
  ];
  for (const start of starts) {
    const { text, kind, failures } = report(start + options, {});
    t.strictSame({ kind, failures }, { kind: 'prose', failures: 0 });
    includesAll(t, text, [...start.trim().split('\n'), ...options.match(/--\w+/g)]);
  }
  const refused = await compact(`usage: tool [-h]\n${options}tool: error: no such option: --fast\n`, { exitCode: 2 });
  t.match(refused.text, 'no such option: --fast');
});

t.test('a warning is kept by its form or its label, in any language', async (t) => {
  const warnings = [
    '> [!WARNING]\n> Rotating the key signs everyone out.',
    '!!! danger\n\n    Das Zurücksetzen löscht alle Daten.',
    '.. caution::\n\n   Le cache est vidé à minuit.',
    ':::warning\nNie wyłączaj zasilania.\n:::',
    '⚠️ Älä irrota kaapelia päivityksen aikana.',
    '> **Varoitus:** levy alustetaan.',
    '**Figyelem!** A lemez törlődik.',
    'Внимание: резервные копии хранятся сутки.',
    '注意：旧版接口将于九月停用。',
    '### Achtung\n\nDer Schlüssel wird nur einmal angezeigt.',
  ];
  const input = `# Guide\n\n${lines(30, (i) => `## ${word(i)}\n\n${lines(9, filler)}${warnings[i / 3] ?? ''}\n\n${lines(3, filler)}`)}`;
  includesAll(t, (await compact(input, { path: 'guide.md', budget: 2500 })).text, warnings);
});

t.test("a row comes with its table's header, and an example with its label", async (t) => {
  const table = `| Name | Default |\n| --- | --- |\n${lines(200, (i) => `| ${word(i)} | ${i === 150 ? 'quorum' : i} |`)}`;
  const example = '**To rejoin:**\n\n```sh\nnode join --quorum 3\n```\n';
  const input = `# Settings\n\n${table}\n${lines(90, filler)}${example}\n${lines(90, filler)}`;
  const { text } = await compact(input, { path: 'a.md', focus: 'quorum', budget: 900 });
  includesAll(t, text, ['| Name | Default |', `| ${word(150)} | quorum |`, example]);
});

t.test('a help whose options have long short forms names them all', async (t) => {
  const options = lines(
    60,
    (index) => ` -o${index},--${word(index)}      Does a thing,\n                  and does it well`,
  );
  const { text } = await compact(`usage: tool [options]\n\nOptions:\n${options}`, { budget: 1500 });
  for (let index = 0; index < 60; index++) t.match(text, `--${word(index)}`);
});

t.test('a list of options has each name, even after a first line that is not understood', async (t) => {
  const input = `The options are:\n  -O<number>\n${lines(600, (at) => `  -f${word(at)}      \t[${at % 2 ? 'on' : 'off'}]`)}`;
  const { text } = await compact(input, { command: 'cc --help=optimizers', intent: `is f${word(400)} on?` });
  t.match(text, `also defined`);
  t.match(text, `-f${word(400)}      \t[off]`);
});
