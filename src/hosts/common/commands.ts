// For third-party shell tools: finds the commands in a call's arguments, and detects whether they print a file.
import { readCommandLine } from '../../readers/command-line.js';
import { Args } from '../../session/call.js';
import { tryParseJson } from '../../session/json.js';
import { filesPrinted } from '../../session/plan/reading.js';

/** Nobody edits a log file, so it is safe to shorten. */
const LOG_FILE = /\.(?:log|out|err)(?:\.\d{1,4})?\b(?!\.)/;
/** A name that the shell fills in, such as a loop's variable. */
const PLACEHOLDER = /[$`]|\{\}/;
/** The syntax that precedes a command inside a loop, a branch, a group, `find -exec` or `sh -c`. */
const NESTING = /\b(?:do|then|else) |(?:^|(?<=[\s;&|]))(?:\(|\{ )| -exec(?:dir)? |\b[a-z]{0,2}sh -[a-z]{0,3}c ['"]?/g;
const XARGS = /\| ?xargs (?:-\w{1,9} ){0,4}([^|;&\n]{1,200})/g;

const isString = (value: unknown): value is string => typeof value === 'string';
const quoteWord = (word: string): string => (/^[\w./:=@%+,-]+$/.test(word) ? word : `'${word}'`);

/** A command may be given as one string, or as a list of words. */
function toCommandLine(command: unknown): string | undefined {
  if (isString(command)) return command;
  if (!Array.isArray(command) || !command.every(isString)) return undefined;
  return command.length === 1 ? command[0] : command.map(quoteWord).join(' ');
}

/** The command lines in a call's arguments. A provider's own shell has them under `action`. */
export function commandsIn(args: unknown): string[] {
  const fields = Object(tryParseJson(args));
  const { command, cmd, commands } = { ...fields, ...Object(fields.action) };
  return (Array.isArray(commands) ? commands : [command ?? cmd]).map(toCommandLine).filter(isString);
}

/** Whether a command line prints a file that someone may edit. */
export function printsFile(command: string): boolean {
  const flattened = command.replace(NESTING, ';').replace(XARGS, ';$1 {}');
  const readFile = readCommandLine(flattened).read?.file;
  const files = [...filesPrinted(new Args({ command: flattened })), ...(readFile ? [readFile] : [])];
  return files.some((file) => !LOG_FILE.test(PLACEHOLDER.test(file) ? command : file));
}
