// What is known of English, the language of most intents. Other languages are matched by stems and rarity alone.

/** English words that any request may have. They are rare in most output, so they count only beside another term. */
const REQUEST_WORDS = new Set(
  (
    'the and for are was were has have had its this that these those there them they their with from into about than ' +
    'then since but not any all can could should would will does did how why what which where when who whether much ' +
    'many you your our mine please let now out one see look find check show tell need want ' +
    'get got off only also just some each both more most very here been because exactly really still again'
  ).split(' '),
);
/** Words that programmers join to another without a separator, as in `bufsize` and `libssl`. */
export const JOINED_WORDS =
  'lib max min num get set tmp auto size len count name path dir file info stat type mode time'.split(' ');
/** An English word whose base is shorter than a stem, so that its forms have different stems: "ports", "failed". */
const SHORT_BASE = /\b([a-z]{2,3}[a-rt-z])(?:s|ed|ing)\b/gi;
/** A word so short that no stem finds its plural. */
const SHORT_SINGULAR = /\b[a-z]{2}[a-rt-w]\b/gi;
/** An English word whose "y" turns into "i" within the stem: "retry" and "retries", "copy" and "copied". */
const Y_FORM = /\b([a-z]{1,3}[b-df-hj-np-tv-z])(y|ie[ds])\b/gi;
/** Without its "s", "CPUs" is one part. */
const PLURAL_ACRONYM = /\b([A-Z]{2,9})s\b/g;
const MAX_REQUEST_WORD_CHARS = 10;

/** Whether the word that starts at this offset is one that any request may have. */
export function isRequestWordAt(text: string, start: number): boolean {
  const [word] = /^\p{L}*/u.exec(text.slice(start, start + MAX_REQUEST_WORD_CHARS))!;
  return REQUEST_WORDS.has(word.toLowerCase());
}

export const withSingularAcronyms = (text: string): string => text.replace(PLURAL_ACRONYM, '$1');

/** The forms of a text's words that their stems do not find: "port" for "ports", and "retry" for "retries". */
export function otherFormsIn(text: string): string[] {
  const matchesOf = (pattern: RegExp): RegExpExecArray[] =>
    [...text.matchAll(pattern)].filter(({ index }) => !isRequestWordAt(text, index));
  return [
    ...matchesOf(SHORT_BASE).map(([, base]) => base!),
    ...matchesOf(SHORT_SINGULAR).map(([word]) => `${word}s`),
    ...matchesOf(Y_FORM).map(([, base, ending]) => base! + (ending!.length === 1 ? 'ies' : 'y')),
  ];
}
