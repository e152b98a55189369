// Scores the lines of one run of changes. A change that has been seen before is mechanical, and worth little.
import type { Candidate } from '../../digest/pack.js';
import type { Line } from '../../input/line.js';
import { literally } from '../focus.js';
import { COMMENT, IMPORT, isDefinition } from '../source/syntax.js';
import type { Quote } from '../text/quotes.js';
import { type Alike, formOf, repeatsOf } from '../text/tally.js';
import { CHANGED_WORD } from './parser.js';

export interface Change extends Quote {
  /** Set on an edited line: those with the same edit, and which of them this is, from 1. */
  alike?: Alike;
  place?: number;
}

/** Removed lines and the added ones after them, between two lines of context. */
export interface Run {
  removed: Line[];
  added: Line[];
  before: Line | undefined;
  /** How many characters mark each line. */
  columns: number;
  /** Set on the rest of a run that was too long, whose lines no longer pair up. */
  isRest: boolean;
  /** The hunk's heading. */
  needs: Quote | undefined;
}

export type Sort = keyof typeof SORT_SHARES;

export interface Judge {
  /** Counts an edit, and returns its like. */
  count(edit: string, line: number): Alike;
  /** What one more new change of this sort is worth in this file. */
  worth(sort: Sort): number;
  focus(text: string): number;
}

const SORT_SHARES = { conflict: 3, edit: 1, definition: 0.9, line: 0.6, aside: 0.3 };
const CONTEXT_SHARE = 0.12;
const REPEAT_WORTH = 3;
const FILLER_WORTH = 1;
/** An edit that is made more often than this is mechanical: one example and a count describe it. */
const FEW_EDITS = 4;
/** A run this short is shown whole or not at all, since a part of it would mislead. */
const SHORT_RUN = 6;
const EDIT_CHARS = 400;
/** A longer line may be cut, and is then shown from a little before its edit. */
const LONG_LINE = 160;
const EDIT_LEAD_CHARS = 20;
const TOKEN = /[A-Z]?[a-z]+|[A-Z]+|\d+|\S/g;
const CONFLICT = /^(?:<{7}|>{7}) /;

/** The tokens that only one side has: `(log)→(info)`. */
function editBetween(before: string, after: string): string {
  const [old, now] = [before, after].map((text) => new Set(text.match(TOKEN))) as [Set<string>, Set<string>];
  const only = (a: Set<string>, b: Set<string>): string => [...a].filter((token) => !b.has(token)).join(' ');
  const edit = `(${only(old, now)})→(${only(now, old)})`;
  if (edit !== '()→()') return edit;
  return before.replace(/\s/g, '') === after.replace(/\s/g, '') ? 'spacing' : `(${after})`;
}

/** Where two long lines part, less a few words. What comes before says nothing of the edit. */
function startOfEdit(before: string, after: string): number {
  if (before.length < LONG_LINE) return 0;
  let at = 1;
  while (at < before.length && before[at] === after[at]) at++;
  return Math.max(0, at - EDIT_LEAD_CHARS);
}

export function changesIn({ removed, added, before, columns, isRest, needs }: Run, judge: Judge): Change[] {
  const codeOf = ({ text }: Line, from = 0): string => text.slice(from + columns, from + EDIT_CHARS).trim();
  const wanted = columns === 0 ? CHANGED_WORD : undefined;
  const quote = (line: Line): Change => ({ line, score: judge.focus(line.text), why: 'change', needs, wanted });
  const [olds, news] = [removed.map(quote), added.map(quote)];
  const all = [...olds, ...news];
  const worth = (sort: Sort): number => judge.worth(sort) * SORT_SHARES[sort];
  const rate = (change: Change, edit: string, sort: Sort): void => {
    const code = codeOf(change.line);
    const alike = judge.count(edit, change.line.number);
    const isEdit = !/^[+-]/.test(edit);
    const isTrivial = edit === 'spacing' || !/[\w\x80-\uffff]/.test(code);
    if (CONFLICT.test(code)) change.score += worth('conflict');
    else if (isEdit && alike.count > FEW_EDITS) return;
    else if (isTrivial) change.score += FILLER_WORTH;
    else if (alike.count > 1) change.score += isEdit ? worth(sort) / 2 : REPEAT_WORTH / alike.count;
    else if (IMPORT.test(code) || COMMENT.test(code)) change.score += worth('aside');
    else change.score += worth(sort === 'line' && isDefinition(code) ? 'definition' : sort);
    if (isEdit && (alike.count === 1 || judge.focus(code) === 0)) Object.assign(change, { alike, place: alike.count });
  };
  const isPaired = !isRest && olds.length === news.length;
  for (const [at, change] of news.entries()) {
    const old = isPaired ? olds[at] : undefined;
    const from = old ? startOfEdit(old.line.text, change.line.text) : 0;
    const code = codeOf(change.line, from);
    const edit = old ? editBetween(codeOf(old.line, from), code) : `+${formOf(code)}`;
    rate(change, edit, old || (olds[0] && all.length <= SHORT_RUN) ? 'edit' : 'line');
    if (old && from > 0)
      old.wanted = change.wanted = new RegExp(`(?<=${literally(old.line.text.slice(from, from + EDIT_LEAD_CHARS))})`);
    change.needs = old ?? needs;
  }
  for (const [at, old] of olds.entries()) {
    if (isPaired) news[at]!.score += old.score;
    if (isPaired) old.score = 0;
    else rate(old, `-${formOf(codeOf(old.line))}`, 'line');
  }
  const best = all.reduce((a, b) => (b.score > a.score ? b : a));
  if (all.length <= SHORT_RUN) {
    let chain = needs;
    for (const change of [...all.filter((other) => other !== best), best]) {
      change.needs = chain;
      if (change !== best) change.score = 0;
      chain = change;
    }
  }
  const offered = all.filter(({ score }) => score > 0);
  return before && best.score > 0 ? [...offered, contextOf(before, best)] : offered;
}

/** What the final counts change: a mechanical edit is shown once with its count. */
export function settled(change: Change): Partial<Candidate> {
  const { alike, place, why, needs } = change;
  if (why === 'context') return settled(needs!).score === 0 ? { score: 0 } : {};
  if (!alike || alike.count <= FEW_EDITS) return {};
  return place === 1 ? { suffix: repeatsOf(alike) } : { score: 0 };
}

export function contextOf(line: Line, change: Change): Change {
  return { line, score: change.score * CONTEXT_SHARE, why: 'context', needs: change };
}
