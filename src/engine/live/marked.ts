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

/** Tells how a line bears on the course of a process. Of lines with the same letters, only the first is searched. */
export class MarkedLines {
  private readonly keys = new Int32Array(SLOTS);
  private readonly bearings = new Array<Bearing>(SLOTS).fill('none');

  bearingOf({ text, clears, formLow, formHigh, detail }: Line): Bearing {
    if (clears) return 'course';
    const slot = (formLow ^ detail) & (SLOTS - 1);
    const key = (formHigh ^ detail) | 1;
    if (this.keys[slot] !== key) [this.keys[slot], this.bearings[slot]] = [key, bearingOf(text)];
    return this.bearings[slot]!;
  }
}
