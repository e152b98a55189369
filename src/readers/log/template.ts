// The two levels at which a log's lines are counted: by template, and within a template by fingerprint.
import type { NonTextKind } from '../../input/line.js';
import type { Severity } from '../../signals/failure.js';
import type { TestVerdict } from '../../signals/patterns.js';
import type { LogHeading } from './roles.js';
import type { ValueTallies } from './value-tallies.js';

/** Up to this many lines that differ in a name or an id are data, and each may be shown. More are only counted. */
export const SMALL_GROUP_SIZE = 12;
/** A line with no more than this many lines in its group is rare. */
export const RARE_GROUP_SIZE = 3;

/** What a line may be instead of text. */
export type NonText = NonTextKind | 'base64';

/** What a line is: its severity, and whether it is a test's verdict or a heading. */
export interface Classification {
  severity: Severity;
  verdict: TestVerdict | undefined;
  heading: LogHeading | undefined;
  /** Identifies this classification in a hash. */
  key: number;
}

/** A hash shared by templates with the same classification, error keywords and word count, whatever their status codes. */
export type SimilarityKey = number;

/** Lines that are the same but for numbers, ids and paths. */
export class LineTemplate {
  /** Its number of lines in this update, where the last was, and how many different fingerprints they had. */
  count = 0;
  lastLine = 0;
  fingerprints = 0;
  /** Whether an earlier update showed such a line. */
  wasShown = false;
  /** The largest usual size of each of its numbers (see ceiling.ts), or -1 at first, and how many lines exceeded it. */
  ceiling = -1;
  outlierCount = 0;
  /** Counts of its lines, by the values of their numbers. */
  values: ValueTallies | undefined = undefined;
  /** For a failure or a warning: hashes of the files that its lines name. */
  files: Set<number> | undefined = undefined;
  /** The same for numbered names, such as `db07`. */
  hosts: Set<number> | undefined = undefined;
  linesCheckedForFiles = 0;
  /**
   * Siblings are templates that differ in one word, like "Compiling serde" and "Compiling libc". This is the one of
   * `siblingKeys` that most earlier templates had, if they were enough to make a group.
   */
  siblingKey: number | undefined = undefined;
  /** For a test's line: its verdict in the tool's own words. Only tests with the same verdict are alike. */
  outcome: string | undefined = undefined;
  /** Whether its lines have codes, such as an exit status. Lines with other codes have other templates. */
  hasCodes = false;
  /** Whether its first word is the key of a setting. */
  isSetting = false;
  /** Whether its first line had a place below it. Its other lines may then each be about another place. */
  hasPlaceBelow = false;
  readonly severity: Severity;

  constructor(
    readonly classification: Classification,
    /** From 0 to 1: how common its words were among earlier templates. */
    readonly commonness: number,
    /** How many earlier templates differ from it in one word. */
    readonly siblings: number,
    /** For each of its words, the hash that it shares with the templates that differ in that word alone. */
    readonly siblingKeys: number[],
    readonly similarityKey: SimilarityKey,
  ) {
    this.severity = classification.severity;
  }
}

/** Lines with the same hashes from the scanner, which can be recognised without decoding them. */
export class LineFingerprint {
  /** How many such lines there have been in this update. */
  seen = 0;
  /** How many other fingerprints differ from it only in `namesHash`. */
  variants = 0;
  /** Set once its lines are no longer told apart by their paths and names. */
  coversAnyNames = false;

  constructor(
    /** The two halves of its key. */
    readonly low: number,
    readonly high: number,
    /** A hash of the paths and names in its lines, which the key leaves out. */
    readonly namesHash: number,
    readonly template: LineTemplate,
    readonly repaints: boolean,
    readonly data: NonText | undefined,
    /** Set if its lines have codes, such as an HTTP status, which can be read only from their text. */
    readonly hasCodes: boolean,
    /** Set if its lines start with a key that the scanner masks for its digits. Each key then has its own template. */
    readonly hasMaskedKey: boolean,
  ) {}

  /** Another fingerprint of the same template. */
  copy(high: number, namesHash: number): LineFingerprint {
    return new LineFingerprint(
      this.low,
      high,
      namesHash,
      this.template,
      this.repaints,
      this.data,
      this.hasCodes,
      this.hasMaskedKey,
    );
  }
}
