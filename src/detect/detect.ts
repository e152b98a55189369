// Chooses the kind of some output, from its first lines and the caller's hints. `DETECTORS` has every rule, in order.
import type { Kind } from '../digest/digest.js';
import { isBinary } from '../input/text.js';
import { isFullOfNul } from '../readers/binary.js';
import { operandsOf, type ParsedCommand } from '../readers/command-line.js';
import { printsManual } from '../readers/document/prose/syntax.js';
import { kindOfFile } from '../readers/file-names.js';
import type { Detection, Hints } from '../readers/reader.js';
import { isSnapshot } from '../readers/records/tree/snapshot.js';
import { labelOf } from '../readers/repo/listing/label.js';
import { SEARCHERS } from '../readers/repo/search/syntax.js';
import { type Sample, sampleLines, sampleOf } from '../readers/sample.js';
import { isHtml, isJson, isJsonLines } from './json-html.js';
import { startsAsLog } from './log-signs.js';
import {
  isCsv,
  isDelimited,
  isRanking,
  looksLikeData,
  measureTable,
  NO_TABLE,
  type TableShape,
  WIDE_COLUMNS,
} from './table.js';
import {
  type FormatTest,
  hasOutputBesideDiffs,
  isDiff,
  isGitLog,
  isGitStatus,
  isListing,
  isProse,
  isSearch,
  isSource,
} from './text-formats.js';
import { isTree, isXml } from './tree.js';

/** How much of the start of the input decides the kind. */
export const SAMPLE_BYTES = 16 << 10;
const BINARY_SAMPLE_BYTES = 1024;

/** The programs and agent's tools that may print each kind. After one of them, a looser test of the lines is enough. */
const PRINTED_BY = {
  diff: ['git diff', 'git show', 'git log', 'git stash', 'git format-patch', 'diff', 'patch', 'write_file'],
  'git-log': ['git log', 'git reflog'],
  'git-status': ['git status', 'git diff'],
  search: SEARCHERS,
  listing: [
    ...['find', 'fd', 'fdfind', 'ls', 'tree', 'eza', 'lsd', 'locate', 'du', 'wc', 'tar', 'grep', 'rg'],
    ...['git ls-files', 'git diff', 'git grep', 'search_files'],
  ],
};
/** The path that these tools take says where to work, and not what their output is. */
const NON_READING_TOOLS = new Set(['search_files', 'patch', 'write_file']);
const PROSE_TOOLS = new Set(['web_extract', 'skill_view']);
/** A command with such a word does work, and prints a log of it. */
const WORK_VERB =
  /^(?:(?:un)?install|upgrade|update|build|make|compile|test|deploy|publish|push|pull|sync|migrate|plan|apply)$/;
/** A command with such a word asks for data, whose rows may start with a time. */
const LIST_VERB = /^(?:ls|list|search)$/;
/** A tool with such a word in its name returns distinct items, however alike they look. */
const LISTING_TOOL = /(?:^|[\W_])(?:ls|list|search|find|dir|directory)(?![a-z])/;
const PATCH_START = /^(?:commit |From [\da-f]{40}| .{1,300} \| )/;
const REDRAW = /\r[^\r\n]/;

/** All that a detector may look at. */
interface Evidence extends Sample {
  text: string;
  hints: Hints;
  /** The kind that the file's name suggests. */
  namedKind: Kind | undefined;
  /** This is costly, so it is measured once, and only when a detector asks. */
  table: () => TableShape;
}

/** `reason` completes "because …". */
type Detector = [kind: Kind, reason: string, test: (evidence: Evidence) => boolean];

/** The kind that the names of the files that were read suggest, if they agree. */
function kindByFileName({ path, tool = '', linesBefore, command }: Hints): Kind | undefined {
  if (linesBefore) return undefined;
  const kindOfPath = path === undefined || NON_READING_TOOLS.has(tool) ? undefined : kindOfFile(path);
  if (kindOfPath) return kindOfPath;
  const { read, pipelines, program } = command;
  if (read) return kindOfFile(read.file);
  const files = program === 'cat' && pipelines[0]!.length === 1 ? pipelines[0]![0]!.args : [];
  const kinds = new Set(files.filter((file) => !file.startsWith('-')).map(kindOfFile));
  return kinds.size === 1 ? [...kinds][0] : undefined;
}

