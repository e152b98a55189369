import type { Tier } from './tiers.js';

/** What a feature does to the worth of a piece that has it. */
export type WeightRule =
  | { effect: 'claim'; weight: number; tier: Tier }
  | { effect: 'share'; weight: number }
  | { effect: 'discount'; weight: number };

/** Adds `weight` times the feature's value, and puts the piece in this tier unless it has a better one. */
export const claim = (tier: Tier, weight: number): WeightRule => ({ effect: 'claim', weight, tier });

/** For a part of another piece: adds this share of that piece's worth, times the value, and joins its tier. */
export const share = (weight: number): WeightRule => ({ effect: 'share', weight });

/** Divides the worth by one plus `weight` times the value. */
export const discount = (weight: number): WeightRule => ({ effect: 'discount', weight });
