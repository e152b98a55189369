// Signal = the most that a value stands out by: its words, its rarity in its field, or the user's focus.
import { focusShare } from '../focus.js';
import type { Field } from './fields.js';
import { MAX_SIGNATURES } from './limits.js';
import { type Leaf, type Node, numberOf, Type } from './nodes.js';
import { Role } from './roles.js';
import { troubleOf } from './trouble.js';

const WORTH = { focus: 150, rareStatus: 55, rareValue: 30, rareType: 30, farOut: 32, rareField: 28, event: 9 };
/** A value is rare if the commonest is this many times as frequent. It is as rare as can be at `RAREST`. */
const RARE = 8;
const RAREST = 200;
const MAX_SIGNATURE_PARTS = 8;

const rarity = (count: number, usual: number): number =>
  count * RARE > usual ? 0 : Math.min(1, Math.log(usual / Math.max(count, 1)) / Math.log(RAREST));

/** For a key that most objects of its path lack, and a type that most values of its field are not. */
function oddness(field: Field, type: Type): number {
  const { parent, count, types } = field;
  const typed = types[type]!;
  let signal = typed * RARE > count ? 0 : WORTH.rareType * rarity(typed, count);
  if (field.key === undefined || !parent) return signal;
  const objects = parent.types[Type.Object]!;
  if (count * RARE <= objects) {
    // Where objects differ in their keys as a rule, another key is no news.
    const regularity = Math.min(1, (2 * parent.keyCount) / objects / (parent.keys?.size ?? 1));
    signal = Math.max(signal, WORTH.rareField * rarity(count, objects) * regularity ** 2);
  }
  return signal;
}

function leafSignal({ field, type, text }: Leaf): number {
  const { values, role } = field;
  const value = values && field.valueOf(type, text);
  const isNumber = type === Type.Number || type === Type.Negative;
  let signal = value ? (value.trouble ??= troubleOf(field, type, text)) : troubleOf(field, type, text);
  const rare = values ? rarity(value?.count ?? field.uncounted, field.topCount) : 0;
  if (rare > 0) {
    // Among many rare values, or among measurements, one more means little.
    const worth = role === Role.Status ? WORTH.rareStatus : WORTH.rareValue * (isNumber ? 0.4 : 1);
    signal = Math.max(signal, worth * rare * Math.min(1, Math.sqrt(5 / values!.size)));
  }
  if (isNumber) return Math.max(signal, WORTH.farOut * field.spread.farness(numberOf(text)));
  return role === Role.Message && type === Type.String && field.count > 1 ? Math.max(signal, WORTH.event) : signal;
}

/** A node's signal apart from its members', by what its field has seen so far. */
export function ownSignal(node: Node, focus: RegExp | undefined): number {
  let signal = oddness(node.field, node.type);
  if (!node.members) signal = Math.max(signal, leafSignal(node));
  if (!focus) return signal;
  const share = focusShare(focus, node.members ? node.key : `${node.key} ${node.text}`);
  // What matches in every record picks out none.
  const isEverywhere = share > 0 && node.field.key !== undefined && node.field.count > RARE && focus.test(node.key);
  return Math.max(signal, (isEverywhere ? WORTH.event : WORTH.focus + signal) * share);
}

/** Works out the signals in a tree anew, since what looked rare at first may have become common. */
export function refresh(node: Node, focus: RegExp | undefined): number {
  let signal = ownSignal(node, focus);
  for (const member of node.members ?? []) signal = Math.max(signal, refresh(member, focus));
  return (node.signal = signal);
}

const masked = (text: string): string => text.slice(0, 100).replace(/\d[\da-f-]*|(?<=\s)\/\S+/g, '0');

function describe(node: Node, least: number, parts: string[]): void {
  const { role, key = '' } = node.field;
  if (parts.length >= MAX_SIGNATURE_PARTS) return;
  if (node.members) {
    if (node.signal >= least || role === Role.Message)
      for (const member of node.members) describe(member, least, parts);
    if (parts.length === 0 && node.signal >= least) parts.push(key);
  } else if (role === Role.Status) parts.push(node.text.slice(0, 40));
  else if (role === Role.Message || role === Role.Error) parts.push(masked(node.text));
  else if (node.signal >= least)
    parts.push(key, node.field.values && node.type === Type.String ? masked(node.text) : '');
}

/** The same for records that stand out in the same way, whatever their ids. */
export function signatureOf(node: Node): string {
  const parts: string[] = [];
  describe(node, 0.6 * node.signal, parts);
  return parts.join('\n');
}

/** Counts records by their signatures, so that a flood of one failure does not push out another. */
export class Repeats {
  private readonly tallies = new Map<string, { count: number; last: number }>();

  /** How many records like this one came before it. */
  add(node: Node): number {
    const signature = signatureOf(node);
    const tally = this.tallies.get(signature);
    if (tally) {
      tally.last = node.place;
      return tally.count++;
    }
    if (this.tallies.size >= MAX_SIGNATURES) {
      for (const [key, { count }] of this.tallies)
        if (count === 1 || this.tallies.size > MAX_SIGNATURES / 2) this.tallies.delete(key);
    }
    this.tallies.set(signature, { count: 1, last: node.place });
    return 0;
  }

  /** How many records like this one there were, and the place of the last. */
  of(node: Node): { count: number; last: number } | undefined {
    return this.tallies.get(signatureOf(node));
  }
}

/** What a record's signal counts for after so many like it. Each failure has an id to act on, so those fade slowly. */
export function novelty(signal: number, repeats: number): number {
  return 1 / (1 + repeats * (signal > WORTH.rareStatus ? 0.4 : signal > WORTH.event ? 1.5 : 8));
}
