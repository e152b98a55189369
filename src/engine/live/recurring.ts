// Tracks the latest line of each recurring fingerprint, such as a job's last step, validation and checkpoint.
import type { ScannedLines } from '../../input/scanned-lines.js';
import type { Line } from '../../input/line.js';
import { ScanField } from '../../input/scan.js';
import { severityOf } from '../../signals/failure.js';
import type { KeptLine } from '../../signals/findings.js';
import { verdictOf } from '../../signals/patterns.js';
import { bodyOf } from '../../signals/prefix.js';
import { REQUEST } from './cues.js';

interface Kind {
  count: number;
  /** The latest line, or its index in the batch that is being read. */
  latest: KeptLine | number;
}

const MAX_KINDS = 128;
/** When the table is full, fingerprints that came once are dropped, but at most once in this many lines. */
const SWEEP_LINES = 128;
/** The budget for these lines in one update, which should stay short while all goes well. */
const MAX_CHARS = 400;
const FIGURE = /(?<![a-z])\d/i;

/** A copy, since readers truncate the lines that they store. A long or binary line gets no text, and is not shown. */
function copyOf({ number, stderr, text, length, binary }: Line): KeptLine {
  return { number, stderr, text: binary || length > MAX_CHARS ? '' : text };
}

/** Whether a line reports a number, and is not part of a trace, a list of tests or a server's traffic. */
function reportsProgress({ text }: KeptLine): boolean {
  const body = bodyOf(text);
  if (/^\s/.test(body) || !FIGURE.test(body)) return false;
  return !REQUEST.test(body) && !verdictOf(body) && severityOf(body).name === 'plain';
}

export class RecurringLines {
  private readonly kinds = new Map<number, Kind>();
  private lastSweep = 0;

  push(line: Line): void {
    for (const { latest } of line.repaints > 0 ? this.kinds.values() : []) {
      if (typeof latest !== 'number' && latest.number >= line.number - line.repaints) latest.text = '';
    }
    this.count(line.formHigh, line.number, copyOf(line));
  }

  takeBlock(block: ScannedLines): void {
    const { records, length, firstNumber } = block;
    for (let index = 0, at = 0; index < length; index++, at += ScanField.Count) {
      if (records[at + ScanField.Controls] === 0) {
        this.count(records[at + ScanField.FormHigh]!, firstNumber + index, index);
        continue;
      }
      const line = block.line(index);
      if (line.repaints > 0) this.decode(block);
      this.push(line);
    }
    this.decode(block);
  }

  clear(): void {
    this.kinds.clear();
    this.lastSweep = 0;
  }

  /** The latest lines from `firstLine` on. The rarest come first, since frequent ones are near the end anyway. */
  since(firstLine: number): KeptLine[] {
    const kinds = [...this.kinds.values()].filter(({ count }) => count > 1).sort((a, b) => a.count - b.count);
    const lines: KeptLine[] = [];
    let left = MAX_CHARS;
    for (const { latest } of kinds) {
      if (typeof latest === 'number' || latest.number < firstLine || latest.text.length > left) continue;
      if (!reportsProgress(latest)) continue;
      lines.push(latest);
      left -= latest.text.length;
    }
    return lines;
  }

  private decode(block: ScannedLines): void {
    for (const kind of this.kinds.values())
      if (typeof kind.latest === 'number') kind.latest = copyOf(block.line(kind.latest));
  }

  private count(form: number, number: number, latest: Kind['latest']): void {
    const { kinds } = this;
    const kind = kinds.get(form);
    if (kind) {
      kind.count++;
      kind.latest = latest;
      return;
    }
    if (kinds.size === MAX_KINDS && number - this.lastSweep >= SWEEP_LINES) {
      this.lastSweep = number;
      for (const [key, { count }] of kinds) if (count === 1) kinds.delete(key);
    }
    if (kinds.size < MAX_KINDS) kinds.set(form, { count: 1, latest });
  }
}
