// Detects invented facts: numbers, paths, URLs and identifiers in a reply that were not in the text sent to the model.
// It cannot detect a false statement that is made of real names.
import { withoutOwnNumbers } from '../digest/parse-markers.js';

/** Only Latin letters, since some other scripts put no space between a word and a name. */
const WORD = /[\w\u00c0-\u024f$@~%#?&=+./:\\-]+/g;
const NUMBER = /\d+(?:[.:]\d+)*/g;
const NAME_CHARACTER = /[\w\u00c0-\u024f]/;
const LIST_NUMBER = /^ {0,8}\d{1,2}[.)] /gm;
/** A number with its sign or unit, such as `812ms`, `~5%` or `10-second`. The unit may be spelled another way. */
const QUANTITY = /^[$~#+-]?\d[\d.:]{0,40}(?:%|[a-z]{1,2}|[kmgt]ib|-[a-z]{1,12})?$/i;
const COMMON_ABBREVIATIONS = new Set(['e.g', 'i.e', 'and/or', 'i/o', 'n/a']);

/** From three up: "one" and "two" serve as pronouns more often than as facts. */
const NUMBER_WORDS = new Map<string, number>([
  ...'three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'
    .split(' ')
    .map((word, index) => [word, index + 3] as const),
  ...'twenty thirty forty fifty sixty seventy eighty ninety hundred'
    .split(' ')
    .map((word, index) => [word, 10 * (index + 2)] as const),
]);

/** The first pattern that matches gives a word's category. A word that matches none is plain language. */
const NAME_CATEGORIES: [RegExp, string][] = [
  [/:\/\/|^www\./, 'a URL'],
  [/[/\\]/, 'a path'],
  [/[\d_@=]|\w[.:]{1,2}\w|^\.\w|^--?[a-z]|[a-z][A-Z]|[A-Z]{5}/, 'an identifier'],
];

const withoutThousandsCommas = (text: string): string => text.replace(/(?<=\d),(?=\d{3}(?!\d))/g, '');

/** The words of a text, without the punctuation and Markdown emphasis around them. */
const wordsOf = (text: string): string[] =>
  (text.match(WORD) ?? []).map((word) => word.replace(/[.:?/-]{1,4}$/, '').replace(/^(_{1,2})([^_]+)\1$/, '$2'));

/** Whether `name` occurs in `text` as a whole word, and not only inside a longer name. */
function containsWord(text: string, name: string): boolean {
  for (let index = text.indexOf(name); index >= 0; index = text.indexOf(name, index + 1)) {
    const startsAtBoundary = !NAME_CHARACTER.test(name[0]!) || !NAME_CHARACTER.test(text[index - 1] ?? '');
    if (startsAtBoundary && !NAME_CHARACTER.test(text[index + name.length] ?? '')) return true;
  }
  return false;
}

/** Returns the category of the first thing that `reply` names and `digest` lacks, such as "a path". */
export function findInvention(reply: string, digest: string): string | undefined {
  // A small model may mistake Weir's own numbers for facts of the output.
  const sent = withoutThousandsCommas(withoutOwnNumbers(digest));
  const sentLower = sent.toLowerCase();
  const numbers = new Set(sent.match(NUMBER));
  const isSent = (name: string): boolean =>
    // A sentence starts with a capital, and a version may gain a "v".
    containsWord(sent, name) ||
    containsWord(sent, name[0]!.toLowerCase() + name.slice(1)) ||
    numbers.has(name.replace(/^v/, ''));

  function checkWord(word: string, isCode: boolean): string | undefined {
    const lower = word.toLowerCase();
    if (!NAME_CHARACTER.test(word) || COMMON_ABBREVIATIONS.has(lower)) return undefined;
    if (QUANTITY.test(word)) return word.match(NUMBER)!.every((number) => numbers.has(number)) ? undefined : 'a number';
    const value = NUMBER_WORDS.get(lower.split('-')[0]!);
    if (value) return numbers.has(String(value)) || containsWord(sentLower, lower) ? undefined : 'a number';
    const category =
      NAME_CATEGORIES.find(([pattern]) => pattern.test(word))?.[1] ?? (isCode ? 'an identifier' : undefined);
    if (!category || isSent(word)) return undefined;
    // A name may have an ordinary word attached, as in "JSON5-based".
    const stem = category === 'an identifier' && !isCode && /^(\w{1,60})-[a-z]{1,20}$/.exec(word)?.[1];
    return stem ? checkWord(stem, false) : category;
  }

  const parts = withoutThousandsCommas(reply.replace(LIST_NUMBER, '')).split(/`+/);
  return parts.flatMap((part, index) => wordsOf(part).map((word) => checkWord(word, index % 2 === 1))).find(Boolean);
}
