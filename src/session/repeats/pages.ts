// Gives what a digest left out, a page at a time, to a model that keeps making the same call.
import type { Kind, ShownLine } from '../../digest/digest.js';
import { counted, gapMarker, marker } from '../../digest/markers.js';
import { escapedLength, lengthOf, type Measure } from '../../digest/measure.js';
import { hasOmissionMarker } from '../../digest/parse-markers.js';
import { KeyBlocks, withoutKeys } from '../../input/secrets.js';
import type { Decision, LineNumberRange, Unread } from '../call.js';
import { longestPrefix, truncateLines } from '../cut.js';
import { JsonLiteral, stringify, wrapJson } from '../json.js';
import { countLines } from '../lines.js';
import { failureLine, parseEnvelope, statusFields } from '../plan/envelope.js';
import { findHostCut } from '../plan/notices.js';
import type { CallPlan } from '../plan/plan.js';
import { preserveFailureStatus } from '../shorten/failure-keywords.js';
import { describeOmissions, hiddenRanges } from '../shorten/outline.js';

const RUN_KINDS: Kind[] = ['log', 'mixed'];
const PAGE_KEY = '_weir_page';
const JSON_LINE_CHARS = 200;

const firstLineOf = ({ read }: CallPlan): number => read?.firstLine || 1;

/** Whether a digest has changed a field of the envelope other than the payload. */
function hasCutOtherFields({ envelope, profile, text }: CallPlan, digest: string): boolean {
  if (!envelope) return false;
  const shown = parseEnvelope(digest, profile)?.fields;
  const others = [...envelope.fields].filter(([key, value]) => value !== text && key !== profile.truncatedKey);
  const isPayloadAlone = envelope.fields.size - others.length <= (envelope.fields.has(profile.truncatedKey!) ? 2 : 1);
  return !isPayloadAlone || others.some(([key, value]) => stringify(shown?.get(key) ?? '') !== stringify(value));
}

/** What a digest left out. A run has no pages, since a model repeats a run to see whether its outcome has changed. */
export function unreadOf(plan: CallPlan, { text, kind, mode }: Decision, shown: ShownLine[]): Unread | undefined {
  const isRun = !plan.read && (RUN_KINDS.includes(kind) || plan.failed);
  if (isRun || plan.call.streamed || findHostCut(plan.text, plan.profile)) return undefined;
  // A digest that marks no cut has only changed the layout.
  if (mode !== 'summarized' && !hasOmissionMarker(text)) return undefined;
  if (hasCutOtherFields(plan, text)) return { ranges: [[1, Number.MAX_SAFE_INTEGER]], column: 0, isRawJson: true };
  const ranges = hiddenRanges(plan, firstLineOf(plan), mode === 'summarized' ? [] : shown, text);
  return ranges.length > 0 ? { ranges, column: 0, isRawJson: false } : undefined;
}

/** Moves the start of a page before any private key that it is in. A host masks a key only if it sees both ends. */
function startOutsideKey(lines: string[], index: number): number {
  const keys = new KeyBlocks();
  let start = 0;
  for (let at = 0; at < index; at++) {
    keys.holds(lines[at]!);
    if (!keys.isOpen) start = at + 1;
  }
  return start;
}

/** Puts a page where the host's result has its payload. */
function wrapper(plan: CallPlan, isRawJson: boolean): (page: string) => string {
  const { envelope, frame, profile, budget, text } = plan;
  if (!envelope) return (page) => (frame.before || failureLine(text, budget, profile)) + page + frame.after;
  if (isRawJson) return (page) => stringify(statusFields(envelope.fields, budget, profile).set(PAGE_KEY, page));
  const fields = new Map(envelope.fields);
  if (profile.truncatedKey && plan.read?.paths.length) fields.set(profile.truncatedKey, new JsonLiteral('true'));
  const [key] = [...fields].find(([, value]) => value === text)!;
  return (page) => stringify(fields.set(key, page)) + envelope.trailer;
}

