// How the size of text is measured against a budget.

/** A budget: how many characters a text may take. */
export interface Budget {
  chars: number;
  /** How to measure a text, if not by its length. Inside a JSON string, escapes count. */
  measure?: ((text: string) => number) | undefined;
}

/** The approximate size of a gap's marker. Text that costs no more is shown in place of the marker. */
export const MARKER_CHARS = 20;

/** How many characters a text takes at its destination. */
export type Measure = (text: string) => number;

export const lengthOf: Measure = (text) => text.length;

/** The size of a text between the quotes of a JSON string. */
export const escapedLength: Measure = (text) => JSON.stringify(text).length - 2;

export const sizeOf = ({ measure = lengthOf }: Pick<Budget, 'measure'>, text: string): number => measure(text);
