// One cycle of a running process, and the evidence that the next one has begun. A cycle is one pass of a watcher, such
// as a rebuild or a run of the tests.
import type { Line } from '../../input/line.js';
import { detach } from '../../input/text.js';
import type { Severity } from '../../signals/failure.js';
import { isFailure } from '../../signals/findings.js';
import { withoutVolatileParts } from '../../signals/identity.js';
import { RunRecord } from '../comparison/record.js';
import { type LineCues, IN_PROGRESS } from './cues.js';

/** A line with its severity and its cues. `source` is its program's tag, and `body` the rest of its text. */
export interface CycleLine extends LineCues {
  line: Line;
  severity: Severity;
  heading: Line | undefined;
  source: string;
  body: string;
}

/** A banner is among this many first lines of a cycle, or lines after an `idle` cue. */
const BANNER_LINES = 3;
/** This many first lines of a cycle are remembered, to detect whether the next cycle gets any further. */
const START_LINES = 40;
/** A restart may print this many more lines than the cycle before it, and still have got no further. */
const SLACK_LINES = 2;
/** This many lines are read in full after a new failure, and at the start of a cycle that may resolve one. */
const WINDOW_LINES = 10_000;

/** One pass of a watcher, or one life of a process that is restarted. */
export class Cycle {
  readonly record: RunRecord;
  readonly bannerFingerprints: number[] = [];
  private readonly banners = new Set<string | undefined>();
  private readonly templates = new Set<string>();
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

  get isEmpty(): boolean {
    return this.lines === 0;
  }

  get isNearStart(): boolean {
    return this.lines < START_LINES;
  }

  /** Remembers the banners and templates of the cycle's first lines. */
  remember({ line, body, banner, address, cue }: CycleLine): void {
    // npm echoes its script only once, before the program's own first line.
    if (body === '' || body.startsWith('> ') || !this.isNearStart) return;
    if (banner && (this.lines < this.bannersEnd || address)) {
      this.banners.add(detach(banner));
      this.bannerFingerprints.push(line.fingerprintHigh);
    }
    this.templates.add(detach(withoutVolatileParts(body)));
    this.lines++;
    if (cue === 'idle') this.bannersEnd = this.lines + BANNER_LINES;
  }

  startedWithBanner({ banner }: LineCues): boolean {
    return this.banners.has(banner);
  }

  /** Whether the line confirms the pending cycle: that has a failure of its own, or has got past this cycle's. */
  isEndedBy(entry: CycleLine, { trigger, entries }: PendingCycle): boolean {
    const { line, severity, body, cue, address } = entry;
    if (isFailure(severity)) return severity.name !== 'trace';
    if (body === '' || entries.some((earlier) => earlier.severity.name === 'trace')) return false;
    const isStartup = cue === 'edit' || cue === 'restart' || (!address && (entry.banner || IN_PROGRESS.test(body)));
    const isOutcome = cue === 'idle' || !isStartup;
    const [failure] = this.record.findings.values();
    if (!failure || trigger === 'edit') return isOutcome;
    const linesToFailure = Math.min(failure.line.number - this.firstLine, START_LINES) + SLACK_LINES;
    return (
      line.number - entries[0]!.line.number > linesToFailure ||
      (isOutcome && !this.templates.has(withoutVolatileParts(body)))
    );
  }
}

/** Lines that may start the next cycle. A banner alone resolves no failure, since a crash loop prints one too. */
export interface PendingCycle {
  /** `verdict` is a guess that a cycle starts after each verdict, for programs that do not announce one. */
  trigger: 'edit' | 'restart' | 'verdict';
  /** The tag of the program that printed the trigger. It is undefined after a cleared screen. */
  source: string | undefined;
  /** Identifies the verdict before these lines, by its program, its first word and its checker. */
  verdict?: string;
  entries: CycleLine[];
  chars: number;
}

/** Some watchers print either failures or a verdict, never both. */
export function hasFailureWithoutVerdict({ entries }: PendingCycle): boolean {
  return entries.some(({ severity }) => isFailure(severity)) && !entries.some(({ cue }) => cue === 'verdict');
}
