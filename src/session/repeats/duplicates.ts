// Remembers the results that are in the model's context, and answers an identical result with a stub. If the model
// asks again after that, it gets what the digest left out, a page at a time.
import { Recent } from '../../bounded/recent.js';
import type { Digest } from '../../digest/digest.js';
import { oneLineLabel, withCommas } from '../../digest/markers.js';
import { escapedLength, lengthOf, type Measure } from '../../digest/measure.js';
import { cleanLine } from '../../input/terminal.js';
import { detach } from '../../input/text.js';
import type { CallState, Decision, LineNumberRange, Unread } from '../call.js';
import { longestPrefix, MAX_ID_CHARS } from '../cut.js';
import { hashOf } from '../hash.js';
import { type Json, type JsonObject, stringify, tryParseJson } from '../json.js';
import { failureLine, NOTICE_KEY, STATUS_SHARE, statusFields } from '../plan/envelope.js';
import { isPartial } from '../plan/hints.js';
import type { CallPlan } from '../plan/plan.js';
import { failureKeyword, looksFalselyFailed, withKeyword } from '../shorten/failure-keywords.js';
import { describeOmissions } from '../shorten/outline.js';
import { rangeNote, savedAs } from '../shorten/saved-copies.js';
import { nextPage } from './pages.js';

/** What a later stub needs to know of a result. */
interface EarlierResult extends Pick<Digest, 'kind' | 'outputChars'>, Pick<CallPlan, 'budget' | 'isVerbatim'> {
  id: string | undefined;
  /** The call's position in the session, by which a stub names a call that has no id. */
  ordinal: number;
  wasShortened: boolean;
  /** The ranges that were not shown. As JSON text they take a fraction of the memory of an array for each. */
  hiddenRangesJson: string | undefined;
  firstFailure: string;
  /** The saved copy that the digest or the call named. */
  saved: string | undefined;
  /** What the digest left out, in words, and as the JSON text of an `Unread`. */
  leftOut: string;
  unreadJson: string | undefined;
  /** See `failureKeyword`. */
  keyword: string | undefined;
}

/** A result in the context, and the calls that have repeated it. */
interface Entry {
  id: string | undefined;
  /** Gives undefined if the digest failed. */
  result: Promise<EarlierResult | undefined>;
  /** The subject of the call that had the latest stub. Another call with the same result has not asked again. */
  stubbedSubject?: string;
  /** The calls that got a page. */
  pageIds: (string | undefined)[];
  /** Gives what is left after the latest page. It is unset before the first. */
  rest?: Promise<Unread | undefined> | undefined;
}

const MAX_NAMED_RANGES = 4;
const MAX_STUB_CHARS = 600;
/** The rest of a plain stub is for the quoted lines. */
const PLAIN_NOTICE_CHARS = 340;
/** The share of an envelope's notice that may say how to get what was left out. */
const WAYS_SHARE = 0.55;
const LABEL_CHARS = 110;
const TOOL_NAME_CHARS = 48;
/** This much of the last line is read, which is enough to find a label's worth of text among colour codes. */
const LAST_LINE_CHARS = 4000;

const labelOf = (line: string): string => oneLineLabel(cleanLine(line), LABEL_CHARS);

/** What a call is about, in a line. */
const subjectOf = ({ args }: CallPlan): string =>
  oneLineLabel(
    args.command ? `$ ${args.command}` : (args.text('pattern', 'query', 'url') ?? args.path ?? ''),
    LABEL_CHARS,
  );

function nameRanges(ranges: LineNumberRange[]): string {
  if (ranges.length === 0) return 'parts';
  const named = ranges.slice(0, MAX_NAMED_RANGES).map(([first, last]) => (first === last ? first : `${first}-${last}`));
  return `lines ${named.join(', ')}${ranges.length > named.length ? ` and more up to ${ranges.at(-1)![1]}` : ''}`;
}

function describeResult(plan: CallPlan, ordinal: number, decision: Decision): EarlierResult {
  const { call, budget, isVerbatim, envelope } = plan;
  const { text, mode, kind, omitted, firstFailure = '', unread, gaps = [], copyPaths = [] } = decision;
  // An object that is too large to be an envelope was never parsed, so only its digest shows that it has an `error`.
  const hasError = !envelope && kind === 'json' && mode !== 'unchanged' && Object(tryParseJson(text)).error;
  return {
    id: call.id,
    ordinal,
    saved: call.saved ?? copyPaths.map(detach)[0],
    leftOut: nameRanges(omitted?.ranges ?? gaps),
    unreadJson: unread && detach(JSON.stringify(unread)),
    kind,
    budget,
    isVerbatim,
    wasShortened: mode !== 'unchanged',
    outputChars: text.length,
    hiddenRangesJson: omitted && detach(JSON.stringify(omitted.ranges)),
    firstFailure: detach(labelOf(firstFailure)),
    keyword: failureKeyword(plan, hasError ? '"error"' : call.result),
  };
}

