// Shows a run compared with an earlier call or cycle: Weir's lines on what changed, and which failures come first.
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
const LEAST_NAMES_CHARS = 50;
/** Tests that no longer fail need no work, so their names get a short line. */
const MAX_GONE_TESTS_CHARS = 200;
const NAME_CHARS = 120;
const PLACE_CHARS = 40;
/** Only this many distinct failures get a higher score. The rest compete like the log's other lines. */
const MAX_LIFTED = 200;
/** Only this many new failures are shown with their details. More would push out the run's summary. */
export const MAX_IN_FULL = 8;
const ERROR_CODE = /^[^\s:\d]{1,20}\d[^\s:]{0,20}/;

const shortPlace = (place: string): string => (place.length <= PLACE_CHARS ? place : place.replace(/^.*[/\\]/, ''));

/** A label for failures with one name. If the other run has that name too, the label gives their files instead. */
function nameOf(alike: FailureIdentity[], others: Set<string>, width: number): string {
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

function namingLine(
  words: string,
  named: FailureIdentity[],
  { baseline: against, others, isCounted }: ComparisonOptions,
  room: Budget,
): string {
  const byName = new Map<string, FailureIdentity[]>();
  for (const one of named) byName.set(one.name, [...(byName.get(one.name) ?? []), one]);
  const areTests = named.every(({ isTest }) => isTest);
  const otherNames = new Set(others.map(({ name }) => name));
  const share = Math.floor(room.chars / (areTests ? 2 : byName.size));
  const width = Math.min(NAME_CHARS, Math.max(LEAST_NAMES_CHARS, share));
  const shown: string[] = [];
  let [left, unnamed] = [room.chars, named.length];
  for (const alike of byName.values()) {
    const name = nameOf(alike, otherNames, width);
    const cost = sizeOf(room, name) + 2;
    if (name === '' || (cost > left && shown.length > 0)) continue;
    shown.push(name);
    left -= cost;
    unnamed -= alike.length;
  }
  if (shown.length === 0) return '';
  if (unnamed > 0) shown.push(isCounted ? `and ${unnamed} more` : 'and more');
  return `[weir: compared with ${against}, ${words}: ${shown.join(areTests ? ', ' : '; ')}]\n`;
}

const charsForNames = ({ chars }: Budget): number => Math.max(LEAST_NAMES_CHARS, Math.floor(chars * NAMES_SHARE));

/** A line of Weir's own that names new failures, or '' if there are none. */
export function newFailuresLine(failures: FailureIdentity[], naming: ComparisonOptions, room: Budget): string {
  return namingLine('new', failures, naming, { ...room, chars: charsForNames(room) });
}

/** A line of Weir's own that names failures which are gone, or '' if there are none. */
export function goneFailuresLine(failures: FailureIdentity[], naming: ComparisonOptions, room: Budget): string {
  const most = failures.every(({ isTest }) => isTest) ? MAX_GONE_TESTS_CHARS : Infinity;
  const chars = Math.min(most, charsForNames(room));
  return namingLine('not printed again in this run', failures, naming, { ...room, chars });
}

const quoteOfFound = (line: KeptLine): Quote => ({
  line: line.number,
  text: clip(line, Infinity),
  stderr: line.stderr,
  source: line,
});

export function pieceOf(line: KeptLine, features: Features): LinePiece {
  return { place: line.number, features, quotes: [quoteOfFound(line)], size: line.text.length };
}

/** Ranks new failures first, with their details, and then one line for each distinct unresolved message. */
export function withNewFailuresFirst(draft: Draft, fresh: DistinctFailure[], standing: DistinctFailure[]): Draft {
  const pieces = new Map(draft.pieces.map((piece) => [piece.place, piece]));
  const extra: LinePiece[] = [];
  const lineFor = ({ line, heading, name }: DistinctFailure, features: Features): LinePiece => {
    const own = pieces.get(line.number);
    const quotes = own?.quotes.slice(0, 1) ?? [{ ...quoteOfFound(line), level: 'failure' }];
    const owner = own?.owner ?? (heading && pieceOf(heading, {}));
    return { ...pieceOf(line, features), quotes, owner, family: `finding ${name}`, isEvidence: true };
  };
  const named = new Set<string>();
  for (const finding of fresh) {
    if (named.size >= MAX_IN_FULL && !named.has(finding.name)) continue;
    named.add(finding.name);
    extra.push({ ...lineFor(finding, { newFailure: 1 }), parts: pieces.get(finding.line.number)?.parts });
  }
  for (const finding of [...fresh, ...standing]) {
    // A test's name gives no reason, and must not take the room of one.
    if (finding.isTest || named.has(finding.name) || named.size >= MAX_LIFTED) continue;
    named.add(finding.name);
    extra.push(lineFor(finding, { unresolvedFailure: 1 }));
  }
  return { ...draft, pieces: [...draft.pieces, ...extra] };
}

/** Joins as many of Weir's own lines as fit in `share` of the room. */
export function leadOf(lines: string[], room: Budget, share = 0.5): string {
  let text = '';
  for (const line of lines) if (sizeOf(room, text + line) <= room.chars * share) text += line;
  return text;
}

/** Renders a body in the room that is left below Weir's own lines. A JSON body has no place for them. */
export function renderBelow(
  lines: string[],
  view: RenderRequest,
  reduce: (view: RenderRequest) => DigestBody,
): DigestBody {
  const lead = leadOf(lines, view);
  const body = reduce({ ...view, chars: view.chars - sizeOf(view, lead) });
  return body.isJson ? reduce(view) : { ...body, text: lead + body.text };
}
