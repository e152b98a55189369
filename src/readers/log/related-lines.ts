// Finds the lines that belong to a failure: its trace, quoted source and values. They become parts of the failure's piece.
import type { Feature, Features } from '../../select/weights.js';
import { type LineRole, PLACE_BELOW } from './roles.js';
import { FRAME_PLACE, type LogRow } from './rows.js';

/** A line that belongs to a failure. `owner` is another line, besides the failure, that is needed to understand it. */
export interface RelatedLine {
  row: LogRow;
  features: Features;
  owner?: LogRow | undefined;
}

const FEATURE_BY_ROLE: Partial<Record<LineRole, Feature>> = {
  frame: 'frame',
  libraryFrame: 'libraryFrame',
  detail: 'detail',
  faultyCode: 'faultyCode',
  code: 'quotedCode',
  summary: 'detail',
  finding: 'context',
  text: 'context',
};

const RANK_FEATURES: Partial<Record<Feature, Feature>> = { detail: 'laterDetail', libraryFrame: 'laterLibraryFrame' };

/** A group with more lines than this is the program's routine output, unless it is indented under the failure. */
const ROUTINE_COUNT = 8;
const MAX_SEARCHED_ROWS = 160;
/** The search ends once the gaps that it has crossed add up to more than this: see `gapOf`. */
const MAX_GAPS = 4;
/** A heading more lines back than this is about something else. */
const MAX_HEADING_DISTANCE = 400;

/** Of frames that differ only in numbers, this many are shown. */
const MAX_RECURSIVE_FRAMES = 4;
const NUMBERS = /0x[\da-f]+|[\d\s]+/g;

const MAX_WARNING_ROWS = 24;
/** The gap that a row adds. A routine line counts for little only when the search looks for a verdict's cause. */
const GAP = { routineBeforeVerdict: 0.5, otherEntry: 1, routine: 3 };

function isRoutine(row: LogRow, anchor: LogRow): boolean {
  if (row.entry.template.classification.verdict) return true;
  const isCommon = row.group.count > Math.max(ROUTINE_COUNT, 2 * anchor.group.count);
  return FEATURE_BY_ROLE[row.role] === 'context' && isCommon && (row.indent <= anchor.indent || row.isTimed);
}

/**
 * How strongly a row separates the lines beyond it from the failure. A verdict such as "build failed" gives no cause,
 * so the search goes further back from it.
 */
function gapOf(row: LogRow, anchor: LogRow, isBackward: boolean): number {
  const { severity, entry } = row;
  const seeksCause = anchor.severity.isVerdict && isBackward;
  const { heading } = entry.template.classification;
  if (row.role === 'blank') return 0;
  if ((severity.failsStep && severity.isVerdict) || heading === 'section') return Infinity;
  if (heading === 'title') return seeksCause ? GAP.otherEntry : Infinity;
  if (isRoutine(row, anchor) || (severity.level === 'warning' && row.indent <= anchor.indent))
    return seeksCause ? GAP.routineBeforeVerdict : GAP.routine;
  return (row.isFailure && !seeksCause) || row.isTimed ? GAP.otherEntry : 0;
}

/**
 * Whether a row is the location or the quoted source of a warning. Shown beside a failure, it would seem to be the
 * failure's.
 */
function isOfOtherWarning(row: LogRow, anchor: LogRow): boolean {
  for (let part: LogRow | undefined = row, steps = 0; part && steps < MAX_WARNING_ROWS; part = part.above, steps++) {
    if (part.severity.level) return part.severity.level === 'warning' && part !== anchor && row.indent > part.indent;
    if (part.body === '' || (part.indent === 0 && part.role !== 'code')) return false;
  }
  return false;
}

/** Whether a row is the place of another message than the anchor's. */
function isOtherPlace(row: LogRow, anchor: LogRow): boolean {
  const message = BARE_PLACE.test(row.body) ? companionOf(row) : undefined;
  return message?.severity.level !== undefined && message !== anchor;
}

/** For a label under quoted source, that line of source. */
function ownerOf(row: LogRow): LogRow | undefined {
  const { above } = row;
  if (row.role === 'detail' && above?.role === 'code' && /^\s{0,12}\d/.test(above.body)) return above;
  return undefined;
}

const BARE_PLACE = /^ {0,4}[\w./-]{1,200}:\d{1,7}(?::\d{1,5})?$/;
/** A file, and the part of it that the next diagnostic is in. */
const SCOPE = /^([\w./-]{1,200}\.\w{1,6}:) .{1,400}:$/;
const EXPECTED = /^[\sE]{0,40}(?:expected|want(?:ed)?|left) ?:/i;
const ACTUAL = /^[\sE]{0,40}(?:received|actual|got|but was|right) ?:/i;

const REMOVED = /^ {0,40}- {2}/;
const ADDED = /^ {0,40}\+ {2}/;
const COMPARISONS = [
  [EXPECTED, ACTUAL],
  [REMOVED, ADDED],
] as const;

