import { withoutKeys } from '../../../input/secrets.js';
import { detach, shorten } from '../../../input/text.js';
import { scoreOf } from '../../../select/piece.js';
import { TIERS } from '../../../select/tiers.js';
import type { Features } from '../../../select/weights.js';
import { KeyRole } from '../../../signals/keys.js';
import { importantWordsPattern } from '../../line-feeder.js';
import type { Hints } from '../../reader.js';
import { LineCounter } from '../../line-counter.js';
import { featuresOf, matchOf, worthOf } from './features.js';
import type { JsonField } from './fields.js';
import { familyOf, findingsIn, repeated, reportOf, topOf } from './findings.js';
import { EXCERPT_CHARS, SIZE_A_BUDGET } from './limits.js';
import { type Branch, isUrl, type Lead, leastCharsOf, type Node, NODE_SIZE } from './nodes.js';
import { JsonType } from './type.js';

/** So many like records in a row under new keys make their object a map. */
const MAP_MEMBERS = 6;
/** The first members are always held, to show what is usual. */
const FIRST_MEMBERS = 3;
/** Members are dropped rather than each made smaller than this. */
const LEAST_SIZE = 60 * NODE_SIZE;
const USUAL_REPEATS = 100;
/** So much of a string is searched for terms. A longer one has a reader of its own. */
const SEARCHED_CHARS = 32 << 10;

const isTelling = (parent: Branch, { field }: Node): boolean =>
  !parent.isArray && field.key !== undefined && field.role !== KeyRole.None;

/** What a member is worth if nothing in it stands out. */
const plainWorth = (parent: Branch, node: Node, at: number): number =>
  worthOf(isTelling(parent, node) ? { entry: 1 } : { plain: 1, listPosition: at });

function looksLikeMap({ members, field, isList, count }: Branch): boolean {
  if (isList || field.types[JsonType.Object]! > 0 || count > 8 * MAP_MEMBERS) return false;
  const last = members.slice(-MAP_MEMBERS);
  const firstKey = last[0]!.members?.[0]?.key;
  const isLike = (member: Node): boolean => member.type === JsonType.Object && member.members![0]!.key === firstKey;
  return last.every(isLike) && members.every((member) => member.members);
}

/** Counts a tree again under another field. */
function adopt(node: Node, field: JsonField): void {
  node.field = field;
  for (const member of node.members ?? [])
    adopt(member, (node as Branch).isArray ? field.items(true) : field.member(member.key, undefined, true));
  if (node.members && !node.isArray) field.keyCount += node.count;
  field.learn(node.type, node.members ? undefined : node.text);
}

function stronger(lead: Lead | undefined, node: Node, features: Features | undefined): Lead | undefined {
  const worth = features ? worthOf(features) : 0;
  return worth > (lead?.worth ?? 0) ? { node, features: features!, worth } : lead;
}

/** The pool of a tree. Each object and array holds its first members, its last, and those that stand out most. */
export class JsonPool {
  /** Records by how they stand out, so that a flood of one failure does not push out another. */
  private readonly families = new LineCounter();

  /** One that does not learn leaves no trace in fields, and drops nothing. It is for a look at an unfinished input. */
  constructor(
    private readonly hints: Hints,
    readonly learns = true,
  ) {}

  /** Counts a finished node in its field, and gives it its lead. */
  judge(node: Node): Lead | undefined {
    const { field } = node;
    const { terms } = this.hints;
    if (terms) {
      const text = node.members ? node.key : `${node.key} ${node.text.slice(0, SEARCHED_CHARS)}`;
      node.hits = this.learns ? terms.read(text) : terms.find(text);
    }
    if (!this.learns) return undefined;
    const mayBeOdd = field.learn(node.type, node.members ? undefined : node.text);
    if (node.members && !node.isArray) field.keyCount += node.count;
    const features = featuresOf(node, mayBeOdd);
    if (features?.errorWordsInValue !== undefined) field.hearsays++;
    const lead = stronger(node.members && node.lead, node, features);
    return (node.lead = terms ? stronger(lead, node, matchOf(node, terms)) : lead);
  }

