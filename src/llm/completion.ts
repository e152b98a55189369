// Parses the body of a chat completion.
import { NoSummary } from './no-summary.js';

export interface Reply {
  /**
   * The text, which may still hold reasoning in tags. The separate fields that servers have for reasoning are never
   * read.
   */
  content: string;
  isCutOff: boolean;
}

/** A whole completion has a `message`, and each event of a streamed one a `delta`. */
interface Completion {
  error?: unknown;
  choices?: { finish_reason?: unknown; message?: { content?: unknown }; delta?: { content?: unknown } }[];
}

const EVENT_DATA = /^data: ?(.*)/s;
const LAST_EVENT = '[DONE]';
const CUT_OFF_REASONS: unknown[] = ['length', 'content_filter'];

function parseChoice(json: string): NonNullable<Completion['choices']>[number] {
  let completion: Completion;
  try {
    completion = Object(JSON.parse(json));
  } catch {
    throw new NoSummary('the response is not JSON');
  }
  if (completion.error) throw new NoSummary('the server reported an error');
  return completion.choices?.[0] ?? {};
}

/** The reply in a response's body: server-sent events, or plain JSON from a server that does not stream. */
export function parseReply(body: string): Reply {
  const events = body.split(/\r\n?|\n/).flatMap((line) => EVENT_DATA.exec(line)?.[1]!.trim() || []);
  const choices = (events.length > 0 ? events.filter((event) => event !== LAST_EVENT) : [body]).map(parseChoice);
  const parts = choices.map(({ message, delta }) => (delta ?? message)?.content);
  const reason = choices.findLast((choice) => choice.finish_reason)?.finish_reason;
  const endedEarly = events.length > 0 && !reason && events.at(-1) !== LAST_EVENT;
  return {
    content: parts.filter((part) => typeof part === 'string').join(''),
    isCutOff: endedEarly || CUT_OFF_REASONS.includes(reason),
  };
}
