// Reads or changes the members of JSON as text. Parsing and serializing it would round its large numbers.

import { endOfString } from '../../session/json.js';

interface MemberSpan {
  /** The offsets of the start of the key, the start of the value, and the end of the value. */
  start: number;
  valueStart: number;
  end: number;
}

const NEXT_TOKEN = /[^\s,:]/g;
const NESTING = /["{}[\]]/g;
const END_OF_LITERAL = /[\s,\]}]|$/g;

/** The offset of the next key, value or closing bracket. */
function nextToken(json: string, from: number): number {
  NEXT_TOKEN.lastIndex = from;
  return NEXT_TOKEN.test(json) ? NEXT_TOKEN.lastIndex - 1 : json.length;
}

function endOfValue(json: string, start: number): number {
  if (!'"{['.includes(json[start]!)) {
    END_OF_LITERAL.lastIndex = start;
    return END_OF_LITERAL.exec(json)!.index;
  }
  let [end, depth] = [start, 0];
  do {
    NESTING.lastIndex = end;
    NESTING.test(json);
    end = NESTING.lastIndex;
    const token = json[end - 1];
    if (token === '"') end = endOfString(json, end - 1);
    else depth += token === '{' || token === '[' ? 1 : -1;
  } while (depth > 0);
  return end;
}

/**
 * Calls `visit` for each member of the object or array at `open`, and returns the offset after that. An item's key is
 * its index. `visit` returns the end of the value. `json` must be valid JSON.
 */
function walkMembers(
  json: string,
  open: number,
  visit: (key: string, start: number, valueStart: number) => number,
): number {
  const isArray = json[open] === '[';
  let start = nextToken(json, open + 1);
  for (let index = 0; !']}'.includes(json[start] ?? ''); index++) {
    const keyEnd = isArray ? start : endOfString(json, start);
    const key = isArray ? String(index) : JSON.parse(json.slice(start, keyEnd));
    start = nextToken(json, visit(key, start, nextToken(json, keyEnd)));
  }
  return start + 1;
}

/** Locates the top-level members of an object. */
function locateMembers(json: string): Map<string, MemberSpan> {
  const members = new Map<string, MemberSpan>();
  const open = nextToken(json, 0);
  if (json[open] !== '{') return members;
  walkMembers(json, open, (key, start, valueStart) => {
    const end = endOfValue(json, valueStart);
    members.set(key, { start, valueStart, end });
    return end;
  });
  return members;
}

/** The text of a member's value. */
export function memberText(json: string, key: string): string | undefined {
  const member = locateMembers(json).get(key);
  return member && json.slice(member.valueStart, member.end);
}

/** Replaces a member's value with what `change` returns for it, or removes the member if that is undefined. */
export function withMember(json: string, key: string, change: (text: string) => string | undefined): string {
  const member = locateMembers(json).get(key);
  if (!member) return json;
  const text = change(json.slice(member.valueStart, member.end));
  if (text !== undefined) return json.slice(0, member.valueStart) + text + json.slice(member.end);
  const [before, after] = [json.slice(0, member.start).trimEnd(), json.slice(member.end).trimStart()];
  return before.endsWith(',') ? before.slice(0, -1) + after : before + after.replace(/^,/, '');
}

const isContainer = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** Writes `changed` in place of the value at `start`, which was parsed as `parsed`. */
function rewriteValue(json: string, start: number, parsed: unknown, changed: unknown): { text: string; end: number } {
  const bracket = Array.isArray(changed) ? '[' : '{';
  if (changed === parsed || !isContainer(parsed) || !isContainer(changed) || json[start] !== bracket) {
    const end = endOfValue(json, start);
    return { text: changed === parsed ? json.slice(start, end) : JSON.stringify(changed), end };
  }
  // Items are matched from the end, since a new system message goes first.
  const shift = Array.isArray(changed) ? changed.length - Number(parsed.length) : 0;
  const texts = new Map<string, string>();
  const end = walkMembers(json, start, (key, _, valueStart) => {
    const newKey = shift === 0 ? key : String(Number(key) + shift);
    const value = rewriteValue(json, valueStart, parsed[key], changed[newKey]);
    texts.set(newKey, value.text);
    return value.end;
  });
  let members = '';
  // An object lists keys that are numbers first, so their order is taken from the text.
  const keys = Array.isArray(changed) ? Object.keys(changed) : new Set([...texts.keys(), ...Object.keys(changed)]);
  for (const key of keys) {
    const value = Object.hasOwn(changed, key) ? changed[key] : undefined;
    if (value === undefined) continue;
    const label = Array.isArray(changed) ? '' : `${JSON.stringify(key)}:`;
    members += `${members && ','}${label}${texts.get(key) ?? JSON.stringify(value)}`;
  }
  return { text: Array.isArray(changed) ? `[${members}]` : `{${members}}`, end };
}

/** The JSON text of `changed`, a changed copy of `parsed`. What the two share keeps the text that it has in `json`. */
export const stringifyChanged = (json: string, parsed: unknown, changed: unknown): string =>
  rewriteValue(json, nextToken(json, 0), parsed, changed).text;
