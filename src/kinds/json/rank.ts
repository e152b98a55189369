// Turns a tree into the steps by which a digest of it can grow, each with its worth.
import { WARNING } from '../../signals/failure.js';
import { type Branch, type Leaf, type Node, Type } from './nodes.js';
import { noveltiesOf, Repeats } from './repeats.js';
import { Role } from './roles.js';
import { itemShares, memberShare, saysNothing } from './shares.js';
import { EVENT, LEAST_ALARMING } from './signal.js';
import type { Step, Trail } from './steps.js';
import { cellOf, isOpaque, MAX_CELL_CHARS, MIN_RECORDS, rowColumns, talliesOf } from './table.js';

/** What the whole is worth. Members of the top object are worth more than the rest, as they give its outline. */
const ROOT_WORTH = 50;
const TOP_KEY_WORTH = 75;
/** A status, a command or the like that is the only one of its path, at whatever depth. */
const SOLE_WORTH = 45;
/** A string's first room: less if nothing speaks for it. Each further step gives it so many times as much. */
const FIRST_WIDTH = { plain: 80, telling: 200 };
const WIDTH_GROWTH = 1.7;

/** In an object with more keys, the last is often the newest. */
const MANY_KEYS = 50;

class Ranker {
  readonly steps: Step[] = [];
  private readonly repeats = new Repeats();
  private readonly said = new Set<string>();
  private readonly inRows = new Set<Leaf>();

  constructor(private readonly room: number) {}

  /** `worth` comes from the node's surroundings, and `scale` from how many records like those around it came before. */
  visit(trail: Trail, worth: number, scale: number, least = 0): void {
    const { node } = trail;
    const own = Math.max(worth, node.signal * scale);
    if (!node.members) return this.inRows.has(node) ? undefined : this.leaf(trail, node, own, least);
    // What a branch holds decides whether it is opened. Closed, it is only a count.
    const hasReason = node.members.some(({ signal }) => signal >= node.signal);
    this.steps.push({ trail, worth: Math.max(least, 0.6 * (hasReason ? worth : own)) });
    if (node.isList) this.list(trail, node, hasReason ? worth : own, scale);
    else this.object(trail, node, worth, own, scale);
  }

  private leaf(trail: Trail, leaf: Leaf, worth: number, least: number): void {
    const { text, type, field, signal, overflow } = leaf;
    const first = signal > 0 || field.role !== Role.None ? FIRST_WIDTH.telling : FIRST_WIDTH.plain;
    const cost = field.role >= Role.Message ? 0 : Math.min(text.length, first) + leaf.key.length;
    // Reporters often give one failure under several keys, and many records give the same one.
    const start = text.slice(0, FIRST_WIDTH.telling);
    const isEcho = text.length > FIRST_WIDTH.plain && this.said.has(start);
    this.said.add(start);
    const own = (worth * (isEcho ? 0.4 : isOpaque(leaf) ? 0.2 : 1)) / (1 + cost / 400);
    const step = { trail, worth: Math.max(least, type === Type.Marker ? SOLE_WORTH : own) };
    if (type !== Type.String) return void this.steps.push(step);
    this.steps.push({ ...step, width: first });
    if (text.length < first / 6) return;

    const most = Math.min(this.room, overflow?.reader ? Infinity : 1.5 * text.length + 40);
    for (let width = first; width < most;) {
      width = Math.ceil(width * WIDTH_GROWTH);
      this.steps.push({ trail, worth: 0.8 * own * (first / width) ** 0.6, width });
    }
  }

  private object(trail: Trail, object: Branch, around: number, worth: number, scale: number): void {
    const seen = new Map<Role, number>();
    for (const node of object.members) {
      const { field, place } = node;
      const role = field.key === undefined ? Role.None : field.role;
      seen.set(role, (seen.get(role) ?? -1) + 1);
      const before = place === object.count - 1 && place > MANY_KEYS ? 0 : seen.get(role)!;
      const isSole = field.count <= 1 && !node.members && !saysNothing(node);
      const isLead =
        (role >= Role.Request && role !== Role.Message && role !== Role.Warning) || /path$/i.test(node.key);
      const sole = isSole && isLead ? SOLE_WORTH * scale : 0;
      const top = trail.up || scale < 1 ? 0 : (TOP_KEY_WORTH * (role === Role.None ? 1 : 1.5)) / (1 + before / 12);
      // A failure in a list is no reason to show the list's other items.
      const isCause = node.members && node.isList && node.signal >= 0.75 * object.signal && role === Role.None;
      this.visit(
        { node, up: trail },
        Math.max(
          sole,
          ((isCause ? around : worth) * memberShare(object, node, role)) / (1 + before / (trail.up ? 10 : 30)),
        ),
        scale,
        top,
      );
    }
  }

  private list(trail: Trail, list: Branch, worth: number, scale: number): void {
    const { members, count } = list;
    const record = members[0]?.field;
    const isTable = record !== undefined && record.key === undefined && count >= MIN_RECORDS;
    const columns = isTable ? rowColumns(list, this.room) : [];
    // Fields count by path, so their figures are this list's own only if no other list shares the path.
    const tallies = isTable && record.count === count ? talliesOf(record) : [];
    const novelties = noveltiesOf(members, this.repeats);
    tallies.forEach((tally, at) =>
      this.steps.push({ trail, worth: (3 * worth * tally.worth ** 1.5) / (1 + at / 4), tally }),
    );
    const shares = itemShares(list, trail.up?.node);
    members.forEach((node, at) => {
      const item = { node, up: trail };
      const fresh = novelties.get(node)!;
      const share = shares[at]!;
      const isRow =
        columns.length > 0 &&
        columns.every((column) => (cellOf(node, column)?.text.length ?? Infinity) <= MAX_CELL_CHARS);
      if (isRow && share > 0) this.steps.push({ trail: item, worth: worth * share, columns });
      const isWhole =
        isRow && columns.length === (node as Branch).count && columns.every(({ path }) => path.length === 1);
      // A row says enough of an ordinary record, but for the first, which shows what else they hold.
      const inFull = !isRow ? share : isWhole ? 0 : at === 0 ? share : count < 4 * MIN_RECORDS ? share / 8 : 0;
      const signal = node.signal * fresh * scale;
      // Many failures are each named before one gets its details.
      const named = node.signal >= LEAST_ALARMING ? node.signal * scale * fresh ** 0.3 : signal;
      if (isRow && named > 1) this.steps.push({ trail: item, worth: named, columns });
      // A record is opened for what its row does not show. The first failures are, too, to be read without the fields.
      const isOpened = !isRow || (signal > EVENT / 2 && !(isWhole && (fresh < 0.5 || signal <= EVENT)));
      if (inFull === 0 && !(isOpened && signal > 1)) return;
      // A mere warning is no reason to spell out what the row has said.
      const cells =
        isRow && inFull === 0 && node.signal < LEAST_ALARMING ? columns.map((column) => cellOf(node, column)!) : [];
      if (cells.every((cell) => cell.signal <= WARNING.weight)) for (const cell of cells) this.inRows.add(cell);
      this.visit(item, worth * inFull, scale * fresh * (isOpened ? 1 : 0.1));
    });
  }
}

/** The steps for a tree whose signals are fresh, best first. */
export function rank(root: Node, room: number, isRecord = false): Step[] {
  const ranker = new Ranker(room);
  // A record among others has no claim to its outline.
  ranker.visit({ node: root, up: undefined }, isRecord ? 10 : ROOT_WORTH, isRecord ? 0.99 : 1);
  return ranker.steps.sort((a, b) => b.worth - a.worth);
}
