// The commands of a shell tool that is anyone's: where its arguments hold them, and whether they print a file.
import { readCommandLine } from '../../readers/command-line.js';
import { Args } from '../../session/call.js';
import { tryParseJson } from '../../session/json.js';
import { filesPrinted } from '../../session/plan/reading.js';

/** Nobody edits these. */
const LOG_FILE = /\.(?:log|out|err)(?:\.\d{1,4})?\b(?!\.)/;
/** A name that the shell fills in, such as a loop's variable. */
const PLACEHOLDER = /[$`]|\{\}/;
/** What stands before a command inside a loop, a branch, a group, `find` or another shell. */
const NESTING = /\b(?:do|then|else) |(?:^|(?<=[\s;&|]))(?:\(|\{ )| -exec(?:dir)? |\b[a-z]{0,2}sh -[a-z]{0,3}c ['"]?/g;
const XARGS = /\| ?xargs (?:-\w{1,9} ){0,4}([^|;&\n]{1,200})/g;

const isText = (value: unknown): value is string => typeof value === 'string';
const quoted = (word: string): string => (/^[\w./:=@%+,-]+$/.test(word) ? word : `'${word}'`);

/** A command is a line, or a list of words. */
function lineOf(command: unknown): string | undefined {
  if (isText(command)) return command;
  if (!Array.isArray(command) || !command.every(isText)) return undefined;
  return command.length === 1 ? command[0] : command.map(quoted).join(' ');
}

/** The command lines in a call's arguments. A provider's own shell has them under `action`. */
export function commandsIn(args: unknown): string[] {
  const given = Object(tryParseJson(args));
  const { command, cmd, commands } = { ...given, ...Object(given.action) };
  return (Array.isArray(commands) ? commands : [command ?? cmd]).map(lineOf).filter(isText);
}

/** Whether a command line prints a file that someone may edit. */
export function printsFile(command: string): boolean {
  const flat = command.replace(NESTING, ';').replace(XARGS, ';$1 {}');
  const shown = readCommandLine(flat).read?.file;
  const files = [...filesPrinted(new Args({ command: flat })), ...(shown ? [shown] : [])];
  return files.some((file) => !LOG_FILE.test(PLACEHOLDER.test(file) ? command : file));
}
