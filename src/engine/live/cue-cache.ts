// Caches whether a line matters for detecting cycles, so that the patterns run once for each fingerprint. A cycle is
// one pass of a watcher, and a cue is a line that marks one, such as "change detected".
import type { Line } from '../../input/line.js';
import { partsOf } from '../../signals/identity.js';
import { anyOf } from '../../signals/patterns.js';
import { MAY_HAVE_CUE, parseCues } from './cues.js';
import { isCheckerLine, MAY_BE_VERDICT } from './verdicts.js';

/** A power of two. */
const CACHE_SLOTS = 1 << 14;
const MAY_MATTER = anyOf('i', MAY_HAVE_CUE, MAY_BE_VERDICT);

/** `cue` includes addresses and verdicts, and always matters. A banner matters only if a cycle began with it. */
const CUE_CLASSES = ['none', 'banner', 'cue'] as const;
type CueClass = (typeof CUE_CLASSES)[number];

function classifyText(text: string): CueClass {
  if (!MAY_MATTER.test(text)) return 'none';
  const parts = partsOf(text);
  const { cue, address, banner } = parseCues(parts);
  if (cue !== undefined || address !== undefined || isCheckerLine(parts.body)) return 'cue';
  return banner === undefined ? 'none' : 'banner';
}

export class CueCache {
  private readonly keys = new Int32Array(CACHE_SLOTS);
  private readonly classes = new Uint8Array(CACHE_SLOTS);

  classify({ text, clears, fingerprintLow, fingerprintHigh, namesHash }: Line): CueClass {
    if (clears) return 'cue';
    const slot = (fingerprintLow ^ namesHash) & (CACHE_SLOTS - 1);
    // Never 0, which is the key of an empty slot.
    const key = (fingerprintHigh ^ namesHash) | 1;
    if (this.keys[slot] !== key) {
      this.keys[slot] = key;
      this.classes[slot] = CUE_CLASSES.indexOf(classifyText(text));
    }
    return CUE_CLASSES[this.classes[slot]!]!;
  }
}
