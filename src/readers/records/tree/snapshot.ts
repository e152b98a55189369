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

export const featureOfRole = (role: string): Feature | undefined => firstMatch(ROLES, role);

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

/** Whichever tool gave it, most rows begin with a role that only pages have. */
export function isSnapshot(lines: string[]): boolean {
  const roles = lines.map((line) => ((ROW.lastIndex = line.search(/\S/)), ROW.exec(line)?.[1] ?? ''));
  const known = roles.filter((role) => featureOfRole(role) ?? OTHER_ROLES.test(role));
  const isMarked = (line: string, at: number): boolean => REF.test(line) || line.includes(`${roles[at]} "`);
  return known.length >= Math.max(3, lines.length / 3) && lines.filter(isMarked).length >= lines.length / 10;
}
