// Reads or changes one member of a JSON object as text. Parsing and serializing it would round its large numbers.

import { endOfString } from '../../session/json.js';

interface MemberSpan {
  /** The offsets of the start of the key, the start of the value, and the end of the value. */
  start: number;
  valueStart: number;
  end: number;
}

/** Locates the top-level members of an object. `json` must be valid JSON. */
function locateMembers(json: string): Map<string, MemberSpan> {
  const members = new Map<string, MemberSpan>();
  const tokens = /["{}[\],:]/g;
  let [depth, start, valueStart] = [0, -1, -1];
  for (let match = tokens.exec(json); match; match = tokens.exec(json)) {
    const { 0: text, index } = match;
    if (text === '"') {
      tokens.lastIndex = endOfString(json, index);
      if (start < 0) start = index;
    } else if (depth === 1 && text === ':') valueStart = index + 1;
    else if (depth === 1 && ',}'.includes(text) && start >= 0) {
      members.set(JSON.parse(json.slice(start, valueStart - 1)), { start, valueStart, end: index });
      start = -1;
    } else if ('{['.includes(text)) depth++;
    else if ('}]'.includes(text)) depth--;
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
