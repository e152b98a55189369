// Which lines of a group tell a reader the same thing, and so may be counted as alike.
import { lineOf } from '../../input/lines.js';
import { LAST_LINE_WITH_VALUES, valueAt, type Values } from '../../input/scan.js';
import { endOfStamp, endOfTime, runnerPrefixLength } from '../../signals/prefix.js';
import type { StoredLine } from './store.js';
import type { LineTemplate } from './tallies.js';
import { countIn, SLOTS, type Tally } from './value-tallies.js';

/** A figure is a constant if it has one value in all but this share of the lines, or in all but one. */
const MAX_DEPARTING_SHARE = 0.1;
const LEAST_LINES = 6;

export interface Alike {
  count: number;
  lastLine: number;
  /** Whether its lines have a figure that departs from a constant of their group. */
  departs: boolean;
}

const figuresIn = (values: Values): number => SLOTS.filter((slot) => valueAt(values, slot) !== 0).length;

/** The values of a line's figures after its time. A date is the same for long, and a new day is no news. */
function valuesOfMessage({ line: { text } }: StoredLine): Values {
  const start = runnerPrefixLength(text);
  return lineOf(0, text.slice(endOfStamp(text, start, endOfTime(text, start)))).values;
}

/** The value that nearly all of the lines have in a slot, if some have another. */
function constantAt(slot: number, tallies: Tally[], lines: number): number | undefined {
  const counts = new Map<number, number>();
  for (const { values, count } of tallies) {
    const value = valueAt(values, slot);
    counts.set(value, (counts.get(value) ?? 0) + count);
  }
  const mostDeparting = Math.max(1, lines * MAX_DEPARTING_SHARE);
  return [...counts].find(([, count]) => count < lines && lines - count <= mostDeparting)?.[0];
}

/** A group's lines, set apart by the figures that depart from its constants. */
export class Departures {
  /** A line for each set of departing values, where one is held. */
  readonly departing = new Map<string, StoredLine>();
  private readonly constants = new Map<number, number>();
  private readonly figures: number = 0;
  private departingLines = 0;
  private readonly parts = new Map<string, Tally>();

  constructor(
    private readonly group: { count: number; lastLine: number; members: LineTemplate[] },
    examples: WeakMap<Tally, StoredLine>,
  ) {
    const shapes = group.members.flatMap(({ values }) => values ?? []);
    const tallies = shapes.flatMap((shape) => shape.tallies).filter(({ count }) => count > 0);
    const example = tallies.map((tally) => examples.get(tally)).find(Boolean);
    const lines = tallies.reduce((sum, { count }) => sum + count, 0);
    if (lines < LEAST_LINES || !example) return;
    const message = valuesOfMessage(example);
    for (const slot of SLOTS) {
      if (valueAt(message, slot) === 0 || !shapes.every((shape) => shape.isWatched(slot))) continue;
      const constant = constantAt(slot, tallies, lines);
      if (constant) this.constants.set(slot, constant);
    }
    if (this.constants.size === 0) return;
    const usual = tallies.find(({ values }) => this.hasConstants(values));
    this.figures = usual ? figuresIn(usual.values) : 0;
    for (const tally of tallies) this.add(tally, examples.get(tally));
  }

  /** The lines of the group that are alike to one with these values. */
  alikeTo(values: Values): Alike {
    const key = this.keyOf(values);
    const { group, parts } = this;
    const part = parts.get(key);
    if (part && key !== '') return { count: part.count, lastLine: part.lastLine, departs: true };
    // Lines whose figures were not compared count as usual ones.
    const lastLine = part && group.lastLine <= LAST_LINE_WITH_VALUES ? part.lastLine : group.lastLine;
    return { count: group.count - this.departingLines, lastLine, departs: false };
  }

  private add(tally: Tally, example: StoredLine | undefined): void {
    const key = this.keyOf(tally.values);
    const part = this.parts.get(key) ?? { values: tally.values, count: 0, lastLine: 0 };
    this.parts.set(key, part);
    countIn(part, tally.lastLine, tally.count);
    if (key !== '') this.departingLines += tally.count;
    if (key !== '' && example && !this.departing.has(key)) this.departing.set(key, example);
  }

  private hasConstants(values: Values): boolean {
    return [...this.constants].every(([slot, constant]) => valueAt(values, slot) === constant);
  }

  /** It is '' for the usual lines. An id that happens to be all digits moves the other figures, and departs from nothing. */
  private keyOf(values: Values): string {
    if (this.hasConstants(values) || figuresIn(values) !== this.figures) return '';
    return [...this.constants.keys()].map((slot) => valueAt(values, slot)).join();
  }
}
