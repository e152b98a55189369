// One cycle of a running process, and the evidence that the next one has begun.
import type { Line } from '../../input/line.js';
import { detach } from '../../input/text.js';
import type { Severity } from '../../signals/failure.js';
import { isFailure } from '../../signals/findings.js';
import { withoutVolatileParts } from '../../signals/identity.js';
import { RunRecord } from '../comparison/record.js';
import { type Marks, UNDER_WAY } from './cues.js';

/** A line with its severity and its cues. `source` is its program's tag, and `body` the rest of its text. */
export interface Step extends Marks {
  line: Line;
  severity: Severity;
  heading: Line | undefined;
  source: string;
  body: string;
}

/** A banner is among this many first lines of a cycle, or lines after an `idle` cue. */
const BANNER_LINES = 3;
/** This many first lines of a cycle are remembered, to detect whether the next cycle gets any further. */
const LEAD_LINES = 40;
/** A restart may print this many more lines than the cycle before it, and still have got no further. */
const SLACK_LINES = 2;
/** This many lines are read in full after a new failure, and at the start of a cycle that may resolve one. */
const WINDOW_LINES = 10_000;

/** One pass of a watcher, or one life of a process that is restarted. */
export class Cycle {
  readonly record: RunRecord;
  readonly bannerForms: number[] = [];
  private readonly banners = new Set<string | undefined>();
  private readonly wordings = new Set<string>();
  private lines = 0;
  private bannersEnd = BANNER_LINES;

  /** `source` is the tag of the program that began the cycle. It is undefined after a cleared screen. */
  constructor(
    readonly firstLine: number,
    isCompared = false,
    readonly source?: string,
  ) {
    this.record = new RunRecord(isCompared, firstLine, WINDOW_LINES);
  }

  get isBlank(): boolean {
    return this.lines === 0;
  }

  get isYoung(): boolean {
    return this.lines < LEAD_LINES;
  }

  note({ line, body, banner, address, cue }: Step): void {
    // npm echoes its script only once, before the program's own first line.
    if (body === '' || body.startsWith('> ') || !this.isYoung) return;
    if (banner && (this.lines < this.bannersEnd || address)) {
      this.banners.add(detach(banner));
      this.bannerForms.push(line.formHigh);
    }
    this.wordings.add(detach(withoutVolatileParts(body)));
    this.lines++;
    if (cue === 'idle') this.bannersEnd = this.lines + BANNER_LINES;
  }

  openedWith({ banner }: Marks): boolean {
    return this.banners.has(banner);
  }

  /** Whether the line confirms the pending cycle: that has a failure of its own, or has got past this cycle's. */
  isEndedBy(step: Step, { by, steps }: Opening): boolean {
    const { line, severity, body, cue, address } = step;
    if (isFailure(severity)) return severity.name !== 'trace';
    if (body === '' || steps.some((earlier) => earlier.severity.name === 'trace')) return false;
    const opens = cue === 'edit' || cue === 'restart' || (!address && (step.banner || UNDER_WAY.test(body)));
    const isOutcome = cue === 'idle' || !opens;
    const [failure] = this.record.findings.values();
    if (!failure || by === 'edit') return isOutcome;
    const lead = Math.min(failure.line.number - this.firstLine, LEAD_LINES) + SLACK_LINES;
    return line.number - steps[0]!.line.number > lead || (isOutcome && !this.wordings.has(withoutVolatileParts(body)));
  }
}

/** Lines that may start the next cycle. A banner alone resolves no failure, since a crash loop prints one too. */
export interface Opening {
  /** `verdict` is a guess that a cycle starts after each verdict, for programs that do not announce one. */
  by: 'edit' | 'restart' | 'verdict';
  /** The tag of the program that printed the trigger. It is undefined after a cleared screen. */
  source: string | undefined;
  /** Identifies the verdict before these lines, by its program, its first word and its checker. */
  verdict?: string;
  steps: Step[];
  chars: number;
}

/** Some watchers print either failures or a verdict, never both. */
export function hasBareFailure({ steps }: Opening): boolean {
  return steps.some(({ severity }) => isFailure(severity)) && !steps.some(({ cue }) => cue === 'verdict');
}
