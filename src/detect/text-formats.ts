// Whether the first lines of some output are a diff, a git log or status, a search, a listing, source code or prose.
// Each test is strict, because the log reader does well enough on anything.
import { DiffParser } from '../readers/repo/diff/parser.js';
import {
  COMMIT,
  COMMIT_FIELD,
  GRAPH_ONLY,
  HASH,
  ONE_LINE,
  SHORT_ROW,
  STATUS_START,
} from '../readers/repo/git/syntax.js';
import {
  COUNT_ROW,
  parseAmountRow,
  FOLDER_HEADING,
  isSpacedPath,
  LONG_ROW,
  PLAIN_PATH,
  STAT_ROW,
  TREE_ROOT,
  TREE_ROW,
} from '../readers/repo/listing/syntax.js';
import { endOfTag } from '../signals/prefix.js';
import {
  FENCE,
  HEADING,
  MANUAL_START,
  MANUAL_START_LINES,
  OPTION,
  UNDERLINE,
} from '../readers/document/prose/syntax.js';
import type { Sample } from '../readers/sample.js';
import {
  BARE_HIT,
  CONTEXT_ROW,
  HEADED_ROW,
  HEADING as FILE_HEADING,
  NUMBERED_HIT,
} from '../readers/repo/search/syntax.js';
import { CLOSER, COMMENT, declaredIn, IMPORT, signatureIn } from '../readers/document/source/syntax.js';
import { isToolOutput } from '../readers/document/tool-output.js';

/** How far down the first commit of a git log may be. */
const COMMIT_SEARCH_LINES = { expected: 40, otherwise: 3 };
const MAX_FORMATTER_MESSAGES = 4;
const MIN_LISTING_LINES = 10;
const MAX_PATH_CHARS = 300;
const MIN_DECLARATIONS = 3;
const MIN_MANUAL_OPTIONS = 5;
/** Prose has a blank line at least this often, on average. */
const MAX_PARAGRAPH_LINES = 15;
/** The share of lines that must be sentences. Headings are evidence too, and more so if one comes first. */
const MIN_SENTENCE_SHARE = { plain: 0.7, headed: 0.25, titled: 0.1 };

/** `isExpected` is set when the command suggests this kind, which lowers the share of lines that must fit. */
export type FormatTest = (sample: Sample, isExpected: boolean) => boolean;

/** Whether at least this share of the lines pass. It stops as soon as too many have failed. */
function hasShare(lines: string[], share: number, passes: (text: string, at: number) => boolean): boolean {
  let allowedFailures = lines.length * (1 - share);
  for (const [at, text] of lines.entries()) {
    if (!passes(text, at)) allowedFailures--;
    if (allowedFailures < 0) return false;
  }
  return lines.length > 0;
}

export const isDiff: FormatTest = ({ all }, isExpected) => {
  if (!all.some((text) => /^(?:@@|diff -|[<>] )/.test(text))) return false;
  const parser = new DiffParser();
  const parts = all.map((text) => parser.read(text));
  if (!parts.includes('hunk') && !parts.includes('about')) return false;
  const isCommitText = (text: string): boolean => /^(?: |$|commit )/.test(text) || COMMIT_FIELD.test(text);
  return isExpected || hasShare(all, 0.6, (text, at) => parts[at] !== 'other' || isCommitText(text));
};

/** Whether the lines between diffs say more than a formatter does of each file. */
export function hasOutputBesideDiffs(lines: string[]): boolean {
  const parser = new DiffParser();
  const others = lines.filter((text) => parser.read(text) === 'other');
  return new Set(others.flatMap((text) => /^\W{0,8}[a-z]+/i.exec(text) ?? [])).size > MAX_FORMATTER_MESSAGES;
}

export const isGitLog: FormatTest = ({ lines }, isExpected) => {
  const starts = lines.slice(0, isExpected ? COMMIT_SEARCH_LINES.expected : COMMIT_SEARCH_LINES.otherwise);
  if (starts.some((text, at) => COMMIT.test(text) && COMMIT_FIELD.test(lines[at + 1] ?? ''))) return true;
  if (isExpected) return starts.some((text) => ONE_LINE.test(text)) || hasShare(starts, 0.9, (text) => HASH.test(text));
  // Logs have ids and times at the start of their lines too, but those repeat or are all digits. An arrow or a
  // bar starts no subject.
  const hashes = lines.map((text) => /^[ */\\|]{0,60}([\da-f]{7,12}) [^\d<=>|-]/.exec(text)?.[1]);
  const isNew = (at: number): boolean => hashes[at]?.slice(0, 4) !== hashes[at - 1]?.slice(0, 4);
  // A table of containers has hashes too, under a header.
  return (
    hashes[0] !== undefined && hasShare(lines, 0.95, (text, at) => (hashes[at] ? isNew(at) : GRAPH_ONLY.test(text)))
  );
};

