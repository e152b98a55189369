import { Reservoir } from '../../bounded/reservoir.js';
import { Ring } from '../../bounded/ring.js';
import type { Line } from '../../input/line.js';
import { scoreOf } from '../../select/piece.js';
import { Pool } from '../../select/pool.js';
import { TIERS } from '../../select/tiers.js';
import type { Features } from '../../select/weights.js';
import { bodyOf } from '../../signals/prefix.js';
import type { TermHits } from '../../signals/term-finder.js';
import { isFrame } from './roles.js';
import { SMALL_GROUP_SIZE, type LineTemplate } from './template.js';

/** Lines of context before a failure, which is also the length of the tail. */
export const LINES_BEFORE = 32;
const LINES_AFTER = 32;
/** A trace may run on for this long after its failure. */
const MAX_TRACE_LINES = 400;
const HEAD_LINES = 8;
/** A longer run of failures is split into several windows, which compete separately. */
const MAX_WINDOW_LINES = 96;
const MAX_WINDOWS = 1250;
/** Each further failure in a window adds this share of its score to the window's priority. */
const EXTRA_FAILURE_SHARE = 0.02;
const FRAME_CHARS = 400;
const LATEST_WINDOWS = 4;
const SECTION_WINDOWS = 16;
/** The pool holds one line per this many characters of budget. That is more than fit, as final counts change the ranking. */
const CHARS_PER_LINE = 30;
const CHARS_PER_WINDOW = 640;
/** Ranking takes time for each line, so a small digest is chosen from the best that a store of this size would hold. */
const CANDIDATE_BUDGETS = 2;
const MIN_CANDIDATE_CHARS = 8000;
/** This many long failures are kept up to the length of the whole budget. Other lines are cut to `LINE_SHARE` of it. */
const LONG_FAILURES = 8;
export const LINE_SHARE = 1 / 8;

/** A line, with what was known about it when it arrived. */
export class StoredLine {
  /** The last heading and section line before a failure, however far back. */
  heading: StoredLine | undefined = undefined;
  section: StoredLine | undefined = undefined;
  /** For a heading: the number of the last line before the next heading. */
  lastLineBelow = Infinity;
  hits: TermHits | undefined = undefined;
  /** Whether it matches a keep pattern. */
  isKept = false;
  /** Whether it is kept up to the length of the whole budget. */
  isLong = false;
  /** Whether it had a number that was an outlier when it arrived. */
  isOutlier = false;

  constructor(
    readonly line: Line,
    readonly template: LineTemplate,
    /** How many other fingerprints of its template, and how many lines with its own fingerprint, came before it. */
    readonly variant = 1,
    readonly repeat = SMALL_GROUP_SIZE,
  ) {}
}

/** A window of consecutive lines: failures that lie close together, and the lines around them. */
interface SurroundingLines {
  entries: StoredLine[];
  priority: number;
}

/** The lines that are kept of a log, in bounded memory: the first, the latest, a pool of single lines, and the best windows. */
export class LogStore {
  private readonly head: StoredLine[] = [];
  private recent = new Ring<StoredLine>(LINES_BEFORE);
  /** A flood on stdout must not push out stderr. */
  private readonly pools: Record<'stdout' | 'stderr', Pool<StoredLine>>;
  private readonly windows: Reservoir<SurroundingLines>;
  private readonly latestWindows = new Ring<SurroundingLines>(LATEST_WINDOWS);
  /**
   * The best windows of a CI job's current step, and of its last failed step, so that errors in other steps cannot
   * evict them.
   */
  private sectionWindows = new Reservoir<SurroundingLines>(SECTION_WINDOWS);
  private failedWindows: SurroundingLines[] = [];
  private window: SurroundingLines | undefined = undefined;
  /** How many more lines the open window takes, and by how many more a stack trace may extend it. */
  private linesToTake = 0;
  private traceLines = 0;
  private longFailures = 0;

  constructor(
    private readonly budget: number,
    private readonly wanted: RegExp,
  ) {
    this.pools = { stdout: new Pool(budget, CHARS_PER_LINE), stderr: new Pool(budget, CHARS_PER_LINE) };
    this.windows = new Reservoir(Math.min(Math.ceil(budget / CHARS_PER_WINDOW), MAX_WINDOWS));
  }

  /** Whether the next line would be kept whatever it is, other than in the ring. */
  get takesAll(): boolean {
    return this.window !== undefined || this.head.length < HEAD_LINES;
  }

  admits({ stderr }: Line, features: Features): boolean {
    return this.pools[stderr ? 'stderr' : 'stdout'].admits(features);
  }

