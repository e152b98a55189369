// Splits a run of changed lines into changes. A change that has been seen before is probably mechanical, and scores
// low.
import type { Line } from '../../../input/line.js';
import type { Features } from '../../../select/weights.js';
import { escapeRegExp } from '../../../signals/term-finder.js';
import { COMMENT, IMPORT, isDefinition } from '../../document/source/syntax.js';
import type { LineGroup } from '../line-groups.js';
import { type AlikeLines, codeTemplate } from '../../line-counter.js';
import { CHANGED_WORD } from './parser.js';

export interface Change extends LineGroup {
  /** For lines that were edited in place: the count of changes with the same edit. */
  alike?: AlikeLines | undefined;
}

/** Removed lines and the added ones after them, between two lines of context. */
export interface ChangeRun {
  removed: Line[];
  added: Line[];
  /** How many characters at the start of each line are `+` and `-` marks. */
  columns: number;
  /** Set on the rest of a run that was too long, whose lines no longer pair up. */
  isContinuation: boolean;
}

/** A run this short is shown whole or not at all, since a part of it would mislead. */
const SHORT_RUN_LINES = 6;
/** The same for lines that are replaced by more or fewer, which cannot be shown in pairs. */
const SHORT_REWRITE_LINES = 16;
/** Only this much of a line is compared. */
const EDIT_CHARS = 400;
/** A longer line may be cut, and is then shown from a little before its edit. */
const LONG_LINE_CHARS = 160;
const EDIT_LEAD_CHARS = 20;
const TOKEN = /[A-Z]?[a-z]+|[A-Z]+|\d+|\S/g;
const CONFLICT = /^(?:<{7}|>{7}) /;
const CHANGED_WORDS = /\[-.{0,200}?-\]|\{\+.{0,200}?\+\}/g;
const SPACING = 'spacing';

/** The tokens that are left once each of `others` has cancelled one that equals it. */
function without(tokens: string[], others: string[]): string {
  const unused = new Map<string, number>();
  for (const token of others) unused.set(token, (unused.get(token) ?? 0) + 1);
  const rest: string[] = [];
  for (const token of tokens) {
    const count = unused.get(token) ?? 0;
    if (count > 0) unused.set(token, count - 1);
    else rest.push(token);
  }
  return rest.join(' ');
}

/** The tokens that one side has more of: `(log)→(info)`. One more minus sign makes another edit. */
function editBetween(before: string, after: string): string {
  const [old, updated] = [before.match(TOKEN) ?? [], after.match(TOKEN) ?? []];
  const edit = `(${without(old, updated)})→(${without(updated, old)})`;
  if (edit !== '()→()') return edit;
  return before.replace(/\s/g, '') === after.replace(/\s/g, '') ? SPACING : `(${after})`;
}

/**
 * The offset a few words before the first difference between two long lines. The text before it says nothing of the
 * edit.
 */
function startOfEdit(before: string, after: string): number {
  if (before.length < LONG_LINE_CHARS) return 0;
  let at = 1;
  while (at < before.length && before[at] === after[at]) at++;
  return Math.max(0, at - EDIT_LEAD_CHARS);
}

/** The marked words of a line of `--word-diff`. A line with a change that is too long to find stands for itself. */
function wordEditOf({ text }: Line): string {
  const isUnderstood = text.length <= EDIT_CHARS && !CHANGED_WORD.test(text.replace(CHANGED_WORDS, ''));
  return isUnderstood ? String(text.match(CHANGED_WORDS)) : text;
}

const isIncidental = (code: string): boolean =>
  !/[\w\x80-\uffff]/.test(code) || IMPORT.test(code) || COMMENT.test(code);

/** `countEdit` counts a change by its edit, and returns the count of changes with that edit. */
export function changesIn(
  { removed, added, columns, isContinuation }: ChangeRun,
  countEdit: (edit: string, line: number) => AlikeLines,
): Change[] {
  const codeOf = ({ text }: Line, from = 0): string => text.slice(from + columns, from + EDIT_CHARS).trim();
  const isWordDiff = columns === 0;
  const isPaired = !isContinuation && removed.length === added.length;

  const changeOf = (oldLines: Line[], newLines: Line[]): Change => {
    const lines = [...oldLines, ...newLines];
    const codes = lines.map((line) => codeOf(line));
    let wanted = isWordDiff ? CHANGED_WORD : undefined;
    const editOf = ({ text }: Line, at: number): string => {
      const from = startOfEdit(text, newLines[at]!.text);
      if (from > 0) wanted = new RegExp(`(?<=${escapeRegExp(text.slice(from, from + EDIT_LEAD_CHARS))})`);
      return editBetween(codeOf(oldLines[at]!, from), codeOf(newLines[at]!, from));
    };
    const edits = isWordDiff ? lines.map(wordEditOf) : isPaired ? oldLines.map(editOf) : undefined;
    const edit = (edits ?? [oldLines.length, ...codes.map(codeTemplate)]).join('\n');
    const alike = countEdit(edit, lines.at(-1)!.number);
    const features: Features = {
      entry: 1,
      notableEntry: Number((oldLines.length > 0 && newLines.length > 0) || codes.some(isDefinition)),
      mergeConflict: Number(codes.some((code) => CONFLICT.test(code))),
      incidental: Number(edit === SPACING || codes.every(isIncidental)),
      ...(edits ? { copies: alike.count - 1 } : { commonTemplate: Math.log2(alike.count) }),
    };
    return { lines, features, wanted, alike: edits && alike };
  };

  // Each line of a word diff has both its sides.
  if (isWordDiff) return added.map((line) => changeOf([], [line]));
  if (removed.length + added.length <= SHORT_RUN_LINES) return [changeOf(removed, added)];
  if (isPaired) return removed.map((old, at) => changeOf([old], [added[at]!]));
  const isRewrite = removed.length > 0 && added.length > 0 && !isContinuation;
  if (isRewrite && removed.length + added.length <= SHORT_REWRITE_LINES) return [changeOf(removed, added)];
  return [...removed.map((line) => changeOf([line], [])), ...added.map((line) => changeOf([], [line]))];
}
