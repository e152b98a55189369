// What is known of English, the language of most intents. Other languages are matched by stems and rarity alone.

/** English words that any request may have. They are rare in most output, so they count only beside another term. */
const REQUEST_WORDS = new Set(
  (
    'the and for are was were has have had its this that these those there them they their with from into about than ' +
    'then since but not any all can could should would will does did how why what which where when who whether much ' +
    'many you your our mine please let now out one see look find check show tell need want ' +
    'get got off only also just some each both more most very here been because exactly really still again ' +
    'before after while until without within between through over under during along around across against among back ' +
    'already always never ever yet even too else rather instead though although unless whereas maybe might must may ' +
    'anything something everything nothing anyone someone anywhere somewhere another other others such same own few ' +
    'being doing done going goes went come comes came isn aren wasn weren doesn didn don won hasn haven couldn shouldn ' +
    'seem seems know think sure way ways thing things put take takes took give gives gets getting wants needs says ' +
    'said asked asks itself myself ones actually currently probably apparently suddenly anymore whatever'
  ).split(' '),
);
/** Two letters are a name, as `qs` and `jq` are, unless they are a word or could be a part of a hex id. */
const SHORT_NON_NAME =
  /^(?:\w|\d\w|\w\d|[a-f]{2}|a[mnst]|by|do|go|he|i[dfnst]|ll|m[ey]|no|o[fknr]|re|so|to|u[ps]|ve|vs|we)$/;
/** Words that programmers join to another without a separator, as in `bufsize` and `libssl`. */
export const JOINED_WORDS =
  'lib max min num get set tmp auto size len count name path dir file info stat type mode time'.split(' ');
/** Words whose forms differ within the letters of a stem, and how to make the other form. */
const OTHER_FORMS: [word: RegExp, replacement: string][] = [
  [/\b([a-z]{2,3}[a-rt-z])(?:s|ed|ing)\b/gi, '$1'],
  [/\b([a-z]{2}[a-rt-w])\b/gi, '$1s'],
  [/\b([a-z]{1,3}[b-df-hj-np-tv-z])y\b/gi, '$1ies'],
  [/\b([a-z]{1,3}[b-df-hj-np-tv-z])ie[ds]\b/gi, '$1y'],
];
/** Without its "s", "CPUs" is one part. */
const PLURAL_ACRONYM = /\b([A-Z]{2,9})s\b/g;
const MAX_REQUEST_WORD_CHARS = 10;

/** Whether the word that starts at this offset is one that any request may have. */
export function isRequestWordAt(text: string, start: number): boolean {
  const [word] = /^\p{L}*/u.exec(text.slice(start, start + MAX_REQUEST_WORD_CHARS))!;
  return REQUEST_WORDS.has(word.toLowerCase());
}

/** Whether a word in lower case is so short that it would match by chance. */
export const isTooShort = (word: string): boolean => SHORT_NON_NAME.test(word);

export const withSingularAcronyms = (text: string): string => text.replace(PLURAL_ACRONYM, '$1');

/** The forms of a text's words that their stems do not find: "port" for "ports", and "retry" for "retries". */
export function otherFormsIn(text: string): [word: string, form: string][] {
  return OTHER_FORMS.flatMap(([pattern, replacement]) =>
    [...text.matchAll(pattern)]
      .filter(({ index }) => !isRequestWordAt(text, index))
      .map(([word]): [string, string] => [word, word.replace(pattern, replacement)]),
  );
}
