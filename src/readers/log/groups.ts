import { type Alike, Departures } from './departures.js';
import { type LineTemplates, TEMPLATE_SHAPES } from './templates.js';
import type { StoredLine } from './store.js';
import { type Crowd, DOZEN, type LineTemplate } from './tallies.js';
import type { Tally } from './value-tallies.js';

/** A code is rare if no more than this share of the lines like it have it. */
const RARE_CODE_SHARE = 0.25;

/** Lines that rank as one kind: one shape, many shapes that differ in one name, or all tests with one verdict. */
export interface Group {
  count: number;
  lastLine: number;
  members: LineTemplate[];
  /** How many names or paths its lines have. */
  names: number;
  /** Whether an earlier update showed one of them. */
  wasShown: boolean;
  /** Whether most lines that look like its own have another code. */
  hasRareCode?: boolean;
  /** The group that it would be part of, if that had more than a dozen names. */
  kin?: Group | undefined;
}

function include(group: Group | undefined, shape: LineTemplate): Group {
  const { count, lastLine, forms, wasShown } = shape;
  group ??= { count: 0, lastLine: 0, members: [], names: 0, wasShown: false };
  group.count += count;
  group.lastLine = Math.max(group.lastLine, lastLine);
  group.members.push(shape);
  group.names += forms;
  group.wasShown ||= wasShown;
  return group;
}

/** The first shapes of a template came before it was known, so groups are counted only when a digest is made. */
export class Groups {
  private readonly wide = new Map<number | string, Group>();
  private readonly own = new Map<LineTemplate, Group>();
  private readonly departures = new Map<Group, Departures>();
  private readonly codedLines = new Map<Crowd, number>();
  private readonly shapes: LineTemplate[];

  constructor(
    shapes: LineTemplates,
    private readonly examples: WeakMap<Tally, StoredLine>,
  ) {
    const { wide, codedLines } = this;
    this.shapes = shapes.all();
    for (const shape of this.shapes) {
      const { outcome, crowd } = shape;
      if (shape.hasCodes) codedLines.set(crowd, (codedLines.get(crowd) ?? 0) + shape.count);
      if (outcome) wide.set(outcome, include(wide.get(outcome), shape));
      else
        for (const key of shape.templates) if (shapes.templates.has(key)) wide.set(key, include(wide.get(key), shape));
    }
  }

  of(shape: LineTemplate): Group {
    const known = this.own.get(shape) ?? this.wide.get(shape.outcome!);
    if (known) return known;
    let kin: Group | undefined;
    for (const key of shape.templates) {
      const group = this.wide.get(key);
      if (group && group.members.length >= Math.max(TEMPLATE_SHAPES, (kin?.members.length ?? 0) + 1)) kin = group;
    }
    const group = kin && kin.members.length > DOZEN ? kin : Object.assign(include(undefined, shape), { kin });
    if (shape.hasCodes) group.hasRareCode = group.count <= RARE_CODE_SHARE * this.codedLines.get(shape.crowd)!;
    this.own.set(shape, group);
    return group;
  }

  alikeTo({ shape, line }: StoredLine): Alike {
    const group = this.of(shape);
    // The figures of a test's line are its duration and the run's progress.
    if (shape.outcome) return { count: group.count, lastLine: group.lastLine, departs: false };
    return this.departuresOf(group).alikeTo(line.values);
  }

  /** A line for each figure that departs from a constant. */
  departing(): StoredLine[] {
    const watched = this.shapes.filter(
      ({ outcome, values }) => !outcome && values?.tallies.some((tally) => this.examples.has(tally)),
    );
    return [...new Set(watched.map((shape) => this.of(shape)))].flatMap((group) => [
      ...this.departuresOf(group).departing.values(),
    ]);
  }

  private departuresOf(group: Group): Departures {
    const departures = this.departures.get(group) ?? new Departures(group, this.examples);
    this.departures.set(group, departures);
    return departures;
  }
}
