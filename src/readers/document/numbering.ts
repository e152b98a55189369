import { counted, gapMarker, marker } from '../../digest/markers.js';
import type { Line } from '../../input/line.js';

/** A line number as read tools and `cat -n` put it before a line, or as a blame does after a commit and its date. */
export const GUTTER =
  /^(?: {0,8}(?=\d{1,9}[\t|→])|\^?[\da-f]{7,40} .{1,300}? [+-]\d{4} {1,8}(?=\d{1,9}\)))(\d{1,9})(?:[\t|→]|\) ?)/;
/** How often the file's numbers may jump, or be interrupted by stderr, before markers give counts instead. */
const MAX_RUNS = 1000;

/** Lines of input that are consecutive lines of the file. */
interface Run {
  first: number;
  last: number;
  /** Added to an input's line number, it gives the file's. */
  shift: number;
}

/** Keeps the file's own numbers for lines of input. */
export class FileLineNumbers {
  /** Whether the lines carry their numbers. The first line decides. */
  hasGutter: boolean | undefined;
  private readonly runs: Run[] = [];
  private isFull = false;

  constructor(private next = 1) {}

  /** Takes each line of stdout, and returns it without its gutter. */
  read({ number, text }: Line): string {
    const gutter = this.hasGutter === false ? null : GUTTER.exec(text);
    this.hasGutter ??= gutter !== null;
    const own = gutter ? Number(gutter[1]) : this.next;
    this.next = own + 1;
    const run = this.runs[this.runs.length - 1];
    if (run?.last === number - 1 && run.shift === own - number) run.last = number;
    else if (this.runs.length < MAX_RUNS) this.runs.push({ first: number, last: number, shift: own - number });
    else this.isFull = true;
    return gutter ? text.slice(gutter[0].length) : text;
  }

  /** The file's number for a line of stdout, if it is known. */
  ownNumber(line: number): number | undefined {
    const run = this.runs.find(({ last }) => last >= line);
    return run && line + run.shift;
  }

  /** Marks lines of input by the file's numbers, or by their count where they are no range of the file. */
  readonly gap = (first: number, last: number): string => {
    const from = this.runs.find((run) => run.last >= first && run.first <= last);
    const to = this.runs.findLast((run) => run.first <= last);
    if (from && to && !(this.isFull && last > this.runs.at(-1)!.last)) {
      const [start, end] = [Math.max(first, from.first) + from.shift, Math.min(last, to.last) + to.shift];
      if (start <= end) return gapMarker(start, end);
    }
    return marker(counted(last - first + 1, 'line'));
  };
}
