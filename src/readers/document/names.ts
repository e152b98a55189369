import type { ShownLine } from '../../digest/digest.js';
import { withCommas, marker } from '../../digest/markers.js';
import type { Measure } from '../../digest/measure.js';
import type { LinePiece, Overview } from '../draft.js';

/** Labels such as `parse 120` (a name and its line in the file), keyed by the line's number in the input. */
type Labels = Map<number, string>;

/** Lists the definitions whose lines are not shown. A name takes a quarter of the room of a signature. */
export class NamesOverview implements Overview {
  readonly isBelow = true;
  /** The lines whose names the selector chose for the list. A name is left out if its line is also quoted. */
  private readonly chosenLines = new Set<number>();
  private readonly quotedLines = new Set<number>();
  /** For `undo`: what each `add` changed. */
  private readonly history: { added: number[]; target: Set<number>; labelsCost: number; listedCount: number }[] = [];
  private labelsCost = 0;
  /** How many names are in the list. */
  private listedCount = 0;

  /** `total` counts the definitions, also those that are no longer held. */
  constructor(
    private readonly labels: Labels,
    private readonly total: { count: number; isPartial: boolean },
    private readonly measure: Measure,
  ) {}

  get cost(): number {
    return this.listedCount === 0 ? 0 : this.measure(this.markerLine('')) + this.labelsCost - ', '.length;
  }

  /** A piece without quotes adds the name at its place to the list. Any other piece removes the names on its lines. */
  add({ quotes, place }: LinePiece): void {
    const { labels, chosenLines, quotedLines, labelsCost, listedCount } = this;
    const isName = quotes.length === 0;
    const target = isName ? chosenLines : quotedLines;
    const lines = isName ? [place] : quotes.map(({ line }) => line);
    const added = lines.filter((line) => labels.has(line) && !target.has(line));
    this.history.push({ added, target, labelsCost, listedCount });
    for (const line of added) {
      const change = isName ? Number(!quotedLines.has(line)) : -Number(chosenLines.has(line));
      target.add(line);
      this.listedCount += change;
      this.labelsCost += change * this.measure(`${labels.get(line)}, `);
    }
  }

  undo(): void {
    const { added, target, labelsCost, listedCount } = this.history.pop()!;
    for (const line of added) target.delete(line);
    Object.assign(this, { labelsCost, listedCount });
  }

  toString(shown: ShownLine[]): string {
    const shownLines = new Set(shown.map(({ line }) => line));
    const lines = [...this.chosenLines]
      .filter((line) => !this.quotedLines.has(line) && !shownLines.has(line))
      .sort((a, b) => a - b);
    return lines.length === 0 ? '' : this.markerLine(lines.map((line) => this.labels.get(line)).join(', '));
  }

  private markerLine(names: string): string {
    const more = this.total.count - this.quotedLines.size - this.listedCount;
    const rest = more > 0 ? `, and ${this.total.isPartial ? 'at least ' : ''}${withCommas(more)} more` : '';
    return `${marker(`also defined (name and line): ${names}${rest}`)}\n`;
  }
}