/** Whether the earlier result is from another call, and showed at least as much as this call would. */
function canReferTo(earlier: EarlierResult, { call, budget, isVerbatim }: CallPlan): boolean {
  if (call.id !== undefined && call.id === earlier.id) return false;
  return !earlier.wasShortened || (earlier.budget >= budget && (earlier.isVerbatim || !isVerbatim));
}

/** The lines that show how a call ended. The read of a file has none. */
function outcomeLines({ text, read, failed, envelope, payload }: CallPlan, { firstFailure }: EarlierResult): string[] {
  if (read?.paths.length || (envelope && !payload)) return [];
  const trimmed = text.trimEnd();
  const start = Math.max(trimmed.lastIndexOf('\n'), trimmed.lastIndexOf('\r')) + 1;
  const lastLine = labelOf(trimmed.slice(start, start + LAST_LINE_CHARS));
  const showsFailure = (failed || !envelope) && !lastLine.includes(firstFailure);
  return [showsFailure ? `failing line: ${firstFailure}` : '', lastLine && `last line: ${lastLine}`].filter(Boolean);
}

/** What the earlier digest left out, and the ways to it. */
function waysOn(plan: CallPlan, { saved, leftOut }: EarlierResult, hasPages: boolean): string[] {
  const copy = saved ? [savedAs(saved)] : [];
  if (!hasPages) return copy;
  const range = plan.read?.paths.length && !saved ? [rangeNote(plan)] : [];
  return [`${leftOut} were left out there, and the same call once more gives a page of them`, ...range, ...copy];
}

function stubNotice(plan: CallPlan, earlier: EarlierResult, quotes: string[], room: number, measure: Measure): string {
  const { call, exitCode } = plan;
  const name = earlier.id === undefined ? `${earlier.ordinal} of this session` : oneLineLabel(earlier.id, MAX_ID_CHARS);
  const facts = [
    `this ${oneLineLabel(call.tool, TOOL_NAME_CHARS)} call ran, and its result (${withCommas(plan.chars)} chars) is identical to that of call ${name}`,
    exitCode === undefined ? '' : `exit ${exitCode}`,
    subjectOf(plan),
    ...quotes,
  ];
  const notice = facts.filter(Boolean).join(' · ');
  return measure(notice) <= room ? notice : `${longestPrefix(notice, room - 1, measure)}…`;
}

function plainStub(plan: CallPlan, earlier: EarlierResult, ways: string[], budget: number): string {
  const prefix = failureLine(plan.call.result, budget, plan.profile);
  const noticeRoom = Math.min(budget - prefix.length, PLAIN_NOTICE_CHARS) - '[weir: ]\n'.length;
  let stub = `${prefix}[weir: ${stubNotice(plan, earlier, [], noticeRoom, lengthOf)}]\n`;
  const lines = [...ways.map((way) => `[weir: ${way}]`), ...outcomeLines(plan, earlier)];
  for (const line of lines) if (stub.length + line.length < budget) stub += `${line}\n`;
  // A host's failure keywords are in double quotes.
  return looksFalselyFailed(plan, stub) ? stub.replaceAll('"', "'") : stub;
}

function envelopeStub(plan: CallPlan, earlier: EarlierResult, ways: string[], budget: number): string {
  const { fields } = plan.envelope!;
  // The key that says "truncated" describes the payload, and a stub has none.
  const isKept = ([key, value]: [string, Json]): boolean =>
    key !== plan.profile.truncatedKey &&
    !Object.hasOwn(plan.payload ?? {}, key) &&
    !looksFalselyFailed(plan, stringify(new Map([[key, value]])));
  const kept = new Map([...fields].filter(isKept));
  const error = kept.get('error');
  // A large error object becomes text, which can be cut. If it were left out, the stub would read as a success.
  if (error instanceof Map && stringify(error).length > (budget * STATUS_SHARE) / 2)
    kept.set('error', stringify(error));
  const stub: JsonObject = new Map([[NOTICE_KEY, ''], ...statusFields(kept, budget, plan.profile)]);
  const noticeRoom = budget - stringify(stub).length;
  // A path is named in full or not at all, so the ways on get their room first.
  let ending = '';
  for (const way of ways) if (escapedLength(ending + way) < noticeRoom * WAYS_SHARE) ending += ` · ${way}`;
  const notice = stubNotice(
    plan,
    earlier,
    outcomeLines(plan, earlier),
    noticeRoom - escapedLength(ending),
    escapedLength,
  );
  stub.set(NOTICE_KEY, notice + ending);
  for (const [key, value] of kept) {
    if (stub.has(key)) continue;
    stub.set(key, value);
    if (stringify(stub).length > budget) stub.delete(key);
  }
  return stringify(stub);
}

