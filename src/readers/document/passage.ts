// What a file is cut into. An agent copies what it reads into its edits, so lines are chosen in runs and not one by one.
import type { Line } from '../../input/line.js';
import type { Features } from '../../select/weights.js';
import type { TermHits } from '../../signals/terms.js';

/** What other lines stand under: a heading, a signature, a table's header, or both fences of a block. */
export interface Head {
  lines: Line[];
  /** Lines beside it that say nothing, such as an underline. They are shown only where they close a gap. */
  blanks?: Line[] | undefined;
  owner?: Head | undefined;
  /** Set if it is worth showing alone. */
  features?: Features | undefined;
  /** What it is listed as, if its lines are not shown. */
  name?: string | undefined;
}

/** Passages that are best shown together: a function with its comment, or a fenced block. */
export interface Whole {
  chars: number;
  name?: string | undefined;
}

export interface Passage {
  lines: Line[];
  /** The blank lines before it and in it. They are shown only where they close a gap. */
  blanks: Line[];
  chars: number;
  owner: Head | undefined;
  whole?: Whole | undefined;
  features: Features;
  hits?: TermHits | undefined;
}

export const textOf = (lines: Line[]): string => lines.map(({ text }) => text).join('\n');
