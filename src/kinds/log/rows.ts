import type { Line } from '../../input/line.js';
import { endOfTag, endOfTime, runnerPrefixLength } from '../../signals/prefix.js';
import { type Role, roleOf } from './roles.js';
import type { Severity } from '../../signals/failure.js';
import type { Shapes } from './shapes.js';
import type { Shape, Template } from './tallies.js';
import type { Entry } from './store.js';

/** Lines that count as alike: one shape, or all shapes of a template. */
export interface Group {
  count: number;
  lastLine: number;
  /** Whether an earlier update showed one of them. */
  wasShown: boolean;
  /** How many of its shapes were kept. */
  wordings: number;
  /** Those that were kept, in order. */
  rows: Row[];
}

/** A kept line while a digest is made, when the whole input is known. */
export interface Row {
  readonly entry: Entry;
  readonly line: Line;
  readonly number: number;
  /** Where the text goes on after a CI runner's prefix, and after the program's own time. */
  readonly start: number;
  readonly timeEnd: number;
  /** The text after those, and after a tag. */
  readonly body: string;
  /** Whether it begins an entry of a timed log. A line of a trace does not, even where every line gets a time. */
  readonly isTimed: boolean;
  readonly indent: number;
  readonly role: Role;
  readonly severity: Severity;
  readonly isFailure: boolean;
  readonly group: Group;
  /** How many shapes of its group came before its own. */
  readonly wording: number;
  score: number;
  why: string;
  needs: Row | undefined;
  /** Whether it owes its score to a failure's block, and not to itself. */
  isContext: boolean;
}

/** Raises a row's score, if this reason is better than the one it has. */
export function raise(row: Row, score: number, why: string, needs?: Row): void {
  if (score <= row.score) return;
  row.score = score;
  row.why = why;
  row.isContext = needs !== undefined;
  if (row.severity.level === undefined) row.needs = needs;
}

/** Enough of a line to tell its role. */
const ROLE_CHARS = 400;

export function rowsOf(entries: Entry[], shapes: Shapes, update: number): Row[] {
  const groups = new Map<Shape | Template, Group>();
  const places = new Map<Shape, { group: Group; wording: number }>();
  const placeOf = ({ line, shape }: Entry): { group: Group; wording: number } => {
    const owner = shapes.templateOf(line, shape) ?? shape;
    const group = groups.get(owner) ?? {
      count: owner.countIn(update),
      lastLine: owner.lastLine,
      wasShown: owner.shown,
      rows: [],
      wordings: 0,
    };
    groups.set(owner, group);
    // A template has counted only the shapes that came after it.
    if (owner !== shape && !shape.template) group.count += shape.countIn(update);
    group.lastLine = Math.max(group.lastLine, shape.lastLine);
    return { group, wording: group.wordings++ };
  };
  return entries.map((entry) => {
    const { line, shape } = entry;
    const place = places.get(shape) ?? placeOf(entry);
    places.set(shape, place);
    const start = runnerPrefixLength(line.text);
    const timeEnd = endOfTime(line.text, start);
    const bodyStart = endOfTag(line.text, timeEnd);
    const body = line.text.slice(bodyStart).trimEnd();
    const indent = body.length - body.trimStart().length;
    const role = roleOf(body.slice(0, ROLE_CHARS));
    const hasTime = timeEnd > start || (bodyStart > timeEnd && /\d:\d\d:\d/.test(line.text.slice(timeEnd, bodyStart)));
    const { severity } = shape;
    const row: Row = {
      entry,
      line,
      number: line.number,
      start,
      timeEnd,
      body,
      isTimed: hasTime && indent < 2,
      indent,
      role,
      severity,
      isFailure: severity.level === 'failure',
      group: place.group,
      wording: place.wording,
      score: 0,
      why: 'between shown lines',
      needs: undefined,
      isContext: false,
    };
    place.group.rows.push(row);
    return row;
  });
}
