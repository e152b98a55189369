import type { Features } from '../../../select/weights.js';
import type { PassageStore } from '../store.js';
import type { Head } from '../passage.js';
import { LineCounter } from '../../line-counter.js';
import { isAdmonition, PRESSING, VERSION } from './syntax.js';

export type Sort = 'text' | 'row' | 'code' | 'ornament';

/** A page may say its title three times: in its head, on its banner, and above its text. */
const TITLES = 3;

interface Heading extends Head {
  level: number;
  /** Set if it announces a warning, as "Caution" does. */
  warns: boolean;
}

/** The sections of a document or a page, and what a passage is by its place among them. */
export class Sections {
  /** The headings above the next line, outermost first. */
  private headings: Heading[] = [];
  private readonly titles = new LineCounter();
  private count = 0;
  /** How many passages of text, and of code, the section has had. */
  private seen = { text: 0, code: 0 };

  constructor(private readonly held: PassageStore) {}

  get heading(): Head | undefined {
    return this.headings.at(-1);
  }

  /** A head with a name is an option of a manual. */
  start(head: Head, title: string, level: number): void {
    const { count } = this.titles.add(VERSION.test(title) ? '' : title, 0);
    this.headings = this.headings.filter((above) => above.level < level);
    const heading = { ...head, level, owner: this.heading, warns: isAdmonition(title) };
    this.held.addHead(heading, head.name ? { signature: 1 } : { heading: 1, depth: 2 * (level - 1 + count - 1) });
    this.headings.push(heading);
    this.count++;
    this.seen = { text: 0, code: 0 };
  }

  /** The features of the next passage, which starts with `text`. */
  next(sort: Sort, text: string): Features {
    if (sort === 'ornament') return { plain: 1, decoration: 1 };
    if (sort === 'code') return { plain: 1, example: 1 / (1 + this.seen.code++) };
    const before = this.seen.text++;
    const warns = isAdmonition(text) || (before === 0 && this.headings.at(-1)?.warns);
    const opening = 1 / Math.max(1, this.count) / (1 + before);
    const header = before === 0 && this.count <= TITLES && this.headings.at(-1)?.level === 1 ? 1 : 0;
    return { plain: 1, header, lead: before === 0 ? 1 : 0, opening, admonition: warns ? 1 : 0 };
  }
}

/** Notes on a passage that a line of it presses the reader. */
export function notePressing(features: Features, text: string): void {
  if (!features.urgentWords && PRESSING.test(text)) features.urgentWords = 1;
}
