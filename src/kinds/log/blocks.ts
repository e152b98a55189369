// Nearness: a failure passes part of its worth to the lines of its block, and to the line that names its test or file.
import type { Role } from './roles.js';
import { type Group, raise, type Row } from './rows.js';

/** A member's share of the failure's worth, and how it falls with each further member of that role. */
const SHARES: Record<Role, [share: number, decay: number]> = {
  frame: [0.72, 0.62],
  'library frame': [0.1, 0.2],
  detail: [0.62, 0.9],
  'faulty code': [0.45, 0.6],
  code: [0.16, 0.75],
  summary: [0.6, 0.8],
  text: [0.42, 0.82],
  job: [0, 0],
  passed: [0, 0],
  blank: [0, 0],
};

/** A shape with more lines than this is the program's routine, unless it is laid out as part of a block. */
const ROUTINE_COUNT = 8;
const MAX_BLOCK_ROWS = 120;
/** A heading further back than this is about something else. */
const MAX_HEADING_DISTANCE = 400;

const isBoundary = ({ entry }: Row): boolean => entry.shape.heading === 'title' || entry.shape.heading === 'section';

function isRoutine(row: Row, anchor: Row): boolean {
  const isCommon = row.group.count > Math.max(ROUTINE_COUNT, 2 * anchor.group.count);
  if (row.role === 'text') return isCommon && (row.indent <= anchor.indent || row.isTimed);
  return row.role === 'passed';
}

/** How much of the anchor's hold on the lines beyond is left after this row. */
function holdAfter(row: Row, anchor: Row, direction: number): number {
  if (row.role === 'blank') return 0.97;
  if (row.severity.failsStep && row.severity.isVerdict) return 0;
  if (isRoutine(row, anchor)) return anchor.severity.isVerdict && direction < 0 ? 0.6 : 0.1;
  if (isBoundary(row))
    return anchor.severity.isVerdict && direction < 0 && row.entry.shape.heading === 'title' ? 0.5 : 0;
  if (row.severity.level === 'warning' && row.indent <= anchor.indent) return anchor.severity.isVerdict ? 0.8 : 0.15;
  // The next failure has a block of its own.
  if (row.isFailure) return anchor.severity.isVerdict && direction < 0 ? 0.9 : 0.55;
  return row.isTimed ? 0.45 : 1;
}

/** Of lines that are common in the whole log, a block needs one at most. `groups` are those that it has so far. */
function noveltyInBlock(row: Row, anchor: Row, groups: Set<Group>): number {
  if (row.group.count <= ROUTINE_COUNT) return 1;
  if (groups.has(row.group)) return isRoutine(row, anchor) ? 0 : 0.15;
  return row.isTimed ? 0.15 : 1;
}

/** The places and quoted source under each warning. Shown beside a failure, they would pass for its own. */
function partsOfWarnings(rows: Row[]): Map<Row, Row> {
  const parts = new Map<Row, Row>();
  let warning: Row | undefined;
  rows.forEach((row, at) => {
    const isPart =
      row.number === (rows[at - 1]?.number ?? 0) + 1 && row.body !== '' && (row.indent > 0 || row.role === 'code');
    if (row.severity.level || !isPart || (warning && row.role === 'text' && row.indent <= warning.indent)) {
      warning = row.severity.level === 'warning' ? row : undefined;
    } else if (warning) parts.set(row, warning);
  });
  return parts;
}

function spread(rows: Row[], at: number, direction: number, worth: number, owners: Map<Row, Row>): void {
  const anchor = rows[at]!;
  const members: Partial<Record<Role, number>> = {};
  const why = `${direction < 0 ? 'before' : 'after'} line ${anchor.number}`;
  const groups = new Set<Group>();
  let hold = worth;
  for (let step = 1; step <= MAX_BLOCK_ROWS && hold > 3; step++) {
    const row = rows[at + step * direction];
    if (!row || Math.abs(row.number - anchor.number) > 2 * step + 2) return;
    hold *= holdAfter(row, anchor, direction);
    if (row.severity.level !== undefined || hold === 0 || (owners.get(row) ?? anchor) !== anchor) continue;
    const above = rows[at + step * direction - 1];
    // Python and Go print a frame on two lines. The source line is worth a part of what its frame is.
    if (row.role === 'text' && above?.role.endsWith('frame') && row.indent > above.indent) {
      if (above.role === 'frame') raise(row, hold * 0.3 * 0.6 ** (members.frame ?? 0), why, above);
      continue;
    }
    // What follows a colon is what the failure is about, as in a list of failed tests.
    const role = row.role === 'text' && direction > 0 && anchor.body.endsWith(':') ? 'detail' : row.role;
    const [share, decay] = SHARES[role];
    const before = members[role] ?? 0;
    const novelty = role === 'text' ? noveltyInBlock(row, anchor, groups) : 1;
    members[role] = before + 1;
    groups.add(row.group);
    const worthHere = hold * share * decay ** before * novelty;
    // A label under quoted source means little without that source.
    const isLabel =
      row.role === 'detail' &&
      above?.role === 'code' &&
      above.number === row.number - 1 &&
      /^\s{0,12}\d/.test(above.body);
    if (isLabel) raise(above, worthHere / 2, `code ${why}`, anchor);
    raise(row, worthHere, `${role} ${why}`, isLabel ? above : anchor);
  }
}

function nameBlock(anchor: Row, worth: number, byNumber: Map<number, Row>): void {
  const { heading, section } = anchor.entry;
  const why = `names the failure at line ${anchor.number}`;
  const title = heading && byNumber.get(heading.line.number);
  if (title && anchor.number - title.number <= MAX_HEADING_DISTANCE && anchor.entry.shape.heading !== 'title') {
    // A linter's line says where in the file, and only its heading says which file.
    if (heading.shape.heading === 'path' && /^\s{1,8}(?:line )?\d{1,6}[:\s]/i.test(anchor.body)) {
      anchor.needs = title;
      title.why = why;
    } else if (heading.shape.heading === 'title' && !anchor.severity.isVerdict && anchor.role !== 'summary') {
      raise(title, 0.8 * worth, why, anchor);
    }
  }
  const step = section && (anchor.severity.isVerdict || anchor.severity.failsStep) && byNumber.get(section.line.number);
  if (step) raise(step, 0.5 * worth, why, anchor);
}

/** `worth` gives what each row has to pass on. */
export function scoreBlocks(rows: Row[], worth: Map<Row, number>): void {
  const byNumber = new Map(rows.map((row) => [row.number, row]));
  const owners = partsOfWarnings(rows);
  rows.forEach((row, at) => {
    const own = worth.get(row);
    if (!own) return;
    const { isVerdict, failsStep } = row.severity;
    if (!(isVerdict && failsStep)) spread(rows, at, 1, isVerdict ? own / 4 : own, owners);
    if (row.entry.shape.heading !== 'title') spread(rows, at, -1, own * (isVerdict ? 1.2 : 0.8), owners);
    nameBlock(row, own, byNumber);
  });
}