export const isGitStatus: FormatTest = ({ lines }, isExpected) =>
  (STATUS_START.test(lines[0] ?? '') && hasShare(lines, 0.5, (text) => text.startsWith('\t'))) ||
  hasShare(
    lines,
    isExpected ? 0.3 : 0.9,
    (text) => (isExpected && text.startsWith('\t')) || isShortRow(text, isExpected),
  );

function isShortRow(text: string, isExpected: boolean): boolean {
  const row = text.startsWith('  ') ? null : SHORT_ROW.exec(text);
  return row !== null && (isExpected || /^(?:\S{1,500}(?:(?: -> |\t)\S{1,500})?|".{1,500}")$/.test(row[3]!));
}

/** Compilers and linters print `path:12: message`, which is not a search. */
const DIAGNOSTIC = /^ \S|^\d{1,5}: /;

/** A last column of figures, as in a report on each function of some files. */
const ENDS_IN_FIGURE = /(?:\t| {2})\d[\d.]{0,20}%?$/;

const STARTS_WITH_TIME = /^(?:\d\d:\d\d:\d\d|\d{2,4}-\d\d[ -]\d)/;

export const isSearch: FormatTest = ({ lines }, isExpected) => {
  if (hasShare(lines, 0.9, (text) => COUNT_ROW.test(text))) return false;
  if (!isExpected && hasShare(lines, 0.9, (text) => ENDS_IN_FIGURE.test(text))) return false;
  const isHeaded = (at: number): boolean => FILE_HEADING.test(lines[at]!) && HEADED_ROW.test(lines[at + 1] ?? '');
  const startsHeaded = lines.length > 0 && isHeaded(0) && /[./]/.test(lines[0]!);
  const isHit = (text: string): boolean => {
    if ((isExpected || startsHeaded) && HEADED_ROW.test(text) && !STARTS_WITH_TIME.test(text)) return true;
    const hit = NUMBERED_HIT.exec(text) ?? BARE_HIT.exec(text);
    if (!hit) return false;
    return isExpected ? !/^[[\d]|: /.test(hit[1]!) || BARE_HIT.test(text) : isUnambiguousHit(text, hit);
  };
  const isContext = (text: string): boolean => /^[^\s:]{1,500}\.\w{1,8}-\d/.test(text) && CONTEXT_ROW.test(text);
  const isSearchLine = (text: string, at: number): boolean =>
    isHit(text) || text === '--' || isHeaded(at) || isContext(text);
  return hasShare(lines, isExpected ? 0.5 : 0.9, isSearchLine) && lines.some(isHit);
};

function isUnambiguousHit(text: string, hit: RegExpExecArray): boolean {
  const isPath = /^[\w./@-]{0,500}\.[a-z]\w{0,7}$|^\.?[\w./@-]{0,500}\/\w{1,80}$/i.test(hit[1]!);
  const rest = text.slice(hit[0].length);
  return isPath && !DIAGNOSTIC.test(rest) && !rest.startsWith(':') && endOfTag(text, 0) === 0;
}

/** The end of a row in a drawn tree that names a file, and not a package, a class or a process. */
const FILE_IN_TREE = /[─-] [\w.-]{1,200}\.[a-z]\w{0,4}$/;

export const isListing: FormatTest = ({ lines }, isExpected) => {
  const hasFolders = FOLDER_HEADING.test(lines[0] ?? '') && /^[./]|\//.test(lines[0]!);
  const isFileTree =
    isExpected || (TREE_ROOT.test(lines[0] ?? '') && hasShare(lines, 0.4, (text) => FILE_IN_TREE.test(text)));
  const isName = (text: string): boolean =>
    PLAIN_PATH.test(text)
      ? isExpected ||
        hasFolders ||
        (text.length < MAX_PATH_CHARS && /\/|\.\w{1,5}$/.test(text) && !/[+,;="]/.test(text))
      : isExpected && isSpacedPath(text);
  const isSizeOrCountRow = (text: string): boolean =>
    (isExpected || /\t[^\s/]{0,200}\//.test(text)) && parseAmountRow(text) !== undefined;
  const isRow = (text: string): boolean =>
    isName(text) ||
    isSizeOrCountRow(text) ||
    (isFileTree && TREE_ROW.test(text)) ||
    [FOLDER_HEADING, /^total \d/, LONG_ROW, STAT_ROW].some((row) => row.test(text));
  return (isExpected || lines.length >= MIN_LISTING_LINES) && hasShare(lines, isExpected ? 0.5 : 0.9, isRow);
};

/** Fences and links at the margin, under a heading. Code has them only inside comments. */
function hasMarkdown(lines: string[]): boolean {
  const marks = lines.filter((text) => text.startsWith('```') || (text.includes('](') && /^[!A-Z[]|^[*-] /.test(text)));
  return marks.length >= 2 && lines.some((text) => text.startsWith('## ') || /^(?:# \w|={3,}$|-{3,}$)/.test(text));
}

export function isSource(lines: string[]): boolean {
  if (lines[0]?.startsWith('#!/')) return true;
  if (hasMarkdown(lines)) return false;
  if (!hasShare(lines, 0.2, (text) => /^(?:[\t #*/]|import )|[,:;{}]$/.test(text))) return false;
  if (isToolOutput(lines[0]!)) return false;
  const code = lines.map((text) => text.trim());
  const isDeclaration = (text: string): boolean =>
    IMPORT.test(text) ||
    declaredIn(text) !== undefined ||
    // Code behind a column of figures is a report about that code.
    (text.endsWith('{') && !/^\d/.test(text) && signatureIn(text) !== undefined);
  const looksLikeCode = (text: string): boolean =>
    /[(,:;[{]$| = /.test(text) || COMMENT.test(text) || CLOSER.test(text);
  // The costly tests come last, since most input is a log.
  const isCode =
    code[0]!.startsWith('/*') ||
    (code[0]!.startsWith('"""')
      ? code.some(isDeclaration)
      : hasShare(code, 0.35, (text) => looksLikeCode(text) || IMPORT.test(text)) &&
        code.filter(isDeclaration).length >= MIN_DECLARATIONS);
  return isCode && !lines.some(isToolOutput);
}

const SENTENCE = /(?:[a-z]{2,20}[,.]? ){5}|[\u3040-\u9fff]{12}|(?:[\u00c0-\u052f]{2,20},? ){4}/;

function isManual(lines: string[]): boolean {
  const start = lines.slice(0, MANUAL_START_LINES).find((text) => MANUAL_START.test(text));
  // A program also prints a line of usage when it refuses to run.
  const isUsageAlone = (): boolean =>
    /usage:/i.test(start!) && lines.filter((text) => OPTION.test(text)).length < MIN_MANUAL_OPTIONS;
  return start !== undefined && !isUsageAlone() && !lines.some(isToolOutput);
}

function outsideFences(lines: string[]): string[] {
  const outside: string[] = [];
  let isInFence = false;
  for (const text of lines) {
    if (FENCE.test(text)) isInFence = !isInFence;
    else if (!isInFence) outside.push(text);
  }
  return outside;
}

export function isProse({ all, lines: nonBlank }: Sample): boolean {
  if (isManual(nonBlank)) return true;
  if (!all.includes('')) return false;
  const outside = outsideFences(all);
  const lines = outside.filter((text) => text !== '');
  if (hasMarkdown(all)) return !lines.some(isToolOutput);
  const isHeading = (text: string, at: number): boolean =>
    HEADING.test(text) ? !outside[at - 1] : UNDERLINE.test(text) && text.length === outside[at - 1]?.length;
  const headings = outside.filter(isHeading).length;
  const hasParagraphs = outside.length - lines.length >= Math.max(2, outside.length / MAX_PARAGRAPH_LINES);
  const layout = headings < 2 ? 'plain' : isHeading(lines[0] ?? '', 0) ? 'titled' : 'headed';
  return (
    hasParagraphs &&
    hasShare(lines, MIN_SENTENCE_SHARE[layout], (text) => SENTENCE.test(text)) &&
    !lines.some(isToolOutput)
  );
}
