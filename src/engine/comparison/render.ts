// Shows a run compared with an earlier call or cycle: Weir's lines on what changed, and which failures come first.
// A piece is something that a digest could show, and a draft holds the pieces before any are chosen.
import type { DigestBody } from '../../digest/digest.js';
import type { Quote } from '../../digest/lines.js';
import { oneLineLabel, clip, counted } from '../../digest/markers.js';
import { sizeOf, type Budget } from '../../digest/measure.js';
import type { Draft, LinePiece } from '../../readers/draft.js';
import type { RenderRequest } from '../../readers/reader.js';
import type { Features } from '../../select/weights.js';
import type { DistinctFailure, KeptLine } from '../../signals/findings.js';
import type { FailureIdentity } from '../../signals/identity.js';

/** A list of names gets this share of the room, but at least `MIN_NAMES_CHARS`. */
const NAMES_SHARE = 0.15;
const MIN_NAMES_CHARS = 50;
/** Tests that no longer fail need no work, so their names get a short line. */
const MAX_GONE_TESTS_CHARS = 200;
const NAME_CHARS = 120;
const PLACE_CHARS = 40;
/** Only this many distinct failures get a higher score. The rest compete like the log's other lines. */
const MAX_PRIORITY_FAILURES = 200;
/** Only this many new failures are shown with their details. More would push out the run's summary. */
export const MAX_DETAILED_FAILURES = 8;
const ERROR_CODE = /^[^\s:\d]{1,20}\d[^\s:]{0,20}/;

const shortPlace = (place: string): string => (place.length <= PLACE_CHARS ? place : place.replace(/^.*[/\\]/, ''));

/** A label for failures with one name. If the other run has that name too, the label gives their files instead. */
function labelFor(alike: FailureIdentity[], others: Set<string>, width: number): string {
  const { name, isTest, rank } = alike[0]!;
  const places = [...new Set(alike.map(({ place }) => shortPlace(place)).filter(Boolean))];
  const where = places.length > 2 ? counted(places.length, 'file') : places.join(' and ');
  const code = ERROR_CODE.exec(name)?.[0] ?? (rank === 'warning' ? 'a warning' : 'an error');
  if (others.has(name)) return where && `${oneLineLabel(isTest ? name : code, width)} in ${where}`;
  return oneLineLabel(name, width) + (isTest || where === '' ? '' : ` (${where})`);
}

export interface ComparisonOptions {
  /** The earlier run, in words such as "the previous cycle". */
  baseline: string;
  /** The failures of the other run, with which the named ones must not be confused. */
  others: FailureIdentity[];
  /** Set if the failures add up to the tool's own totals, so that those left unnamed can be counted. */
  isCounted?: boolean | undefined;
}

function comparisonLine(
  words: string,
  named: FailureIdentity[],
  { baseline, others, isCounted }: ComparisonOptions,
  room: Budget,
): string {
  const byName = new Map<string, FailureIdentity[]>();
  for (const failure of named) byName.set(failure.name, [...(byName.get(failure.name) ?? []), failure]);
  const areTests = named.every(({ isTest }) => isTest);
  const otherNames = new Set(others.map(({ name }) => name));
  const charsPerName = Math.floor(room.chars / (areTests ? 2 : byName.size));
  const width = Math.min(NAME_CHARS, Math.max(MIN_NAMES_CHARS, charsPerName));
  const shown: string[] = [];
  let [remaining, unnamed] = [room.chars, named.length];
  for (const alike of byName.values()) {
    const name = labelFor(alike, otherNames, width);
    const cost = sizeOf(room, name) + ', '.length;
    if (name === '' || (cost > remaining && shown.length > 0)) continue;
    shown.push(name);
    remaining -= cost;
    unnamed -= alike.length;
  }
  if (shown.length === 0) return '';
  if (unnamed > 0) shown.push(isCounted ? `and ${unnamed} more` : 'and more');
  return `[weir: compared with ${baseline}, ${words}: ${shown.join(areTests ? ', ' : '; ')}]\n`;
}

const charsForNames = ({ chars }: Budget): number => Math.max(MIN_NAMES_CHARS, Math.floor(chars * NAMES_SHARE));

