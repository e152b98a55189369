import { Ring } from '../../bounded/ring.js';
import type { Line } from '../../input/line.js';
import { Pool } from '../../select/pool.js';
import type { Features } from '../../select/weights.js';
import type { Hints } from '../reader.js';
import { type Head, type Passage, textOf } from './passage.js';

/** About the least that a listed name, and a passage, take of a digest. */
const LEAST_CHARS = { head: 8, passage: 40 };
/** So much of a line is held, as a share of the budget. */
const LINE_SHARE = 1 / 4;
/** After so many budgets' worth of a file, further plain text has no chance. */
const FULL_BUDGETS = 36;
const LAST_PASSAGES = 8;

/** A passage is about what its heading or its signature says, too. */
const searched = ({ owner, lines }: Passage): string => textOf([...(owner?.lines ?? []), ...lines]);

/** The heads and passages of a file that may yet be chosen. */
export class PassageStore {
  /** How many heads had a name. */
  names = 0;
  /** The size of all passages so far. */
  chars = 0;
  /** The passage that is being read. */
  open: Passage | undefined;
  private hadRoom = true;
  private readonly heads: Pool<Head>;
  private readonly passages: Pool<Passage>;
  private readonly last = new Ring<Passage>(LAST_PASSAGES);

  constructor(private readonly hints: Hints) {
    this.heads = new Pool(hints.budget, LEAST_CHARS.head);
    this.passages = new Pool(hints.budget, LEAST_CHARS.passage);
  }

  get isFull(): boolean {
    return this.chars > this.hints.budget * FULL_BUDGETS;
  }

  /** Whether there is room for the name of one more definition at the top level. */
  get takesNames(): boolean {
    return (this.hadRoom &&= this.heads.admits({ definedName: 1 }));
  }

  /** Counts the terms of a line that may be passed over, and tells whether they would earn it a place. */
  isAskedFor(text: string): boolean {
    const match = this.hints.terms?.match(this.hints.terms.read(text));
    return match !== undefined && Boolean(match.focus ?? match.intent) && this.passages.admits({ plain: 1, ...match });
  }

  /** Offers a head that is worth showing alone. */
  addHead(head: Head, features: Features): void {
    head.features = features;
    if (head.name !== undefined) this.names++;
    if (this.heads.offer(head, head.name === undefined ? features : { definedName: 1, depth: features.depth }))
      this.keepHead(head);
  }

  /** Adds a line to a head that may be held already. */
  extend(head: Head, line: Line): void {
    head.lines.push(this.keep(line));
  }

  endPassage(): void {
    const { open: passage, hints } = this;
    if (!passage) return;
    this.open = undefined;
    if (passage.whole) passage.whole.chars += passage.chars;
    passage.hits = hints.terms?.read(searched(passage));
    this.last.push(passage);
    if (!this.passages.offer(passage, { ...passage.features, ...hints.terms?.match(passage.hits) })) return;
    for (const line of [...passage.lines, ...passage.blanks]) this.keep(line);
    this.keepHead(passage.owner);
  }

  /** In the file's order, with the open passage as it stands. */
  contents(): { heads: Head[]; passages: Passage[] } {
    const { open, hints } = this;
    const passages = [...new Set([...this.passages.toArray(), ...this.last.toArray()])];
    if (open) passages.push({ ...open, hits: hints.terms?.find(searched(open)) });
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
