// Splits a group where a number is nearly always the same, so that lines with another value are not counted as alike.
import { lineOf } from '../../input/lines.js';
import { LAST_LINE_WITH_VALUES, valueAt, type ValueHashes } from '../../input/scan.js';
import { endOfStamp, endOfTime, runnerPrefixLength } from '../../signals/prefix.js';
import type { StoredLine } from './store.js';
import type { LineTemplate } from './template.js';
import { addToTally, SLOTS, type ValueTally } from './value-tallies.js';

/** A number is a constant if it has one value in all but this share of the lines, or in all lines but one. */
const MAX_DEVIATING_SHARE = 0.1;
export const MIN_COMPARED_LINES = 6;

export interface AlikeCount {
  count: number;
  lastLine: number;
  /** Whether these lines have a number that deviates from a constant of their group. */
  deviates: boolean;
}

const countNumbers = (values: ValueHashes): number => SLOTS.filter((slot) => valueAt(values, slot) !== 0).length;

/** The values of a line's numbers after its timestamp. A date looks constant, but a new day is no deviation. */
function valuesOfMessage({ line: { text } }: StoredLine): ValueHashes {
  const start = runnerPrefixLength(text);
  return lineOf(0, text.slice(endOfStamp(text, start, endOfTime(text, start)))).values;
}

/** The value that nearly all of the lines have in a slot, if some have another. */
function constantAt(slot: number, tallies: ValueTally[], lines: number): number | undefined {
  const counts = new Map<number, number>();
  for (const { values, count } of tallies) {
    const value = valueAt(values, slot);
    counts.set(value, (counts.get(value) ?? 0) + count);
  }
  const maxDeviating = Math.max(1, lines * MAX_DEVIATING_SHARE);
  return [...counts].find(([, count]) => count < lines && lines - count <= maxDeviating)?.[0];
}

/** A group's lines, split by the numbers that deviate from its constants. */
export class Deviations {
  /** An example line for each set of deviating values, where one is stored. */
  readonly deviating = new Map<string, StoredLine>();
  private readonly constants = new Map<number, number>();
  private readonly usualNumberCount: number = 0;
  private deviatingLines = 0;
  private readonly parts = new Map<string, ValueTally>();

  constructor(
    private readonly group: { count: number; lastLine: number; members: LineTemplate[] },
    examples: WeakMap<ValueTally, StoredLine>,
  ) {
    const templateTallies = group.members.map(({ values }) => values).filter((values) => values !== undefined);
    const tallies: ValueTally[] = [];
    let example: StoredLine | undefined;
    let lines = 0;
    for (const perTemplate of templateTallies) {
      for (const tally of perTemplate.tallies) {
        if (tally.count <= 0) continue;
        tallies.push(tally);
        example ??= examples.get(tally);
        lines += tally.count;
      }
    }
    if (lines < MIN_COMPARED_LINES || !example) return;
    const message = valuesOfMessage(example);
    for (const slot of SLOTS) {
      if (valueAt(message, slot) === 0 || !templateTallies.every((perTemplate) => perTemplate.isWatched(slot)))
        continue;
      const constant = constantAt(slot, tallies, lines);
      if (constant) this.constants.set(slot, constant);
    }
    if (this.constants.size === 0) return;
    const usual = tallies.find(({ values }) => this.hasConstants(values));
    this.usualNumberCount = usual ? countNumbers(usual.values) : 0;
    for (const tally of tallies) this.add(tally, examples.get(tally));
  }

  /** The lines of the group that are alike to one with these values. */
  alikeTo(values: ValueHashes): AlikeCount {
    const key = this.keyOf(values);
    const { group, parts } = this;
    const part = parts.get(key);
    if (part && key !== '') return { count: part.count, lastLine: part.lastLine, deviates: true };
    // Lines whose numbers were not compared count as usual ones.
    const lastLine = part && group.lastLine <= LAST_LINE_WITH_VALUES ? part.lastLine : group.lastLine;
    return { count: group.count - this.deviatingLines, lastLine, deviates: false };
  }

  private add(tally: ValueTally, example: StoredLine | undefined): void {
    const key = this.keyOf(tally.values);
    const part = this.parts.get(key) ?? { values: tally.values, count: 0, lastLine: 0 };
    this.parts.set(key, part);
    addToTally(part, tally.lastLine, tally.count);
    if (key !== '') this.deviatingLines += tally.count;
    if (key !== '' && example && !this.deviating.has(key)) this.deviating.set(key, example);
  }

  private hasConstants(values: ValueHashes): boolean {
    return [...this.constants].every(([slot, constant]) => valueAt(values, slot) === constant);
  }

  /** The key is '' for usual lines. An id that happens to be all digits shifts the other numbers, and is no deviation. */
  private keyOf(values: ValueHashes): string {
    if (this.constants.size === 0 || this.hasConstants(values) || countNumbers(values) !== this.usualNumberCount)
      return '';
    return [...this.constants.keys()].map((slot) => valueAt(values, slot)).join();
  }
}
