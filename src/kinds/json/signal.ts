// Signal = the most that a value stands out by: its words, its rarity in its field, or the user's focus.
import { focusShare } from '../focus.js';
import type { Field } from './fields.js';
import { type Leaf, type Node, Type } from './nodes.js';
import { Role } from './roles.js';
import { isQuantity } from './spread.js';
import { troubleOf } from './trouble.js';

/** The signal of a record that only says what happened, as each of a log does. */
export const EVENT = 9;
/** From here up, a signal comes from a failure, or from the focus. */
export const LEAST_ALARMING = 56;
const WORTH = { focus: 150, rareStatus: 55, rareValue: 30, rareType: 30, farOut: 32, rareField: 28 };
/** A value is rare if the commonest is this many times as frequent. It is as rare as can be at `RAREST`. */
const RARE = 8;
const RAREST = 200;
const FEW_NUMBERS = 3;

const rarity = (count: number, usual: number): number =>
  count * RARE > usual ? 0 : Math.min(1, Math.log(usual / Math.max(count, 1)) / Math.log(RAREST));

/** For a key that most objects of its path lack, and a type that most values of its field are not. */
function oddness(field: Field, type: Type): number {
  const { parent, count, types } = field;
  const typed = types[type]!;
  const signal = typed * RARE > count ? 0 : WORTH.rareType * rarity(typed, count);
  if (field.key === undefined || !parent) return signal;
  const objects = parent.types[Type.Object]!;
  // Where objects differ in their keys as a rule, another key is no news.
  if (count * RARE > objects) return signal;
  return Math.max(signal, WORTH.rareField * rarity(count, objects) * parent.regularity ** 2);
}

function leafSignal({ field, type, text }: Leaf): number {
  const { values, role } = field;
  const value = values && field.valueOf(type, text);
  const isNumber = isQuantity(type, text);
  let signal = value ? (value.trouble ??= troubleOf(field, type, text)) : troubleOf(field, type, text);
  const rare = values ? rarity(value?.count ?? field.uncounted, field.topCount) : 0;
  // A measurement is unusual by its distance from the others, not by its count.
  if (rare > 0 && (!isNumber || role === Role.Status || values!.size <= FEW_NUMBERS)) {
    // Among many rare values, one more means little.
    const worth = role === Role.Status ? WORTH.rareStatus : WORTH.rareValue;
    signal = Math.max(signal, worth * rare * Math.min(1, Math.sqrt(5 / values!.size)));
  }
  if (isNumber)
    return value && value.count > FEW_NUMBERS ? signal : Math.max(signal, WORTH.farOut * field.spread.farnessOf(text));
  return role === Role.Message && type === Type.String ? Math.max(signal, EVENT) : signal;
}

/** A node's signal apart from its members', by what its field has seen so far. */
export function ownSignal(node: Node, focus: RegExp | undefined): number {
  let signal = oddness(node.field, node.type);
  if (!node.members) signal = Math.max(signal, leafSignal(node));
  if (!focus) return signal;
  const share = focusShare(focus, node.members ? node.key : `${node.key} ${node.text}`);
  // What matches in every record picks out none.
  const isEverywhere = share > 0 && node.field.key !== undefined && node.field.count > RARE && focus.test(node.key);
  return Math.max(signal, (isEverywhere ? EVENT : WORTH.focus + signal) * share);
}

/** Works out the signals in a tree anew, since what looked rare at first may have become common. */
export function refresh(node: Node, focus: RegExp | undefined): number {
  let signal = ownSignal(node, focus);
  for (const member of node.members ?? []) signal = Math.max(signal, refresh(member, focus));
  return (node.signal = signal);
}
