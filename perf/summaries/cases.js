import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LOGS } from './logs.js';

/** Whether `text` has one of the answers as a whole word, in any case. Markdown's escapes are ignored. */
export function hasAnswer(text, { answers }) {
  const plain = text.replaceAll('\\', '');
  return answers.some((answer) => new RegExp(`(?<!\\w)${answer.replace(/\W/g, '\\$&')}(?!\\w)`, 'i').test(plain));
}

function read(file) {
  const cases = JSON.parse(new TextDecoder().decode(readFileSync(file)));
  return cases.map((one) => ({ ...one, text: readFileSync(resolve(dirname(file), one.file), 'utf8') }));
}

/** The cases in `file`, or else the built-in ones. */
export function loadCases(file) {
  const cases = file ? read(file) : [...read(fileURLToPath(new URL('documents.json', import.meta.url))), ...LOGS];
  for (const { name, text, questions } of cases) {
    const lost = questions.find((question) => !hasAnswer(text, question));
    if (lost) throw new Error(`${name} does not hold the answer to "${lost.ask}"`);
  }
  return cases;
}