/** A line of Weir's own that names new failures, or '' if there are none. */
export function newFailuresLine(failures: FailureIdentity[], options: ComparisonOptions, room: Budget): string {
  return comparisonLine('new', failures, options, { ...room, chars: charsForNames(room) });
}

/** A line of Weir's own that names failures which are gone, or '' if there are none. */
export function goneFailuresLine(failures: FailureIdentity[], options: ComparisonOptions, room: Budget): string {
  const maxChars = failures.every(({ isTest }) => isTest) ? MAX_GONE_TESTS_CHARS : Infinity;
  const chars = Math.min(maxChars, charsForNames(room));
  return comparisonLine('not printed again in this run', failures, options, { ...room, chars });
}

const quoteKeptLine = (line: KeptLine): Quote => ({
  line: line.number,
  text: clip(line, Infinity),
  stderr: line.stderr,
  source: line,
});

export function pieceOf(line: KeptLine, features: Features): LinePiece {
  return { place: line.number, features, quotes: [quoteKeptLine(line)], size: line.text.length };
}

/** A failure's line alone. The reader's own quote is preferred, since it is cut and counted like the other lines. */
function failureQuotes(line: KeptLine, existing: LinePiece | undefined): Quote[] {
  return existing?.quotes.slice(0, 1) ?? [{ ...quoteKeptLine(line), level: 'failure' }];
}

/** Ranks new failures first, with their details, and then one line for each distinct unresolved message. */
export function withNewFailuresFirst(
  draft: Draft,
  newFailures: DistinctFailure[],
  unresolved: DistinctFailure[],
): Draft {
  const pieces = new Map(draft.pieces.map((piece) => [piece.place, piece]));
  const extra: LinePiece[] = [];
  const failurePiece = ({ line, heading, name }: DistinctFailure, features: Features): LinePiece => {
    const existing = pieces.get(line.number);
    const quotes = failureQuotes(line, existing);
    const owner = existing?.owner ?? (heading && pieceOf(heading, {}));
    return { ...pieceOf(line, features), quotes, owner, family: `finding ${name}`, isEvidence: true };
  };
  const named = new Set<string>();
  for (const failure of newFailures) {
    if (named.size >= MAX_DETAILED_FAILURES && !named.has(failure.name)) continue;
    named.add(failure.name);
    extra.push({ ...failurePiece(failure, { newFailure: 1 }), parts: pieces.get(failure.line.number)?.parts });
  }
  for (const failure of [...newFailures, ...unresolved]) {
    // A test's name gives no reason, and must not take the room of one.
    if (failure.isTest || named.has(failure.name) || named.size >= MAX_PRIORITY_FAILURES) continue;
    named.add(failure.name);
    extra.push(failurePiece(failure, { unresolvedFailure: 1 }));
  }
  return { ...draft, pieces: [...draft.pieces, ...extra] };
}

/** Ranks the lines of these failures before all else. They are the reasons that a first run's digest would show. */
export function withReasonsKept(draft: Draft, reasons: DistinctFailure[]): Draft {
  const pieces = new Map(draft.pieces.map((piece) => [piece.place, piece]));
  const kept = reasons.map(({ line }): LinePiece => {
    const existing = pieces.get(line.number);
    const quotes = failureQuotes(line, existing);
    return { ...pieceOf(line, { firstRunReason: 1 }), quotes, owner: existing?.owner };
  });
  return { ...draft, pieces: [...draft.pieces, ...kept] };
}

/** Joins as many of Weir's own lines as fit in `share` of the room. */
export function joinOwnLines(lines: string[], room: Budget, share = 0.5): string {
  let text = '';
  for (const line of lines) if (sizeOf(room, text + line) <= room.chars * share) text += line;
  return text;
}

/** Renders a body in the room that is left below Weir's own lines. A JSON body has no place for them. */
export function renderBelow(
  lines: string[],
  request: RenderRequest,
  renderDefault: (request: RenderRequest) => DigestBody,
): DigestBody {
  const ownText = joinOwnLines(lines, request);
  const body = renderDefault({ ...request, chars: request.chars - sizeOf(request, ownText) });
  return body.isJson ? renderDefault(request) : { ...body, text: ownText + body.text };
}