  /** Takes a finished node into its parent, which lies `depth` levels down. */
  add(parent: Branch, node: Node, depth: number, place = parent.count): void {
    const { members, floor } = parent;
    const { budget } = this.hints;
    const lead = this.judge(node);
    node.place = place;
    parent.count++;
    if (lead && lead.worth > (parent.lead?.worth ?? 0)) parent.lead = lead;
    parent.dropSpare();
    parent.endsWithSpare = floor > 0 && this.learns && !this.rises(parent, node);
    members.push(node);
    parent.size += node.size;
    if (parent.endsWithSpare || !this.learns) return;
    if (floor > 0) this.shrink(node, Infinity);
    else if ((parent.chars += leastCharsOf(node)) > budget)
      parent.floor = worthOf({ plain: 1, listPosition: parent.count });
    if (members.length >= MAP_MEMBERS && node.members && looksLikeMap(parent)) {
      parent.field.isMap = true;
      for (const member of members) adopt(member, parent.field.items(true));
    }
    const size = (budget * SIZE_A_BUDGET) / (depth < 3 ? 1 : depth - 1);
    if (parent.size > size) this.thin(parent, size / 2);
  }

  private rises(parent: Branch, node: Node): boolean {
    const { lead } = node;
    if (isTelling(parent, node) && plainWorth(parent, node, 0) > parent.floor) return true;
    if (!lead || lead.worth <= parent.floor) return false;
    // Most records of a log only repeat a message, whose field has counted it already.
    const { node: leaf, features } = lead;
    const known = features.message && !leaf.members ? leaf.field.valueOf(leaf.type, leaf.text) : undefined;
    if (known && leaf.field.rarity.countOf(known.id) > USUAL_REPEATS) return false;
    const { count } = this.families.add(familyOf(reportOf(node), lead.node, lead.features), 0);
    return worthOf(repeated(lead.features, scoreOf(lead.features, TIERS).tier, count - 1)) > parent.floor;
  }

  /** Drops members and makes others smaller, until the branch has about this size. */
  private thin(branch: Branch, size: number): void {
    const { members } = branch;
    const isEnd = (at: number): boolean => at < FIRST_MEMBERS || at === members.length - 1;
    const worths = new Map(
      members.map((node, at) => [node, isEnd(at) ? Number.MAX_VALUE : plainWorth(branch, node, at)]),
    );
    // What looked rare at first may have become common.
    for (const { trail, features, tier, repeats } of findingsIn(branch, this.hints.terms))
      worths.set(topOf(trail), Math.max(worths.get(topOf(trail))!, worthOf(repeated(features, tier, repeats))));
    const ranked = [...worths].sort((a, b) => b[1] - a[1]);
    let left = size;
    const kept = ranked.filter(
      ([node], at) => (left -= Math.min(node.size, LEAST_SIZE)) > 0 || at < 2 * FIRST_MEMBERS + 2,
    );
    if (kept.length < ranked.length) branch.floor = ranked[kept.length]![1];
    // The small ones take what they need, and the large ones share the rest.
    left = size;
    branch.members = kept.map(([node]) => node).sort((a, b) => a.size - b.size);
    branch.members.forEach((node, at) => (left -= this.shrink(node, left / (kept.length - at))));
    branch.members.sort((a, b) => a.place - b.place);
    branch.size = NODE_SIZE + size - left;
  }

  /** Returns its new size. It also copies each text, which would otherwise pin the slice of input that it came from. */
  private shrink(node: Node, size: number): number {
    node.key = detach(node.key);
    if (node.members) {
      node.source &&= detach(node.source);
      if (node.size > size) this.thin(node, size);
      else for (const member of node.members) this.shrink(member, Infinity);
      return node.size;
    }
    const width = Math.floor(Math.max(size, EXCERPT_CHARS / 4));
    if (node.type === JsonType.String && node.text.length > width && !isUrl(node)) {
      const wanted = this.hints.terms?.around(node.text) ?? importantWordsPattern(this.hints);
      const { text, cuts } = shorten({ text: withoutKeys(node.text), cuts: node.overflow?.cuts }, width, wanted);
      Object.assign(node, { text, overflow: { cuts, reader: node.overflow?.reader } });
    }
    node.text = detach(node.text);
    return node.size;
  }
}
