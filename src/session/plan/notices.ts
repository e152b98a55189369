// Finds the text that a host adds to a tool's own output: frames, notices of a cut, and paths of saved files.
import { anyOf } from '../../signals/patterns.js';
import type { Json } from '../json.js';
import { countLines } from '../lines.js';
import type { Profile, Tool } from '../profile.js';

/** A notice at the end of a text is looked for in this much of it. */
const END_CHARS = 4000;
const MAX_SAVED_FILES = 20;

const SHORT_LAST_LINE = /\n(?=[^\n]{1,500}\n{0,4}$)/;
/** A record, a log line or a table row. It is part of the output, whatever words it holds. */
const DATA_LINE = /[ {]|\[?\d{2,4}[-:]|[^\n]{0,500}?(?:[\t|]|[,;][^\s\d])/;
const NOTICE_LINE = anyOf(
  '',
  /<[a-z]{1,20}>[^<\n]{1,500}<\/[a-z]{1,20}>\n{0,4}$/,
  /[[(][a-z][^\n[\]()]{8,500}[\])]\n{0,4}$/,
  /[^\n]{0,500}?(?:truncated|cursor|start_index|offset[ =]|next.?(?:page|token)|page \d|showing \d)/,
  /[^\n]{0,500}?(?:to (?:continue|get more|see more)|more (?:results|items|rows|lines|available))/,
);

/** Matches, for any tool, a last line that may say how to get more: it is in tags or brackets, or mentions paging. */
export const CLOSING_NOTICE = new RegExp(
  `${SHORT_LAST_LINE.source}(?!${DATA_LINE.source})(?:${NOTICE_LINE.source})`,
  'i',
);

/** The host's text around a plain payload. */
export interface HostFrame {
  before: string;
  after: string;
  exitCode?: number | undefined;
}

export function findFrame(result: string, tool: Tool): HostFrame {
  const found = tool.before?.exec(result);
  const opening = found?.index === 0 ? found : undefined;
  const before = opening?.[0] ?? '';
  const rest = result.slice(before.length);
  const closing = tool.after?.exec(rest);
  const exit = opening?.groups?.exit ?? closing?.groups?.exit;
  return { before, after: rest.slice(closing?.index ?? rest.length), exitCode: exit ? Number(exit) : undefined };
}

/** Where the host cut out the middle of a text: the line that says so, and how much is gone if that is known. */
export function findHostCut(
  text: string,
  { cutNotice }: Profile,
): { line: number; size: string | undefined } | undefined {
  const found = cutNotice?.exec(text);
  return found ? { line: countLines(text.slice(0, found.index + 1)), size: found.groups?.size } : undefined;
}

/** Splits off a closing notice that names the text's full copy. Returns the rest, and the copy's path. */
export function splitSavedFileNotice(
  text: string,
  { savedFileNotices = [] }: Tool,
): { text: string; copy?: string | undefined } {
  const end = text.slice(-END_CHARS);
  const notice = savedFileNotices.map((pattern) => pattern.exec(end)).find((found) => found && end.endsWith(found[0]));
  return notice ? { text: text.slice(0, -notice[0].length), copy: notice.groups?.path } : { text };
}

function* pathsIn(value: Json, patterns: RegExp[], keys: string[]): Generator<string> {
  if (typeof value === 'string') {
    for (const pattern of patterns) for (const found of value.matchAll(pattern)) yield found.groups!.path!;
  } else if (value instanceof Map || Array.isArray(value)) {
    for (const [key, child] of value.entries()) {
      if (typeof child === 'string' && keys.includes(key as string)) yield child;
      else yield* pathsIn(child, patterns, keys);
    }
  }
}

/** The files that the host says it has saved, anywhere in a result. */
export function findSavedFiles(
  value: Json,
  { savedFileNotices = [] }: Tool,
  { savedFileKeys = [] }: Profile,
): string[] {
  const patterns = savedFileNotices.map((pattern) => new RegExp(pattern, `${pattern.flags}g`));
  return [...new Set(pathsIn(value, patterns, savedFileKeys))].slice(0, MAX_SAVED_FILES);
}
