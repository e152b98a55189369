import type { Kind } from '../digest/digest.js';
import { cleanLine } from '../input/terminal.js';
import { isBinary } from '../input/text.js';
import { isFullOfNul } from './binary.js';
import { type CommandLine, readCommandLine } from './command-line.js';
import { detectJson } from './json/detect.js';
import type { Detection, Hints } from './reader.js';
import { detectCsv, isAnswer, isTable } from './table/detect.js';
import { kindOfFile } from './text/file-names.js';
import { LOOKS, type Sample } from './text/looks.js';
import { GUTTER } from './text/numbering.js';

/** How much of the start of stdout decides the kind. */
export const SAMPLE_BYTES = 16 << 10;
const SAMPLE_LINES = 200;
const LINE_CHARS = 600;

/** The kinds that programs and an agent's tools may give. The output must bear them out. */
const EXPECTED: [string, Kind[]][] = [
  ['git diff,git show,git log,git stash,git format-patch,diff,patch,write_file', ['diff']],
  ['git log,git reflog', ['git-log']],
  ['git status,git diff', ['git-status']],
  ['grep,egrep,fgrep,zgrep,rg,ag,ack,git grep,search_files', ['search']],
  ['find,fd,fdfind,ls,tree,locate,du,wc,tar,git ls-files,git diff,git grep,grep,rg,search_files', ['listing']],
];
/** These take a path that says where to work, and not what their output is. */
const SEARCHING_TOOLS = new Set(['search_files', 'patch', 'write_file']);
const LOGGED = /^\[?(?:\d{4}-\d\d-\d\d[ T]\d\d:|(?:INFO|DEBUG|WARN|ERROR)[ :\]])/;
/** A command with such a word does something, and what it prints is the story of that. */
const DOES_WORK =
  /(?:^|\s)(?:install|uninstall|upgrade|update|build|make|compile|test|deploy|publish|push|pull|sync|migrate|apply)(?:\s|$)/;
const PROSE_TOOLS = new Set(['web_extract', 'skill_view']);

const isFileKind = (kind: Kind): boolean => kind === 'source' || kind === 'prose';

function sampleOf(text: string): Sample & { hasGutter: boolean } {
  const whole = text.split('\n', SAMPLE_LINES + 1);
  if (whole.length > 1) whole.pop();
  let all = whole.map((line) => (/[\r\x1b]/.test(line) ? cleanLine(line) : line).slice(0, LINE_CHARS));
  const numbers = all.slice(0, 5).map((line) => Number(GUTTER.exec(line)?.[1]));
  const hasGutter = numbers.length > 1 && numbers.every((number, at) => number === numbers[0]! + at);
  if (hasGutter) all = all.map((line) => line.replace(GUTTER, ''));
  return { all, lines: all.filter((line) => line.trim() !== ''), hasGutter };
}

/** The kind of the files that were read, if they agree. */
function kindByName({ path, tool = '' }: Hints, { read, pipelines, program }: CommandLine): Kind | undefined {
  if (path !== undefined && !SEARCHING_TOOLS.has(tool)) return kindOfFile(path);
  if (read) return kindOfFile(read.file);
  const files = program === 'cat' && pipelines[0]!.length === 1 ? pipelines[0]![0]!.args : [];
  const kinds = new Set(files.filter((file) => !file.startsWith('-')).map(kindOfFile));
  return kinds.size === 1 ? [...kinds][0] : undefined;
}

function promisesPatch({ program, pipelines }: CommandLine): boolean {
  const args = pipelines[0]?.[0]?.args ?? [];
  return (
    program === 'git format-patch' || (program.startsWith('git ') && (args.includes('-p') || args.includes('--patch')))
  );
}

/** `sample` is the start of stdout, without a byte order mark. Its last line may be cut short. */
export function detect(sample: Buffer, hints: Hints): Detection {
  if (hints.kind) return { kind: hints.kind, reason: 'it was asked for' };
  if (isFullOfNul(sample) || isBinary(sample.toString('utf8', 0, 1024), 1024)) {
    return { kind: 'binary', reason: 'the start is not text' };
  }
  const text = sample.toString();
  const command = readCommandLine(hints.command);
  const named = kindByName(hints, command);
  if (named && isFileKind(named)) return { kind: named, reason: "of the file's name" };
  const start = sampleOf(text);
  // A long message or a long `--stat` can fill the sample before the first hunk.
  if (promisesPatch(command) && /^(?:commit |From [\da-f]{40}| .{1,300} \| )/.test(start.all[0] ?? '')) {
    return { kind: 'diff', reason: 'the command prints a patch' };
  }
  const makers = [hints.tool, ...command.pipelines.map(([first]) => first!.program)];
  const expected = EXPECTED.flatMap(([names, kinds]) =>
    names.split(',').some((name) => makers.includes(name)) ? kinds : [],
  );
  // Only these two readers know a gutter.
  const looks = start.hasGutter ? LOOKS.filter(([kind]) => isFileKind(kind)) : LOOKS;
  const [borneOut] =
    looks.find(([kind, test]) => (kind === named || expected.includes(kind)) && test(start, true)) ?? [];
  if (borneOut) return { kind: borneOut, reason: 'the hints and the first lines agree on it' };
  // Most input is a log, which is spared the tests if it shows at once.
  const isLogged = start.lines.slice(0, 5).every((line) => LOGGED.test(line));
  const isNamedTable = named === 'csv' || /[ =-][ct]sv\b/.test(hints.command ?? '');
  const data = detectJson(text) ?? (isLogged && !isNamedTable ? undefined : detectCsv(text, isNamedTable));
  if (data) return data;
  // A run that failed may echo its code, but is read for its failure.
  const guesses = hints.hasFailed ? looks.filter(([kind]) => kind !== 'source') : looks;
  const [seen] = guesses.find(([, test]) => !isLogged && test(start, false)) ?? [];
  if (seen) return { kind: seen, reason: 'the first lines look like it' };
  if (PROSE_TOOLS.has(hints.tool ?? '')) return { kind: 'prose', reason: 'the tool gives documents' };
  if (start.hasGutter && /^[[{<]$|^<\?xml/.test(start.lines[0] ?? ''))
    return { kind: 'source', reason: 'its lines are numbered and nested' };
  if (!isLogged && !start.hasGutter && isTable(start.all))
    return { kind: 'table', reason: 'the first lines are rows in columns' };
  if (!isLogged && !hints.hasFailed && !DOES_WORK.test(hints.command ?? '') && isAnswer(start.lines))
    return { kind: 'text', reason: 'the first lines mostly differ, and have no levels, times or verdicts' };
  return { kind: 'log', reason: 'nothing points to another kind' };
}
