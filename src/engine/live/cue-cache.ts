// Caches whether a line matters for detecting cycles, so that the patterns run once for each fingerprint. A cycle is
// one pass of a watcher, and a cue is a line that marks one, such as "change detected".
import type { Line } from '../../input/line.js';
import { partsOf } from '../../signals/identity.js';
import { parseCues, mayHaveCue } from './cues.js';
import { isCheckerLine, mayBeVerdict } from './verdicts.js';

/** A power of two. */
const CACHE_SLOTS = 1 << 12;

/** `cue` includes addresses and verdicts, and always matters. A banner matters only if a cycle began with it. */
type CueClass = 'none' | 'banner' | 'cue';

function classifyText(text: string): CueClass {
  if (!mayHaveCue(text) && !mayBeVerdict(text)) return 'none';
  const parts = partsOf(text);
  const { cue, address, banner } = parseCues(parts);
  if (cue !== undefined || address !== undefined || isCheckerLine(parts.body)) return 'cue';
  return banner === undefined ? 'none' : 'banner';
}

export class CueCache {
  private readonly keys = new Int32Array(CACHE_SLOTS);
  private readonly classes = new Array<CueClass>(CACHE_SLOTS).fill('none');

  classify({ text, clears, fingerprintLow, fingerprintHigh, namesHash }: Line): CueClass {
    if (clears) return 'cue';
    const slot = (fingerprintLow ^ namesHash) & (CACHE_SLOTS - 1);
    // Never 0, which is the key of an empty slot.
    const key = (fingerprintHigh ^ namesHash) | 1;
    if (this.keys[slot] !== key) {
      this.keys[slot] = key;
      this.classes[slot] = classifyText(text);
    }
    return this.classes[slot]!;
  }
}
