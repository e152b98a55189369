// One run against an earlier one, be that a call or a watcher's cycle: what Weir says of the two, and what gets the room.
import type { Body } from '../digest/digest.js';
import type { Quote } from '../digest/lines.js';
import { abridge, clip, counted } from '../digest/markers.js';
import { costIn, type Room } from '../digest/measure.js';
import type { Draft, LinePiece } from '../kinds/draft.js';
import type { View } from '../kinds/reader.js';
import type { Features } from '../select/weights.js';
import type { Finding, FoundLine } from '../signals/findings.js';
import type { Identity } from '../signals/identity.js';

/** A list of names takes at most this share of the room, though it always has some. */
const NAMES_SHARE = 0.15;
const LEAST_NAMES_CHARS = 50;
const NAME_CHARS = 120;
const PLACE_CHARS = 40;
/** Past this many, failures compete as the log's other lines do. */
const MAX_LIFTED = 200;
/** Past this many, new failures would push out the verdict. */
const MAX_IN_FULL = 8;

const shortPlace = (place: string): string => (place.length <= PLACE_CHARS ? place : place.replace(/^.*[/\\]/, ''));

/** The words that tell failures of one name from `others`, which the reader must not take them for. */
function nameOf(alike: Identity[], others: Set<string>, width: number): string {
  const { name, isTest } = alike[0]!;
  const places = [...new Set(alike.map(({ place }) => shortPlace(place)).filter(Boolean))];
  const where = places.length > 2 ? counted(places.length, 'file') : places.join(' and ');
  if (others.has(name)) return where && `${abridge(isTest ? name : name.replace(/:? .*/, ''), width)} in ${where}`;
  return abridge(name, width) + (isTest || where === '' ? '' : ` (${where})`);
}

/** A line of Weir's own that names failures after some words, or '' if there are none. */
export function namingLine(words: string, named: Identity[], others: Iterable<Identity>, room: Room): string {
  const byName = new Map<string, Identity[]>();
  for (const one of named) byName.set(one.name, [...(byName.get(one.name) ?? []), one]);
  const chars = Math.max(LEAST_NAMES_CHARS, Math.floor(room.chars * NAMES_SHARE));
  const otherNames = new Set(Array.from(others, ({ name }) => name));
  const width = Math.min(NAME_CHARS, Math.max(LEAST_NAMES_CHARS, Math.floor(chars / byName.size)));
  const names = [...byName.values()].map((alike) => nameOf(alike, otherNames, width)).filter(Boolean);
  let left = chars;
  const shown = names.filter((name, at) => (left -= costIn(room, name) + 2) >= 0 || at === 0);
  if (shown.length < names.length) shown.push(`and ${names.length - shown.length} more`);
  return names.length === 0
    ? ''
    : `[weir: ${words}: ${shown.join(named.every(({ isTest }) => isTest) ? ', ' : '; ')}]\n`;
}

const quoteOfFound = (line: FoundLine): Quote => ({
  line: line.number,
  text: clip(line, Infinity),
  stderr: line.stderr,
  source: line,
});

export function pieceOf(line: FoundLine, features: Features): LinePiece {
  return { place: line.number, features, quotes: [quoteOfFound(line)], size: line.text.length };
}

/** Puts new failures first, with all that belongs to them, and gives a line to each of those that still stand. */
export function lifted(draft: Draft, fresh: Finding[], standing: Finding[]): Draft {
  const pieces = new Map(draft.pieces.map((piece) => [piece.place, piece]));
  const extra: LinePiece[] = [];
  const lineFor = ({ line, heading, name }: Finding, features: Features): LinePiece => {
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
    if (named.has(finding.name) || named.size >= MAX_LIFTED) continue;
    named.add(finding.name);
    extra.push(lineFor(finding, { standing: 1 }));
  }
  return { ...draft, pieces: [...draft.pieces, ...extra] };
}

/** As many of Weir's own lines as fit half of the room. */
export function leadOf(lines: string[], room: Room): string {
  return lines.reduce((lead, line) => (costIn(room, lead + line) <= room.chars / 2 ? lead + line : lead), '');
}

/** Has `reduce` fill what room is left below lines of Weir's own. */
export function below(lines: string[], view: View, reduce: (view: View) => Body): Body {
  const lead = leadOf(lines, view);
  const body = reduce({ ...view, chars: view.chars - costIn(view, lead) });
  return body.isJson ? reduce(view) : { ...body, text: lead + body.text };
}
