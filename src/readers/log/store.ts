import { Reservoir } from '../../bounded/reservoir.js';
import { Ring } from '../../bounded/ring.js';
import type { Line } from '../../input/line.js';
import { scoreOf } from '../../select/piece.js';
import { Pool } from '../../select/pool.js';
import { TIERS } from '../../select/tiers.js';
import type { Features } from '../../select/weights.js';
import { bodyOf } from '../../signals/prefix.js';
import type { TermHits } from '../../signals/terms.js';
import { isFrame } from './roles.js';
import { DOZEN, type LineTemplate } from './tallies.js';

/** Lines of context before a failure, which is also the length of the tail. */
export const LINES_BEFORE = 32;
const LINES_AFTER = 32;
/** A trace may run on for this long after its failure. */
const MAX_TRACE_LINES = 400;
const HEAD_LINES = 8;
/** A longer run of failures is split, so that its parts compete on their own. */
const MAX_SCENE_LINES = 96;
const LATEST_SCENES = 4;
const SECTION_SCENES = 16;
/** The pool holds a line for so many characters of budget, as the final counts will change the order. */
const CHARS_A_LINE = 30;
const CHARS_A_SCENE = 640;
/** The first long failures are held as far as the budget goes. Other lines get a share of it, and together fill it. */
const LONG_FAILURES = 8;
const LINE_SHARE = 1 / 8;

/** A line, with what was known of it when it came. */
export class StoredLine {
  /** The last heading and section line before a failure, however far back. */
  heading: StoredLine | undefined = undefined;
  section: StoredLine | undefined = undefined;
  /** For a heading: the line before the next one. */
  headsUpTo = Infinity;
  hits: TermHits | undefined = undefined;
  /** Whether it matches a keep pattern. */
  isKept = false;
  /** Whether it is held as far as the budget goes. */
  isLong = false;
  /** Whether it had a figure that was far out at the time. */
  isStray = false;

  constructor(
    readonly line: Line,
    readonly shape: LineTemplate,
    /** How many other forms of its shape, and lines of its form, came before it. */
    readonly variant = 1,
    readonly repeat = DOZEN,
  ) {}
}

/** Failures that lie close together, with the lines around them. */
interface SurroundingLines {
  entries: StoredLine[];
  priority: number;
}

/** The bounded state of a log: the head, a ring of recent lines, a pool of single lines, and the best scenes. */
export class LogStore {
  private readonly head: StoredLine[] = [];
  private recent = new Ring<StoredLine>(LINES_BEFORE);
  /** A flood on stdout must not push out stderr. */
  private readonly pools: Record<'stdout' | 'stderr', Pool<StoredLine>>;
  private readonly scenes: Reservoir<SurroundingLines>;
  private readonly latestScenes = new Ring<SurroundingLines>(LATEST_SCENES);
  /** The best scenes of the current step of a CI job, and of the last step that failed, however loud earlier steps were. */
  private sectionScenes = new Reservoir<SurroundingLines>(SECTION_SCENES);
  private failedScenes: SurroundingLines[] = [];
  private scene: SurroundingLines | undefined;
  /** How many more lines the open scene takes, and how many more of them a trace may add. */
  private linesToTake = 0;
  private traceLines = 0;
  private longFailures = 0;

  constructor(
    private readonly budget: number,
    private readonly wanted: RegExp,
  ) {
    this.pools = { stdout: new Pool(budget, CHARS_A_LINE), stderr: new Pool(budget, CHARS_A_LINE) };
    this.scenes = new Reservoir(Math.min(Math.ceil(budget / CHARS_A_SCENE), 1250));
  }

  /** Whether the next line would be kept whatever it is, other than in the ring. */
  get takesAll(): boolean {
    return this.scene !== undefined || this.head.length < HEAD_LINES;
  }

  admits({ stderr }: Line, features: Features): boolean {
    return this.pools[stderr ? 'stderr' : 'stdout'].admits(features);
  }

  /** Returns whether it was taken. */
  offer(entry: StoredLine, features: Features): boolean {
    const isTaken = this.pools[entry.line.stderr ? 'stderr' : 'stdout'].offer(entry, features);
    const isLong = entry.line.text.length > this.budget * LINE_SHARE && entry.shape.severity.level !== undefined;
    entry.isLong ||= isTaken && isLong && this.longFailures++ < LONG_FAILURES;
    if (isTaken) this.keep(entry);
    return isTaken;
  }

  /** A failure always opens a scene, as it may be among the last. Another line does only if that would be held. */
  wantsScene(features: Features, isFailure: boolean): boolean {
    return isFailure || ((!this.scene || !features.plain) && this.scenes.admits(scoreOf(features, TIERS).worth));
  }

  /** Keeps the lines before and after the next one, which has these features. */
  openScene(features: Features): void {
    const priority = scoreOf(features, TIERS).worth;
    this.scene ??= { entries: this.recent.toArray(), priority: 0 };
    this.scene.priority = Math.max(this.scene.priority, priority) + priority / 50;
    this.linesToTake = LINES_AFTER + 1;
    this.traceLines = MAX_TRACE_LINES;
  }

  startSection(): void {
    this.sectionScenes = new Reservoir(SECTION_SCENES);
  }

  failSection(): void {
    this.failedScenes = [
      ...this.sectionScenes.toArray(),
      ...this.latestScenes.toArray(),
      ...(this.scene ? [this.scene] : []),
    ];
  }

  add(entry: StoredLine): void {
    if (this.head.length < HEAD_LINES) this.head.push(this.keep(entry));
    this.recent.push(entry);
    const { scene } = this;
    if (!scene) return;
    scene.entries.push(entry);
    if (--this.linesToTake === 0 && this.traceLines > 0 && isFrame(bodyOf(entry.line.text.slice(0, 400)))) {
      this.traceLines -= this.linesToTake = LINES_AFTER / 2;
    }
    if (this.linesToTake > 0 && scene.entries.length < MAX_SCENE_LINES) return;
    this.latestScenes.push(scene);
    // The latest few may hold on to the input's memory, since they are soon replaced.
    if (this.scenes.admits(scene.priority) || this.sectionScenes.admits(scene.priority)) {
      for (const member of scene.entries) this.keep(member);
    }
    this.scenes.offer(scene, scene.priority);
    this.sectionScenes.offer(scene, scene.priority);
    // The rest is worth nearly as much, unless it is only the tail of a flood.
    this.scene = this.linesToTake > 0 ? { entries: [], priority: scene.priority / 2 } : undefined;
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

  /** Everything that is kept, in the input's order. */
  entries(more: StoredLine[]): StoredLine[] {
    const scenes = [
      ...this.failedScenes,
      ...this.scenes.toArray(),
      ...this.latestScenes.toArray(),
      ...(this.scene ? [this.scene] : []),
    ];
    const pooled = Object.values(this.pools).flatMap((pool) => pool.toArray());
    const all = new Set([
      ...this.head,
      ...pooled,
      ...more,
      ...scenes.flatMap(({ entries }) => entries),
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

  keep(entry: StoredLine): StoredLine {
    entry.line.keep(entry.isLong ? this.budget : Math.floor(this.budget * LINE_SHARE), this.wanted);
    return entry;
  }
}
