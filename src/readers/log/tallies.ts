import type { NonTextKind } from '../../input/line.js';
import type { Severity } from '../../signals/failure.js';
import type { TestVerdict } from '../../signals/patterns.js';
import type { LogHeading } from './roles.js';
import type { ValueTallies } from './value-tallies.js';

/** Up to so many lines that differ in a name or an id are data, and are all named. More are a pattern. */
export const DOZEN = 12;

/** What a line may be instead of text. */
export type NonText = NonTextKind | 'base64';

/** What a line's text says, apart from its words. */
export interface Judgement {
  severity: Severity;
  verdict: TestVerdict | undefined;
  heading: LogHeading | undefined;
  /** Tells it from other judgements in a hash. */
  key: number;
}

/** Shapes with the same signs of trouble and as many words. A flood of errors that are each new is one crowd. */
export type Crowd = number;

/** Lines that are the same but for numbers, ids and paths. */
export class LineTemplate {
  /** How many lines it has had in this update, where the last was, and how many different forms they had. */
  count = 0;
  lastLine = 0;
  forms = 0;
  /** Whether an earlier update showed such a line. */
  wasShown = false;
  /** The sizes that its figures usually stay within, as in `Field.Figures`, and how often one has gone far beyond. */
  ceiling = -1;
  strays = 0;
  /** Its lines, by the values of their figures. */
  values: ValueTallies | undefined = undefined;
  /** For a failure or a warning: hashes of the files that its lines name. */
  files: Set<number> | undefined = undefined;
  linesCheckedForFiles = 0;
  /** Of its templates, the one that most shapes before it had, if that was enough to make a group. */
  template: number | undefined = undefined;
  /** For a test's line: its verdict in the tool's own sense. Only tests with the same one are alike. */
  outcome: string | undefined = undefined;
  /** Whether its lines have codes, such as an exit status. Lines with other codes are other shapes. */
  hasCodes = false;
  /** Whether its first word is the key of a setting. */
  isSetting = false;

  constructor(
    readonly judgement: Judgement,
    /** From 0 to 1: how common its words were among the shapes before it. */
    readonly ordinary: number,
    /** How many shapes before it differ from it in one word. */
    readonly siblings: number,
    /** For each of its words, the hash that it shares with the shapes that differ in that word alone. */
    readonly templates: number[],
    readonly crowd: Crowd,
  ) {}

  get severity(): Severity {
    return this.judgement.severity;
  }
}

/** Lines with the same hashes from the scanner, which can be told without decoding them. */
export class LineFingerprint {
  /** How many such lines there have been in this update. */
  seen = 0;
  /** How many other forms differ from it only in their detail. */
  variants = 0;
  /** Set once it stands for lines of any detail. */
  isVaried = false;

  constructor(
    /** Its key. */
    readonly low: number,
    readonly high: number,
    readonly detail: number,
    readonly shape: LineTemplate,
    readonly repaints: boolean,
    readonly data: NonText | undefined,
    /** Set if its lines have codes, such as an HTTP status, which only their text can tell. */
    readonly hasCodes: boolean,
    /** Set if its lines start with a key that the scanner masks for its digits. Each detail is then a shape of its own. */
    readonly hasMaskedKey: boolean,
  ) {}

  /** Another form of the same shape. */
  copy(high: number, detail: number): LineFingerprint {
    return new LineFingerprint(
      this.low,
      high,
      detail,
      this.shape,
      this.repaints,
      this.data,
      this.hasCodes,
      this.hasMaskedKey,
    );
  }
}
