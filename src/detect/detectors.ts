// What the first lines of some output look like. Each test is strict, because the log reader does well enough on anything.
import type { Kind } from '../digest/digest.js';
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
  figureIn,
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
import { isTree } from '../readers/records/tree/detect.js';
import { isToolOutput } from '../readers/document/tool-output.js';

/** `isExpected` is set when the command points to this kind, so that less will do. */
type Test = (sample: Sample, isExpected: boolean) => boolean;

/** Whether at least this share of the lines pass. It stops as soon as too many have failed. */
function most(lines: string[], share: number, passes: (text: string, at: number) => boolean): boolean {
  let spare = lines.length * (1 - share);
  return lines.length > 0 && lines.every((text, at) => passes(text, at) || --spare >= 0);
}

const isDiff: Test = ({ all }, isExpected) => {
  if (!all.some((text) => /^(?:@@|diff -|[<>] )/.test(text))) return false;
  const parser = new DiffParser();
  const parts = all.map((text) => parser.read(text));
  if (!parts.includes('hunk') && !parts.includes('about')) return false;
  const isOfCommit = (text: string): boolean => /^(?: |$|commit )/.test(text) || COMMIT_FIELD.test(text);
  return isExpected || most(all, 0.6, (text, at) => parts[at] !== 'other' || isOfCommit(text));
};

const isGitLog: Test = ({ lines }, isExpected) => {
  const starts = lines.slice(0, isExpected ? 40 : 3);
  if (starts.some((text, at) => COMMIT.test(text) && COMMIT_FIELD.test(lines[at + 1] ?? ''))) return true;
  if (isExpected) return starts.some((text) => ONE_LINE.test(text)) || most(starts, 0.9, (text) => HASH.test(text));
  // Logs have ids and times at the start of their lines too, but those repeat or are all digits.
  const hashes = lines.map((text) => /^[ */\\|]{0,60}([\da-f]{7,12}) \D/.exec(text)?.[1]);
  const isNew = (at: number): boolean => hashes[at]?.slice(0, 4) !== hashes[at - 1]?.slice(0, 4);
  // A table of containers has hashes too, under a header.
  return hashes[0] !== undefined && most(lines, 0.95, (text, at) => (hashes[at] ? isNew(at) : GRAPH_ONLY.test(text)));
};

const isGitStatus: Test = ({ lines }, isExpected) =>
  (STATUS_START.test(lines[0] ?? '') && most(lines, 0.5, (text) => text.startsWith('\t'))) ||
  most(lines, isExpected ? 0.3 : 0.9, (text) => (isExpected && text.startsWith('\t')) || isShortRow(text, isExpected));

function isShortRow(text: string, isExpected: boolean): boolean {
  const row = text.startsWith('  ') ? null : SHORT_ROW.exec(text);
  return row !== null && (isExpected || /^(?:\S{1,500}(?:(?: -> |\t)\S{1,500})?|".{1,500}")$/.test(row[3]!));
}

/** Compilers and linters print `path:12: message`, which is not a search. */
const DIAGNOSTIC = /^ \S|^\d{1,5}: /;

const STARTS_WITH_TIME = /^(?:\d\d:\d\d:\d\d|\d{2,4}-\d\d[ -]\d)/;

