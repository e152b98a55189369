import { counted, gapMarker, marker } from '../../digest/markers.js';
import type { Line } from '../../input/line.js';

/** A line number as read tools and `cat -n` put it before a line, or as a blame does after a commit and its date. */
export const GUTTER =
  /^(?: {0,8}(?=\d{1,9}[\t|→])|\^?[\da-f]{7,40} .{1,300}? [+-]\d{4} {1,8}(?=\d{1,9}\)))(\d{1,9})(?:[\t|→]|\) ?)/;
/**
 * The file's numbers may jump, or be interrupted by stderr, this many times. After that, markers give counts and no
 * ranges.
 */
const MAX_RUNS = 1000;

/** Lines of input that are consecutive lines of the file. */
interface NumberedRun {
  first: number;
  last: number;
  /** The file's line number minus the input's. */
  offset: number;
}

/** Maps the input's line numbers to the file's. */
export class FileLineNumbers {
  /** Whether the lines carry their numbers. The first line decides. */
  hasGutter: boolean | undefined;
  private readonly runs: NumberedRun[] = [];
  private isFull = false;

  constructor(private next = 1) {}

  /** Takes each line of stdout, and returns it without its gutter. */
  read({ number, text }: Line): string {
    const gutter = this.hasGutter === false ? null : GUTTER.exec(text);
    this.hasGutter ??= gutter !== null;
    const fileNumber = gutter ? Number(gutter[1]) : this.next;
    this.next = fileNumber + 1;
    const run = this.runs[this.runs.length - 1];
    if (run?.last === number - 1 && run.offset === fileNumber - number) run.last = number;
    else if (this.runs.length < MAX_RUNS) this.runs.push({ first: number, last: number, offset: fileNumber - number });
    else this.isFull = true;
    return gutter ? text.slice(gutter[0].length) : text;
  }

  /** The file's number for a line of stdout, if it is known. */
  ownNumber(line: number): number | undefined {
    const run = this.runs.find(({ last }) => last >= line);
    return run && line + run.offset;
  }

  /**
   * The marker for input lines that are left out: a range of the file's numbers, or a count if they form no such range.
   */
  readonly gap = (first: number, last: number): string => {
    const from = this.runs.find((run) => run.last >= first && run.first <= last);
    const to = this.runs.findLast((run) => run.first <= last);
    if (from && to && !(this.isFull && last > this.runs.at(-1)!.last)) {
      const [start, end] = [Math.max(first, from.first) + from.offset, Math.min(last, to.last) + to.offset];
      if (start <= end) return gapMarker(start, end);
    }
    return marker(counted(last - first + 1, 'line'));
  };
}