function printsPatch({ program, pipelines }: ParsedCommand): boolean {
  const hasPatchFlag = pipelines[0]?.[0]?.args.some((arg) => arg === '-p' || arg === '--patch') ?? false;
  return program === 'git format-patch' || (program.startsWith('git ') && hasPatchFlag);
}

/** Whether a program's name, or one of its first two operands, is such a verb. */
function hasVerb({ pipelines }: ParsedCommand, verb: RegExp): boolean {
  const words = pipelines
    .flat()
    .flatMap(({ program, args }) => [...program.split(' '), ...operandsOf(args).slice(0, 2)]);
  return words.some((word) => verb.test(word));
}

const isListCommand = (command: ParsedCommand): boolean => !command.isChained && hasVerb(command, LIST_VERB);

const isListingTool = ({ tool = '', command }: Hints): boolean =>
  !command.text && LISTING_TOOL.test(tool) && !/log/i.test(tool);

const isNamedCsv = ({ namedKind, hints }: Evidence): boolean =>
  namedKind === 'csv' || /[ =-][ct]sv\b/.test(hints.command.text);

const failsOrRedraws = ({ hints, text }: Evidence): boolean => Boolean(hints.hasFailed) || REDRAW.test(text);

/** False if the exit code, a progress display or the command shows that the output is a log. */
const mayBeData = (evidence: Evidence): boolean =>
  !failsOrRedraws(evidence) && !hasVerb(evidence.hints.command, WORK_VERB);

const showsRanking = ({ all, hints }: Evidence): boolean => !hints.hasFailed && isRanking(all);

const RANKING = 'its lines are counts, the highest first';
const FILE_NAME = "of the file's name";
const FIRST_LINES = 'the first lines look like it';
const UNDER_HEADER = 'the first lines are rows under a header';
const IN_COLUMNS = 'the first lines are rows in columns';

const REPO_FORMATS: [keyof typeof PRINTED_BY, FormatTest][] = [
  ['diff', isDiff],
  ['git-log', isGitLog],
  ['git-status', isGitStatus],
  ['search', isSearch],
  ['listing', isListing],
];

function isExpected(kind: keyof typeof PRINTED_BY, { hints, namedKind }: Evidence): boolean {
  const names = [hints.tool ?? '', ...hints.command.pipelines.map(([first]) => first!.program)];
  return kind === namedKind || names.some((name) => PRINTED_BY[kind].includes(name));
}

/** A run that fails may name places as a search does, or print diffs among its errors. It is a log all the same. */
const isFailedRun = (kind: Kind, { hints, all }: Evidence): boolean =>
  Boolean(hints.hasFailed) && (kind === 'search' || (kind === 'diff' && hasOutputBesideDiffs(all)));

