import { detach, shorten } from '../../input/text.js';
import { wantedIn } from '../by-line.js';
import type { Hints } from '../reader.js';
import type { Field } from './fields.js';
import { BUDGET_A_MEMBER, EXCERPT_CHARS, SIZE_A_BUDGET } from './limits.js';
import { type Branch, Leaf, type Node, NODE_SIZE, Type } from './nodes.js';
import { noveltiesOf, Repeats } from './repeats.js';
import { Role } from './roles.js';
import { ownSignal, refresh } from './signal.js';

/** So many like records in a row under new keys make their object a map. */
const MAP_MEMBERS = 6;
/** An object's member with a telling key is held ahead of others. */
const ROLE_PRIORITY = 15;
/** The first members are always held, to show what is usual. */
const FIRST_MEMBERS = 3;
/** Members are dropped rather than each made smaller than this. */
const LEAST_SIZE = 60 * NODE_SIZE;

const keyPriority = (parent: Branch, { field }: Node): number =>
  !parent.isArray && field.key !== undefined && field.role !== Role.None ? ROLE_PRIORITY : 0;

function looksLikeMap({ members, field, isList, count }: Branch): boolean {
  if (isList || field.types[Type.Object]! > 0 || count > 8 * MAP_MEMBERS) return false;
  const last = members.slice(-MAP_MEMBERS);
  const firstKey = last[0]!.members?.[0]?.key;
  const isLike = (member: Node): boolean => member.type === Type.Object && member.members![0]!.key === firstKey;
  return last.every(isLike) && members.every((member) => member.members);
}

/** Counts a tree again under another field. */
function adopt(node: Node, field: Field): void {
  node.field = field;
  if (!node.members) return field.learn(node.type, node.text);
  for (const member of node.members)
    adopt(member, node.isArray ? field.items(true) : field.member(member.key, undefined, true));
  if (!node.isArray) field.keyCount += node.count;
  field.learn(node.type);
}

/** Decides which members of objects and arrays are held: the first, the last, and those that stand out most. */
export class Keeper {
  readonly repeats = new Repeats();
  private readonly focus: RegExp | undefined;
  private readonly capacity: number;

  /** One that does not learn leaves no trace in fields, and drops nothing. It is for a look at an unfinished input. */
  constructor(
    private readonly hints: Hints,
    readonly learns = true,
  ) {
    this.focus = hints.focus;
    this.capacity = Math.ceil(hints.budget / BUDGET_A_MEMBER);
  }

  /** Counts a finished node in its field, and gives it its signal. */
  judge(node: Node): number {
    const { field } = node;
    if (!node.members) {
      if (this.learns) field.learn(node.type, node.text);
      return (node.signal = ownSignal(node, this.focus));
    }
    if (this.learns) {
      field.learn(node.type);
      if (!node.isArray) field.keyCount += node.count;
    }
    return (node.signal = Math.max(node.signal, ownSignal(node, this.focus)));
  }

  /** Takes a finished node into its parent, which lies `depth` levels down. */
  add(parent: Branch, node: Node, depth: number, place = parent.count): void {
    const { members } = parent;
    const signal = this.judge(node);
    node.place = place;
    parent.count++;
    if (signal > parent.signal) parent.signal = signal;
    // Only long lists need their repeats counted, and records with a line each, whose counts are shown.
    const isCounted = signal > 0 && (depth === 0 || parent.floor >= 0) && this.learns;
    const priority = isCounted ? signal * this.repeats.novelty(node) : signal;
    parent.dropSpare();
    parent.endsWithSpare = priority <= parent.floor && keyPriority(parent, node) <= parent.floor;
    members.push(node);
    parent.size += node.size;
    if (parent.endsWithSpare || !this.learns) return;
    if (members.length >= MAP_MEMBERS && node.members && looksLikeMap(parent)) {
      parent.field.isMap = true;
      for (const member of members) adopt(member, parent.field.items(true));
    }
    const size = (this.hints.budget * SIZE_A_BUDGET) / (depth < 3 ? 1 : depth - 1);
    if (members.length >= 2 * this.capacity || parent.size > size) {
      refresh(parent, this.focus);
      this.thin(parent, size / 2);
    }
  }

  /** Drops members and makes others smaller, until the branch has about this size. */
  private thin(branch: Branch, size: number): void {
    const novelties = noveltiesOf(branch.members);
    const ranked = branch.members
      .map((node, at) => {
        const isEnd = at < FIRST_MEMBERS || at === branch.members.length - 1;
        const priority = node.signal * novelties.get(node)!;
        return { node, priority: isEnd ? Infinity : Math.max(priority, keyPriority(branch, node)) };
      })
      .sort((a, b) => (a.priority === b.priority ? 0 : b.priority - a.priority));
    let left = size;
    const kept = ranked.filter(({ node, priority }, at) =>
      (left -= Math.min(node.size, LEAST_SIZE)) > 0
        ? at < this.capacity
        : priority === Infinity || at < 2 * FIRST_MEMBERS + 2,
    );
    if (kept.length < ranked.length) branch.floor = ranked[kept.length]!.priority;
    // The small ones take what they need, and the large ones share the rest.
    left = size;
    branch.members = kept
      .sort((a, b) => a.node.size - b.node.size)
      .map(({ node }, at) => {
        const smaller = this.shrunk(node, left / (kept.length - at));
        left -= smaller.size;
        return smaller;
      })
      .sort((a, b) => a.place - b.place);
    branch.size = NODE_SIZE + size - left + (branch.source?.length ?? 0);
  }

  /** Also copies each text, which would otherwise pin the slice of input that it came from. */
  private shrunk(node: Node, size: number): Node {
    node.key = detach(node.key);
    if (node.members) {
      node.source &&= detach(node.source);
      if (node.size > size) this.thin(node, size);
      else for (const member of node.members) this.shrunk(member, Infinity);
      return node;
    }
    const width = Math.floor(Math.max(size, EXCERPT_CHARS / 4));
    if (node.type !== Type.String || node.text.length <= width) return Object.assign(node, { text: detach(node.text) });
    const { text, cuts } = shorten({ text: node.text, cuts: node.overflow?.cuts }, width, wantedIn(this.hints));
    const leaf = new Leaf(node.field, node.key, node.type, detach(text), { cuts, reader: node.overflow?.reader });
    return Object.assign(leaf, { place: node.place, signal: node.signal });
  }
}
