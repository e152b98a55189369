import type { Kind } from '../digest/digest.js';
import { isBinary } from '../input/text.js';
import { isFullOfNul } from '../readers/binary.js';
import { type ParsedCommand, operandsOf, type CommandStep } from '../readers/command-line.js';
import { STARTS_WITH_LEVEL } from '../signals/levels.js';
import { isHtml } from './html.js';
import { detectJson } from './json.js';
import type { Detection, Hints } from '../readers/reader.js';
import { sampleLines, type Sample, sampleOf } from '../readers/sample.js';
import { SEARCHERS } from '../readers/repo/search/syntax.js';
import { detectCsv, looksLikeData, tableConfidence, WIDE } from './table.js';
import { kindOfFile } from '../readers/file-names.js';
import { DETECTORS } from './detectors.js';
import { isTree, isXml } from '../readers/records/tree/detect.js';
import { isSnapshot } from '../readers/records/tree/snapshot.js';

/** How much of the start of stdout decides the kind. */
export const SAMPLE_BYTES = 16 << 10;

/** The kinds that programs and an agent's tools may give. The output must bear them out. */
const EXPECTED: [string, Kind[]][] = [
  ['git diff,git show,git log,git stash,git format-patch,diff,patch,write_file', ['diff']],
  ['git log,git reflog', ['git-log']],
  ['git status,git diff', ['git-status']],
  [SEARCHERS.join(), ['search']],
  ['find,fd,fdfind,ls,tree,eza,lsd,locate,du,wc,tar,git ls-files,git diff,git grep,grep,rg,search_files', ['listing']],
];
/** These take a path that says where to work, and not what their output is. */
const SEARCHING_TOOLS = new Set(['search_files', 'patch', 'write_file']);
const STARTS_WITH_DATE = /^\[?\d{4}-\d\d-\d\d[ T]\d\d:/;
/** A command with such a word does something, and what it prints is the story of that. */
const DOES_WORK =
  /^(?:(?:un)?install|upgrade|update|build|make|compile|test|deploy|publish|push|pull|sync|migrate|plan|apply)$/;
/** With such a word it asks for data, whose rows may start with a time. */
const LISTS = /^(?:ls|list|search)$/;
/** A tool with such a word in its name gives items, of which no two are repeats, however alike they are. */
const LISTING_TOOL = /(?:^|[\W_])(?:ls|list|search|find|dir|directory)(?![a-z])/;
const REDRAW = /\r[^\r\n]/;
const IN_COLUMNS = 'the first lines are rows in columns';
const PROSE_TOOLS = new Set(['web_extract', 'skill_view']);

const isFileKind = (kind: Kind): boolean => kind === 'source' || kind === 'prose' || kind === 'tree';

/** The kind of the files that were read, if they agree. */
function kindByName(
  { path, tool = '', linesBefore }: Hints,
  { read, pipelines, program }: ParsedCommand,
): Kind | undefined {
  if (linesBefore) return undefined;
  if (path !== undefined && !SEARCHING_TOOLS.has(tool)) return kindOfFile(path);
  if (read) return kindOfFile(read.file);
  const files = program === 'cat' && pipelines[0]!.length === 1 ? pipelines[0]![0]!.args : [];
  const kinds = new Set(files.filter((file) => !file.startsWith('-')).map(kindOfFile));
  return kinds.size === 1 ? [...kinds][0] : undefined;
}

function promisesPatch({ program, pipelines }: ParsedCommand): boolean {
  const args = pipelines[0]?.[0]?.args ?? [];
  return (
    program === 'git format-patch' || (program.startsWith('git ') && (args.includes('-p') || args.includes('--patch')))
  );
}

/** What the choice of kind rests on. */
interface Evidence extends Sample {
  text: string;
  hints: Hints;
  command: ParsedCommand;
  /** The kind that the name of the file points to. */
  named: Kind | undefined;
  /** The kinds that can be read here. Only the readers of files know a gutter. */
  looks: typeof DETECTORS;
  /** What `tableIn` says. It is asked for late, and more than once. */
  table: () => number;
}

type Clue = (evidence: Evidence) => Detection | false | undefined;

const found = (kind: Kind | false | undefined, reason: string): Detection | undefined =>
  kind ? { kind, reason } : undefined;

function confirmedByOutput({ hints, command, named, looks, ...start }: Evidence): Kind | undefined {
  const makers = [hints.tool, ...command.pipelines.map(([first]) => first!.program)];
  const expected = EXPECTED.flatMap(([names, kinds]) =>
    names.split(',').some((name) => makers.includes(name)) ? kinds : [],
  );
  return looks.find(([kind, test]) => (kind === named || expected.includes(kind)) && test(start, true))?.[0];
}

function seen(evidence: Evidence, isTried: (kind: Kind) => boolean): Detection | undefined {
  const [kind] = evidence.looks.find(([own, test]) => isTried(own) && test(evidence, false)) ?? [];
  return found(kind, 'the first lines look like it');
}

/** A title may come first, but a table's header is none. */
function isLogged({ lines }: Sample): boolean {
  const isTitled = lines.length > 5 && !/[\t,;|]| {2}/.test(lines[0]!);
  return lines.slice(Number(isTitled), 6).every((line) => STARTS_WITH_DATE.test(line) || STARTS_WITH_LEVEL.test(line));
}

const isNamedTable = ({ named, hints }: Evidence): boolean =>
  named === 'csv' || /[ =-][ct]sv\b/.test(hints.command.text);

function hasVerb({ pipelines }: ParsedCommand, verbs: RegExp): boolean {
  const wordsOf = ({ program, args }: CommandStep): string[] => [
    ...program.split(' '),
    ...operandsOf(args).slice(0, 2),
  ];
  return pipelines
    .flat()
    .flatMap(wordsOf)
    .some((word) => verbs.test(word));
}

const isListed = (command: ParsedCommand): boolean => !command.isChained && hasVerb(command, LISTS);

const isListingTool = ({ tool = '', command }: Hints): boolean =>
  !command.text && LISTING_TOOL.test(tool) && !/log/i.test(tool);

/** Whether nothing but the lines themselves could say that this is a run. */
function mayBeAnswer({ hints, command, text }: Evidence): boolean {
  return !hints.hasFailed && !REDRAW.test(text) && !hasVerb(command, DOES_WORK);
}

/** In the order in which they are tried. */
const CLUES: Clue[] = [
  // A lock file may be JSON.
  ({ named, text }) =>
    named && isFileKind(named) && !(named === 'tree' && detectJson(text)) && found(named, "of the file's name"),
  // A long message or a long `--stat` can fill the sample before the first hunk.
  ({ command, all }) =>
    promisesPatch(command) &&
    /^(?:commit |From [\da-f]{40}| .{1,300} \| )/.test(all[0] ?? '') &&
    found('diff', 'the command prints a patch'),
  (evidence) => found(confirmedByOutput(evidence), 'the hints and the first lines agree on it'),
  ({ text, command, hints }) =>
    !command.read && hints.tool !== 'read_file' && isHtml(text) && found('html', 'it starts as a web page does'),
  ({ all }) => isHtml(all.join('\n')) && found('source', 'it is a page that is read as a file'),
  ({ text }) => detectJson(text),
  (evidence) => isNamedTable(evidence) && detectCsv(sampleLines(evidence.text), true),
  // Most input is a log, which is spared the other tests if it shows at once.
  (evidence) =>
    isLogged(evidence) &&
    !(isListed(evidence.command) && evidence.table() > 0) &&
    found('log', 'its lines have times or levels'),
  ({ lines }) => isXml(lines) && found('tree', 'it starts as XML does'),
  ({ lines }) => isSnapshot(lines) && found('tree', 'the first lines are the elements of a page'),
  ({ text }) => detectCsv(sampleLines(text), false),
  (evidence) => seen(evidence, (kind) => !isFileKind(kind)),
  ({ table }) => table() === Infinity && found('table', 'the first lines are rows under a header'),
  // A run that failed may echo its code, but is read for its failure.
  (evidence) => seen(evidence, (kind) => isFileKind(kind) && (kind === 'prose' || !evidence.hints.hasFailed)),
  ({ hints }) => PROSE_TOOLS.has(hints.tool ?? '') && found('prose', 'the tool gives documents'),
  ({ hasGutter, lines }) =>
    hasGutter && /^[[{<]$/.test(lines[0] ?? '') && found('source', 'its lines are numbered and nested'),
  (evidence) => evidence.table() >= WIDE && mayBeAnswer(evidence) && found('table', IN_COLUMNS),
  (evidence) =>
    mayBeAnswer(evidence) && isTree(evidence.lines, 'any') && found('tree', 'the first lines are keys with values'),
  ({ table, hints, text }) => table() > 0 && !hints.hasFailed && !REDRAW.test(text) && found('table', IN_COLUMNS),
  (evidence) =>
    mayBeAnswer(evidence) &&
    looksLikeData(evidence.lines) &&
    found('text', 'the first lines mostly differ, and have no levels, times or verdicts'),
  (evidence) => isListingTool(evidence.hints) && mayBeAnswer(evidence) && found('text', 'the tool lists things'),
];

/** `sample` is the start of stdout, without a byte order mark. Its last line may be cut short. */
export function detect(sample: Buffer, hints: Hints): Detection {
  if (hints.kind) return { kind: hints.kind, reason: 'it was asked for' };
  if (isFullOfNul(sample) || isBinary(sample.toString('utf8', 0, 1024), 1024)) {
    return { kind: 'binary', reason: 'the start is not text' };
  }
  const text = sample.toString();
  const { command } = hints;
  const start = sampleOf(text);
  const looks = start.hasGutter ? DETECTORS.filter(([kind]) => isFileKind(kind)) : DETECTORS;
  let sureness = start.hasGutter ? 0 : undefined;
  const table = (): number => (sureness ??= tableConfidence(sampleLines(text), isListed(command)));
  const evidence = { ...start, text, hints, command, named: kindByName(hints, command), looks, table };
  for (const clue of CLUES) {
    const detection = clue(evidence);
    if (detection) return detection;
  }
  return { kind: 'log', reason: 'nothing points to another kind' };
}
