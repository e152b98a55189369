import type { ShownLine } from '../../digest/digest.js';
import { withCommas, marker } from '../../digest/markers.js';
import type { Measure } from '../../digest/measure.js';
import type { LinePiece, Overview } from '../draft.js';

/** A name with the file's own number for its line, by the input's number for that line. */
type Labels = Map<number, string>;

/** Lists the definitions whose lines are not shown. A name takes a quarter of the room of a signature. */
export class NamesOverview implements Overview {
  readonly isBelow = true;
  /** Lines whose names were chosen, and lines that are shown. */
  private readonly listed = new Set<number>();
  private readonly quoted = new Set<number>();
  private readonly history: { added: number[]; to: Set<number>; labelsCost: number; missing: number }[] = [];
  private labelsCost = 0;
  /** How many names stand in the list. */
  private missing = 0;

  /** `total` counts the definitions, also those that are no longer held. */
  constructor(
    private readonly labels: Labels,
    private readonly total: { count: number; isPartial: boolean },
    private readonly measure: Measure,
  ) {}

  get cost(): number {
    return this.missing === 0 ? 0 : this.measure(this.row('')) + this.labelsCost - ', '.length;
  }

  /** A piece without quotes lists the name at its place. Any other takes the names of its lines off the list. */
  add({ quotes, place }: LinePiece): void {
    const { labels, listed, quoted, labelsCost, missing } = this;
    const to = quotes.length === 0 ? listed : quoted;
    const lines = to === listed ? [place] : quotes.map(({ line }) => line);
    const added = lines.filter((line) => labels.has(line) && !to.has(line));
    this.history.push({ added, to, labelsCost, missing });
    for (const line of added) {
      const change = to === listed ? Number(!quoted.has(line)) : -Number(listed.has(line));
      to.add(line);
      this.missing += change;
      this.labelsCost += change * this.measure(`${labels.get(line)}, `);
    }
  }

  undo(): void {
    const { added, to, labelsCost, missing } = this.history.pop()!;
    for (const line of added) to.delete(line);
    Object.assign(this, { labelsCost, missing });
  }

  toString(shown: ShownLine[]): string {
    const filled = new Set(shown.map(({ line }) => line));
    const lines = [...this.listed].filter((line) => !this.quoted.has(line) && !filled.has(line)).sort((a, b) => a - b);
    return lines.length === 0 ? '' : this.row(lines.map((line) => this.labels.get(line)).join(', '));
  }

  private row(names: string): string {
    const more = this.total.count - this.quoted.size - this.missing;
    const rest = more > 0 ? `, and ${this.total.isPartial ? 'at least ' : ''}${withCommas(more)} more` : '';
    return `${marker(`also defined, with line: ${names}${rest}`)}\n`;
  }
}
