// A host redacts secrets after Weir has cut the text, and recognises them by their labels and prefixes. So a cut must
// never separate a secret from its label. Private keys span lines, so Weir hides those itself.

/** How far from a cut the start or the end of a secret is looked for. Signed tokens run to a few thousand. */
const MAX_SECRET_CHARS = 4000;
/** A longer run of characters is a token only if it has separators. Otherwise it is data, which may be cut anywhere. */
const MAX_WORD_CHARS = 200;

/** How many characters before a cut a value's label may be, not counting the token that the cut falls in. */
const MAX_LABEL_DISTANCE = 400;

/** Words that mark the value after them as a secret, wherever they are in its name. */
const SURE_LABELS = 'token|secret|passw|credential|bearer|cookie|jwt';
const LABELS = `key|auth|${SURE_LABELS}`;
/** Anything in a line that a secret may follow: a label, or the start of a URL. */
export const SECRET_LABEL = new RegExp(`${LABELS}|://`, 'i');
/** The name of a field that holds a secret. Fields called `key` or `author` are common, and hold none. */
export const SECRET_FIELD = new RegExp(`[a-z_-]key|key.?material|auth(?!or)|authoriz|${SURE_LABELS}`, 'i');
const TOKEN_CHAR = /[\w+=.%~:@-]/;
/** A value after a name that marks it as secret, and the user's part of a URL. */
const LABELLED = new RegExp(
  String.raw`(?:${LABELS})[\w.-]{0,50}[\\"']{0,2}[\t ]{0,40}[:=][\t ]{0,40}(?:\\?"[^"]{0,4000}"?|(?:[a-z][\w.+-]{0,30} {1,8})?[^\s"]{1,4000})|[a-z]{2,12}(?:\+srv)?:\/\/[^\s/@]{1,500}@[^\s/]{0,80}`,
  'gi',
);
/** A value is labelled by the whole of its name, as in `DB_PASSWORD` and `"apiKey"`. */
const NAME_CHAR = /[\w."\\-]/;

/** Which characters of ASCII a pattern matches. */
const asciiTable = (pattern: RegExp): boolean[] =>
  Array.from({ length: 128 }, (_, code) => pattern.test(String.fromCharCode(code)));
const [IN_TOKEN, IN_NAME] = [asciiTable(TOKEN_CHAR), asciiTable(NAME_CHAR)];

function expandRange(text: string, from: number, to: number, isAllowed: boolean[]): [number, number] {
  const [minFrom, maxTo] = [Math.max(0, from - MAX_SECRET_CHARS), Math.min(text.length, to + MAX_SECRET_CHARS)];
  while (from > minFrom && isAllowed[text.charCodeAt(from - 1)]) from--;
  while (to < maxTo && isAllowed[text.charCodeAt(to)]) to++;
  return [from, to];
}

/** The range around `at` that must be kept whole or cut whole. It is empty where a cut does no harm. */
export function unsplittable(text: string, at: number): [number, number] {
  let [from, to] = expandRange(text, at, at, IN_TOKEN);
  const isData =
    to - from >= MAX_SECRET_CHARS || (to - from > MAX_WORD_CHARS && !/\w[._-]\w/.test(text.slice(from, to)));
  if (from === at || to === at || isData) from = to = at;
  const offset = Math.max(0, Math.min(from, at - MAX_LABEL_DISTANCE) - MAX_LABEL_DISTANCE / 4);
  if (!SECRET_LABEL.test(text.slice(offset, to + MAX_LABEL_DISTANCE / 4))) return [from, to];
  for (const { 0: found, index } of text.slice(offset, at + MAX_SECRET_CHARS).matchAll(LABELLED)) {
    const [start] = expandRange(text, offset + index, text.length, IN_NAME);
    const end = offset + index + found.length;
    if (start >= at) break;
    if (end > at) [from, to] = [Math.min(from, start), Math.max(to, end)];
  }
  return [from, to];
}

export const KEY_WORDS = 'PRIVATE KEY';
const BEGIN = /-----BEGIN[A-Z ]{0,40}PRIVATE KEY(?: BLOCK)?-----/;
const END = /-----END[A-Z ]{0,40}PRIVATE KEY(?: BLOCK)?-----/;
const INLINE_KEY = new RegExp(
  String.raw`(${BEGIN.source})(?:\s|\\{1,2}[nr]|(?:Proc-Type|DEK-Info): [\w,-]{1,80}){0,12}(?:\[\u2026 private key\]|[\w+/]{40})` +
    String.raw`(?:(?:\s|\\{1,2}[nr]){0,12}[\w+/=]{16,80}){0,400}(?:[\s\w+/=\\]{0,40}${END.source}|[\w+/=]{0,16})`,
  'g',
);

/** Replaces each private key inside a text, such as a JSON string, with a marker. */
export function withoutKeys(text: string): string {
  return text.includes(KEY_WORDS) ? text.replace(INLINE_KEY, '$1[… private key]') : text;
}

/** A line of a key, behind any time, tag or line number, and within any quotes of a program's source. */
const KEY_LINE =
  /(?:[\w+/]{32}[\w+/=]{0,48}|(?:Proc-Type|DEK-Info|Version|Comment): .{1,80})(?:\\n)?["'`]?[ +,;\\]{0,4}$/;
/** The last line of a key may be of any length. */
const LAST_KEY_LINE = /(?:^|[^\w+/])(?:[a-z\d+/]{4}){0,8}[a-z\d+/]{2}[a-z\d+/=]{2}(?:\\n)?["'`]?[ +,;\\]{0,4}$/i;
const CHECKED_END_CHARS = 200;

/**
 * Tracks which lines of a stream belong to a private key. The key's BEGIN line is not one, so that it stays visible.
 */
export class KeyBlocks {
  private stage: 'outside' | 'begun' | 'inside' | 'ending' = 'outside';

  get isOpen(): boolean {
    return this.stage !== 'outside';
  }

  holds(text: string): boolean {
    const { stage } = this;
    const end = text.slice(-CHECKED_END_CHARS);
    this.stage = BEGIN.test(end) && !END.test(end) ? 'begun' : 'outside';
    if (stage === 'outside' || this.stage === 'begun') return false;
    if (END.test(text)) return stage !== 'begun';
    const isBlank = !/[a-z]/i.test(end) && stage !== 'ending';
    if (KEY_LINE.test(end)) this.stage = 'inside';
    else if (isBlank && !/\w{4}/.test(end)) this.stage = stage;
    else if (stage === 'inside' && LAST_KEY_LINE.test(end) && !/[a-z]{2} [a-z]/i.test(end)) this.stage = 'ending';
    return this.stage === 'inside' || this.stage === 'ending';
  }
}
