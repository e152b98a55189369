// Finds what a reply names that the model was not sent. It cannot tell whether true names are put together truly.

/** Other scripts are left out, since some put no space between a word and a name. */
const WORD = /[\w\u00c0-\u024f$@~%#?&=+./:\\-]+/g;
const NUMBER = /\d+(?:[.:]\d+)*/g;
const NAME_CHARACTER = /[\w\u00c0-\u024f]/;
const LIST_NUMBER = /^ {0,8}\d{1,2}[.)] /gm;
/** A number with its sign or unit, such as `812ms`, `~5%` or `10-second`. The unit may be spelled another way. */
const QUANTITY = /^[$~#+-]?\d[\d.:]{0,40}(?:%|[a-z]{1,2}|[kmgt]ib|-[a-z]{1,12})?$/i;
/** The header's sizes and the markers' line numbers, which a small model passes off as facts of the output. */
const OWN_NUMBERS = /^\[(?:weir: [^·\]\n]{0,100}|… lines? [\d-]{1,40}\])/gm;
const EVERYDAY = new Set(['e.g', 'i.e', 'and/or', 'i/o', 'n/a']);

/** From three up: "one" and "two" serve as pronouns more often than as facts. */
const NUMBER_WORDS = new Map<string, number>([
  ...'three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'
    .split(' ')
    .map((word, at) => [word, at + 3] as const),
  ...'twenty thirty forty fifty sixty seventy eighty ninety hundred'
    .split(' ')
    .map((word, at) => [word, 10 * (at + 2)] as const),
]);

/** The first match says what a word is. A word that matches none is plain language. */
const NAMES: [RegExp, string][] = [
  [/:\/\/|^www\./, 'a URL'],
  [/[/\\]/, 'a path'],
  [/[\d_@=]|\w[.:]{1,2}\w|^\.\w|^--?[a-z]|[a-z][A-Z]|[A-Z]{5}/, 'an identifier'],
];

const withoutSeparators = (text: string): string => text.replace(/(?<=\d),(?=\d{3}(?!\d))/g, '');

/** Without the punctuation and Markdown emphasis around each. */
const wordsOf = (text: string): string[] =>
  (text.match(WORD) ?? []).map((word) => word.replace(/[.:?/-]{1,4}$/, '').replace(/^(_{1,2})([^_]+)\1$/, '$2'));

/** Whether `name` stands in `text` as a whole, and not as a piece of a longer name. */
function holds(text: string, name: string): boolean {
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    const startsClear = !NAME_CHARACTER.test(name[0]!) || !NAME_CHARACTER.test(text[at - 1] ?? '');
    if (startsClear && !NAME_CHARACTER.test(text[at + name.length] ?? '')) return true;
  }
  return false;
}

/** What sort of thing `reply` names that is not in `digest`, if any. */
export function invention(reply: string, digest: string): string | undefined {
  const sent = withoutSeparators(digest.replace(OWN_NUMBERS, ''));
  const sentLower = sent.toLowerCase();
  const numbers = new Set(sent.match(NUMBER));
  const isSent = (name: string): boolean =>
    // A sentence starts with a capital, and a version may gain a "v".
    holds(sent, name) || holds(sent, name[0]!.toLowerCase() + name.slice(1)) || numbers.has(name.replace(/^v/, ''));

  function check(word: string, isCode: boolean): string | undefined {
    const lower = word.toLowerCase();
    if (!NAME_CHARACTER.test(word) || EVERYDAY.has(lower)) return undefined;
    if (QUANTITY.test(word)) return word.match(NUMBER)!.every((number) => numbers.has(number)) ? undefined : 'a number';
    const value = NUMBER_WORDS.get(lower.split('-')[0]!);
    if (value) return numbers.has(String(value)) || holds(sentLower, lower) ? undefined : 'a number';
    const sort = NAMES.find(([pattern]) => pattern.test(word))?.[1] ?? (isCode ? 'an identifier' : undefined);
    if (!sort || isSent(word)) return undefined;
    // A plain ending on a name, as in "JSON5-based".
    const stem = sort === 'an identifier' && !isCode && /^(\w{1,60})-[a-z]{1,20}$/.exec(word)?.[1];
    return stem ? check(stem, false) : sort;
  }

  const parts = withoutSeparators(reply.replace(LIST_NUMBER, '')).split(/`+/);
  return parts.flatMap((part, at) => wordsOf(part).map((word) => check(word, at % 2 === 1))).find(Boolean);
}
