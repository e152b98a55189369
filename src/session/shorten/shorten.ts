// Brings one result within its budget, and keeps the form that the host gave it: plain text, or a JSON envelope.
import { withCommas } from '../../digest/markers.js';
import { lengthOf } from '../../digest/measure.js';
import { findGaps } from '../../digest/parse-markers.js';
import type { LineNumberRange } from '../call.js';
import { JsonLiteral, type JsonObject, stringifyWithin } from '../json.js';
import type { Setup } from '../options.js';
import { failureLine, NOTICE_KEY } from '../plan/envelope.js';
import type { CallPlan } from '../plan/plan.js';
import type { CommandRun } from '../repeats/reruns.js';
import { preserveFailureStatus } from './failure-keywords.js';
import { fitJson } from './fit-json.js';
import { type PartDigest, PartShortener } from './parts.js';
import { shortenPastSessions } from './past-sessions.js';
import { SavedCopies } from './saved-copies.js';

interface ShortenedResult extends PartDigest {
  /** For the read of a file: the lines that are not shown. */
  hiddenRanges: LineNumberRange[];
  /** The lines that the markers of the largest part name as left out. */
  gaps: LineNumberRange[];
  /** The saved copies that the digest names. */
  copyPaths: string[];
  /** Whether any text was cut that is in no file. */
  lacksCopy: boolean;
}

/** If the result starts with the host's error prefix, that line stays first and the header comes second. */
async function shortenPlain(plan: CallPlan, parts: PartShortener, budget: number): Promise<string> {
  const { text, isVerbatim, frame, profile } = plan;
  const prefix = frame.before || (isVerbatim ? '' : failureLine(text, budget, profile));
  let digest = await parts.shortenText(text, budget - prefix.length - frame.after.length, '', lengthOf);
  // The prefix must not appear a second time, below the header.
  const bodyStart = digest.indexOf('\n') + 1;
  if (digest.startsWith(prefix, bodyStart))
    digest = digest.slice(0, bodyStart) + digest.slice(bodyStart + prefix.length);
  if (frame.after.startsWith('\n')) digest = digest.replace(/\n$/, '');
  return prefix + digest + frame.after;
}

/** Adds notes to Weir's notice, and makes that the first field. It becomes a literal, since literals are never cut. */
function withNotes(fields: JsonObject, notes: string[]): JsonObject {
  const all = [fields.get(NOTICE_KEY), ...notes].filter((note) => typeof note === 'string');
  if (all.length === 0) return fields;
  return new Map([[NOTICE_KEY, ''], ...fields]).set(NOTICE_KEY, new JsonLiteral(JSON.stringify(all.join(' · '))));
}

async function shortenEnvelope(plan: CallPlan, parts: PartShortener, budget: number, notes: string[]): Promise<string> {
  const { role, payload = {}, call, read, profile } = plan;
  let { fields } = plan.envelope!;
  // Without its indentation and needless escapes, the object may fit whole.
  const whole = stringifyWithin(fields, budget);
  if (whole) return whole;
  if (profile.truncatedKey && (role === 'read' || read?.paths.length)) {
    fields = new Map(fields).set(profile.truncatedKey, new JsonLiteral('true'));
  }
  if (role === 'history') {
    const titled = withNotes(fields, [`shortened view of ${withCommas(call.result.length)} chars`, ...notes]);
    const shortened = stringifyWithin(shortenPastSessions(titled, budget, profile), budget);
    if (shortened) {
      parts.copies.noteCutWithoutCopy();
      return shortened;
    }
  }
  const hasPayload = Object.keys(payload).some((key) => fields.has(key));
  return fitJson(withNotes(fields, notes), budget, '', parts, hasPayload);
}

export async function shorten(given: CallPlan, setup: Setup, run: CommandRun | undefined): Promise<ShortenedResult> {
  const { budget } = given;
  // A trailer is kept whole. If it would leave the envelope too little room, the result is treated as plain text.
  const hasLongTrailer = given.envelope && given.envelope.trailer.length > budget / 2;
  const plan = hasLongTrailer ? { ...given, envelope: undefined, text: given.call.result, read: undefined } : given;
  const { envelope } = plan;
  const copies = new SavedCopies(plan, setup.copyFolder);
  const parts = new PartShortener(plan, setup, copies, run);
  const shortenWithNotes = (notes: string[]): Promise<string> =>
    preserveFailureStatus(plan, async (chars) => {
      parts.digests = [];
      if (!envelope) return shortenPlain(plan, parts, chars);
      return (await shortenEnvelope(plan, parts, chars - envelope.trailer.length, notes)) + envelope.trailer;
    });
  let text = await shortenWithNotes([]);
  // Only now is it known which copies the digest fails to name. A second pass makes room for them.
  const missingNotes = envelope ? copies.missingNotes(text, budget / 2) : [];
  const { lacksCopy } = copies;
  if (missingNotes.length > 0) text = await shortenWithNotes(missingNotes);
  const main = parts.digests.findLast(({ mode }) => mode === 'summarized') ?? parts.digests.at(-1);
  const overBudget = `over the budget of ${withCommas(budget)}`;
  return {
    text,
    mode: main?.mode === 'summarized' ? 'summarized' : 'compacted',
    kind: main?.kind ?? 'json',
    // The engine's reason names the budget of one part, but users know only the budget of the call.
    reason: main?.reason.replace(/over the budget of [\d,]*\d|fits the budget/, overBudget) ?? overBudget,
    shown: main?.shown ?? [],
    hiddenRanges: parts.hiddenRanges,
    gaps: findGaps(main?.text ?? ''),
    copyPaths: [...copies.paths],
    lacksCopy,
  };
}
