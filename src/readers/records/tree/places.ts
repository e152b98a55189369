import { detach } from '../../../input/text.js';
import { smallHash } from '../../../signals/figures.js';
import { Rarity } from '../../../signals/rare.js';
import { ColumnStats } from '../../../signals/column-stats.js';
import type { Entry } from './entry.js';

/** Past so many at one depth or in all, keys are data, such as the names of packages, and have no slots of their own. */
const MAX_PLACES_A_LEVEL = 400;
const MAX_SLOTS = 2000;
/** Lines that are nested deeper share the places of this depth. */
const MAX_DEPTH = 24;
/** A key whose value tells one record from another. */
const NAMING = /^(?:name|kind|id|uuid|title|artifactid|package|host(?:name)?|key|label|\w{1,20}[ _-](?:name|id))$/i;

/** A key at a depth, wherever it recurs. */
export class Place {
  count = 0;
  readonly isNaming: boolean;
  /** By the hash of a field's name, or by its index. */
  private readonly slots = new Map<number, ColumnStats>();
  /** Most lines have one value without a name, whose slot is kept out of the map for speed. */
  private firstSlot: ColumnStats | undefined = undefined;

  constructor(readonly key: string) {
    this.isNaming = NAMING.test(key);
  }

  slotOf(entry: Entry, field: number): ColumnStats | undefined {
    const hash = fieldHash(entry, field);
    return hash === 0 ? this.firstSlot : this.slots.get(hash);
  }

  setSlot(entry: Entry, field: number, slot: ColumnStats): void {
    const hash = fieldHash(entry, field);
    if (hash === 0) this.firstSlot = slot;
    else this.slots.set(hash, slot);
  }
}

function fieldHash({ text, fields }: Entry, field: number): number {
  return smallHash(text, fields[4 * field], fields[4 * field + 1]) || field;
}

/** What is usual in a tree: the keys of each depth, and the values of each key. */
export class Places {
  /** Of the entry that was added last: how odd it is so far. */
  oddness = 0;
  private readonly levels: { places: Map<number, Place>; keys: Rarity }[] = [];
  private slots = 0;

  /** `key` is a hash. It returns the entry's place, unless there are too many. */
  add(entry: Entry, depth: number, key: number): Place | undefined {
    const { places, keys } = (this.levels[Math.min(depth, MAX_DEPTH)] ??= { places: new Map(), keys: new Rarity() });
    this.oddness = keys.isVaried ? 0 : keys.add(key);
    let place = places.get(key);
    if (!place && places.size === MAX_PLACES_A_LEVEL) return undefined;
    if (!place) places.set(key, (place = new Place(detach(entry.key))));
    place.count++;
    const { text, fields } = entry;
    for (let field = 0; field < entry.fieldCount; field++) {
      const slot = place.slotOf(entry, field) ?? this.newSlot(place, entry, field);
      if (slot) this.oddness = Math.max(this.oddness, slot.add(text, fields[4 * field + 2]!, fields[4 * field + 3]!));
    }
    return place;
  }

  /** How seldom a key comes, beside the others of its depth. */
  rarityOf(depth: number, key: number): number {
    return this.levels[Math.min(depth, MAX_DEPTH)]?.keys.rarityOf(key) ?? 0;
  }

  private newSlot(place: Place, entry: Entry, field: number): ColumnStats | undefined {
    if (this.slots === MAX_SLOTS) return undefined;
    this.slots++;
    const slot = new ColumnStats(detach(entry.nameOf(field)));
    place.setSlot(entry, field, slot);
    return slot;
  }
}
