import { withoutKeys } from '../../../input/secrets.js';
import { detach, shorten } from '../../../input/text.js';
import { scoreOf } from '../../../select/piece.js';
import { TIERS } from '../../../select/tiers.js';
import type { Features } from '../../../select/weights.js';
import { KeyRole } from '../../../signals/keys.js';
import { importantWordsPattern } from '../../line-feeder.js';
import type { Hints } from '../../reader.js';
import { LineCounter } from '../../line-counter.js';
import { featuresOf, matchFeatures, worthOf } from './features.js';
import type { JsonField } from './fields.js';
import { familyOf, collectFindings, withRepeats, recordTemplate, topLevelNode } from './findings.js';
import { EXCERPT_CHARS, SIZE_PER_BUDGET_CHAR } from './limits.js';
import { type Branch, isUrl, type BestValue, minShownChars, type TreeValue, NODE_SIZE } from './nodes.js';
import { JsonType } from './type.js';

/** So many like records in a row under new keys make their object a map. */
const MAP_MEMBERS = 6;
/** The first members are always held, to show what is usual. */
const FIRST_MEMBERS = 3;
/** Members are dropped rather than each made smaller than this. */
const MIN_MEMBER_SIZE = 60 * NODE_SIZE;
const MAX_NOTABLE_REPEATS = 100;
/** So much of a string is searched for terms. A longer one has a reader of its own. */
const SEARCHED_CHARS = 32 << 10;

const hasKnownRole = (parent: Branch, { field }: TreeValue): boolean =>
  !parent.isArray && field.key !== undefined && field.role !== KeyRole.None;

/** What a member is worth if nothing in it stands out. */
const plainWorth = (parent: Branch, node: TreeValue, at: number): number =>
  worthOf(hasKnownRole(parent, node) ? { entry: 1 } : { plain: 1, listPosition: at });

function looksLikeMap({ members, field, isList, count }: Branch): boolean {
  if (isList || field.types[JsonType.Object]! > 0 || count > 8 * MAP_MEMBERS) return false;
  const last = members.slice(-MAP_MEMBERS);
  const firstKey = last[0]!.members?.[0]?.key;
  const isLike = (member: TreeValue): boolean =>
    member.type === JsonType.Object && member.members![0]!.key === firstKey;
  return last.every(isLike) && members.every((member) => member.members);
}

/** Counts a tree again under another field. */
function recountUnder(node: TreeValue, field: JsonField): void {
  node.field = field;
  for (const member of node.members ?? [])
    recountUnder(member, (node as Branch).isArray ? field.items(true) : field.member(member.key, undefined, true));
  if (node.members && !node.isArray) field.memberCount += node.count;
  field.add(node.type, node.members ? undefined : node.text);
}

function betterOf(best: BestValue | undefined, node: TreeValue, features: Features | undefined): BestValue | undefined {
  const worth = features ? worthOf(features) : 0;
  return worth > (best?.worth ?? 0) ? { node, features: features!, worth } : best;
}

/** The pool of a tree. Each object and array holds its first members, its last, and those that stand out most. */
export class JsonPool {
  /** Records by how they stand out, so that a flood of one failure does not push out another. */
  private readonly families = new LineCounter();

  /** One that does not learn leaves no trace in fields, and drops nothing. It is for a look at an unfinished input. */
  constructor(
    private readonly hints: Hints,
    readonly isRecording = true,
  ) {}

  /** Counts a finished node in its field, and gives it its lead. */
  evaluate(node: TreeValue): BestValue | undefined {
    const { field } = node;
    const { terms } = this.hints;
    if (terms) {
      const text = node.members ? node.key : `${node.key} ${node.text.slice(0, SEARCHED_CHARS)}`;
      node.hits = this.isRecording ? terms.read(text) : terms.find(text);
    }
    if (!this.isRecording) return undefined;
    const mayBeAnomalous = field.add(node.type, node.members ? undefined : node.text);
    if (node.members && !node.isArray) field.memberCount += node.count;
    const features = featuresOf(node, mayBeAnomalous);
    if (features?.errorWordsInValue !== undefined) field.valuesWithErrorWords++;
    const best = betterOf(node.members && node.best, node, features);
    return (node.best = terms ? betterOf(best, node, matchFeatures(node, terms)) : best);
  }