/** Whether two lines give the two sides of a comparison, in either order. */
function areCompared(upper: LogRow, lower: LogRow): boolean {
  return COMPARISONS.some(
    ([one, other]) =>
      (one.test(upper.body) && other.test(lower.body)) || (other.test(upper.body) && one.test(lower.body)),
  );
}

function featureOf(row: LogRow, followsColon: boolean): Feature | undefined {
  if (row.role === 'detail' && row.below && areCompared(row, row.below)) return 'comparison';
  // What follows a colon is what the failure is about, as in a list of failed tests.
  return row.role === 'text' && followsColon ? 'detail' : FEATURE_BY_ROLE[row.role];
}

/** Pairs of adjacent lines, of which one says little or misleads without the other. */
const PAIRS: ((upper: LogRow, lower: LogRow) => boolean)[] = [
  (upper, lower) => upper.role === 'framePart' && FRAME_PLACE.test(lower.body),
  (upper, lower) => lower.role === 'framePart' && upper.body.includes('File "'),
  (upper, lower) => lower.isCaret && upper.role !== 'blank',
  (_, lower) => PLACE_BELOW.test(lower.body),
  (upper, lower) => lower.severity.level !== undefined && lower.body.startsWith(SCOPE.exec(upper.body)?.[1] ?? '\n'),
  (upper, lower) => upper.role !== 'blank' && upper.above?.role === 'blank' && BARE_PLACE.test(lower.body),
  (upper, lower) => BARE_PLACE.test(upper.body) && upper.above?.role !== 'text' && lower.severity.level !== undefined,
  areCompared,
];

/** The other line of a pair: a frame's source, a caret's code, a diagnostic's place or a comparison's other value. */
export function companionOf(row: LogRow): LogRow | undefined {
  const { above, below } = row;
  if (below && PAIRS.some((isPair) => isPair(row, below))) return below;
  return above && PAIRS.some((isPair) => isPair(above, row)) ? above : undefined;
}

function searchFrom(anchor: LogRow, isBackward: boolean): RelatedLine[] {
  const members: RelatedLine[] = [];
  const counts = new Map<unknown, number>();
  const nextRank = (key: unknown): number => {
    const rank = counts.get(key) ?? 0;
    counts.set(key, rank + 1);
    return rank;
  };
  let row: LogRow | undefined = anchor;
  let gaps = 0;
  for (let step = 0; step < MAX_SEARCHED_ROWS; step++) {
    row = isBackward ? row.above : row.below;
    if (!row) break;
    if (row.source && anchor.source && row.source !== anchor.source) continue;
    gaps += gapOf(row, anchor, isBackward);
    if (gaps > MAX_GAPS) break;
    const feature = featureOf(row, !isBackward && anchor.body.endsWith(':'));
    if (!feature || row.severity.level || isOfOtherWarning(row, anchor) || isOtherPlace(row, anchor)) continue;
    const isCommon = feature === 'context' && row.group.count > ROUTINE_COUNT;
    const repeat = isCommon ? nextRank(row.group) + (row.isTimed ? 1 : 0) : 0;
    const isFrame = feature === 'frame' || feature === 'libraryFrame';
    if (isFrame && nextRank(row.body.replace(NUMBERS, '')) >= MAX_RECURSIVE_FRAMES) continue;
    const rank = nextRank(feature);
    const features: Features = { [feature]: 1, unrelatedLinesBetween: gaps / MAX_GAPS, repeat };
    features[RANK_FEATURES[feature] ?? 'laterInBlock'] = rank;
    if (isBackward !== anchor.severity.isVerdict) features[isBackward ? 'beforeError' : 'afterSummary'] = 1;
    members.push({ row, features, owner: ownerOf(row) });
  }
  return members;
}

/** The lines around a failure or a warning, each with features that say how closely it belongs there. */
export function relatedLinesOf(anchor: LogRow, byNumber: Map<number, LogRow>): RelatedLine[] {
  const { severity, entry } = anchor;
  const isTitle = entry.template.classification.heading === 'title';
  const members = [
    ...(severity.isVerdict && severity.failsStep ? [] : searchFrom(anchor, false)),
    ...(isTitle ? [] : searchFrom(anchor, true)),
  ];
  const title = entry.heading?.template.classification.heading === 'title' && byNumber.get(entry.heading.line.number);
  const hasTitle = title && title.isFailure && !isTitle && !severity.isVerdict && anchor.role !== 'summary';
  if (hasTitle && anchor.number - title.number <= MAX_HEADING_DISTANCE)
    members.push({ row: title, features: { title: 1 } });
  const step = entry.section && (severity.isVerdict || severity.failsStep) && byNumber.get(entry.section.line.number);
  if (step) members.push({ row: step, features: { title: 1, stepTitle: 1 } });
  return members;
}
