// What a file is cut into. An agent copies what it reads into its edits, so lines are chosen in runs and not one by one.
import type { Line } from '../../input/line.js';
import type { Features } from '../../select/weights.js';
import type { TermHits } from '../../signals/term-finder.js';
import type { Terms } from '../../signals/terms.js';

/** The owner of other lines: a heading, a signature, a table's header, or both fences of a code block. */
export interface Head {
  lines: Line[];
  /** Adjacent lines without content, such as an underline. They are shown only where they close a gap. */
  blanks?: Line[] | undefined;
  owner?: Head | undefined;
  /** Set if the head is worth showing without any passage. */
  features?: Features | undefined;
  /** The name that is listed in place of the head if its lines are not shown. */
  name?: string | undefined;
  /** For a head with a name: the terms in its line, which lift that name in the list. */
  hits?: TermHits | undefined;
}

/** Passages that are best shown together: a function with its comment, or a fenced block. */
export interface PassageGroup {
  chars: number;
  name?: string | undefined;
}

/** Consecutive lines that are shown together or not at all. */
export interface TextPassage {
  lines: Line[];
  /** The blank lines before and inside the passage. They are shown only where they close a gap. */
  blanks: Line[];
  chars: number;
  owner: Head | undefined;
  group?: PassageGroup | undefined;
  features: Features;
  hits?: TermHits | undefined;
}

/** The features of a head's name in the list of definitions. */
export function listedNameFeatures({ features = {}, hits }: Head, terms: Terms | undefined): Features {
  const { depth, definesValue } = features;
  return { definedName: 1, depth, definesValue, mention: hits && Math.sqrt(terms!.strength(hits)) };
}

export const textOf = (lines: Line[]): string => lines.map(({ text }) => text).join('\n');

/** Some heads or passages, and all their owners. */
export function withOwners(items: Head[]): Set<Head> {
  const all = new Set(items);
  for (const { owner } of all) if (owner) all.add(owner);
  return all;
}