/** A stub that offers no pages is the same text on every repeat. */
function makeStub(plan: CallPlan, earlier: EarlierResult, hasPages: boolean): Decision {
  const budget = Math.min(MAX_STUB_CHARS, plan.budget) - withKeyword(plan, '', earlier.keyword).length;
  const stub = (plan.envelope ? envelopeStub : plainStub)(plan, earlier, waysOn(plan, earlier, hasPages), budget);
  return {
    text: withKeyword(plan, stub, earlier.keyword),
    mode: 'duplicate',
    kind: earlier.kind,
    reason: 'the same as an earlier result',
    duplicateOf: earlier.id,
    baselineChars: earlier.outputChars,
    hasPages,
    ...(earlier.hiddenRangesJson && describeOmissions(plan, JSON.parse(earlier.hiddenRangesJson))),
  };
}

/** A stub, or a page if a stub has offered one. Everything up to the first await keeps the order of calls. */
async function answerRepeat(plan: CallPlan, entry: Entry, earlier: EarlierResult): Promise<Decision> {
  if (!earlier.unreadJson) return makeStub(plan, earlier, false);
  const unread = entry.rest ?? Promise.resolve(JSON.parse(earlier.unreadJson) as Unread);
  if (entry.stubbedSubject !== subjectOf(plan)) {
    entry.stubbedSubject = detach(subjectOf(plan));
    return makeStub(plan, earlier, (await unread) !== undefined);
  }
  const pending = unread.then((left) => left && nextPage(plan, left, earlier.kind));
  entry.rest = pending.then(
    (page) => page?.rest,
    () => unread,
  );
  const page = await pending;
  if (!page) return makeStub(plan, earlier, false);
  entry.pageIds.push(plan.call.id);
  return { ...page.decision, refersTo: earlier.id };
}

export class Duplicates {
  /**
   * By the hash of a result and its tool. An entry is made before its digest is ready, so that calls take effect in
   * their order, however long each takes.
   */
  private readonly entries: Recent<string, Entry>;

  /** `asPage` gives a plan the budget of a page. */
  constructor(
    maxResults: number,
    private readonly asPage: (plan: CallPlan) => CallPlan,
  ) {
    this.entries = new Recent(maxResults);
  }

  get size(): number {
    return this.entries.size;
  }

  /** Returns a stub or a page if the model was given this result before, and otherwise what `digest` gives. */
  async stubOrDigest(plan: CallPlan, state: CallState, digest: () => Promise<Decision>): Promise<Decision> {
    const { call } = plan;
    // A frame that gives the exit code may also have a time or an id, which differs in every run.
    const isRun =
      plan.frame.exitCode !== undefined && !isPartial(plan) && !plan.profile.instructions?.test(call.result);
    const key = `${call.streamed?.hash ?? hashOf(isRun ? `${plan.exitCode} ${plan.text}` : call.result)} ${call.tool}`;
    while (state.mayRefer && this.entries.has(key)) {
      const entry = this.entries.get(key)!;
      const earlier = await entry.result;
      // The entry may have been forgotten or replaced during the wait.
      if (this.entries.get(key) !== entry) continue;
      if (!earlier || !canReferTo(earlier, plan)) break;
      this.entries.set(key, entry);
      return answerRepeat(earlier.unreadJson ? this.asPage(plan) : plan, entry, earlier);
    }
    const decision = digest();
    const result = decision.then((made) => describeResult(plan, state.ordinal, made)).catch(() => undefined);
    if (!state.isForgotten) this.entries.set(key, { id: call.id, result, pageIds: [] });
    return decision;
  }

  forget(isGone: (id: string | undefined) => boolean): void {
    this.entries.deleteWhere(({ id }) => isGone(id));
    // If a page has left the context, the pages start again.
    for (const entry of this.entries.values())
      if (entry.pageIds.some(isGone)) [entry.pageIds, entry.rest] = [[], undefined];
  }
}
