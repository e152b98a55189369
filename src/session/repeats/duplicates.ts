import type { Digest } from '../../digest/digest.js';
import { oneLineLabel, withCommas } from '../../digest/markers.js';
import { cleanLine } from '../../input/terminal.js';
import { detach } from '../../input/text.js';
import { escapedLength, lengthOf, type Measure } from '../../digest/measure.js';
import type { Decision } from '../call.js';
import { failureLine, NOTICE_KEY, statusFields } from '../plan/envelope.js';
import { longestPrefix } from '../cut.js';
import { type JsonObject, type Json, tryParseJson, stringify } from '../json.js';
import { describeOmissions } from '../shorten/outline.js';
import type { CallPlan } from '../plan/plan.js';
import { looksFalselyFailed, withKeyword, failureKeyword } from '../shorten/failure-keywords.js';

/** What is remembered of a result that is in the model's context. */
export interface Copy extends Pick<Digest, 'kind' | 'outputChars'>, Pick<CallPlan, 'budget' | 'isVerbatim'> {
  id: string | undefined;
  /** Its place among the session's calls, which names it where it has no id. */
  ordinal: number;
  isCut: boolean;
  /** The ranges that were not shown, as JSON text, which takes a fraction of the memory of an array for each. */
  unseen: string | undefined;
  failing: string;
  /** The file that holds all of it, if one was named beside the result. */
  saved: string | undefined;
  /** See `signOf`. */
  sign: string | undefined;
}

const MAX_STUB_CHARS = 600;
/** Without an envelope, the rest is for the quoted lines. */
const PLAIN_NOTICE_CHARS = 340;
const LABEL_CHARS = 110;
/** Enough of the last line to hold a label's worth of text among its colour codes. */
const CLOSING_CHARS = 4000;

const labelOf = (line: string): string => oneLineLabel(cleanLine(line), LABEL_CHARS);

export function copyOf(
  plan: CallPlan,
  ordinal: number,
  { text, mode, kind, omitted, firstFailure: failing = '' }: Decision,
): Copy {
  const { call, budget, isVerbatim: exact, envelope } = plan;
  // Of an object that is too large to be an envelope, only the digest shows that it has an `error`.
  const hasError = !envelope && kind === 'json' && mode !== 'unchanged' && Object(tryParseJson(text)).error;
  return {
    id: call.id,
    ordinal,
    saved: call.saved,
    kind,
    budget,
    isVerbatim: exact,
    isCut: mode !== 'unchanged',
    outputChars: text.length,
    unseen: omitted && detach(JSON.stringify(omitted.ranges)),
    failing: detach(labelOf(failing)),
    sign: failureKeyword(plan, hasError ? '"error"' : call.result),
  };
}

/** Whether the copy is another call's, and showed all that this call would. */
export function standsFor(copy: Copy, { call, budget, isVerbatim: exact }: CallPlan): boolean {
  const isSameCall = call.id !== undefined && call.id === copy.id;
  return !isSameCall && (!copy.isCut || (copy.budget >= budget && (copy.isVerbatim || !exact)));
}

/** The lines by which a model can tell how a call ended. A file's last line says nothing of that. */
function quotesOf({ text, read: reading, failed, envelope, payload }: CallPlan, { failing }: Copy): string[] {
  if (reading?.paths.length || (envelope && !payload)) return [];
  const end = text.trimEnd();
  const start = Math.max(end.lastIndexOf('\n'), end.lastIndexOf('\r')) + 1;
  const closing = labelOf(end.slice(start, start + CLOSING_CHARS));
  const showsFailure = (failed || !envelope) && !closing.includes(failing);
  return [showsFailure ? `failing line: ${failing}` : '', closing && `last line: ${closing}`].filter(Boolean);
}

function noticeOf(plan: CallPlan, copy: Copy, quotes: string[], room: number, measure: Measure): string {
  const { call, args, exitCode } = plan;
  const earlier = copy.id === undefined ? `call ${copy.ordinal} of this session` : `call ${oneLineLabel(copy.id, 64)}`;
  const subject = args.command ? `$ ${args.command}` : (args.text('pattern', 'query', 'url') ?? args.path);
  const parts = [
    `this ${oneLineLabel(call.tool, 48)} call ran, and its result (${withCommas(plan.chars)} chars) is identical to that of ${earlier}`,
    exitCode === undefined ? '' : `exit ${exitCode}`,
    oneLineLabel(subject ?? '', LABEL_CHARS),
    ...quotes,
  ];
  const notice = parts.filter(Boolean).join(' · ');
  return measure(notice) <= room ? notice : `${longestPrefix(notice, room - 1, measure)}…`;
}

function plainStub(plan: CallPlan, copy: Copy, room: number): string {
  const lead = failureLine(plan.call.result, room, plan.profile);
  const noticeRoom = Math.min(room - lead.length, PLAIN_NOTICE_CHARS) - '[weir: ]\n'.length;
  let stub = `${lead}[weir: ${noticeOf(plan, copy, [], noticeRoom, lengthOf)}]\n`;
  const lines = [...(copy.saved ? [`[weir: saved as ${copy.saved}]`] : []), ...quotesOf(plan, copy)];
  for (const line of lines) if (stub.length + line.length < room) stub += `${line}\n`;
  return looksFalselyFailed(plan, stub) ? stub.replaceAll('"', "'") : stub;
}

function wrappedStub(plan: CallPlan, copy: Copy, room: number, fields: JsonObject): string {
  // That a read is truncated describes a payload, and there is none here.
  const isKept = ([key, value]: [string, Json]): boolean =>
    key !== plan.profile.truncatedKey &&
    !Object.hasOwn(plan.payload ?? {}, key) &&
    !looksFalselyFailed(plan, stringify(new Map([[key, value]])));
  const source = new Map([...fields].filter(isKept));
  const error = source.get('error');
  // An object that is too large is cut as text, since the stub would otherwise read as a success.
  if (error instanceof Map && stringify(error).length > room / 6) source.set('error', stringify(error));
  const stub: JsonObject = new Map([[NOTICE_KEY, ''], ...statusFields(source, room / 3, plan.profile)]);
  stub.set(NOTICE_KEY, noticeOf(plan, copy, quotesOf(plan, copy), room - stringify(stub).length, escapedLength));
  for (const [key, value] of source) {
    if (!stub.has(key) && stringify(stub.set(key, value)).length > room) stub.delete(key);
  }
  return stringify(stub);
}

/** A record of a call whose result the model has already. It is the same text on every repeat. */
export function repeatOf(plan: CallPlan, copy: Copy): Decision {
  const room = Math.min(MAX_STUB_CHARS, plan.budget) - withKeyword(plan, '', copy.sign).length;
  const stub = plan.envelope ? wrappedStub(plan, copy, room, plan.envelope.fields) : plainStub(plan, copy, room);
  return {
    text: withKeyword(plan, stub, copy.sign),
    mode: 'duplicate',
    kind: copy.kind,
    reason: 'the same as an earlier result',
    duplicateOf: copy.id,
    baselineChars: copy.outputChars,
    ...(copy.unseen && describeOmissions(plan, JSON.parse(copy.unseen))),
  };
}
