import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

const ARTICLES = new Set(['a', 'an', 'the']);
/** An answer of more words is seldom given word for word, so most of its words are enough. */
const MAX_EXACT_WORDS = 3;
const ENOUGH = 2 / 3;

const read = (file) => new TextDecoder().decode(readFileSync(file));
const wordsOf = (text) =>
  (text.toLowerCase().match(/\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu) ?? []).filter(
    (word) => !ARTICLES.has(word),
  );

/** Whether `text` holds an answer's words in a row, whatever the case, the punctuation and the articles. */
export function holdsAnswer(text, answers) {
  const words = ` ${wordsOf(text).join(' ')} `;
  return answers.some((answer) => words.includes(` ${wordsOf(answer).join(' ')} `));
}

export function isRight(reply, answers) {
  const said = new Set(wordsOf(reply));
  const isMostlySaid = (words) =>
    words.length > MAX_EXACT_WORDS && words.filter((word) => said.has(word)).length >= ENOUGH * words.length;
  return holdsAnswer(reply, answers) || answers.map(wordsOf).some(isMostlySaid);
}

/** A fact may be a pair that shows the answer with the text before it, and with the text after it. */
function answersIn(fact) {
  const [before, after, more] = [fact].flat();
  for (let length = more ? 0 : (after?.length ?? 0); length > 0; length--)
    if (before.endsWith(after.slice(0, length))) return [after.slice(0, length)];
  return [fact].flat();
}

function load(folder, asked) {
  const spec = { ...JSON.parse(read(join(folder, 'case.json'))), ...asked };
  const { command, exit_code: exitCode, question = spec.intent, answers = answersIn(spec.facts?.[0] ?? []) } = spec;
  const text = read(join(folder, 'output.txt'));
  if (!question) throw new Error(`${folder} has no question or intent`);
  if (!answers.some((answer) => text.includes(answer))) throw new Error(`${folder} does not hold its answer`);
  return { set: basename(dirname(folder)), name: basename(folder), command, exitCode, question, answers, text };
}

/** `source` is a file of questions, a case's folder, or a folder of cases. */
function casesIn(source) {
  if (statSync(source).isFile())
    return JSON.parse(read(source)).map((asked) => load(resolve(dirname(source), asked.case), asked));
  const folders = [source, ...readdirSync(source).map((name) => join(source, name))];
  return folders.filter((folder) => existsSync(join(folder, 'case.json'))).map((folder) => load(resolve(folder)));
}

/** One from each set in turn, so that the first few are a sample of all. */
export function loadCases(sources) {
  const counts = new Map();
  const turnOf = ({ set }) => counts.set(set, (counts.get(set) ?? 0) + 1).get(set);
  const cases = sources.flatMap(casesIn).map((one) => [turnOf(one), one]);
  return cases.sort(([a], [b]) => a - b).map(([, one]) => one);
}
