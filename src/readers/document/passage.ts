// What a file is cut into. An agent copies what it reads into its edits, so lines are chosen in runs and not one by one.
import type { Line } from '../../input/line.js';
import type { Features } from '../../select/weights.js';
import type { TermHits } from '../../signals/terms.js';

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
  /** Set on a head that says something itself, as an option with its description does. */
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

/** The features of a head's name in the list of definitions, given the features of the head itself. */
export function listedNameFeatures({ depth, definesValue }: Features = {}): Features {
  return { definedName: 1, depth, definesValue };
}

export const textOf = (lines: Line[]): string => lines.map(({ text }) => text).join('\n');