const isSearch: Test = ({ lines }, isExpected) => {
  if (most(lines, 0.9, (text) => COUNT_ROW.test(text))) return false;
  const isHeaded = (at: number): boolean => FILE_HEADING.test(lines[at]!) && HEADED_ROW.test(lines[at + 1] ?? '');
  const startsHeaded = lines.length > 0 && isHeaded(0) && /[./]/.test(lines[0]!);
  let hits = 0;
  const isPart = (text: string, at: number): boolean => {
    if ((isExpected || startsHeaded) && HEADED_ROW.test(text) && !STARTS_WITH_TIME.test(text)) return ++hits > 0;
    const hit = NUMBERED_HIT.exec(text) ?? BARE_HIT.exec(text);
    const isHit = hit && (isExpected ? !/^[[\d]|: /.test(hit[1]!) || BARE_HIT.test(text) : isSureHit(text, hit));
    if (isHit) hits++;
    return (
      isHit || text === '--' || isHeaded(at) || (/^[^\s:]{1,500}\.\w{1,8}-\d/.test(text) && CONTEXT_ROW.test(text))
    );
  };
  return most(lines, isExpected ? 0.5 : 0.9, isPart) && hits > 0;
};

function isSureHit(text: string, hit: RegExpExecArray): boolean {
  const isPath = /^[\w./@-]{0,500}\.[a-z]\w{0,7}$|^\.?[\w./@-]{0,500}\/\w{1,80}$/i.test(hit[1]!);
  const rest = text.slice(hit[0].length);
  return isPath && !DIAGNOSTIC.test(rest) && !rest.startsWith(':') && endOfTag(text, 0) === 0;
}

/** The end of a drawn row that names a file, and no package, class or process. */
const FILE_IN_TREE = /[─-] [\w.-]{1,200}\.[a-z]\w{0,4}$/;

const isListing: Test = ({ lines }, isExpected) => {
  const hasFolders = FOLDER_HEADING.test(lines[0] ?? '') && /^[./]|\//.test(lines[0]!);
  const drawsFiles =
    isExpected || (TREE_ROOT.test(lines[0] ?? '') && most(lines, 0.4, (text) => FILE_IN_TREE.test(text)));
  const isName = (text: string): boolean =>
    PLAIN_PATH.test(text)
      ? isExpected || hasFolders || (text.length < 300 && /\/|\.\w{1,5}$/.test(text) && !/[+,;="]/.test(text))
      : isExpected && isSpacedPath(text);
  const isFigure = (text: string): boolean =>
    (isExpected || /\t[^\s/]{0,200}\//.test(text)) && figureIn(text) !== undefined;
  const isRow = (text: string): boolean =>
    isName(text) ||
    isFigure(text) ||
    (drawsFiles && TREE_ROW.test(text)) ||
    [FOLDER_HEADING, /^total \d/, LONG_ROW, STAT_ROW].some((row) => row.test(text));
  return (isExpected || lines.length >= 10) && most(lines, isExpected ? 0.5 : 0.9, isRow);
};

/** Fences and links at the margin, under a heading. Code has them only inside comments. */
function hasMarkup(lines: string[]): boolean {
  const marks = lines.filter((text) => text.startsWith('```') || (text.includes('](') && /^[!A-Z[]|^[*-] /.test(text)));
  return marks.length >= 2 && lines.some((text) => text.startsWith('## ') || /^(?:# \w|={3,}$|-{3,}$)/.test(text));
}

const isSource: Test = ({ lines }) => {
  if (lines[0]?.startsWith('#!/')) return true;
  if (hasMarkup(lines)) return false;
  if (!most(lines, 0.2, (text) => /^(?:[\t #*/]|import )|[,:;{}]$/.test(text))) return false;
  if (isToolOutput(lines[0]!)) return false;
  const code = lines.map((text) => text.trim());
  const isTelling = (text: string): boolean =>
    IMPORT.test(text) || declaredIn(text) !== undefined || (text.endsWith('{') && signatureIn(text) !== undefined);
  const looksLikeCode = (text: string): boolean =>
    /[(,:;[{]$| = /.test(text) || COMMENT.test(text) || CLOSER.test(text);
  // The costly tests come last, since most input is a log.
  const isCode =
    code[0]!.startsWith('/*') ||
    (code[0]!.startsWith('"""')
      ? code.some(isTelling)
      : most(code, 0.35, (text) => looksLikeCode(text) || IMPORT.test(text)) && code.filter(isTelling).length >= 3);
  return isCode && !lines.some(isToolOutput);
};

const SENTENCE = /(?:[a-z]{2,20}[,.]? ){5}|[\u3040-\u9fff]{12}|(?:[\u00c0-\u052f]{2,20},? ){4}/;

function isManual(lines: string[]): boolean {
  const start = lines.slice(0, MANUAL_START_LINES).find((text) => MANUAL_START.test(text));
  // A program also prints a line of usage when it refuses to run.
  const isUsageAlone = (): boolean => /usage:/i.test(start!) && lines.filter((text) => OPTION.test(text)).length < 5;
  return start !== undefined && !isUsageAlone() && !lines.some(isToolOutput);
}

const isProse: Test = ({ all, lines: filled }) => {
  if (isManual(filled)) return true;
  if (!all.includes('')) return false;
  let isFenced = false;
  const outside = all.filter((text) => !(FENCE.test(text) ? (isFenced = !isFenced) || true : isFenced));
  const lines = outside.filter((text) => text !== '');
  if (hasMarkup(all)) return !lines.some(isToolOutput);
  const isHeading = (text: string, at: number): boolean =>
    HEADING.test(text) ? !outside[at - 1] : UNDERLINE.test(text) && text.length === outside[at - 1]?.length;
  const headings = outside.filter(isHeading).length;
  const isSpaced = outside.length - lines.length >= Math.max(2, outside.length / 15);
  const share = headings >= 2 ? (isHeading(lines[0] ?? '', 0) ? 0.1 : 0.25) : 0.7;
  return isSpaced && most(lines, share, (text) => SENTENCE.test(text)) && !lines.some(isToolOutput);
};

/** In the order in which they are tried. */
export const DETECTORS: [Kind, Test][] = [
  ['diff', isDiff],
  ['git-log', isGitLog],
  ['git-status', isGitStatus],
  ['search', isSearch],
  ['listing', isListing],
  ['source', isSource],
  ['tree', ({ lines }) => isTree(lines, 'nested')],
  ['prose', isProse],
];
