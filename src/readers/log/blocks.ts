// A failure's block: the trace, the quoted source and the values around it. Its lines are parts of the failure's piece.
import type { Feature, Features } from '../../select/weights.js';
import type { LineRole } from './roles.js';
import type { LogRow } from './rows.js';

/** A line that belongs to a failure, and the line that it cannot be understood without, if that is not the failure. */
export interface Member {
  row: LogRow;
  features: Features;
  owner?: LogRow | undefined;
}

const SHARES: Partial<Record<LineRole, Feature>> = {
  frame: 'frame',
  libraryFrame: 'libraryFrame',
  detail: 'detail',
  faultyCode: 'faultyCode',
  code: 'quotedCode',
  summary: 'detail',
  text: 'context',
};

const RANK_FEATURES: Partial<Record<Feature, Feature>> = { detail: 'laterDetail', libraryFrame: 'laterLibraryFrame' };

/** A shape with more lines than this is the program's routine, unless it is laid out as part of a block. */
const ROUTINE_COUNT = 8;
const MAX_BLOCK_ROWS = 160;
/** A block ends where it has crossed this much: see `barrierOf`. */
const MAX_BARRIERS = 4;
/** A heading further back than this is about something else. */
const MAX_HEADING_DISTANCE = 400;

function isRoutine(row: LogRow, anchor: LogRow): boolean {
  if (row.entry.shape.judgement.verdict) return true;
  const isCommon = row.group.count > Math.max(ROUTINE_COUNT, 2 * anchor.group.count);
  return row.role === 'text' && isCommon && (row.indent <= anchor.indent || row.isTimed);
}

/** How much a row sets the lines beyond it apart from the failure. A verdict gives no cause, so it reaches further back. */
function barrierOf(row: LogRow, anchor: LogRow, isBack: boolean): number {
  const { severity, entry } = row;
  const reaches = anchor.severity.isVerdict && isBack;
  const { heading } = entry.shape.judgement;
  if (row.role === 'blank') return 0;
  if ((severity.failsStep && severity.isVerdict) || heading === 'section') return Infinity;
  if (heading === 'title') return reaches ? 1 : Infinity;
  if (isRoutine(row, anchor) || (severity.level === 'warning' && row.indent <= anchor.indent)) return reaches ? 0.5 : 3;
  return (row.isFailure && !reaches) || row.isTimed ? 1 : 0;
}

/** Whether a row is the place or the quoted source of a warning. Shown beside a failure, it would pass for its own. */
function isOfOtherWarning(row: LogRow, anchor: LogRow): boolean {
  for (let part: LogRow | undefined = row, steps = 0; part && steps < 24; part = part.above, steps++) {
    if (part.severity.level) return part.severity.level === 'warning' && part !== anchor && row.indent > part.indent;
    if (part.body === '' || (part.indent === 0 && part.role !== 'code')) return false;
  }
  return false;
}

/** A label under quoted source needs that source, and a changed line of a dump the key that holds it. */
function ownerOf(row: LogRow): LogRow | undefined {
  const { above } = row;
  if (row.role === 'detail' && above?.role === 'code' && /^\s{0,12}\d/.test(above.body)) return above;
  return undefined;
}

const depthOf = ({ body }: LogRow): number => /^(?:E\s|[\s+-]){0,400}/.exec(body)![0].length;

/** For a changed line of a dump, the line that opens the object that it is in. */
export function keyAbove(row: LogRow): LogRow | undefined {
  if (!/^(?:E\s)?\s{0,40}[+-] {2}/.test(row.body)) return undefined;
  let key = row.above;
  while (key && key.body !== '' && depthOf(key) >= depthOf(row)) key = key.above;
  return key && /\w.{0,200}[([{:]$/.test(key.body.slice(-200)) ? key : undefined;
}

function walk(anchor: LogRow, isBack: boolean): Member[] {
  const members: Member[] = [];
  const seen = new Map<unknown, number>();
  const rankOf = (key: unknown): number => seen.set(key, (seen.get(key) ?? -1) + 1).get(key)!;
  let row = anchor;
  for (let step = 0, barriers = 0, next; step < MAX_BLOCK_ROWS && (next = isBack ? row.above : row.below); step++) {
    row = next;
    if (row.speaker && anchor.speaker && row.speaker !== anchor.speaker) continue;
    if ((barriers += barrierOf(row, anchor, isBack)) > MAX_BARRIERS) break;
    // What follows a colon is what the failure is about, as in a list of failed tests.
    const share = row.role === 'text' && !isBack && anchor.body.endsWith(':') ? 'detail' : SHARES[row.role];
    if (!share || row.severity.level || isOfOtherWarning(row, anchor)) continue;
    const isCommon = share === 'context' && row.group.count > ROUTINE_COUNT;
    const repeat = isCommon ? rankOf(row.group) + (row.isTimed ? 1 : 0) : 0;
    const rank = rankOf(share);
    const features: Features = { [share]: 1, unrelatedLinesBetween: barriers / MAX_BARRIERS, repeat };
    features[RANK_FEATURES[share] ?? 'laterInBlock'] = rank;
    if (isBack !== anchor.severity.isVerdict) features[isBack ? 'beforeError' : 'afterSummary'] = 1;
    members.push({ row, features, owner: ownerOf(row) ?? keyAbove(row) });
  }
  return members;
}

/** The lines around a failure or a warning, each with the share that it has in it. */
export function blockOf(anchor: LogRow, byNumber: Map<number, LogRow>): Member[] {
  const { severity, entry } = anchor;
  const isTitle = entry.shape.judgement.heading === 'title';
  const members = [
    ...(severity.isVerdict && severity.failsStep ? [] : walk(anchor, false)),
    ...(isTitle ? [] : walk(anchor, true)),
  ];
  const title = entry.heading?.shape.judgement.heading === 'title' && byNumber.get(entry.heading.line.number);
  const isNamed = title && title.isFailure && !isTitle && !severity.isVerdict && anchor.role !== 'summary';
  if (isNamed && anchor.number - title.number <= MAX_HEADING_DISTANCE)
    members.push({ row: title, features: { title: 1 } });
  const step = entry.section && (severity.isVerdict || severity.failsStep) && byNumber.get(entry.section.line.number);
  if (step) members.push({ row: step, features: { title: 1, stepTitle: 1 } });
  return members;
}

/** A linter's line says where in the file, and only its heading says which file. */
export function fileAbove({ entry: { heading }, body }: LogRow, byNumber: Map<number, LogRow>): LogRow | undefined {
  const isPlace = heading?.shape.judgement.heading === 'path' && /^\s{1,8}(?:line )?\d{1,6}[:\s]/i.test(body);
  return isPlace ? byNumber.get(heading.line.number) : undefined;
}
