import type { Kind } from '../settings/kinds.js';

export { type Kind, KINDS } from '../settings/kinds.js';

export type Mode = 'unchanged' | 'compacted' | 'duplicate' | 'summarized';

export interface Digest {
  /** What goes into the model's context. */
  text: string;
  mode: Mode;
  kind: Kind;
  /** Why this mode, in words. It never quotes the input. */
  reason: string;
  inputChars: number;
  outputChars: number;
}

/** A line that a digest shows, and the reason. */
export interface ShownLine {
  /** The input's own number for it, or 0 where there are no lines, as in JSON. */
  line: number;
  /** As shown, without any count of lines like it. */
  text: string;
  why: string;
  /** Set if the line itself reads as one of these. */
  level?: 'failure' | 'warning' | undefined;
}

/** A digest with the details that explain it. */
export interface Report extends Digest {
  inputLines: number;
  /** How many lines read as failures. It is 0 for unchanged text, and in kinds that hold no log lines. */
  failures: number;
  /** Why this kind was chosen. */
  kindReason: string;
  shown: ShownLine[];
}

export function toDigest({ text, mode, kind, reason, inputChars, outputChars }: Digest): Digest {
  return { text, mode, kind, reason, inputChars, outputChars };
}

/** A digest without its header. */
export interface DigestBody {
  /** This text plus `remarksCost(remarks)` fits the budget that the reader was given. */
  text: string;
  shown: ShownLine[];
  /** What was dropped throughout, for the header to say once. */
  remarks: string[];
  /** How many lines read as failures. */
  failures: number;
  /** Set if the text is a JSON object on one line, with no line end. The header then goes into its `_weir` key. */
  isJson?: boolean | undefined;
}

/** Goes between the facts in a header. */
export const HEADER_SEPARATOR = ' · ';

/** What remarks add to the header, with the separator before each. */
export function remarksCost(remarks: string[]): number {
  return remarks.reduce((cost, remark) => cost + remark.length + HEADER_SEPARATOR.length, 0);
}
