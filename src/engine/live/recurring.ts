// Tracks the latest line of each recurring fingerprint, such as a job's last step, validation and checkpoint. A
// fingerprint is the hash of a line without its numbers and paths.
import type { ScannedLines } from '../../input/scanned-lines.js';
import type { Line } from '../../input/line.js';
import { ScanField } from '../../input/scan.js';
import { severityOf } from '../../signals/failure.js';
import type { KeptLine } from '../../signals/findings.js';
import { verdictOf } from '../../signals/patterns.js';
import { bodyOf } from '../../signals/prefix.js';
import { REQUEST } from './cues.js';

interface Recurrence {
  count: number;
  /** The latest line, or its index in the batch that is being read. */
  latest: KeptLine | number;
}

const MAX_FINGERPRINTS = 128;
/** A full table drops the fingerprints that came once. The lines between two such sweeps grow with the output. */
const SWEEP_LINES = { min: 128, share: 1 / 16, max: 4096 };
/** The budget for these lines in one update, which should stay short while all goes well. */
const MAX_CHARS = 400;
const NUMBER = /(?<![a-z])\d/i;

/** A copy, since readers truncate the lines that they store. A long or binary line gets no text, and is not shown. */
function copyOf({ number, stderr, text, length, binary }: Line): KeptLine {
  return { number, stderr, text: binary || length > MAX_CHARS ? '' : text };
}

/** Whether a line reports a number, and is not part of a trace, a list of tests or a server's traffic. */
function reportsProgress({ text }: KeptLine): boolean {
  const body = bodyOf(text);
  if (/^\s/.test(body) || !NUMBER.test(body)) return false;
  return !REQUEST.test(body) && !verdictOf(body) && severityOf(body).name === 'plain';
}

export class RecurringLines {
  private readonly recurrences = new Map<number, Recurrence>();
  private nextSweep = SWEEP_LINES.min;

  push(line: Line): void {
    if (line.repaints > 0) this.eraseFrom(line.number - line.repaints);
    this.count(line.fingerprintHigh, line.number, copyOf(line));
  }

  takeBlock(batch: ScannedLines): void {
    const { records, length, firstNumber } = batch;
    for (let index = 0, at = 0; index < length; index++, at += ScanField.Stride) {
      if (records[at + ScanField.Controls] === 0) {
        this.count(records[at + ScanField.FingerprintHigh]!, firstNumber + index, index);
        continue;
      }
      const line = batch.line(index);
      if (line.repaints > 0) this.decode(batch);
      this.push(line);
    }
    this.decode(batch);
  }

  clear(): void {
    this.recurrences.clear();
    this.nextSweep = SWEEP_LINES.min;
  }

  /** The latest lines from `firstLine` on. The rarest come first, since frequent ones are near the end anyway. */
  since(firstLine: number): KeptLine[] {
    const recurrences = [...this.recurrences.values()]
      .filter(({ count }) => count > 1)
      .sort((a, b) => a.count - b.count);
    const lines: KeptLine[] = [];
    let remaining = MAX_CHARS;
    for (const { latest } of recurrences) {
      if (typeof latest === 'number' || latest.number < firstLine || latest.text.length > remaining) continue;
      if (!reportsProgress(latest)) continue;
      lines.push(latest);
      remaining -= latest.text.length;
    }
    return lines;
  }

  /** Hides the lines that a terminal would have drawn over. */
  private eraseFrom(firstLine: number): void {
    for (const { latest } of this.recurrences.values())
      if (typeof latest !== 'number' && latest.number >= firstLine) latest.text = '';
  }

  /** Replaces indexes into the batch with copies of their lines. */
  private decode(batch: ScannedLines): void {
    for (const recurrence of this.recurrences.values())
      if (typeof recurrence.latest === 'number') recurrence.latest = copyOf(batch.line(recurrence.latest));
  }

  private count(fingerprint: number, number: number, latest: Recurrence['latest']): void {
    const { recurrences } = this;
    const recurrence = recurrences.get(fingerprint);
    if (recurrence) {
      recurrence.count++;
      recurrence.latest = latest;
      return;
    }
    if (recurrences.size === MAX_FINGERPRINTS && number >= this.nextSweep) {
      const { min, share, max } = SWEEP_LINES;
      this.nextSweep = number + Math.min(max, Math.max(min, Math.floor(number * share)));
      for (const [key, { count }] of recurrences) if (count === 1) recurrences.delete(key);
    }
    if (recurrences.size < MAX_FINGERPRINTS) recurrences.set(fingerprint, { count: 1, latest });
  }
}
