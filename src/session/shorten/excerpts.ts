// Chooses whole ranges of a text's lines within a budget, and writes them with a marker for each gap.
import type { DigestBody } from '../../digest/digest.js';
import { gapMarker, quoteImitation } from '../../digest/markers.js';
import type { Measure } from '../../digest/measure.js';
import { withoutKeys } from '../../input/secrets.js';

/** Lines that are shown together or not at all, as indexes from 0. */
export interface Unit {
  first: number;
  last: number;
  /** The lines that it stands under, such as its class's first line. */
  owners: number[];
}

const CONTROL = /[^\P{Cc}\t\n]/u;

export class Excerpts {
  /** What the chosen lines and their markers take. */
  cost: number;
  private readonly reasons = new Map<number, string>();
  private readonly gapCost: number;

  /** `firstLine` is the number by which markers name the first of `lines`. */
  constructor(
    private readonly lines: string[],
    private readonly firstLine: number,
    private readonly measure: Measure,
    private readonly isBlank: (index: number) => boolean = () => false,
  ) {
    const lastLine = firstLine + lines.length;
    this.cost = this.gapCost = measure(`${gapMarker(lastLine, lastLine + 1)}\n`);
  }

  get lineCount(): number {
    return this.reasons.size;
  }

  /** Adds a unit if the cost stays within `room`. One with a private key or a control character is never shown. */
  add({ first, last, owners }: Unit, room: number, why: string): boolean {
    const { lines, reasons } = this;
    if (last >= lines.length || last - first > room) return false;
    const indexes = [...owners, ...Array.from({ length: last - first + 1 }, (_, offset) => first + offset)];
    const added = new Set(indexes.filter((index) => !reasons.has(index)));
    const text = [...added].map((index) => `${quoteImitation(lines[index]!)}\n`).join('');
    let cost = this.cost + this.measure(text);
    const isHidden = (index: number): boolean => index >= 0 && index < lines.length && !reasons.has(index);
    for (const index of added) {
      // A line splits its gap in two, shortens it, or closes it.
      const sides = Number(isHidden(index - 1) && !added.has(index - 1)) + Number(isHidden(index + 1));
      cost += (sides - 1) * this.gapCost;
    }
    if (cost > room || CONTROL.test(text) || withoutKeys(text) !== text) return false;
    for (const index of added) reasons.set(index, why);
    this.cost = cost;
    return true;
  }

  /** `heading` is Weir's own text above the lines. */
  toBody(heading: string): DigestBody {
    const { lines, firstLine } = this;
    const body: DigestBody = { text: heading, shown: [], remarks: [], failures: 0 };
    let next = 0;
    const shown = new Set(this.reasons.keys());
    // Blank lines before a gap join it.
    for (const index of [...shown].sort((a, b) => b - a))
      if (index + 1 < lines.length && !shown.has(index + 1) && this.isBlank(index)) shown.delete(index);
    for (const index of [...[...shown].sort((a, b) => a - b), lines.length]) {
      if (index > next) body.text += `${gapMarker(firstLine + next, firstLine + index - 1)}\n`;
      next = index + 1;
      if (index === lines.length) break;
      const text = quoteImitation(lines[index]!);
      body.text += `${text}\n`;
      body.shown.push({ line: index + 1, text, why: this.reasons.get(index)! });
    }
    return body;
  }
}
