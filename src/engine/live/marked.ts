import type { Line } from '../../input/line.js';
import { partsOf } from '../../signals/identity.js';
import { marksOf, mayMark } from './cues.js';
import { bearsOnVerdicts, mayBeVerdict } from './verdicts.js';

/** A power of two. */
const SLOTS = 1 << 12;

/** `course` is a cue, an address or a verdict, which bear on any process. A banner matters only if a cycle began with it. */
export type Bearing = 'none' | 'banner' | 'course';

function bearingOf(text: string): Bearing {
  if (!mayMark(text) && !mayBeVerdict(text)) return 'none';
  const parts = partsOf(text);
  const { cue, address, banner } = marksOf(parts);
  if (cue !== undefined || address !== undefined || bearsOnVerdicts(parts.body)) return 'course';
  return banner === undefined ? 'none' : 'banner';
}

/** Tells how a line bears on the course of a process. Most do not, and lines with the same letters are asked once. */
export class MarkedLines {
  private readonly unmarked = new Int32Array(SLOTS);

  bearingOf({ text, clears, formLow, formHigh, detail }: Line): Bearing {
    if (clears) return 'course';
    const slot = (formLow ^ detail) & (SLOTS - 1);
    const key = (formHigh ^ detail) | 1;
    if (this.unmarked[slot] === key) return 'none';
    const bearing = bearingOf(text);
    if (bearing === 'none') this.unmarked[slot] = key;
    return bearing;
  }
}
