// Changes one member of a JSON text. To parse the whole and write it again would round its large numbers.

import { endOfString } from '../../session/json.js';

interface Member {
  /** Where its key starts, where its value starts, and where that ends. */
  start: number;
  value: number;
  end: number;
}

/** The members of the text of an object, which must be valid JSON. */
function membersOf(json: string): Map<string, Member> {
  const members = new Map<string, Member>();
  const signs = /["{}[\],:]/g;
  let [depth, start, value] = [0, -1, -1];
  for (let sign; (sign = signs.exec(json));) {
    const { 0: text, index } = sign;
    if (text === '"') {
      signs.lastIndex = endOfString(json, index);
      if (start < 0) start = index;
    } else if (depth === 1 && text === ':') value = index + 1;
    else if (depth === 1 && ',}'.includes(text) && start >= 0) {
      members.set(JSON.parse(json.slice(start, value - 1)), { start, value, end: index });
      start = -1;
    } else depth += '{['.includes(text) ? 1 : '}]'.includes(text) ? -1 : 0;
  }
  return members;
}

/** The text of a member's value. */
export function memberOf(json: string, key: string): string | undefined {
  const member = membersOf(json).get(key);
  return member && json.slice(member.value, member.end);
}

/** Gives a member of an object the text that `change` makes of its own, or removes it if that gives none. */
export function withMember(json: string, key: string, change: (text: string) => string | undefined): string {
  const member = membersOf(json).get(key);
  if (!member) return json;
  const text = change(json.slice(member.value, member.end));
  if (text !== undefined) return json.slice(0, member.value) + text + json.slice(member.end);
  const [before, after] = [json.slice(0, member.start).trimEnd(), json.slice(member.end)];
  return before.endsWith(',') ? before.slice(0, -1) + after : before + after.replace(/^,/, '');
}
