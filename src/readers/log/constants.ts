import { LAST_LINE_WITH_VALUES, type Values } from '../../input/scan.js';
import type { StoredLine } from './store.js';
import { type Tally, ValueTallies } from './value-tallies.js';

/** The most tallies over all shapes, without the first of each. Each may hold a line. */
const MAX_HELD_TALLIES = 1 << 13;

/** Keeps the tallies of all shapes within one cap, and decides which lines they hold as examples. */
export class Constants {
  readonly examples = new WeakMap<Tally, StoredLine>();
  private held = 0;
  /** For shapes that differ in one name: the values that their first lines have had. */
  private readonly byTemplate = new Map<number, ValueTallies>();

  /** Takes a decoded line, before it is counted. Returns the tally that it is to be the example of, if any. */
  learn({ line: { number, values }, shape }: StoredLine, lines: number): Tally | undefined {
    if (number > LAST_LINE_WITH_VALUES) return undefined;
    if (shape.values) return this.learnIn(shape.values, values, lines);
    shape.values = new ValueTallies(values);
    // The pool is offered the first line of a shape, unless many shapes like it came before.
    if (shape.template === undefined || this.held >= MAX_HELD_TALLIES) return undefined;
    const siblings = this.byTemplate.get(shape.template);
    if (siblings && !this.learnIn(siblings, values, 0)) return undefined;
    if (!siblings) this.byTemplate.set(shape.template, new ValueTallies(values));
    this.held++;
    return shape.values;
  }

  private learnIn(own: ValueTallies, values: Values, lines: number): Tally | undefined {
    const before = own.tallies.length;
    const tally = own.learn(values, lines);
    if (tally && this.held >= MAX_HELD_TALLIES) own.giveUp();
    this.held += own.tallies.length - before;
    return own.isPartial ? undefined : tally;
  }
}
