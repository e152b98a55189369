import type { Line } from '../../input/line.js';
import { PLAIN } from '../../signals/failure.js';
import { signsIn } from '../../signals/sieve.js';
import { salted } from './shapes.js';
import type { Shape } from './tallies.js';

/** No output that people read has so many different forms of line before this one, nor so many with the same signs after. */
const QUIET_FORMS = 20_000;
const FLOOD_FORMS = 1000;
const MAX_SIGNS = 4096;
const SIEVED_CHARS = 400;

interface Tide {
  forms: number;
  /** The shape of the first, or undefined if they differed in severity. */
  like: Shape | undefined;
}

/** Judging a new form is costly. In a flood of them, one that has the flood's signs could not beat what is held. */
export class Floods {
  private readonly tides = new Map<number, Tide>();
  private forms = 0;
  private last: Tide | undefined;

  /** For a line whose form is new: a shape like its own, if it need not be judged. Else `learn` must follow. */
  shapeLike(line: Line): Shape | undefined {
    this.last = undefined;
    if (this.forms++ < QUIET_FORMS || line.stderr || line.text.length > SIEVED_CHARS) return undefined;
    const signs = signsIn(line.text);
    const key = salted(signs, line.terms);
    const tide = this.tides.get(key) ?? { forms: 0, like: undefined };
    if (tide.forms === 0 && this.tides.size < MAX_SIGNS) this.tides.set(key, tide);
    this.last = tide;
    // Signs that have so far been harmless may be a real failure's next time.
    const isSure = tide.forms >= FLOOD_FORMS && (signs === 0 || tide.like?.severity !== PLAIN);
    return isSure ? tide.like : undefined;
  }

  learn(shape: Shape): void {
    const { last } = this;
    if (last?.forms === 0) last.like = shape;
    if (last && last.forms++ > 0 && last.like?.severity !== shape.severity) last.like = undefined;
  }
}