interface Page {
  text: string;
  /** The lines that it shows in full. */
  shown: LineNumberRange;
  rest: Unread | undefined;
}

/** One unbroken run of lines from the first that is unread, so that each line stands under its own heading. */
function cutPage(lines: string[], firstLine: number, unread: Unread, room: number, measure: Measure): Page {
  const lastLine = firstLine + lines.length - 1;
  const footer = (hasMore: boolean): string =>
    `\n[weir: ${hasMore ? 'a' : 'the last'} page of what was left out, ${counted(lines.length, 'line')} in all` +
    `${hasMore ? ' · the same call gives the next page' : ''}]`;
  const wanted = unread.ranges[0]![0] - firstLine;
  const end = Math.min(unread.ranges.at(-1)![1], lastLine) - firstLine + 1;
  const textRoom = room - measure(footer(true) + `\n${gapMarker(lastLine, lastLine + 1)}`.repeat(2));
  const linesFrom = (start: number): string[] =>
    truncateLines(`${lines.slice(start, end).join('\n')}\n`, 1, textRoom, measure).shown.map(({ text }) => text);
  let start = startOutsideKey(lines, wanted);
  let body = unread.column > 0 ? [] : linesFrom(start);
  let column = 0;
  const hasWholeLines = start + body.length > wanted;
  if (!hasWholeLines) {
    const line = withoutKeys(lines[wanted]!);
    const omitted = (chars: number): string => (chars > 0 ? marker(counted(chars, 'char')) : '');
    const rest = line.slice(unread.column);
    // Any part will do where a token is longer than the page.
    const partRoom = Math.max(1, textRoom - 2 * omitted(line.length).length);
    const part = longestPrefix(rest, partRoom, measure) || String.fromCodePoint(rest.codePointAt(0) ?? 32);
    [start, body] = [wanted, [omitted(unread.column) + part + omitted(rest.length - part.length)]];
    column = part.length < rest.length ? unread.column + part.length : 0;
  }
  const [first, next] = [firstLine + start, firstLine + start + body.length];
  const nextUnread = column > 0 ? first : next;
  const ranges = unread.ranges
    .map(([from, to]): LineNumberRange => [Math.max(from, nextUnread), Math.min(to, lastLine)])
    .filter(([from, to]) => from <= to);
  if (first > firstLine) body.unshift(gapMarker(firstLine, first - 1));
  if (next <= lastLine) body.push(gapMarker(next, lastLine));
  return {
    text: body.join('\n') + footer(ranges.length > 0),
    shown: [first, hasWholeLines ? next - 1 : first - 1],
    rest: ranges.length > 0 ? { ...unread, ranges, column } : undefined,
  };
}

/** The next page, within the plan's budget, and what is left after it. */
export async function nextPage(
  plan: CallPlan,
  unread: Unread,
  kind: Kind,
): Promise<{ decision: Decision; rest: Unread | undefined }> {
  const { isRawJson } = unread;
  const source = isRawJson ? wrapJson(plan.call.result, JSON_LINE_CHARS) : plan.text;
  const lines = source.split('\n', countLines(source));
  const firstLine = isRawJson ? 1 : firstLineOf(plan);
  const wrap = wrapper(plan, isRawJson);
  let page!: Page;
  const text = await preserveFailureStatus(plan, async (chars) => {
    page = cutPage(lines, firstLine, unread, chars - wrap('').length, plan.envelope ? escapedLength : lengthOf);
    return wrap(page.text);
  });
  const around: LineNumberRange[] = [
    [firstLine, page.shown[0] - 1],
    [page.shown[1] + 1, firstLine + lines.length - 1],
  ];
  const omissions = describeOmissions(
    isRawJson ? { ...plan, read: undefined } : plan,
    around.filter(([from, to]) => from <= to),
  );
  const reason = 'a page of what an earlier digest left out';
  return { decision: { text, mode: 'compacted', kind, reason, isFetch: true, ...omissions }, rest: page.rest };
}
