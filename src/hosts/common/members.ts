// Reads or changes the members of JSON as text. Parsing and serializing it would round its large numbers.

import { endOfString } from '../../session/json.js';

interface MemberSpan {
  /** The offsets of the start of the key, the start of the value, and the end of the value. */
  start: number;
  valueStart: number;
  end: number;
}

/** Locates the top-level members of an object, or the items of an array by their index. `json` must be valid JSON. */
function locateMembers(json: string): Map<string, MemberSpan> {
  const members = new Map<string, MemberSpan>();
  const tokens = /["{}[\],:]/g;
  let [depth, start, valueStart] = [0, 0, 0];
  while (tokens.test(json)) {
    const next = tokens.lastIndex;
    const token = json[next - 1]!;
    if (token === '"') tokens.lastIndex = endOfString(json, next - 1);
    else if (token === '{' || token === '[') {
      depth++;
      if (depth === 1) start = valueStart = next;
    } else if (depth > 1) depth -= token === '}' || token === ']' ? 1 : 0;
    else if (token === ':') valueStart = next;
    else {
      const key = valueStart > start ? JSON.parse(json.slice(start, valueStart - 1)) : String(members.size);
      if (json.slice(valueStart, next - 1).trim()) members.set(key, { start, valueStart, end: next - 1 });
      start = valueStart = next;
    }
  }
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
  const [before, after] = [json.slice(0, member.start).trimEnd(), json.slice(member.end)];
  return before.endsWith(',') ? before.slice(0, -1) + after : before + after.replace(/^,/, '');
}

const isContainer = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** The JSON text of `changed`, a changed copy of `parsed`. What the two share keeps the text that it has in `json`. */
export function stringifyChanged(json: string, parsed: unknown, changed: unknown): string {
  if (changed === parsed) return json;
  if (!isContainer(parsed) || !isContainer(changed)) return JSON.stringify(changed);
  const members = locateMembers(json);
  const valueText = (key: string, value: unknown): string => {
    const member = members.get(key);
    return member
      ? stringifyChanged(json.slice(member.valueStart, member.end), parsed[key], value)
      : JSON.stringify(value);
  };
  if (!Array.isArray(changed)) {
    const entries = Object.entries(changed).filter(([, value]) => value !== undefined);
    return `{${entries.map(([key, value]) => `${JSON.stringify(key)}:${valueText(key, value)}`).join(',')}}`;
  }
  // Items are matched from the end, since a new system message goes first.
  const shift = members.size - changed.length;
  return `[${changed.map((item, index) => valueText(String(index + shift), item)).join(',')}]`;
}
