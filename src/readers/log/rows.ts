import type { Line } from '../../input/line.js';
import { PLAIN, type Severity } from '../../signals/failure.js';
import { endOfTag, endOfTime, runnerPrefixLength } from '../../signals/prefix.js';
import { mapInSteps, type Steps } from '../steps.js';
import type { AlikeCount } from './deviations.js';
import type { Group, Groups } from './groups.js';
import { type LineRole, roleOf } from './roles.js';
import type { StoredLine } from './store.js';
import { SMALL_GROUP_SIZE } from './template.js';

/** A line's role is detected from this many of its first characters. */
const ROLE_CHARS = 400;

/** Splits a line into its prefixes and its body. */
export function layoutOf(text: string): Pick<LogRow, 'start' | 'timeEnd' | 'body' | 'source'> & { bodyStart: number } {
  const start = runnerPrefixLength(text);
  const timeEnd = endOfTime(text, start);
  const bodyStart = endOfTag(text, timeEnd);
  const isTagged = bodyStart > timeEnd || text[timeEnd] === '#';
  const source = isTagged ? /^(?:#\d{1,4}|[^\s#]{1,80})(?= )/.exec(text.slice(timeEnd, timeEnd + 81))?.[0] : undefined;
  return { start, timeEnd, bodyStart, body: text.slice(bodyStart).trimEnd(), source };
}

/** A stored line, with what is worked out about it when a digest is made. */
export class LogRow {
  readonly line: Line;
  readonly number: number;
  /** The offsets after a CI runner's prefix, and after the program's own timestamp. */
  readonly start: number;
  readonly timeEnd: number;
  /** The text after the prefix, the timestamp and any tag. */
  readonly body: string;
  readonly indent: number;
  /** The program or step that printed it, where a tool interleaves the output of several. */
  readonly source: string | undefined;
  /** Whether it begins an entry of a timestamped log. A line of a trace does not, even where every line has a timestamp. */
  readonly isTimed: boolean;
  role: LineRole;
  readonly severity: Severity;
  /** The lines just before and after it, if they are stored. */
  above: LogRow | undefined = undefined;
  below: LogRow | undefined = undefined;

  constructor(
    readonly entry: StoredLine,
    readonly group: Group,
    /** The lines of its group that are counted together with this one. */
    readonly alike: AlikeCount,
  ) {
    const { line, template } = entry;
    const { text } = (this.line = line);
    const { start, timeEnd, bodyStart, body, source } = layoutOf(text);
    this.number = line.number;
    this.start = start;
    this.timeEnd = timeEnd;
    this.body = body;
    this.source = source;
    this.indent = this.body.length - this.body.trimStart().length;
    const hasTime = this.timeEnd > this.start || /\d:\d\d:\d/.test(text.slice(this.timeEnd, bodyStart));
    this.isTimed = hasTime && this.indent < 2;
    const role = roleOf(this.body.slice(0, ROLE_CHARS), template.classification.verdict);
    // A log entry may name the source line that wrote it, and is no stack frame.
    const isEntry = hasTime && this.indent === 0 && group.count > SMALL_GROUP_SIZE;
    this.role = isEntry && (role === 'frame' || role === 'finding') ? 'text' : role;
    // A tool may repeat an error's level before each of its details.
    this.severity = role === 'detail' && body.startsWith('[') ? PLAIN : template.severity;
  }

  /** Whether it only points at a place in the line above. */
  get isCaret(): boolean {
    return /^(?:\s{0,12}\[\w{1,20}\])?[\s:|│]{0,400}~{0,200}\^[\^~]{0,200}$/.test(this.body);
  }

  get isFailure(): boolean {
    return this.severity.level === 'failure';
  }
}

const isFrame = (row: LogRow | undefined): row is LogRow => row?.role === 'frame' || row?.role === 'libraryFrame';

/** A place with no message, and no function either. */
export const FRAME_PLACE = /^\s{1,12}\/\S{1,500}(?: \+0x|$)/;

/** Python prints a frame's source below it, and Go its function above. */
function isPartOfFrame({ role, severity, above, below, indent, body }: LogRow): boolean {
  if (role !== 'text' || severity.level) return false;
  if (isFrame(above) && indent > above.indent) return above.body.includes('File "');
  return isFrame(below) && FRAME_PLACE.test(below.body) && /\)$|^created by /.test(body);
}

const isUnderlinedCode = ({ role, severity, below }: LogRow): boolean =>
  (role === 'code' || (role === 'text' && !severity.level)) && below !== undefined && below.isCaret;

export function* rowsOf(entries: StoredLine[], groups: Groups): Steps<LogRow[]> {
  const rows = yield* mapInSteps(
    entries,
    (entry) => new LogRow(entry, groups.of(entry.template), groups.alikeTo(entry)),
  );
  rows.forEach((row, at) => {
    const next = rows[at + 1];
    if (next?.number !== row.number + 1) return;
    row.below = next;
    next.above = row;
  });
  for (const row of rows) {
    if (isPartOfFrame(row)) row.role = 'framePart';
    else if (isUnderlinedCode(row)) row.role = 'faultyCode';
  }
  return rows;
}