  /** Takes a finished node into its parent, which lies `depth` levels down. */
  add(parent: Branch, node: TreeValue, depth: number, place = parent.count): void {
    const { members, threshold: floor } = parent;
    const { budget } = this.hints;
    const best = this.evaluate(node);
    node.place = place;
    parent.count++;
    if (best && best.worth > (parent.best?.worth ?? 0)) parent.best = best;
    parent.dropProvisional();
    parent.isLastProvisional = floor > 0 && this.isRecording && !this.beatsThreshold(parent, node);
    members.push(node);
    parent.size += node.size;
    if (parent.isLastProvisional || !this.isRecording) return;
    if (floor > 0) this.shrink(node, Infinity);
    else if ((parent.chars += minShownChars(node)) > budget)
      parent.threshold = worthOf({ plain: 1, listPosition: parent.count });
    if (members.length >= MAP_MEMBERS && node.members && looksLikeMap(parent)) {
      parent.field.isMap = true;
      for (const member of members) recountUnder(member, parent.field.items(true));
    }
    const size = (budget * SIZE_PER_BUDGET_CHAR) / (depth < 3 ? 1 : depth - 1);
    if (parent.size > size) this.prune(parent, size / 2);
  }

  private beatsThreshold(parent: Branch, node: TreeValue): boolean {
    const { best } = node;
    if (hasKnownRole(parent, node) && plainWorth(parent, node, 0) > parent.threshold) return true;
    if (!best || best.worth <= parent.threshold) return false;
    // Most records of a log only repeat a message, whose field has counted it already.
    const { node: leaf, features } = best;
    const known = features.message && !leaf.members ? leaf.field.findKnown(leaf.type, leaf.text) : undefined;
    if (known && leaf.field.stats!.countOf(known.text) > MAX_NOTABLE_REPEATS) return false;
    const { count } = this.families.add(familyOf(recordTemplate(node), best.node, best.features), 0);
    return worthOf(withRepeats(best.features, scoreOf(best.features, TIERS).tier, count - 1)) > parent.threshold;
  }

  /** Drops members and makes others smaller, until the branch has about this size. */
  private prune(branch: Branch, size: number): void {
    const { members } = branch;
    const isEnd = (at: number): boolean => at < FIRST_MEMBERS || at === members.length - 1;
    const worths = new Map(
      members.map((node, at) => [node, isEnd(at) ? Number.MAX_VALUE : plainWorth(branch, node, at)]),
    );
    // What looked rare at first may have become common.
    for (const { path, features, tier, repeats } of collectFindings(branch, this.hints.terms))
      worths.set(
        topLevelNode(path),
        Math.max(worths.get(topLevelNode(path))!, worthOf(withRepeats(features, tier, repeats))),
      );
    const ranked = [...worths].sort((a, b) => b[1] - a[1]);
    let remaining = size;
    const kept = ranked.filter(
      ([node], at) => (remaining -= Math.min(node.size, MIN_MEMBER_SIZE)) > 0 || at < 2 * FIRST_MEMBERS + 2,
    );
    if (kept.length < ranked.length) branch.threshold = ranked[kept.length]![1];
    // The small ones take what they need, and the large ones share the rest.
    remaining = size;
    branch.members = kept.map(([node]) => node).sort((a, b) => a.size - b.size);
    branch.members.forEach((node, at) => (remaining -= this.shrink(node, remaining / (kept.length - at))));
    branch.members.sort((a, b) => a.place - b.place);
    branch.size = NODE_SIZE + size - remaining;
  }

  /** Returns its new size. It also copies each text, which would otherwise pin the slice of input that it came from. */
  private shrink(node: TreeValue, size: number): number {
    node.key = detach(node.key);
    if (node.members) {
      node.source &&= detach(node.source);
      if (node.size > size) this.prune(node, size);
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
