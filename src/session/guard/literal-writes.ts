// Finds the places where a command or script plainly writes literal text over a whole file. Nothing is run, so
// whatever is computed is left to the notice of a loss.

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

const unquoted = (word: string): string =>
  word.replace(QUOTING, (_, single, double, escaped) => single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped);

const isLiteral = (word: string): boolean => !EXPANSION.test(word.replace(QUOTING, '$2'));

const unescaped = (text: string): string =>
  unescapeUnicode(text).replace(/\\([nt"'\\])/g, (_, sign: string) => ({ n: '\n', t: '\t' })[sign] ?? sign);

/** The here-document that starts at `start`, and the offset after its closing line. */
function hereDocument(command: string, start: number, delimiter: string): { body: string; end: number } {
  const lines = command.slice(start).split('\n');
  const closing = lines.findIndex((line) => line.trimStart() === delimiter);
  const count = closing < 0 ? lines.length : closing;
  return { body: lines.slice(0, count).join('\n'), end: start + lines.slice(0, count + 1).join('\n').length };
}

function stepsOf(command: string): ShellStep[] {
  const steps: ShellStep[] = [{ words: [], isPiped: false }];
  const tokens = new RegExp(TOKEN);
  /** The steps whose here-document starts on the next line, with its delimiter. */
  const waiting = new Map<ShellStep, string>();
  let redirection: string | undefined;
  for (let match = tokens.exec(command); match; match = tokens.exec(command)) {
    const [token] = match;
    const step = steps.at(-1)!;
    if (token === '\n') {
      for (const [reader, delimiter] of waiting) {
        const { body, end } = hereDocument(command, tokens.lastIndex, unquoted(delimiter));
        const isExpanded = delimiter === unquoted(delimiter);
        reader.input = isExpanded && SUBSTITUTION.test(body) ? undefined : body;
        tokens.lastIndex = end + 1;
      }
      waiting.clear();
    }
    if (SEPARATOR.test(token)) steps.push({ words: [], isPiped: token === '|' });
    else if (redirection === '<<<') step.input = isLiteral(token) ? unquoted(token) : undefined;
    else if (redirection?.startsWith('<<')) waiting.set(step, token);
    else if (/^1?>\|?$/.test(redirection ?? '')) step.target = unquoted(token);
    else if (!redirection && !/^(?:\d?[<>]|#)/.test(token)) step.words.push(token);
    redirection = /^\d?[<>]/.test(token) ? token : undefined;
  }
  return steps;
}

/** What each program prints, where that is literal text. */
const LITERAL_OUTPUT: Record<string, (operands: string[], input: string | undefined) => string | undefined> = {
  echo: (operands) => (operands.every(isLiteral) ? unescaped(operands.map(unquoted).join(' ')) : undefined),
  printf: (operands) => (operands.every(isLiteral) ? unescaped(operands.map(unquoted).join('\n')) : undefined),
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
  for (const { words, target, input, isPiped } of stepsOf(command)) {
    const [program = '', ...args] = words[0] === 'sudo' ? words.slice(1) : words;
    const operands = args.filter((arg) => !arg.startsWith('-'));
    const paths = operands.map(unquoted).map(inFolder);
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
    content: unescaped(groups!.content!),
  }));

/** A script in a command runs, unless the command only saves it. */
export function commandWrites(command: string): LiteralWrite[] {
  const writes = shellWrites(command);
  return writes.length > 0 ? writes : scriptWrites(command);
}
