// The text that Weir adds to a digest (markers, counts and labels), and the clipping of long lines.
import { withoutKeys } from '../input/secrets.js';
import { endBefore, type Excerpt, shorten } from '../input/text.js';

/** 34623 as 34,623. `toLocaleString` would load locale data, which takes longer than the rest of a small run. */
export function withCommas(count: number): string {
  const digits = String(count);
  return digits.length <= 3 ? digits : `${withCommas(Math.floor(count / 1000))},${digits.slice(-3)}`;
}

/** "1 line", "1,200 lines". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${withCommas(count)} ${count === 1 ? noun : plural}`;
}

export const STDERR_MARK = '2> ';

/** Every marker of something left out has this form. */
export function marker(what: string): string {
  return `[… ${what}]`;
}

export function gapMarker(first: number, last: number): string {
  return marker(first === last ? `line ${first}` : `lines ${first}-${last}`);
}

/** Goes before totals that cover only a page of a file, or output that was already cut. */
export const PART_ONLY = 'this part only';
export const SHORTENED_PADDING = 'separators and padding shortened';

const TOTALS_SUBJECTS = ['table', 'JSON Lines'] as const;

/** A line of facts about all rows or records, shown or not. It marks no cut, so it does not start with `[…`. */
export function totalsLine(subject: (typeof TOTALS_SUBJECTS)[number], facts: string[], isPart = false): string {
  return `[${subject}${isPart ? `, ${PART_ONLY}` : ''}: ${facts.join('; ')}]`;
}

/**
 * The count after a line that repeats. `isPartial` says that some lines went uncounted, and `caveat` how the lines may
 * differ.
 */
export function repeatMarker(count: number, lastLine?: number, isPartial = false, caveat = ''): string {
  if (isPartial) return `  [×${withCommas(count)} alike at least${caveat}]`;
  return `  [×${withCommas(count)} alike${caveat}${lastLine === undefined ? '' : `, last at line ${lastLine}`}]`;
}

/** A search counts the hits that have one text, whichever file they are in. */
export const sameHitsMarker = (count: number): string => `  [×${withCommas(count)} alike, across all files]`;

/** A run of encoded data. It is longer than any word, hash or path. */
const BLOB = /(?<![\w+/-])[\w+/-]{200,}={0,2}|(?<!\\x..)(?:\\x[\da-f]{2}){50,}/gi;

const MIN_BLOB_CHARS = 200;
/** A run of fewer distinct characters is padding or a separator. */
const MIN_BLOB_ALPHABET = 8;
/** Base64 changes between cases and digits more often than once in this many characters. */
const BASE64_CHARS_PER_CHANGE = 9;
const MAX_URL_CHARS = 8000;

/** What a run of characters encodes, if it is a blob. */
export function blobKind(run: string): 'hex' | 'base64' | undefined {
  const sample = run.slice(0, MIN_BLOB_CHARS);
  if (new Set(sample).size < MIN_BLOB_ALPHABET) return undefined;
  if (/^(?:[\da-f]+|(?:\\x[\da-f]{2})+)$/i.test(sample)) return 'hex';
  // Words and paths seldom change between cases and digits, while encoded bytes do so all the time.
  const changes = /^[\w+/-]+$/.test(sample) && sample.match(/[a-z][A-Z\d]|[A-Z]\d/g)?.length;
  return changes && changes > sample.length / BASE64_CHARS_PER_CHANGE && /\d/.test(sample) ? 'base64' : undefined;
}

/** Whether an offset lies in a URL. A blob there is kept, since a signed URL is useless without its signature. */
function isInUrl(text: string, at: number): boolean {
  const scheme = text.lastIndexOf('://', at);
  return scheme >= 0 && at - scheme < MAX_URL_CHARS && !/[\s"'<>]/.test(text.slice(scheme, at));
}

interface Omission {
  at: number;
  end: number;
  chars: number;
  what: string;
}

function markOmissions({ text, cuts = [] }: Excerpt, blobs: Omission[]): string {
  const omissions = [...blobs];
  for (const { at, chars } of cuts) {
    const blob = blobs.find((candidate) => candidate.at <= at && at <= candidate.end);
    if (blob) blob.chars += chars;
    else omissions.push({ at, end: at, chars, what: '' });
  }
  let marked = '';
  let offset = 0;
  for (const { at, end, chars, what } of omissions.sort((a, b) => a.at - b.at)) {
    marked += text.slice(offset, at) + marker(what + counted(chars, 'char'));
    offset = end;
  }
  return marked + text.slice(offset);
}

/** A smaller cut would break a message, and save little more than its marker costs. */
const MIN_CUT_CHARS = 40;

/** A line as a digest shows it: about `width` characters at most, with blobs named and each cut marked. */
export function clip(excerpt: Excerpt, width: number, wanted?: RegExp): string {
  const line = { text: excerpt.text, cuts: excerpt.cuts };
  if (!line.cuts) line.text = withoutKeys(line.text);
  if (line.text.length < MIN_BLOB_CHARS && line.text.length <= width && !line.cuts) return line.text;
  const blobs = [...line.text.matchAll(BLOB)].flatMap(({ 0: run, index: at }) => {
    const kind = !isInUrl(line.text, at) && blobKind(run);
    return kind ? [{ at, end: at + run.length, chars: run.length, what: `${kind}, ` }] : [];
  });
  const marked = markOmissions(line, blobs);
  if (marked.length <= width + MIN_CUT_CHARS) return marked;
  return markOmissions(shorten(line, width, wanted), []);
}

/** This many more characters of a label are read, since a private key may be recognisable only by its end. */
const MAX_KEY_CHARS = 4000;
/** Runs of white space shrink to one space, so more of a label is read than is shown. */
const READ_CHARS_PER_SHOWN = 4;

/** The start of `text` on one line, in `width` characters at most. It is for labels, such as a command. */
export function oneLineLabel(text: string, width: number): string {
  const readChars = READ_CHARS_PER_SHOWN * width + MAX_KEY_CHARS;
  const flat = withoutKeys(text.slice(0, readChars))
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .toWellFormed();
  return flat.length <= width && text.length <= readChars
    ? flat
    : `${flat.slice(0, endBefore(flat, Math.max(0, Math.min(flat.length, width) - 1)))}…`;
}

/** A pattern for a text that may have invisible characters between its own. */
const withInvisibles = (text: string): string => [...text].join(String.raw`\p{DI}{0,8}`);
/** What follows the opening bracket in Weir's own lines. A section name such as `[table]` matches none of these. */
const OPENINGS = [
  String.raw`${withInvisibles('weir')}\b`,
  '…',
  ...TOTALS_SUBJECTS.map((name) => String.raw`${withInvisibles(name)}\p{DI}{0,8}[,:]`),
];
const INDENT = String.raw`[^\S\u2028\u2029]{0,200}(?:\p{DI}[^\S\u2028\u2029]{0,8}){0,64}`;
/**
 * Matches the position before text that starts like one of Weir's own lines, or before a line with a count such as
 * `[×3`.
 */
const IMITATION = new RegExp(
  String.raw`(?<=^|[\x85\u2028\u2029])(?=${INDENT}(?:\[\p{DI}{0,8}(?:${OPENINGS.join('|')})|2> ))|^(?=[\s\S]*\[\xd7)`,
  'giu',
);

/** Input that looks like Weir's header, markers or marks is shown as a quotation, so that it cannot pass for them. */
export function quoteImitation(text: string): string {
  return text.includes('[') || text.includes('2> ') ? text.replace(IMITATION, '> ') : text;
}
