// Runs the examples in the docs. `npm run examples -- [PAGE...]` writes what they print into the pages.
//
// In a ```console block, each `$ ` line is run by bash and the other lines are what it prints; a line of `...` stands for
// any lines. A ```js run block is run as a module, and a ```text block right after it is what it prints.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BIN, CLEAN_ENV } from '../test/support/index.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const EXAMPLE = /^(`{3,})console\n([\s\S]*?)^\1$|^```js run\n([\s\S]*?)^```$(?:\n\n```text\n([\s\S]*?)^```$)?/gm;
/** A command, with the lines that a backslash or a pipe joins to it, and then its output. */
const STEP = /^\$ ((?:.*[\\|]\n)*.*\n)((?:(?!\$ ).*\n)*)/gm;
const TIMEOUT_MS = 120_000;

const docs = readdirSync(join(ROOT, 'docs'), { recursive: true }).filter((name) => name.endsWith('.md'));
export const PAGES = ['README.md', ...docs.map((name) => join('docs', name))];

/** An empty project that has Weir installed, and the corpus at hand. */
function makeProject() {
  const folder = mkdtempSync(join(tmpdir(), 'weir-'));
  mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
  symlinkSync(ROOT, join(folder, 'node_modules/weir'));
  symlinkSync(BIN, join(folder, 'node_modules/.bin/weir'));
  symlinkSync(join(ROOT, 'perf'), join(folder, 'perf'));
  return folder;
}

function run(cwd, script, input = '') {
  const PATH = [join(cwd, 'node_modules/.bin'), dirname(process.execPath), process.env.PATH].join(':');
  const options = { cwd, env: { ...CLEAN_ENV, PATH, HOME: cwd, HERMES_HOME: undefined }, timeout: TIMEOUT_MS };
  return new Promise((resolve) => {
    const done = (error, output) => resolve({ error, output: output.replace(/(?<=[^\n])$/, '\n') });
    execFile('bash', ['-c', `exec 2>&1\n${script}`], options, done)
      .stdin.on('error', () => {})
      .end(input);
  });
}

/** What a page shows of some output, if that is still true, or else the output. Editors drop spaces at a line's end. */
function trueText(shown, output) {
  const printed = output.replace(/[ \t]+$/gm, '');
  const parts = shown.split(/^\.\.\.\n/m).map((part) => part.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  return new RegExp(`^${parts.join('(?:.*\\n)*?')}$`).test(printed) ? shown : printed;
}

async function replaceInTurn(text, pattern, replace) {
  const replacements = [];
  for (const match of text.matchAll(pattern)) replacements.push(await replace(...match));
  return text.replace(pattern, () => replacements.shift());
}

/** The page with what its examples really print. They share one folder, so one may use what another wrote. */
export async function withTrueOutput(page) {
  const folder = makeProject();
  const step = async (_, command, shown) => `$ ${command}${trueText(shown, (await run(folder, command)).output)}`;
  try {
    return await replaceInTurn(page, EXAMPLE, async (example, fence, session, program, shown) => {
      if (fence) return `${fence}console\n${await replaceInTurn(session, STEP, step)}${fence}`;
      const { error, output } = await run(folder, 'cat > example.mjs && node example.mjs', program);
      if (error) throw new Error(`this example fails:\n${program}\n${output}`);
      if (shown === undefined) return example;
      return `\`\`\`js run\n${program}\`\`\`\n\n\`\`\`text\n${trueText(shown, output)}\`\`\``;
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const named = process.argv.slice(2);
  for (const page of named.length > 0 ? named : PAGES)
    writeFileSync(page, await withTrueOutput(readFileSync(page, 'utf8')));
}
