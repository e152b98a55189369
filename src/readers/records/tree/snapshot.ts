// An accessibility snapshot: a browser's view of a page, which an agent acts on through the refs of its elements.
import type { Feature } from '../../../select/weights.js';
import { firstMatch, type PatternTable } from '../../../signals/patterns.js';
import type { Syntax } from './entry.js';

export const REF = /\bref=\w{0,4}\d|\buid=\d|\[@?e\d{1,6}\]|@e\d/;
/** A role, after a dash or a ref, and then the element's name. */
const ROW = /(?:- '?|uid=\S{1,20} |\[?@?e?\d{1,6}\]? )\[?(\/?[a-z]{1,24})\]?(?: "((?:[^"\\]|\\.){0,2000})")?/iy;
const STATE = /\[(?!ref=|cursor=)([^\]]{1,40})\]/g;

const ROLES: PatternTable<Feature> = [
  [/^(?:alert|alertdialog|dialog)$/, 'dialog'],
  [/^(?:heading|status|RootWebArea)$/, 'landmark'],
  [/^(?:textbox|searchbox|combobox|checkbox|radio|switch|slider|spinbutton|listbox|button|tab|menuitem)$/, 'control'],
];
const OTHER_ROLES = /^(?:link|generic|text|StaticText|paragraph|list|listitem|row|cell|img|option|\/url)$/;

/** In a snapshot, this many lines and this share of them have a known role, and this share has a ref or a name. */
const MIN_ROLE_LINES = 3;
const MIN_ROLE_SHARE = 1 / 3;
const MIN_NAMED_SHARE = 0.1;

export const featureOfRole = (role: string): Feature | undefined => firstMatch(ROLES, role);

/** Parses a line: the element's role is the key, and its name, text and states are the fields. */
export const readSnapshot: Syntax = (entry, text) => {
  const at = entry.reset(text);
  ROW.lastIndex = at;
  const [row, role, name] = ROW.exec(text) ?? [];
  if (!row || !role || !/^(?:$|[ :\]])/.test(text.slice(at + row.length)) || /^- [A-Z]/.test(row))
    return entry.addField(at, text.length);
  const end = at + row.length;
  entry.keyStart = text.indexOf(role, at);
  entry.keyEnd = entry.keyStart + role.length;
  entry.isKeyed = true;
  if (name) entry.addField(end - name.length - 1, end - 1);
  const colon = text.indexOf(': ', end);
  if (colon >= 0 && !role.startsWith('/')) entry.addField(colon + 2, text.length);
  for (const { index, 1: state } of text.slice(end, colon < 0 ? undefined : colon).matchAll(STATE))
    entry.addField(end + index + 1, end + index + 1 + state!.length, end + index, end + index + 1);
};

/** Whether lines are a snapshot, from whichever tool: many of them begin with a role that only web pages have. */
export function isSnapshot(lines: string[]): boolean {
  const roles = lines.map((line) => {
    ROW.lastIndex = line.search(/\S/);
    return ROW.exec(line)?.[1] ?? '';
  });
  const knownRoles = roles.filter((role) => featureOfRole(role) ?? OTHER_ROLES.test(role));
  const hasRefOrName = (line: string, at: number): boolean => REF.test(line) || line.includes(`${roles[at]} "`);
  if (knownRoles.length < Math.max(MIN_ROLE_LINES, lines.length * MIN_ROLE_SHARE)) return false;
  return lines.filter(hasRefOrName).length / lines.length >= MIN_NAMED_SHARE;
}
