// Helps the log reader find a line whose number differs from the usual one. A tally counts the lines of a template that
// have the same numbers: see value-tallies.ts.
import { LAST_LINE_WITH_VALUES, type ValueHashes } from '../../input/scan.js';
import type { StoredLine } from './store.js';
import { type ValueTally, ValueTallies } from './value-tallies.js';

/** The limit on tallies over all templates, not counting the first of each. Each tally may hold an example line. */
const MAX_HELD_TALLIES = 1 << 13;

/** Keeps the value tallies of all templates within one limit, and decides which lines they hold as examples. */
export class ValueTracker {
  readonly examples = new WeakMap<ValueTally, StoredLine>();
  private tallyCount = 0;
  /** For templates that differ in one word, by their sibling key: the values that their first lines had. */
  private readonly bySiblingKey = new Map<number, ValueTallies>();

  /** Takes a decoded line before it is counted. Returns the tally for which the line should be the example, if any. */
  learn({ line: { number, values }, template }: StoredLine, lines: number): ValueTally | undefined {
    if (number > LAST_LINE_WITH_VALUES) return undefined;
    if (template.values) return this.learnIn(template.values, values, lines);
    template.values = new ValueTallies(values);
    // A template's first line is a candidate for the digest anyway, unless it is one of many templates that differ in
    // one word. Only then may it have to be kept here.
    if (template.siblingKey === undefined || this.tallyCount >= MAX_HELD_TALLIES) return undefined;
    const siblings = this.bySiblingKey.get(template.siblingKey);
    const hasNewValues = !siblings || this.learnIn(siblings, values, 0) !== undefined;
    if (!hasNewValues) return undefined;
    if (!siblings) this.bySiblingKey.set(template.siblingKey, new ValueTallies(values));
    this.tallyCount++;
    return template.values;
  }

  private learnIn(tallies: ValueTallies, values: ValueHashes, lines: number): ValueTally | undefined {
    const before = tallies.size;
    const tally = tallies.learn(values, lines);
    if (tally && this.tallyCount >= MAX_HELD_TALLIES) tallies.unwatchAll();
    this.tallyCount += tallies.size - before;
    return tallies.isPartial ? undefined : tally;
  }
}
