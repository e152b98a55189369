// How much of an object's or a list's worth goes to each of its members, before their own signals count.
import { WARNING } from '../../signals/failure.js';
import { type Branch, type Node, Type } from './nodes.js';
import { Role } from './roles.js';
import { EVENT, LEAST_ALARMING } from './signal.js';
import { MAX_LISTED } from './table.js';

const BY_ROLE: Record<Role, number> = {
  [Role.None]: 0.3,
  [Role.Identity]: 0.95,
  [Role.Request]: 0.7,
  [Role.Message]: 0.85,
  [Role.Status]: 0.8,
  [Role.Success]: 0.6,
  [Role.Exit]: 0.8,
  [Role.Error]: 0.7,
  [Role.Warning]: 0.4,
};
const FIRST_ITEMS = 5;
const LAST_SCALARS = 4;

export const saysNothing = (node: Node): boolean =>
  node.type === Type.Null ||
  node.type === Type.Empty ||
  node.type === Type.EmptyString ||
  (!node.members && node.text === '0');

export function memberShare(object: Branch, node: Node, role: Role): number {
  let share = BY_ROLE[role];
  if (role === Role.None && node.members) share = node.signal === 0 && object.signal > EVENT ? 0.3 : 0.45;
  // Without a key that names a record, its first value most often does.
  else if (role === Role.None && node.place === 0 && object.field.key === undefined) share = 0.7;
  if (saysNothing(node) && role !== Role.Exit) share = Math.min(share, 0.15);
  return node.field.isConstant ? 0.4 * share : share;
}

function placeShare({ members, count }: Branch, at: number): number {
  const { place, members: parts } = members[at]!;
  if (at === 0) return 0.8;
  if (at === members.length - 1) return 0.5;
  // Scalars, such as versions and dates, are often in order, and a few at each end say most.
  if (!parts && place >= count - LAST_SCALARS) return 0.35;
  const isListed = place - members[0]!.place === at && (count <= MAX_LISTED || at < FIRST_ITEMS);
  return isListed ? 0.35 / (1 + at / (parts ? 40 : 5)) : 0;
}

/** In a record that has failed, the item that stands out most is the likely cause, and the first item is not. */
export function itemShares(list: Branch, record: Node | undefined): number[] {
  const hasCause =
    list.signal > WARNING.weight && list.signal < LEAST_ALARMING && (record?.signal ?? 0) >= LEAST_ALARMING;
  let causes = 0;
  return list.members.map(({ signal }, at) => {
    if (!hasCause) return placeShare(list, at);
    return signal > 0.75 * list.signal ? 0.9 / (1 + 0.4 * causes++) : 0.15 * placeShare(list, at);
  });
}
