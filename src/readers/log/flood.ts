import type { ScannedLines } from '../../input/scanned-lines.js';
import type { Line } from '../../input/line.js';
import { ScanField } from '../../input/scan.js';
import { PLAIN } from '../../signals/failure.js';
import { signsOfBytes, signsOfLine } from '../../signals/sieve.js';
import { salted } from './templates.js';
import { LINES_BEFORE } from './store.js';
import type { LineTemplate } from './tallies.js';

/** Lines go unjudged after so many distinct forms, once so many more have had the same signs of trouble. */
const QUIET_FORMS = 20_000;
const FLOOD_FORMS = 1000;
const MAX_SIGNS = 4096;
const SIEVED_CHARS = 400;

interface Tide {
  forms: number;
  /** The shape of the first that is no heading, or undefined if they differed in severity. */
  like: LineTemplate | undefined;
}

/** Signs that have so far been harmless may be a real failure's next time. */
const sureShapeOf = ({ forms, like }: Tide, signs: number): LineTemplate | undefined =>
  forms >= FLOOD_FORMS && (signs === 0 || like?.severity !== PLAIN) ? like : undefined;

/** Judging a new form is costly. In a flood of them, one that has the flood's signs could not beat what is held. */
export class Floods {
  /** Set once a line has gone unjudged. */
  hasBegun = false;
  private readonly tides = new Map<number, Tide>();
  private forms = 0;
  private last: Tide | undefined;

  /** For a line whose form is new: a shape like its own, if it need not be judged. Else `learn` must follow. */
  shapeLike(line: Line): LineTemplate | undefined {
    this.last = undefined;
    if (this.forms++ < QUIET_FORMS || line.stderr || line.text.length > SIEVED_CHARS) return undefined;
    const signs = signsOfLine(line.text);
    const key = salted(signs, line.terms);
    const tide = this.tides.get(key) ?? { forms: 0, like: undefined };
    if (tide.forms === 0 && this.tides.size < MAX_SIGNS) this.tides.set(key, tide);
    this.last = tide;
    const like = sureShapeOf(tide, signs);
    this.hasBegun ||= like !== undefined;
    return like;
  }

  /** What `shapeLike` would give for a line of a block, if its bytes can tell. */
  shapeLikeBytes(block: ScannedLines, index: number): LineTemplate | undefined {
    const record = index * ScanField.Count;
    const isLong = block.start(index + 1) - block.start(index) > SIEVED_CHARS;
    const signs = isLong || block.records[record + ScanField.Controls] !== 0 ? undefined : signsOfBytes(block, index);
    if (signs === undefined) return undefined;
    const tide = this.tides.get(salted(signs, block.records[record + ScanField.Terms]!));
    return tide && sureShapeOf(tide, signs);
  }

  learn(shape: LineTemplate): void {
    const { last } = this;
    if (last?.forms === 0) last.like = shape;
    if (last && last.forms++ > 0 && last.like?.severity !== shape.severity) last.like = undefined;
    if (last?.like?.judgement.heading) last.like = shape;
  }
}

/** The shapes of the latest lines that were passed over undecoded, which may yet be needed as context. */
export class LatestShapes {
  private readonly numbers = new Float64Array(2 * LINES_BEFORE);
  private readonly shapes = new Array<LineTemplate | undefined>(2 * LINES_BEFORE).fill(undefined);

  add(number: number, shape: LineTemplate): void {
    const slot = number % this.numbers.length;
    this.numbers[slot] = number;
    this.shapes[slot] = shape;
  }

  shapeOf(number: number): LineTemplate | undefined {
    const slot = number % this.numbers.length;
    return this.numbers[slot] === number ? this.shapes[slot] : undefined;
  }
}
