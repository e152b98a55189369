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

/** Goes before totals that cover only a page of a file, or what was left of some output. */
export const PART_ONLY = 'this part only';

const TOTALLED = ['table', 'JSON Lines'] as const;

/** What holds for all rows or records, shown or not. It marks no cut, so it has a form of its own. */
export function totalsLine(subject: (typeof TOTALLED)[number], facts: string[], isPart = false): string {
  return `[${subject}${isPart ? `, ${PART_ONLY}` : ''}: ${facts.join('; ')}]`;
}

/** `isPartial` says that some lines went uncounted, and `reservation` how the lines may differ. */
export function repeatMarker(count: number, lastLine?: number, isPartial = false, reservation = ''): string {
  if (isPartial) return `  [×${withCommas(count)} alike at least${reservation}]`;
  return `  [×${withCommas(count)} alike${reservation}${lastLine === undefined ? '' : `, last at line ${lastLine}`}]`;
}

/** A search counts the hits that have one text, whichever file they are in. */
export const sameHitsMarker = (count: number): string => `  [×${withCommas(count)} alike, counting all files]`;

/** Runs this long are data and not words, even as the longest hashes and paths go. */
const BLOB = /(?<![\w+/-])[\w+/-]{200,}={0,2}|(?<!\\x..)(?:\\x[\da-f]{2}){50,}/gi;

const MAX_URL_CHARS = 8000;

/** What a run of characters encodes, if it is a blob. */
export function blobKind(run: string): 'hex' | 'base64' | undefined {
  const sample = run.slice(0, 200);
  if (new Set(sample).size < 8) return undefined;
  if (/^(?:[\da-f]+|(?:\\x[\da-f]{2})+)$/i.test(sample)) return 'hex';
  // Words and paths seldom change between cases and digits, while encoded bytes do so all the time.
  const changes = /^[\w+/-]+$/.test(sample) && sample.match(/[a-z][A-Z\d]|[A-Z]\d/g)?.length;
  return changes && changes > sample.length / 9 && /\d/.test(sample) ? 'base64' : undefined;
}

/** A URL is of no use without its signature. */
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
  let done = 0;
  for (const { at, end, chars, what } of omissions.sort((a, b) => a.at - b.at)) {
    marked += text.slice(done, at) + marker(what + counted(chars, 'char'));
    done = end;
  }
  return marked + text.slice(done);
}

/** A smaller cut would break a message, and save little more than its marker costs. */
const WORTHWHILE_CUT = 40;

/** A line as a digest shows it: about `width` characters at most, with blobs named and each cut marked. */
export function clip(given: Excerpt, width: number, wanted?: RegExp): string {
  const line = { text: given.text, cuts: given.cuts };
  if (!line.cuts) line.text = withoutKeys(line.text);
  if (line.text.length < 200 && line.text.length <= width && !line.cuts) return line.text;
  const blobs = [...line.text.matchAll(BLOB)].flatMap(({ 0: run, index: at }) => {
    const kind = !isInUrl(line.text, at) && blobKind(run);
    return kind ? [{ at, end: at + run.length, chars: run.length, what: `${kind}, ` }] : [];
  });
  const named = markOmissions(line, blobs);
  if (named.length <= width + WORTHWHILE_CUT) return named;
  return markOmissions(shorten(line, width, wanted), []);
}

/** So much more of a label is read, lest a secret be known only by its end. */
const MAX_KEY_CHARS = 4000;

/** The start of `text` on one line, in `width` characters at most. It is for labels, such as a command. */
export function oneLineLabel(text: string, width: number): string {
  const flat = withoutKeys(text.slice(0, 4 * width + MAX_KEY_CHARS))
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .toWellFormed();
  return flat.length <= width && text.length <= 4 * width + MAX_KEY_CHARS
    ? flat
    : `${flat.slice(0, endBefore(flat, Math.max(0, Math.min(flat.length, width) - 1)))}…`;
}

/** A pattern for a text that may have invisible characters between its own. */
const spelled = (text: string): string => [...text].join(String.raw`\p{DI}{0,8}`);
/** How Weir's own lines go on after their bracket. A section such as `[table]` is none of them. */
const OPENINGS = [
  String.raw`${spelled('weir')}\b`,
  '…',
  ...TOTALLED.map((name) => String.raw`${spelled(name)}\p{DI}{0,8}[,:]`),
];
const INDENT = String.raw`[^\S\u2028\u2029]{0,200}(?:\p{DI}[^\S\u2028\u2029]{0,8}){0,64}`;
/** Before what Weir would put at the start of a line, or before a line that ends as a counted one does. */
const IMITATION = new RegExp(
  String.raw`(?<=^|[\x85\u2028\u2029])(?=${INDENT}(?:\[\p{DI}{0,8}(?:${OPENINGS.join('|')})|2> ))|^(?=[\s\S]*\[×)`,
  'giu',
);

/** Input that looks like Weir's header, markers or marks is shown as a quotation, so that it cannot pass for them. */
export function quoteImitation(text: string): string {
  return text.includes('[') || text.includes('2> ') ? text.replace(IMITATION, '> ') : text;
}
