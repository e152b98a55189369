import { Ring } from '../../bounded/ring.js';
import type { Line } from '../../input/line.js';
import { Pool } from '../../select/pool.js';
import type { Features } from '../../select/weights.js';
import type { Hints } from '../reader.js';
import { type Head, listedNameFeatures, type TextPassage, textOf } from './passage.js';

/** About the fewest characters that a listed name and a passage take in a digest. */
const MIN_CHARS = { head: 8, passage: 40 };
/** The most that is stored of one line, as a share of the budget. */
const LINE_SHARE = 1 / 4;
/** The store is full after this many budgets of text, since later plain text would never be chosen. */
const FULL_BUDGETS = 36;
const LAST_PASSAGES = 8;

/** A passage is searched with this many of its owners, so that a heading which matches brings all its text. */
const SEARCHED_OWNERS = 3;

function searchTextOf({ owner, lines }: TextPassage): string {
  let text = textOf(lines);
  for (let count = 0; owner && count < SEARCHED_OWNERS; count++, owner = owner.owner)
    text = `${textOf(owner.lines)}\n${text}`;
  return text;
}

/** The heads and passages of a file that may yet be chosen. */
export class PassageStore {
  /** How many heads had a name. */
  nameCount = 0;
  /** The size of all passages so far. */
  chars = 0;
  /** The passage that is being read. */
  open: TextPassage | undefined;
  private hadRoom = true;
  private readonly heads: Pool<Head>;
  private readonly passages: Pool<TextPassage>;
  private readonly lastPassages = new Ring<TextPassage>(LAST_PASSAGES);

  constructor(private readonly hints: Hints) {
    this.heads = new Pool(hints.budget, MIN_CHARS.head);
    this.passages = new Pool(hints.budget, MIN_CHARS.passage);
  }

  get isFull(): boolean {
    return this.chars > this.hints.budget * FULL_BUDGETS;
  }

  /** Whether there is room for the name of one more definition at the top level. */
  get hasRoomForNames(): boolean {
    this.hadRoom &&= this.heads.admits({ definedName: 1 });
    return this.hadRoom;
  }

  /** Counts the terms in a line that may be skipped, and returns whether they would get it into the pool. */
  matchesTerms(text: string): boolean {
    const match = this.hints.terms?.match(this.hints.terms.read(text));
    return match !== undefined && Boolean(match.focus ?? match.intent) && this.passages.admits({ plain: 1, ...match });
  }

  /** Offers a head that is worth showing alone. */
  addHead(head: Head, features: Features): void {
    head.features = features;
    if (head.name !== undefined) this.nameCount++;
    const isTaken = this.heads.offer(
      head,
      head.name === undefined ? features : listedNameFeatures(head, this.hints.terms),
    );
    if (isTaken) this.keepHead(head);
  }

  /** Adds a line to a head that may already be stored. */
  extend(head: Head, line: Line): void {
    head.lines.push(this.keep(line));
  }

  endPassage(): void {
    const { open: passage, hints } = this;
    if (!passage) return;
    this.open = undefined;
    if (passage.group) passage.group.chars += passage.chars;
    passage.hits = hints.terms?.read(searchTextOf(passage));
    this.lastPassages.push(passage);
    const isTaken = this.passages.offer(passage, { ...passage.features, ...hints.terms?.match(passage.hits) });
    if (!isTaken) return;
    for (const line of [...passage.lines, ...passage.blanks]) this.keep(line);
    this.keepHead(passage.owner);
  }

  /** All stored heads and passages. Passages are in the file's order, and include the open one. */
  contents(): { heads: Head[]; passages: TextPassage[] } {
    const { open, hints } = this;
    const passages = [...new Set([...this.passages.toArray(), ...this.lastPassages.toArray()])];
    if (open) passages.push({ ...open, hits: hints.terms?.find(searchTextOf(open)) });
    return { heads: this.heads.toArray(), passages: passages.sort((a, b) => a.lines[0]!.number - b.lines[0]!.number) };
  }

  private keepHead(head: Head | undefined): void {
    for (; head; head = head.owner) for (const line of [...head.lines, ...(head.blanks ?? [])]) this.keep(line);
  }

  private keep(line: Line): Line {
    const width = Math.floor(this.hints.budget * LINE_SHARE);
    return line.keep(width, line.text.length > width ? this.hints.terms?.around(line.text) : undefined);
  }
}
