import type { Tier } from './tiers.js';
import { type Feature, type Features, WEIGHTS } from './weights.js';

/** Something that a digest could show: a line, a block, a row or a node. `P` adds what its writer needs. */
export interface Piece<P> {
  /** Its position in the input. Of pieces that rank the same, the earlier is chosen first. */
  place: number;
  features: Features;
  /** About how many characters it takes. Without this, a long piece ranks as a short one does. */
  size?: number | undefined;
  /** A piece that is needed to understand this one, and is always shown with it: a header, a heading or the enclosing key. */
  owner?: P | undefined;
  /** Pieces that are queued only once this one reaches the front of the queue. They may have a share of its score. */
  parts?: (() => P[]) | undefined;
  /** Pieces of one family say much the same, so each scores less than the one before. */
  family?: object | string | undefined;
  /** Pieces with the same key are copies. They are shown from only one position in the input. */
  key?: string | undefined;
  /** The words of its text. It scores less once the chosen pieces contain the same words. */
  words?: (() => string[]) | undefined;
  /** Set on a distinct failure or warning, which is not left out while there is room, however low its score. */
  isEvidence?: boolean | undefined;
}

export interface Score {
  tier: Tier;
  /** The number that ranks pieces within a tier. */
  worth: number;
}

/** Scores a piece by its features. `parent` is the score of the piece that this one is a part of. */
export function scoreOf(features: Features, tiers: readonly Tier[], parent?: Score): Score {
  let tier: Tier = 'rest';
  let worth = 0;
  let divisor = 1;
  for (const name in features) {
    const rule = WEIGHTS[name as Feature];
    const amount = rule.weight * (features[name as Feature] ?? 0);
    if (amount === 0) continue;
    if (rule.effect === 'penalty') divisor *= 1 + amount;
    else {
      const featureTier = rule.effect === 'bonus' ? rule.tier : (parent?.tier ?? 'rest');
      if (tiers.indexOf(featureTier) < tiers.indexOf(tier)) tier = featureTier;
      worth += rule.effect === 'bonus' ? amount : amount * (parent?.worth ?? 0);
    }
  }
  return { tier, worth: worth / divisor };
}
