import type { Features } from '../../../select/weights.js';
import type { PassageStore } from '../store.js';
import type { Head } from '../passage.js';
import { LineCounter } from '../../line-counter.js';
import { isAdmonition, URGENT_WORDS, VERSION } from './syntax.js';

export type PassageType = 'text' | 'row' | 'code' | 'decoration';

/** A page may say its title three times: in its head, on its banner, and above its text. */
const MAX_TITLES = 3;

interface SectionHeading extends Head {
  level: number;
  /** Set if it announces a warning, as "Caution" does. */
  isWarning: boolean;
}

/** Tracks the sections of a document or a page, and gives each passage the features of its position in them. */
export class Sections {
  /** The headings above the next line, outermost first. */
  private headings: SectionHeading[] = [];
  private readonly titles = new LineCounter();
  private count = 0;
  /** A change log has its newest release first, and old ones seldom matter. */
  private releases = 0;
  /** How many passages of text, and of code, the section has had. */
  private passageCounts = { text: 0, code: 0 };

  constructor(private readonly store: PassageStore) {}

  get heading(): Head | undefined {
    return this.headings.at(-1);
  }

  start(head: Head, title: string, level: number): void {
    const { count } = this.titles.add(VERSION.test(title) ? '' : title, 0);
    this.headings = this.headings.filter((above) => above.level < level);
    const heading = { ...head, level, owner: this.heading, isWarning: isAdmonition(title) };
    // A title that recurs, such as "Bug fixes", says nothing without its text.
    const isOutline = count === 1 || VERSION.test(title);
    if (isOutline) this.store.addHead(heading, { heading: 1, headingDepth: level - 1 + (count - 1) });
    this.headings.push(heading);
    this.count++;
    if (VERSION.test(title)) this.releases++;
    this.passageCounts = { text: 0, code: 0 };
  }

  /** The features of the next passage, which starts with `text`. */
  next(type: PassageType, text: string): Features {
    if (type === 'decoration') return { plain: 1, decoration: 1 };
    if (type === 'code') return { plain: 1, example: 1 / (1 + this.passageCounts.code++) };
    const before = this.passageCounts.text++;
    const isWarning = isAdmonition(text) || (before === 0 && this.headings.at(-1)?.isWarning);
    const opening = 1 / Math.max(1, this.count) / (1 + before);
    const header = before === 0 && this.count <= MAX_TITLES && this.headings.at(-1)?.level === 1 ? 1 : 0;
    return {
      plain: 1,
      header,
      lead: before === 0 ? 1 : 0,
      opening,
      admonition: isWarning ? 1 : 0,
      listPosition: this.releases,
    };
  }
}

/** Adds `urgentWords` to a passage's features if this line has a word such as "must" or "never". */
export function markUrgentWords(features: Features, text: string): void {
  if (!features.urgentWords && URGENT_WORDS.test(text)) features.urgentWords = 1;
}
