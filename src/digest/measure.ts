/** The space that a text may take. */
export interface Room {
  chars: number;
  /** What a text costs there, if not its length. Inside a JSON string, escapes count. */
  measure?: ((text: string) => number) | undefined;
}

/** What the marker of a gap costs, about. Text that costs no more is shown in its place. */
export const MARKER_CHARS = 20;

/** What a text costs in the place where it will stand. */
export type Measure = (text: string) => number;

export const lengthOf: Measure = (text) => text.length;

/** Between the quotes of a JSON string. */
export const escapedLength: Measure = (text) => JSON.stringify(text).length - 2;

export const sizeOf = ({ measure = lengthOf }: Pick<Room, 'measure'>, text: string): number => measure(text);
