// Reads the usage from the server's reply, and turns a call that must not run into text that gives the reason.
import { tryParseJson } from '../../session/json.js';
import { stringifyChanged } from '../common/members.js';
import { ReplyCheck, type ReplyHooks } from '../common/reply-check.js';
import type { Api, ApiData } from './apis/api.js';
import { MAX_BODY_BYTES } from './bodies.js';
import type { EditEvent } from './summaries.js';

export interface ProxyHooks extends ReplyHooks {
  editEvent: EditEvent | undefined;
}

type LogFault = (error: unknown) => void;

/** One server-sent event. `data` is undefined if it holds no JSON, as in `data: [DONE]`. */
interface StreamEvent {
  text: string;
  data: ApiData;
}

/** A slow model may write one call for many minutes, and an agent gives up on a stream that is silent for long. */
const HEARTBEAT_MS = 5000;

function noteUsage(api: Api, data: ApiData, hooks: ReplyHooks): void {
  const tokens = api.usageIn(data);
  if (tokens) hooks.noteUsage(tokens);
}

/** The body of a reply that is not streamed. */
export function checkBody(api: Api, body: Buffer, hooks: ProxyHooks, logFault: LogFault): Buffer {
  const json = body.toString();
  const reply = tryParseJson(json);
  try {
    noteUsage(api, reply, hooks);
    const checked = reply && api.checkReply(reply, new ReplyCheck(hooks));
    const edited = checked && (hooks.editEvent?.(checked) ?? checked);
    return edited === reply ? body : Buffer.from(stringifyChanged(json, reply, edited));
  } catch (error) {
    logFault(error);
    return body;
  }
}

/** Splits a stream after each empty line. The parts add up to the stream, whatever it holds. */
async function* splitEvents(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let pending = '';
  for await (const chunk of chunks) {
    const ends = /(?:\r?\n){2}|\r\r/g;
    ends.lastIndex = Math.max(0, pending.length - '\r\n\r'.length);
    pending += chunk;
    let start = 0;
    while (ends.test(pending)) {
      yield pending.slice(start, ends.lastIndex);
      start = ends.lastIndex;
    }
    pending = pending.slice(start);
    if (pending.length <= MAX_BODY_BYTES) continue;
    yield pending;
    pending = '';
  }
  if (pending) yield pending;
}

function parseEvent(text: string): StreamEvent {
  const lines = text.split(/[\r\n]/).filter((line) => line.startsWith('data:'));
  const data = tryParseJson(lines.map((line) => line.slice('data:'.length)).join('\n'));
  return { text, data: typeof data === 'object' ? data : undefined };
}

const eventText = (data: ApiData): string =>
  `${data.type ? `event: ${data.type}\n` : ''}data: ${JSON.stringify(data)}\n\n`;

/** Events pass as they come, but from the start of a call they wait until the call is complete. */
export async function* checkStream(
  api: Api,
  chunks: AsyncIterable<string>,
  hooks: ProxyHooks,
  logFault: LogFault,
): AsyncGenerator<string> {
  const check = new ReplyCheck(hooks);
  const openCalls = new Set<unknown>();
  const waiting: StreamEvent[] = [];
  let waitingChars = 0;
  let first: ApiData;
  let sentAt = Date.now();

  function release(): string {
    const events = waiting.splice(0);
    [waitingChars, sentAt] = [0, Date.now()];
    // An event without JSON stands for itself, so that it keeps its place.
    const texts = new Map(events.map((event) => [event.data ?? event, event.text]));
    try {
      const checked = api.checkEvents([...texts.keys()], check).map((data) => hooks.editEvent?.(data) ?? data);
      return checked.map((data) => texts.get(data) ?? eventText(data)).join('');
    } catch (error) {
      logFault(error);
      return events.map(({ text }) => text).join('');
    }
  }

  for await (const text of splitEvents(chunks)) {
    const event = parseEvent(text);
    first ??= event.data;
    noteUsage(api, event.data, hooks);
    waiting.push(event);
    waitingChars += text.length;
    if (hooks.check && event.data) api.trackCalls(event.data, openCalls);
    if (openCalls.size === 0 || waitingChars > MAX_BODY_BYTES) yield release();
    else if (Date.now() - sentAt >= HEARTBEAT_MS) {
      sentAt = Date.now();
      yield eventText(api.heartbeat(first));
    }
  }
  if (waiting.length > 0) yield release();
}