/** The first detector whose test passes decides. The readers of `REPO_FORMATS` cannot read lines with a gutter. */
const DETECTORS: Detector[] = [
  ['source', FILE_NAME, ({ namedKind }) => namedKind === 'source'],
  ['prose', FILE_NAME, ({ namedKind }) => namedKind === 'prose'],
  // A lock file may be JSON.
  ['tree', FILE_NAME, ({ namedKind, text }) => namedKind === 'tree' && !isJsonLines(text) && !isJson(text)],
  // A long message or a long `--stat` can fill the sample before the first hunk.
  [
    'diff',
    'the command prints a patch',
    ({ hints, all }) => printsPatch(hints.command) && PATCH_START.test(all[0] ?? ''),
  ],
  ['jsonl', 'most of the first lines are JSON records', ({ text }) => isJsonLines(text)],
  ...REPO_FORMATS.map(([kind, test]): Detector => [
    kind,
    'the command, tool or file name suggests it, and the first lines agree',
    (evidence) => !evidence.hasGutter && isExpected(kind, evidence) && test(evidence, true),
  ]),
  [
    'html',
    'it starts like a web page',
    ({ text, hints }) => !hints.command.read && hints.tool !== 'read_file' && isHtml(text),
  ],
  ['source', 'it is HTML that was read as a file', ({ all }) => isHtml(all.join('\n'))],
  ['json', 'the start parses as JSON', ({ text }) => isJson(text)],
  [
    'csv',
    'the file name or a flag says so, and the first rows agree',
    (evidence) => isNamedCsv(evidence) && isDelimited(sampleLines(evidence.text)),
  ],
  ['table', RANKING, (evidence) => showsRanking(evidence) && evidence.table().columns > 0],
  ['text', RANKING, showsRanking],
  // Most input is a log, so an obvious one skips the costlier tests below.
  [
    'log',
    'its lines have times or levels',
    ({ lines, hints, table }) => startsAsLog(lines) && !(isListCommand(hints.command) && table().columns > 0),
  ],
  ['prose', 'the command prints a manual', ({ hints }) => !hints.hasFailed && printsManual(hints.command)],
  ['tree', 'it starts like XML', ({ lines }) => isXml(lines)],
  ['tree', 'the first lines are an accessibility snapshot', ({ lines }) => isSnapshot(lines)],
  ['csv', UNDER_HEADER, ({ text }) => isCsv(sampleLines(text))],
  ...REPO_FORMATS.map(([kind, test]): Detector => [
    kind,
    FIRST_LINES,
    (evidence) => !evidence.hasGutter && test(evidence, false) && !isFailedRun(kind, evidence),
  ]),
  [
    'listing',
    'the lines say the same of many files',
    ({ hints: { command }, lines }) =>
      command.text !== '' && !hasVerb(command, WORK_VERB) && labelOf(lines) !== undefined,
  ],
  ['table', UNDER_HEADER, ({ table }) => table().hasHeader],
  // A failed command may echo its code or its settings, but its failure is what matters.
  ['source', FIRST_LINES, ({ hints, lines }) => !hints.hasFailed && isSource(lines)],
  ['tree', FIRST_LINES, ({ hints, lines }) => !hints.hasFailed && isTree(lines, 'nested')],
  ['prose', FIRST_LINES, isProse],
  ['prose', 'the tool returns documents', ({ hints }) => PROSE_TOOLS.has(hints.tool ?? '')],
  [
    'source',
    'its lines are numbered and nested',
    ({ hasGutter, lines }) => hasGutter && /^[[{<]$/.test(lines[0] ?? ''),
  ],
  ['table', IN_COLUMNS, (evidence) => evidence.table().columns >= WIDE_COLUMNS && mayBeData(evidence)],
  ['tree', 'the first lines are keys with values', (evidence) => mayBeData(evidence) && isTree(evidence.lines, 'any')],
  ['table', IN_COLUMNS, (evidence) => evidence.table().columns > 0 && !failsOrRedraws(evidence)],
  [
    'text',
    'the first lines mostly differ, and have no levels, times or test results',
    (evidence) => mayBeData(evidence) && looksLikeData(evidence.lines),
  ],
  ['text', 'the tool lists things', (evidence) => isListingTool(evidence.hints) && mayBeData(evidence)],
];

/** `bytes` is the start of stdout, without a byte order mark. Its last line may be cut short. */
export function detect(bytes: Buffer, hints: Hints): Detection {
  if (hints.kind) return { kind: hints.kind, reason: 'it was asked for' };
  if (isFullOfNul(bytes) || isBinary(bytes.toString('utf8', 0, BINARY_SAMPLE_BYTES), BINARY_SAMPLE_BYTES)) {
    return { kind: 'binary', reason: 'the start is not text' };
  }
  const text = bytes.toString();
  const sample = sampleOf(text);
  let shape = sample.hasGutter ? NO_TABLE : undefined;
  const table = (): TableShape => (shape ??= measureTable(sampleLines(text), isListCommand(hints.command)));
  const evidence = { ...sample, text, hints, namedKind: kindByFileName(hints), table };
  for (const [kind, reason, test] of DETECTORS) if (test(evidence)) return { kind, reason };
  return { kind: 'log', reason: 'nothing points to another kind' };
}
