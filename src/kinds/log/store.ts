import { Reservoir } from '../../bounded/reservoir.js';
import { Ring } from '../../bounded/ring.js';
import type { Line } from '../../input/line.js';
import { bodyOf } from '../../signals/prefix.js';
import { isFrame } from './roles.js';
import type { Shape } from './tallies.js';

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
/** The most that can be shown of a line, and of one that reports a failure. */
const KEPT_CHARS = 1000;
const KEPT_FAILURE_CHARS = 2000;

/** A line, with what was known of it when it came. */
export interface Entry {
  readonly line: Line;
  readonly shape: Shape;
  /** How many other forms of its shape, and lines of its form, came before it. */
  readonly variant: number;
  readonly repeat: number;
  /** The last heading and section line before a failure, however far back. */
  heading: Entry | undefined;
  section: Entry | undefined;
  /** How well it matches what the user looks for, from 0 to 1, or Infinity for a keep pattern. */
  wanted: number;
}

/** Failures that lie close together, with the lines around them. */
interface Scene {
  entries: Entry[];
  priority: number;
}

export type Shelf = 'failures' | 'stderr' | 'wanted' | 'samples';

/** The bounded state of a log: the head, a ring of recent lines, and reservoirs of single lines and of scenes. */
export class Store {
  private readonly head: Entry[] = [];
  private recent = new Ring<Entry>(LINES_BEFORE);
  private readonly shelves: Record<Shelf, Reservoir<Entry>>;
  private readonly scenes: Reservoir<Scene>;
  private readonly latestScenes = new Ring<Scene>(LATEST_SCENES);
  /** The best scenes of the current step of a CI job, and of the last step that failed, however loud earlier steps were. */
  private sectionScenes = new Reservoir<Scene>(SECTION_SCENES);
  private failedScenes: Scene[] = [];
  private scene: Scene | undefined;
  /** How many more lines the open scene takes, and how many more of them a trace may add. */
  private linesToTake = 0;
  private traceLines = 0;

  constructor(
    budget: number,
    private readonly wanted: RegExp,
  ) {
    // Several times what the budget can show, since the final counts will change the order.
    const lines = Math.min(Math.ceil(budget / 40), 20_000);
    const shelf = (share: number): Reservoir<Entry> => new Reservoir(share * lines);
    this.shelves = { failures: shelf(1), stderr: shelf(1), wanted: shelf(1), samples: shelf(2) };
    this.scenes = new Reservoir(Math.ceil(lines / 16));
  }

  /** Whether the next line would be kept whatever it is, other than in the ring. */
  get takesAll(): boolean {
    return this.scene !== undefined || this.head.length < HEAD_LINES;
  }

  admits(shelf: Shelf, priority: number): boolean {
    return priority > 0 && this.shelves[shelf].admits(priority);
  }

  shelve(shelf: Shelf, entry: Entry, priority: number): void {
    if (this.admits(shelf, priority)) this.shelves[shelf].offer(this.keep(entry), priority);
  }

  admitsScene(priority: number): boolean {
    return !this.scene && this.scenes.admits(priority);
  }

  /** Keeps the lines before and after the next one. */
  openScene(priority: number): void {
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

  add(entry: Entry): void {
    if (this.head.length < HEAD_LINES) this.head.push(this.keep(entry));
    this.recent.push(entry);
    const { scene } = this;
    if (!scene) return;
    scene.entries.push(entry);
    if (--this.linesToTake === 0 && this.traceLines > 0 && isFrame(bodyOf(entry.line.text.slice(0, KEPT_CHARS)))) {
      this.traceLines -= this.linesToTake = LINES_AFTER / 2;
    }
    if (this.linesToTake > 0 && scene.entries.length < MAX_SCENE_LINES) return;
    this.latestScenes.push(scene);
    for (const member of scene.entries) this.keep(member);
    this.scenes.offer(scene, scene.priority);
    this.sectionScenes.offer(scene, scene.priority);
    // The rest is worth nearly as much, unless it is only the tail of a flood.
    this.scene = this.linesToTake > 0 ? { entries: [], priority: scene.priority / 2 } : undefined;
  }

  /** Completes the recent lines with those from `first` to `last` that they lack. */
  fillIn(first: number, last: number, entryFor: (number: number) => Entry): void {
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
  onScreen(): Entry[] {
    return this.recent
      .toArray()
      .filter(({ line }) => !line.erased)
      .reverse();
  }

  /** Everything that is kept, in the input's order. */
  entries(): Entry[] {
    const scenes = [
      ...this.failedScenes,
      ...this.scenes.toArray(),
      ...this.latestScenes.toArray(),
      ...(this.scene ? [this.scene] : []),
    ];
    const shelved = Object.values(this.shelves).flatMap((shelf) => shelf.toArray());
    const all = new Set([
      ...this.head,
      ...shelved,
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

  keep(entry: Entry): Entry {
    entry.line.keep(entry.shape.severity.level === 'failure' ? KEPT_FAILURE_CHARS : KEPT_CHARS, this.wanted);
    return entry;
  }
}
