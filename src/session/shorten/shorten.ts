import { withCommas } from '../../digest/markers.js';
import { lengthOf } from '../../digest/measure.js';
import type { LineRange } from '../call.js';
import { type JsonObject, JsonLiteral, stringifyWithin } from '../json.js';
import type { CopyFolder } from '../keep.js';
import { failureLine, NOTICE_KEY } from '../plan/envelope.js';
import type { CallPlan } from '../plan/plan.js';
import { Copies } from './saved-copies.js';
import { Digester, type Means } from './digester.js';
import { fit } from './fit-json.js';
import { shortenPastSessions } from './past-sessions.js';
import { type Part, Parts } from './parts.js';
import { preserveFailureStatus } from './failure-keywords.js';

export interface Shortened extends Part {
  /** The lines of a file that was read which are not shown. */
  unseen: LineRange[];
  /** The files that hold what was cut, and whether anything was cut that is in none. */
  copies: Pick<Copies, 'paths' | 'isLacking'>;
}

/** A result without an envelope. If its first word says that it failed, the header comes second. */
async function plain(
  { text, isVerbatim: exact, frame, profile }: CallPlan,
  parts: Parts,
  room: number,
): Promise<string> {
  const lead = frame.before || (exact ? '' : failureLine(text, room, profile));
  const digest = await parts.text(text, room - lead.length - frame.after.length, '', lengthOf);
  const body = digest.indexOf('\n') + 1;
  const once = digest.startsWith(lead, body) ? digest.slice(0, body) + digest.slice(body + lead.length) : digest;
  return lead + (frame.after.startsWith('\n') ? once.replace(/\n$/, '') : once) + frame.after;
}

/** With Weir's own notice first. As a literal, it is never cut. */
function withNotes(fields: JsonObject, notes: string[]): JsonObject {
  const all = [fields.get(NOTICE_KEY), ...notes].filter((note) => typeof note === 'string');
  if (all.length === 0) return fields;
  return new Map([[NOTICE_KEY, ''], ...fields]).set(NOTICE_KEY, new JsonLiteral(JSON.stringify(all.join(' · '))));
}

/** A result that stays the JSON object that it was. */
async function wrapped(plan: CallPlan, parts: Parts, room: number, notes: string[]): Promise<string> {
  const { role, payload = {}, call, read: reading, profile } = plan;
  let { fields } = plan.envelope!;
  // Without its indentation and needless escapes, it may fit as it is.
  const whole = stringifyWithin(fields, room);
  if (whole) return whole;
  if (profile.truncatedKey && (role === 'read' || reading?.paths.length)) {
    fields = new Map(fields).set(profile.truncatedKey, new JsonLiteral('true'));
  }
  if (role === 'history') {
    const titled = withNotes(fields, [`shortened view of ${withCommas(call.result.length)} chars`, ...notes]);
    const chosen = stringifyWithin(shortenPastSessions(titled, room, profile), room);
    if (chosen) parts.copies.noteBareCut();
    if (chosen) return chosen;
  }
  const hasPayload = Object.keys(payload).some((key) => fields.has(key));
  return fit(withNotes(fields, notes), room, '', parts, hasPayload);
}

/** Brings one result within its budget. */
export async function shorten(
  given: CallPlan,
  means: Means & { copyFolder: CopyFolder | undefined },
): Promise<Shortened> {
  const { budget } = given;
  const isBare = given.envelope && given.envelope.trailer.length > budget / 2;
  const plan = isBare ? { ...given, envelope: undefined, text: given.call.result, read: undefined } : given;
  const { envelope } = plan;
  const copies = new Copies(plan, means.copyFolder);
  const parts = new Parts(plan, new Digester(plan, means), copies);
  const attempt = (notes: string[]): Promise<string> =>
    preserveFailureStatus(plan, async (room) => {
      parts.done = [];
      if (!envelope) return plain(plan, parts, room);
      return (await wrapped(plan, parts, room - envelope.trailer.length, notes)) + envelope.trailer;
    });
  let text = await attempt([]);
  const unsaid = envelope ? copies.unsaid(text, budget / 2) : [];
  const { isLacking } = copies;
  if (unsaid.length > 0) text = await attempt(unsaid);
  const main = parts.done.findLast(({ mode }) => mode === 'summarized') ?? parts.done.at(-1);
  const ownReason = `over the budget of ${withCommas(budget)}`;
  return {
    text,
    mode: main?.mode === 'summarized' ? 'summarized' : 'compacted',
    kind: main?.kind ?? 'json',
    // The engine names the room of a field, where the reader wants the budget of the call.
    reason: main?.reason.replace(/over the budget of [\d,]*\d|fits the budget/, ownReason) ?? ownReason,
    shown: main?.shown ?? [],
    unseen: parts.unseen,
    copies: { paths: copies.paths, isLacking },
  };
}