  /** Returns whether the line was stored. */
  offer(entry: StoredLine, features: Features): boolean {
    const isTaken = this.pools[entry.line.stderr ? 'stderr' : 'stdout'].offer(entry, features);
    const isLong = entry.line.text.length > this.budget * LINE_SHARE && entry.template.severity.level !== undefined;
    if (isTaken && isLong && !entry.isLong && this.longFailures < LONG_FAILURES) {
      entry.isLong = true;
      this.longFailures++;
    }
    if (isTaken) this.keep(entry);
    return isTaken;
  }

  /** A failure always opens a window, as it may be among the last. Another line does only if its window would be kept. */
  wantsWindow(features: Features, isFailure: boolean): boolean {
    return isFailure || ((!this.window || !features.plain) && this.windows.admits(scoreOf(features, TIERS).worth));
  }

  /** Keeps the lines before and after the next one, which has these features. */
  openWindow(features: Features): void {
    const priority = scoreOf(features, TIERS).worth;
    this.window ??= { entries: this.recent.toArray(), priority: 0 };
    this.window.priority = Math.max(this.window.priority, priority) + priority * EXTRA_FAILURE_SHARE;
    this.linesToTake = LINES_AFTER + 1;
    this.traceLines = MAX_TRACE_LINES;
  }

  startSection(): void {
    this.sectionWindows = new Reservoir(SECTION_WINDOWS);
  }

  failSection(): void {
    this.failedWindows = [
      ...this.sectionWindows.toArray(),
      ...this.latestWindows.toArray(),
      ...(this.window ? [this.window] : []),
    ];
  }

  add(entry: StoredLine): void {
    if (this.head.length < HEAD_LINES) this.head.push(this.keep(entry));
    this.recent.push(entry);
    const { window } = this;
    if (!window) return;
    window.entries.push(entry);
    this.linesToTake--;
    if (this.linesToTake === 0 && this.traceLines > 0 && isFrame(bodyOf(entry.line.text.slice(0, FRAME_CHARS)))) {
      this.linesToTake = LINES_AFTER / 2;
      this.traceLines -= this.linesToTake;
    }
    if (this.linesToTake > 0 && window.entries.length < MAX_WINDOW_LINES) return;
    this.latestWindows.push(window);
    // Copy the lines only if the window is kept for long. The latest few may refer to the input's buffers, as they are soon
    // replaced.
    if (this.windows.admits(window.priority) || this.sectionWindows.admits(window.priority)) {
      for (const member of window.entries) this.keep(member);
    }
    this.windows.offer(window, window.priority);
    this.sectionWindows.offer(window, window.priority);
    // The continuation gets half the priority, so that the end of a long flood counts for little.
    this.window = this.linesToTake > 0 ? { entries: [], priority: window.priority / 2 } : undefined;
  }

  /** Completes the recent lines with those from `first` to `last` that they lack. */
  fillIn(first: number, last: number, entryFor: (number: number) => StoredLine): void {
    const known = this.recent.toArray();
    this.recent = new Ring(LINES_BEFORE);
    let next = first;
    for (const entry of known) {
      const { number } = entry.line;
      while (next <= last && next < number) this.recent.push(entryFor(next++));
      if (next === number) next++;
      this.recent.push(entry);
    }
    while (next <= last) this.recent.push(entryFor(next++));
  }

  /** The last lines that are still on screen, newest first. */
  onScreen(): StoredLine[] {
    return this.recent
      .toArray()
      .filter(({ line }) => !line.erased)
      .reverse();
  }

  /** The kept lines that are candidates for a digest of `chars` characters, in the input's order. */
  entries(more: StoredLine[], chars: number): StoredLine[] {
    const budget = Math.max(CANDIDATE_BUDGETS * chars, MIN_CANDIDATE_CHARS);
    const windows = [
      ...this.failedWindows,
      ...this.windows.toArray(Math.ceil(budget / CHARS_PER_WINDOW)),
      ...this.latestWindows.toArray(),
      ...(this.window ? [this.window] : []),
    ];
    const pooled = Object.values(this.pools).flatMap((pool) => pool.toArray(budget));
    const all = new Set([
      ...this.head,
      ...pooled,
      ...more,
      ...windows.flatMap(({ entries }) => entries),
      ...this.recent.toArray(),
    ]);
    for (const { heading, section } of all) {
      if (heading) all.add(heading);
      if (section) all.add(section);
    }
    return [...all]
      .filter(({ line }) => !line.erased)
      .map((entry) => this.keep(entry))
      .sort((a, b) => a.line.number - b.line.number);
  }

  /** Copies a line out of the input's buffer, cut to the length that may be stored. */
  keep(entry: StoredLine): StoredLine {
    entry.line.keep(entry.isLong ? this.budget : Math.floor(this.budget * LINE_SHARE), this.wanted);
    return entry;
  }
}
