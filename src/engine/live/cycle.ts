import type { Line } from '../../input/line.js';
import { detach } from '../../input/text.js';
import type { Severity } from '../../signals/failure.js';
import { isFailure } from '../../signals/findings.js';
import { withoutVolatileParts } from '../../signals/identity.js';
import { RunRecord } from '../comparison/record.js';
import { type Marks, UNDER_WAY } from './cues.js';

/** A line, with what the log reader and the cues make of it. */
export interface Step extends Marks {
  line: Line;
  severity: Severity;
  heading: Line | undefined;
  source: string;
  body: string;
}

/** A cycle's banner is among so many of its first lines, or of those after it first says that it waits. */
const BANNER_LINES = 3;
/** So many of a cycle's first lines are remembered, to tell whether the next one gets any further. */
const LEAD_LINES = 40;
/** Lines that a restart may add to them and have got no further. */
const SLACK_LINES = 2;
/** So many lines are read in full after a new failure, and at the start of a cycle that may end one. */
const WINDOW_LINES = 10_000;

/** One pass of a watcher, or one life of a process that is restarted. */
export class Cycle {
  readonly record: RunRecord;
  readonly bannerForms: number[] = [];
  private readonly banners = new Set<string | undefined>();
  private readonly wordings = new Set<string>();
  private lines = 0;
  private bannersEnd = BANNER_LINES;

  /** `source` is the tag of the program that began it. A cleared screen belongs to all. */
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
    // What npm echoes comes once, before the program's own first line.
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

  /** Whether this line shows that the opening's cycle has failures of its own, or has outlived this cycle's. */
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

/** Lines that may be the start of the next cycle. A banner alone ends no failure, since a crash loop prints one too. */
export interface Opening {
  /** `verdict` is a guess that follows one, for programs that open a cycle with no word. */
  by: 'edit' | 'restart' | 'verdict';
  /** The tag of the program that it belongs to. A cleared screen belongs to all. */
  source: string | undefined;
  /** How the verdict before it began. */
  verdict?: string;
  steps: Step[];
  chars: number;
}

/** Whether the opening has failures that no verdict followed, as from a watcher that prints one or the other. */
export function hasBareFailure({ steps }: Opening): boolean {
  return steps.some(({ severity }) => isFailure(severity)) && !steps.some(({ cue }) => cue === 'verdict');
}
