import type { Line } from '../../input/line.js';
import { type Severity } from '../../signals/failure.js';
import { endOfTag, endOfTime, runnerPrefixLength } from '../../signals/prefix.js';
import { mapInSteps, type Steps } from '../steps.js';
import type { Alike } from './departures.js';
import type { Group, Groups } from './groups.js';
import { type LineRole, roleOf } from './roles.js';
import type { StoredLine } from './store.js';
import { DOZEN } from './tallies.js';

/** Enough of a line to tell its role. */
const ROLE_CHARS = 400;

/** A line that is held, as it reads when a digest is made and the whole input is known. */
export class LogRow {
  readonly line: Line;
  readonly number: number;
  /** Where the text goes on after a CI runner's prefix, and after the program's own time. */
  readonly start: number;
  readonly timeEnd: number;
  /** The text after those, and after a tag. */
  readonly body: string;
  readonly indent: number;
  /** Whose line it is, where a tool interleaves those of several programs or steps. */
  readonly speaker: string | undefined;
  /** Whether it begins an entry of a timed log. A line of a trace does not, even where every line gets a time. */
  readonly isTimed: boolean;
  role: LineRole;
  readonly severity: Severity;
  /** The lines just before and after it, if they are held. */
  above: LogRow | undefined = undefined;
  below: LogRow | undefined = undefined;

  constructor(
    readonly entry: StoredLine,
    readonly group: Group,
    /** The lines of its group that tell the same as this one. */
    readonly alike: Alike,
  ) {
    const { line, shape } = entry;
    const { text } = (this.line = line);
    this.number = line.number;
    this.start = runnerPrefixLength(text);
    this.timeEnd = endOfTime(text, this.start);
    const bodyStart = endOfTag(text, this.timeEnd);
    this.body = text.slice(bodyStart).trimEnd();
    const isTagged = bodyStart > this.timeEnd || text[this.timeEnd] === '#';
    this.speaker = isTagged
      ? /^(?:#\d{1,4}|[^\s#]{1,80})(?= )/.exec(text.slice(this.timeEnd, this.timeEnd + 81))?.[0]
      : undefined;
    this.indent = this.body.length - this.body.trimStart().length;
    const hasTime = this.timeEnd > this.start || /\d:\d\d:\d/.test(text.slice(this.timeEnd, bodyStart));
    this.isTimed = hasTime && this.indent < 2;
    const role = roleOf(this.body.slice(0, ROLE_CHARS), shape.judgement.verdict);
    // An entry of a log may name a place in the code, as its logger's own, and is no frame for that.
    const isEntry = hasTime && this.indent === 0 && group.count > DOZEN;
    this.role = isEntry && role === 'frame' ? 'text' : role;
    this.severity = shape.severity;
  }

  get isFailure(): boolean {
    return this.severity.level === 'failure';
  }
}

const isFrame = (row: LogRow | undefined): row is LogRow => row?.role === 'frame' || row?.role === 'libraryFrame';

/** Python prints a frame's source below it, and Go its function above. */
function isPartOfFrame({ role, severity, above, below, indent, body }: LogRow): boolean {
  if (role !== 'text' || severity.level) return false;
  if (isFrame(above) && indent > above.indent) return above.body.includes('File "');
  return isFrame(below) && below.body.startsWith('\t/') && /\)$|^created by /.test(body);
}

export function* rowsOf(entries: StoredLine[], groups: Groups): Steps<LogRow[]> {
  const rows = yield* mapInSteps(entries, (entry) => new LogRow(entry, groups.of(entry.shape), groups.alikeTo(entry)));
  rows.forEach((row, at) => {
    const next = rows[at + 1];
    if (next?.number === row.number + 1) [row.below, next.above] = [next, row];
  });
  for (const row of rows) if (isPartOfFrame(row)) row.role = 'framePart';
  return rows;
}
