import { abridge, grouped } from '../digest/markers.js';
import { cleanLine } from '../input/terminal.js';
import { detach } from '../input/text.js';
import { escapedLength, lengthOf, type Measure } from '../reducers/measure.js';
import type { SessionDigest } from './call.js';
import { failureLine, NOTICE_KEY, verdictOf } from './envelope.js';
import { startOf } from './exact.js';
import { type Fields, stringify } from './json.js';
import type { Plan } from './plan.js';

/** What is remembered of a result that is in the model's context. */
export interface Copy extends Pick<SessionDigest, 'kind' | 'outputChars'>, Pick<Plan, 'budget' | 'exact'> {
  id: string | undefined;
  /** Its place among the session's calls, which names it where it has no id. */
  ordinal: number;
  isCut: boolean;
  /** As JSON text, which takes a fraction of the memory of an array for each range. */
  omitted: string | undefined;
  /** Its failing and closing lines, each with its label. */
  quotes: string[];
}

const MAX_STUB_CHARS = 600;
/** Without an envelope, the rest is for the quoted lines. */
const PLAIN_NOTICE_CHARS = 340;
const LABEL_CHARS = 110;
/** Enough of the last line to hold a label's worth of text among its colour codes. */
const CLOSING_CHARS = 4000;

/** The lines by which a model can tell how a call ended. A file's last line says nothing of that. */
export function quotesOf({ text, reading, failed, envelope, payload }: Plan, failing: string | undefined): string[] {
  if (reading?.paths.length || (envelope && !payload)) return [];
  const end = text.trimEnd();
  const closing = end.slice(Math.max(end.lastIndexOf('\n'), end.lastIndexOf('\r')) + 1).slice(0, CLOSING_CHARS);
  const quote = (label: string, line = ''): string =>
    line && detach(`${label}: ${abridge(cleanLine(line), LABEL_CHARS)}`);
  const showsFailure = (failed || !envelope) && !closing.includes(failing ?? '');
  return [quote('failing line', showsFailure ? failing : ''), quote('last line', closing)].filter(Boolean);
}

function noticeOf({ call, args, exitCode, envelope }: Plan, copy: Copy, room: number, measure: Measure): string {
  const earlier = copy.id === undefined ? `call ${copy.ordinal} of this session` : `call ${abridge(copy.id, 64)}`;
  const subject = args.command ? `$ ${args.command}` : args.text('pattern', 'query', 'url', 'path', 'file_path');
  const parts = [
    `this ${abridge(call.tool, 48)} call ran, and its result (${grouped(call.result.length)} chars) is identical to that of ${earlier}`,
    exitCode === undefined ? '' : `exit ${exitCode}`,
    abridge(subject ?? '', LABEL_CHARS),
    envelope || copy.quotes.length === 0 ? copy.quotes.join(' · ') : '',
  ];
  const notice = parts.filter(Boolean).join(' · ');
  return measure(notice) <= room ? notice : `${startOf(notice, room - 1, measure)}…`;
}

/** A record of a call whose result the model has already. It is the same text on every repeat. */
export function stubFor(plan: Plan, copy: Copy): string {
  const room = Math.min(MAX_STUB_CHARS, plan.budget);
  const source = plan.envelope?.fields;
  if (!source) {
    const lead = failureLine(plan.call.result, room);
    const notice = noticeOf(
      plan,
      copy,
      Math.min(room - lead.length, PLAIN_NOTICE_CHARS) - '[weir: ]\n'.length,
      lengthOf,
    );
    const head = `${lead}[weir: ${notice}]\n`;
    return copy.quotes.reduce((stub, line) => (stub.length + line.length < room ? `${stub}${line}\n` : stub), head);
  }
  const error = source.get('error');
  // An object that is too large is cut as text, since the stub would otherwise read as a success.
  const isLarge = error instanceof Map && stringify(error).length > room / 6;
  const verdict = verdictOf(isLarge ? new Map(source).set('error', stringify(error)) : source, room / 3);
  const stub: Fields = new Map([[NOTICE_KEY, ''], ...verdict]);
  stub.set(NOTICE_KEY, noticeOf(plan, copy, room - stringify(stub).length, escapedLength));
  for (const [key, value] of source) {
    // `truncated` describes a payload, and there is none here.
    if (stub.has(key) || key === 'truncated' || Object.hasOwn(plan.payload ?? {}, key)) continue;
    if (stringify(stub.set(key, value)).length > room) stub.delete(key);
  }
  return stringify(stub);
}
