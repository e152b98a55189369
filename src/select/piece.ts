import type { Tier } from './tiers.js';
import { type Feature, type Features, WEIGHTS } from './weights.js';

/** Something that a digest could show: a line, a block, a row or a node. `P` adds what its writer needs. */
export interface Piece<P> {
  /** Where it stands in the input. Of equals, the earlier is chosen first. */
  place: number;
  features: Features;
  /** About how many characters it takes. Without this, a long piece ranks as a short one does. */
  size?: number | undefined;
  /** What it cannot be understood without: a header, a heading or the enclosing key. It is shown whenever this is. */
  owner?: P | undefined;
  /** Pieces that compete only once this one's turn has come, and may have a share of its worth. */
  parts?: (() => P[]) | undefined;
  /** Pieces of one family tell much the same, so each counts for less than the one before. */
  family?: object | string | undefined;
  /** Of pieces with the same key, only one place is shown. */
  key?: string | undefined;
  /** What it says. It counts for less once chosen pieces have said the same. */
  words?: (() => string[]) | undefined;
  /** Set on a distinct failure or warning, which is not left out while there is room, however little it is worth. */
  isEvidence?: boolean | undefined;
}

export interface Score {
  tier: Tier;
  worth: number;
}

/** What features come to. `whole` is the standing of the piece that this one is a part of. */
export function scoreOf(features: Features, tiers: readonly Tier[], whole?: Score): Score {
  let tier: Tier = 'rest';
  let worth = 0;
  let divisor = 1;
  for (const name in features) {
    const rule = WEIGHTS[name as Feature];
    const amount = rule.weight * (features[name as Feature] ?? 0);
    if (amount === 0) continue;
    if (rule.effect === 'penalty') divisor *= 1 + amount;
    else {
      const claimed = rule.effect === 'bonus' ? rule.tier : (whole?.tier ?? 'rest');
      if (tiers.indexOf(claimed) < tiers.indexOf(tier)) tier = claimed;
      worth += rule.effect === 'bonus' ? amount : amount * (whole?.worth ?? 0);
    }
  }
  return { tier, worth: worth / divisor };
}
