// Scores the lines of one run of changes. A change that has been seen before is mechanical, and worth little.
import type { Line } from '../../input/line.js';
import { declaredIn } from '../source/syntax.js';
import type { Quote } from '../text/quotes.js';
import { type Alike, formOf } from '../text/tally.js';

export interface Change extends Quote {
  /** Set on the first line with its edit. */
  alike?: Alike | undefined;
}

/** Removed lines and the added ones after them, between two lines of context. */
export interface Run {
  removed: Line[];
  added: Line[];
  before: Line | undefined;
  /** How many characters mark each line. */
  columns: number;
  /** The hunk's heading. */
  needs: Quote | undefined;
}

export interface Judge {
  /** Counts an edit, and returns its like. */
  count(edit: string, line: number): Alike;
  /** What a new edit is worth in this file by now. */
  worth(): number;
  focus(text: string): number;
}

const SHARE = { repeat: 0.06, trivial: 0.05, context: 0.12, addition: 0.7, definition: 1.2, conflict: 3 };
/** A run this short is shown whole or not at all, since a part of it would mislead. */
const SHORT_RUN = 6;
const EDIT_CHARS = 400;
const TOKEN = /\w+|[^\s\w]/g;
const CONFLICT = /^(?:<{7}|>{7}) /;

/** The tokens that only one side has: `log→info`. */
function editBetween(before: string, after: string): string {
  const [old, now] = [before, after].map((text) => new Set(text.match(TOKEN))) as [Set<string>, Set<string>];
  const only = (a: Set<string>, b: Set<string>): string => [...a].filter((token) => !b.has(token)).join(' ');
  const edit = `${only(old, now)}→${only(now, old)}`;
  if (edit !== '→') return edit;
  return before.replace(/\s/g, '') === after.replace(/\s/g, '') ? 'spacing' : after;
}

export function changesIn({ removed, added, before, columns, needs }: Run, judge: Judge): Change[] {
  const codeOf = ({ text }: Line): string => text.slice(columns, EDIT_CHARS).trim();
  const quote = (line: Line): Change => ({ line, score: judge.focus(line.text), why: 'change', needs });
  const [olds, news] = [removed.map(quote), added.map(quote)];
  const all = [...olds, ...news];
  const rate = (change: Change, edit: string, share: number): void => {
    const code = codeOf(change.line);
    const alike = judge.count(edit, change.line.number);
    const isTrivial = edit === 'spacing' || !/[\p{L}\d]/u.test(code);
    if (CONFLICT.test(code)) change.score += judge.worth() * SHARE.conflict;
    else if (isTrivial || alike.count > 1)
      change.score += isTrivial ? SHARE.trivial : (50 * SHARE.repeat) / alike.count;
    else change.score += judge.worth() * (declaredIn(code) ? SHARE.definition : share);
    if (alike.count === 1 && !isTrivial && edit.includes('→')) change.alike = alike;
  };
  const isPaired = olds.length === news.length;
  for (const [at, change] of news.entries()) {
    const old = isPaired ? olds[at] : undefined;
    const code = codeOf(change.line);
    rate(change, old ? editBetween(codeOf(old.line), code) : `+${formOf(code)}`, old || olds[0] ? 1 : SHARE.addition);
    change.needs = old ?? needs;
  }
  for (const [at, old] of olds.entries()) {
    if (isPaired) news[at]!.score += old.score;
    if (isPaired) old.score = 0;
    else rate(old, `-${formOf(codeOf(old.line))}`, SHARE.addition);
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
  return before ? [...offered, contextOf(before, best)] : offered;
}

export function contextOf(line: Line, change: Change): Change {
  return { line, score: change.score * SHARE.context, why: 'context', needs: change };
}
