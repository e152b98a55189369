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
import { type JsonField, JsonType } from './fields.js';
import { familyOf, collectFindings, withRepeats, recordTemplate, topLevelNode } from './findings.js';
import { EXCERPT_CHARS, SIZE_PER_BUDGET_CHAR } from './limits.js';
import { type Branch, isUrl, type BestValue, minShownChars, type TreeValue, NODE_SIZE } from './nodes.js';

/** An object is treated as a map once this many consecutive members are similar records. */
const MAP_MEMBERS = 6;
/** This many first members are always kept, to show what is usual. */
const FIRST_MEMBERS = 3;
/** Members are dropped rather than shrunk below this `size`. */
const MIN_MEMBER_SIZE = 60 * NODE_SIZE;
/** A message that has occurred more often than this is routine. */
const MAX_NOTABLE_REPEATS = 100;
/** This many characters of a string are searched for terms. A longer string has a reader of its own. */
const SEARCHED_CHARS = 32 << 10;
/** An object with more members than this is no longer tested for being a map. */
const MAX_MEMBERS_BEFORE_MAP = 48;
/** Pruning keeps at least this many members, and this many characters of a string. */
const MIN_KEPT_MEMBERS = 8;
const MIN_STRING_CHARS = EXCERPT_CHARS / 4;

const hasKnownRole = (parent: Branch, { field }: TreeValue): boolean =>
  !parent.isArray && field.key !== undefined && field.role !== KeyRole.None;

/** The score of a member that has no finding. */
const plainWorth = (parent: Branch, node: TreeValue, at: number): number =>
  worthOf(hasKnownRole(parent, node) ? { entry: 1 } : { plain: 1, listPosition: at });

function looksLikeMap({ members, field, isList, count }: Branch): boolean {
  if (isList || field.types[JsonType.Object]! > 0 || count > MAX_MEMBERS_BEFORE_MAP) return false;
  const last = members.slice(-MAP_MEMBERS);
  const firstKey = last[0]!.members?.[0]?.key;
  const isLike = (member: TreeValue): boolean =>
    member.type === JsonType.Object && member.members![0]!.key === firstKey;
  return last.every(isLike) && members.every((member) => member.members);
}

/** Moves a subtree to another field, and counts its values there. */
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

/** Bounds the memory of a JSON tree. Each object and array keeps its first members, its last, and the most notable. */
export class JsonPool {
  /** Counts records by the family of their best finding, so that a flood of one failure does not push out another. */
  private readonly families = new LineCounter();

  /** A pool that is not recording changes no statistics and drops nothing. It serves to render an unfinished input. */
  constructor(
    private readonly hints: Hints,
    readonly isRecording = true,
  ) {}

  /** Counts a finished node in its field, and sets and returns the node's best value. */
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

  /** Adds a finished node to its parent, which lies `depth` levels down. */
  add(parent: Branch, node: TreeValue, depth: number, place = parent.count): void {
    const { members, threshold } = parent;
    const { budget } = this.hints;
    const best = this.evaluate(node);
    node.place = place;
    parent.count++;
    if (best && best.worth > (parent.best?.worth ?? 0)) parent.best = best;
    parent.dropProvisional();
    parent.isLastProvisional = threshold > 0 && this.isRecording && !this.beatsThreshold(parent, node);
    members.push(node);
    parent.size += node.size;
    if (parent.isLastProvisional || !this.isRecording) return;
    if (threshold > 0) this.shrink(node, Infinity);
    else {
      parent.chars += minShownChars(node);
      if (parent.chars > budget) parent.threshold = worthOf({ plain: 1, listPosition: parent.count });
    }
    if (members.length >= MAP_MEMBERS && node.members && looksLikeMap(parent)) {
      parent.field.isMap = true;
      for (const member of members) recountUnder(member, parent.field.items(true));
    }
    const size = (budget * SIZE_PER_BUDGET_CHAR) / Math.max(1, depth - 1);
    if (parent.size > size) this.prune(parent, size / 2);
  }

  private beatsThreshold(parent: Branch, node: TreeValue): boolean {
    const { best } = node;
    if (hasKnownRole(parent, node) && plainWorth(parent, node, 0) > parent.threshold) return true;
    if (!best || best.worth <= parent.threshold) return false;
    // A shortcut: most records of a log repeat a message, which their field has already counted.
    const { node: leaf, features } = best;
    const known = features.message && !leaf.members ? leaf.field.findKnown(leaf.type, leaf.text) : undefined;
    if (known && leaf.field.stats!.countOf(known.text) > MAX_NOTABLE_REPEATS) return false;
    const { count } = this.families.add(familyOf(recordTemplate(node), best.node, best.features), 0);
    return worthOf(withRepeats(best.features, scoreOf(best.features, TIERS).tier, count - 1)) > parent.threshold;
  }

  /** Drops members and shrinks others, until the branch has about the given size. */
  private prune(branch: Branch, size: number): void {
    const { members } = branch;
    const isEnd = (at: number): boolean => at < FIRST_MEMBERS || at === members.length - 1;
    const worths = new Map(
      members.map((node, at) => [node, isEnd(at) ? Number.MAX_VALUE : plainWorth(branch, node, at)]),
    );
    // What looked rare at first may have become common.
    for (const { path, features, tier, repeats } of collectFindings(branch, this.hints.terms)) {
      const member = topLevelNode(path);
      worths.set(member, Math.max(worths.get(member)!, worthOf(withRepeats(features, tier, repeats))));
    }
    const kept: TreeValue[] = [];
    let remaining = size;
    for (const [node, worth] of [...worths].sort((a, b) => b[1] - a[1])) {
      remaining -= Math.min(node.size, MIN_MEMBER_SIZE);
      if (remaining <= 0 && kept.length >= MIN_KEPT_MEMBERS) {
        branch.threshold = worth;
        break;
      }
      kept.push(node);
    }
    // Small members take what they need, and large ones share the rest.
    remaining = size;
    branch.members = kept.sort((a, b) => a.size - b.size);
    for (const [at, node] of kept.entries()) remaining -= this.shrink(node, remaining / (kept.length - at));
    branch.members.sort((a, b) => a.place - b.place);
    branch.size = NODE_SIZE + size - remaining;
  }

  /**
   * Shrinks a node and returns its new size. Each text is copied, since a slice would keep its whole chunk of input in
   * memory.
   */
  private shrink(node: TreeValue, size: number): number {
    node.key = detach(node.key);
    if (node.members) {
      node.source &&= detach(node.source);
      if (node.size > size) this.prune(node, size);
      else for (const member of node.members) this.shrink(member, Infinity);
      return node.size;
    }
    const width = Math.floor(Math.max(size, MIN_STRING_CHARS));
    if (node.type === JsonType.String && node.text.length > width && !isUrl(node)) {
      const wanted = this.hints.terms?.around(node.text) ?? importantWordsPattern(this.hints);
      const { text, cuts } = shorten({ text: withoutKeys(node.text), cuts: node.overflow?.cuts }, width, wanted);
      Object.assign(node, { text, overflow: { cuts, reader: node.overflow?.reader } });
    }
    node.text = detach(node.text);
    return node.size;
  }
}
