// Patterns for the output of grep, ripgrep and the search tools of agents.
import { severityOf } from '../../../signals/failure.js';
import { escapeRegExp } from '../../../signals/term-finder.js';
import { type CommandStep, operandsOf, type ParsedCommand } from '../../command-line.js';

/** The programs and an agent's tools that print a line for each hit. */
export const SEARCHERS = ['grep', 'egrep', 'fgrep', 'zgrep', 'rg', 'ag', 'ack', 'git grep', 'search_files'];
/** `path:12:text`, with or without a column. A path has no colon but that of a drive. */
export const NUMBERED_HIT = /^((?:[a-z]:[\\/])?[^\s:][^:]{0,500}):\d{1,9}:(?:\d{1,5}:)?/i;
/** `path:text`. There is no line number to confirm a hit, so the path must have a dot or a slash. */
export const BARE_HIT = /^([^\s:]{0,500}[./][^\s./:]{1,120}):/;
/** `12:text` for a hit and `12-text` for context, under a heading or from one file. OpenCode writes `  Line 12: text`. */
export const HEADED_ROW = /^(?: {0,8}| {2}Line )\d{1,9}([:-])(?!\d{1,5} {2,9}(?:error|warning) )/;
/** `path-12-text`, where the path is not yet known. */
export const CONTEXT_ROW = /^[^\s:]{1,500}?-\d{1,9}-/;
/** The name of a file above its hits. */
export const HEADING = /^(?:[^\s:]{1,500}|[^\s:/]{0,200}\/[^:]{1,500})$/;
export const BINARY_HIT = /^(?:Binary file (.{1,500}) matches|grep: (.{1,500}): binary file matches)$/;

/**
 * Whether a line is context. `hit` is the start of the line if that also looks like a hit. A name such as
 * `0001-2-init.sql` is not context.
 */
export function isContextRow(text: string, hit: string | undefined): boolean {
  const [start] = CONTEXT_ROW.exec(text) ?? [];
  if (start === undefined) return false;
  const followsFileName = /\.\w{1,8}-\d{1,9}-$/.test(start);
  if (hit !== undefined) return followsFileName && hit.length > start.length;
  return followsFileName || !HEADING.test(text.replace(/-$/, ' '));
}

/**
 * Whether a line that looks like a hit is a compiler's or a logger's message. Those put a space after the location, and
 * either have a failure label or format the location differently from the search, such as with a column.
 */
export function isDiagnostic(text: string, start: string, hasOtherFormat: boolean): boolean {
  const label = /^ (?=[^\s*])(?:[\w ]{1,20}: )?/.exec(text.slice(start.length))?.[0];
  return label !== undefined && (hasOtherFormat || severityOf(`${start}${label}…`).level !== undefined);
}

/** What a regular expression has besides plain text: an escape, a class, a repeated character, or an operator. */
const PATTERN_SYNTAX = /\\.|\[[^\]]{0,80}\]|.?(?:[*?]|\{[\d,]{1,9}\})|[$()+.^]/;
const MIN_SEARCHED_CHARS = 3;

/** The pattern of a program that is not known is any argument that is neither a flag nor a path. */
function searchPatternsIn(steps: CommandStep[]): string[] {
  const args = steps.find(({ program }) => SEARCHERS.includes(program))?.args;
  if (!args) return steps[0]?.args.filter((arg) => /^[^-].{0,500}?[ $(]/.test(arg)) ?? [];
  const flagged = args.filter((_, at) => args[at - 1] === '-e');
  return flagged.length > 0 ? flagged : operandsOf(args).slice(0, 1);
}

/** Finds the longest plain text of each alternative that was searched for. The search's own pattern is never run. */
export function searchedTextPattern({ pipelines }: ParsedCommand): RegExp | undefined {
  const texts = searchPatternsIn(pipelines.flat())
    .flatMap((pattern) => pattern.split(/\\?\|/))
    .map((alternative) => alternative.split(PATTERN_SYNTAX).sort((a, b) => b.length - a.length)[0]!)
    .filter((text) => text.length >= MIN_SEARCHED_CHARS);
  return texts.length > 0 ? new RegExp(texts.map(escapeRegExp).join('|'), 'i') : undefined;
}
