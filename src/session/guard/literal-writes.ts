// Finds where a command or script writes literal text over a whole file. Nothing is run, so a write of computed text is
// not found here: watch.ts reports any loss afterwards. The shell is parsed here and not by readers/command-line.ts,
// which drops the quotes, redirections and here-documents that hold the text, and reads only the start of a command.

import { posix } from 'node:path';
import { unescapeUnicode } from './words.js';

export interface LiteralWrite {
  path: string;
  content: string;
}

/** One program of a command line. Its words still have their quotes. */
interface ShellStep {
  words: string[];
  /** The file after `>`. */
  target?: string;
  /** A here-document or here-string. */
  input?: string | undefined;
  isPiped: boolean;
}

const TOKEN =
  /<<[<-]?|&&|\|\||\d?>[>|&]?|[;&|\n()<]|#.*|(?:[^\s"'\\|&;<>()]|\\[\s\S]|'[^']{0,999999}'|"(?:[^"\\]|\\[\s\S]){0,999999}")+/g;
const QUOTING = /'([^']{0,999999})'|"((?:[^"\\]|\\[\s\S]){0,999999})"|\\([\s\S])/g;
const SEPARATOR = /^(?:&&|\|\||[;&|\n()])$/;
const SUBSTITUTION = /(?<!\\)(?:\$\(|`)/;
const EXPANSION = /(?<!\\)(?:\$[\w{(]|`)/;

const unquote = (word: string): string =>
  word.replace(QUOTING, (_, single, double, escaped) => single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped);

const isLiteral = (word: string): boolean => !EXPANSION.test(word.replace(QUOTING, '$2'));

const unescapeString = (text: string): string =>
  unescapeUnicode(text).replace(/\\([nt"'\\])/g, (_, char: string) => ({ n: '\n', t: '\t' })[char] ?? char);

/** The here-document that starts at `start`, and the offset after its closing line. */
function hereDocument(command: string, start: number, delimiter: string): { body: string; end: number } {
  const lines = command.slice(start).split('\n');
  const closing = lines.findIndex((line) => line.trimStart() === delimiter);
  const count = closing < 0 ? lines.length : closing;
  return { body: lines.slice(0, count).join('\n'), end: start + lines.slice(0, count + 1).join('\n').length };
}

function parseSteps(command: string): ShellStep[] {
  const steps: ShellStep[] = [{ words: [], isPiped: false }];
  const tokens = new RegExp(TOKEN);
  /** The steps whose here-document starts on the next line, with its delimiter. */
  const pendingHereDocuments = new Map<ShellStep, string>();
  let redirection: string | undefined;
  for (let match = tokens.exec(command); match; match = tokens.exec(command)) {
    const [token] = match;
    const step = steps.at(-1)!;
    if (token === '\n') {
      for (const [reader, delimiter] of pendingHereDocuments) {
        const { body, end } = hereDocument(command, tokens.lastIndex, unquote(delimiter));
        const isExpanded = delimiter === unquote(delimiter);
        reader.input = isExpanded && SUBSTITUTION.test(body) ? undefined : body;
        tokens.lastIndex = end + 1;
      }
      pendingHereDocuments.clear();
    }
    if (SEPARATOR.test(token)) steps.push({ words: [], isPiped: token === '|' });
    else if (redirection === '<<<') step.input = isLiteral(token) ? unquote(token) : undefined;
    else if (redirection?.startsWith('<<')) pendingHereDocuments.set(step, token);
    else if (/^1?>\|?$/.test(redirection ?? '')) step.target = unquote(token);
    else if (!redirection && !/^(?:\d?[<>]|#)/.test(token)) step.words.push(token);
    redirection = /^\d?[<>]/.test(token) ? token : undefined;
  }
  return steps;
}

/** What each program prints, where that is literal text. */
const LITERAL_OUTPUT: Record<string, (operands: string[], input: string | undefined) => string | undefined> = {
  echo: (operands) => (operands.every(isLiteral) ? unescapeString(operands.map(unquote).join(' ')) : undefined),
  printf: (operands) => (operands.every(isLiteral) ? unescapeString(operands.map(unquote).join('\n')) : undefined),
  cat: (operands, input) => (operands.length === 0 ? input : undefined),
  tee: (_, input) => input,
};

function shellWrites(command: string): LiteralWrite[] {
  const writes: LiteralWrite[] = [];
  /** Files that an earlier step has moved away, so that nothing is written over them. */
  const moved = new Set<string>();
  let folder = '.';
  let previousOutput: string | undefined;
  const inFolder = (path: string): string => (/^[/~$]/.test(path) ? path : posix.join(folder, path));
  for (const { words, target, input, isPiped } of parseSteps(command)) {
    const [program = '', ...args] = words[0] === 'sudo' ? words.slice(1) : words;
    const operands = args.filter((arg) => !arg.startsWith('-'));
    const paths = operands.map(unquote).map(inFolder);
    if (program === 'cd') folder = paths[0] ?? '~';
    if (program === 'mv') for (const path of paths.slice(0, -1)) moved.add(path);
    const content: string | undefined = Object.hasOwn(LITERAL_OUTPUT, program)
      ? LITERAL_OUTPUT[program]!(operands, isPiped ? previousOutput : input)
      : undefined;
    previousOutput = content;
    // To empty a file, such as a log, is no attempt to write it from memory.
    if (!content?.trim()) continue;
    const isTee = program === 'tee' && !args.some((arg) => /^(?:-a|--append)$/.test(arg));
    const targets = [...(target ? [inFolder(target)] : []), ...(isTee ? paths : [])];
    writes.push(...targets.filter((path) => !moved.has(path)).map((path) => ({ path, content })));
  }
  return writes;
}

const PATH = String.raw`["'](?<path>[^"'\n]{1,300})["']`;
const STRING = String.raw`(?<quote>"""|'''|["'\x60])(?<content>(?:(?!\k<quote>)[^\\]|\\[\s\S])*)\k<quote>\s*[,)]`;
/** The usual ways in which Python and JavaScript write a string to a file. */
const SCRIPT_WRITES = [
  String.raw`\b(?:write_file|writeFile|writeFileSync)\((?:path=)?${PATH},\s*(?:content=)?${STRING}`,
  String.raw`\bopen\(${PATH}, ?["']w["'][^()\n]{0,80}\)(?: as \w+:\s+\w+)?\.write\(${STRING}`,
  String.raw`\bPath\(${PATH}\)\.write_text\(${STRING}`,
].map((source) => new RegExp(source, 'g'));

export const scriptWrites = (script: string): LiteralWrite[] =>
  SCRIPT_WRITES.flatMap((pattern) => [...script.matchAll(pattern)]).map(({ groups }) => ({
    path: groups!.path!,
    content: unescapeString(groups!.content!),
  }));

/** Scripts inside a command count only if the shell itself writes nothing. Otherwise the script is only being saved. */
export function commandWrites(command: string): LiteralWrite[] {
  const writes = shellWrites(command);
  return writes.length > 0 ? writes : scriptWrites(command);
}
