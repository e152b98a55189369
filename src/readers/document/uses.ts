import { SECRET_LABEL } from '../../input/secrets.js';
import type { ShownLine } from '../../digest/digest.js';
import { marker } from '../../digest/markers.js';
import type { Measure } from '../../digest/measure.js';
import type { Terms } from '../../signals/terms.js';
import type { LinePiece, Overview } from '../draft.js';
import type { Passage } from './passage.js';

/** A file's name, or a name of several parts. One with digits is more often data than a name. */
const NAME =
  /(?<![\w-])[a-z][\w-]{2,40}\.(?:[cm]?[jt]sx?|py|go|r[bs]|java|md|json|ya?ml|toml|txt|sh)(?![\w(])|\b(?=\w{0,40}?(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z]))[A-Z_a-z]{7,48}\b/g;
/** The share of the room that the list may take. */
const SHARE = 0.06;
/** What a name counts for if no term matches it, beside 1 for the best match. */
const UNASKED = 0.1;

interface Use {
  name: string;
  /** With the file's number for the first line that has it. */
  label: string;
  count: number;
  /** How many chosen pieces show it. */
  shown: number;
}

interface Reading {
  passages: Passage[];
  /** These have a list of their own. */
  defined: Set<string | undefined>;
  numberOf(line: number): number | undefined;
  terms: Terms | undefined;
}

const row = (labels: string[]): string => `${marker(`also used, with line: ${labels.join(', ')}`)}\n`;

/** Lists the names that only the text that was left out uses: what it calls, and which files it speaks of. */
export class UsedNames implements Overview {
  private readonly uses = new Map<string, Use>();
  private readonly byLine = new Map<number, Use[]>();
  private readonly history: Use[][] = [];
  private readonly most: number;
  /** Of the labels of all names that are not shown. */
  private missingCost = 0;

  constructor(
    private readonly reading: Reading,
    room: number,
    private readonly measure: Measure,
  ) {
    // In a small room the list would be mostly its own frame.
    this.most = room * SHARE > 3 * row([]).length ? Math.floor(room * SHARE) : 0;
    if (this.most > 0) for (const { lines } of reading.passages) for (const line of lines) this.read(line);
  }

  get cost(): number {
    return this.missingCost === 0 ? 0 : Math.min(this.most, this.measure(row([])) + this.missingCost);
  }

  add({ quotes }: LinePiece): void {
    const uses = quotes.flatMap(({ line }) => this.byLine.get(line) ?? []);
    for (const use of uses) if (use.shown++ === 0) this.missingCost -= this.costOf(use);
    this.history.push(uses);
  }

  undo(): void {
    for (const use of this.history.pop()!) if (--use.shown === 0) this.missingCost += this.costOf(use);
  }

  /** The names that are used most, and those that the terms match, come first. */
  toString(shown: ShownLine[]): string {
    const filled = new Set(shown.flatMap(({ line }) => this.byLine.get(line) ?? []));
    const ranked = [...this.uses.values()]
      .filter((use) => !filled.has(use))
      .map(({ name, label, count }) => {
        const match = this.reading.terms?.strength(name) ?? 0;
        return { label, worth: Math.log(1 + count) * (UNASKED + Math.sqrt(match)) };
      })
      .sort((a, b) => b.worth - a.worth);
    let left = this.cost - this.measure(row([]));
    const listed = ranked.map(({ label }) => label).filter((label) => (left -= this.measure(`${label}, `)) >= 0);
    return listed.length > 0 ? row(listed) : '';
  }

  private costOf({ label }: Use): number {
    return this.measure(`${label}, `);
  }

  private read({ number: line, text }: { number: number; text: string }): void {
    // A host masks a secret by its label, so no word that may follow one is shown alone.
    const secretAt = text.search(SECRET_LABEL);
    const found: Use[] = [];
    for (const { 0: name, index } of text.matchAll(NAME)) {
      let use = this.uses.get(name);
      const isListed = !use && !(secretAt >= 0 && index > secretAt) && !this.reading.defined.has(name);
      const number = isListed ? this.reading.numberOf(line) : undefined;
      if (number !== undefined) {
        this.uses.set(name, (use = { name, label: `${name} ${number}`, count: 0, shown: 0 }));
        this.missingCost += this.costOf(use);
      }
      if (use) found.push(use);
    }
    for (const use of found) use.count++;
    this.byLine.set(line, found);
  }
}
