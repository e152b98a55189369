// Qwen Code compacts by asking for a summary, and gives that the room which its own history leaves in the window. Its
// history is not pruned, so it may ask for a single token, drop the reply as cut off, and end the run.
import { WINDOW_SHARE } from '../../session/history/pruning.js';
import { type ApiData, listOf, textOfContent } from './apis/api.js';

export type EditEvent = (event: ApiData) => ApiData;

const ASKS_FOR_SUMMARY = /produce the <state_snapshot> XML\.\s{0,9}$/;
/** What Qwen Code asks for when it has the room. */
const SUMMARY_TOKENS = 20_000;
/** A cautious estimate. */
const BYTES_PER_TOKEN = 3;

/** Qwen Code takes a summary that is longer than it asked for as cut off. So only one that was cut off has a length. */
function hideLength(): EditEvent {
  let isCutOff = false;
  return (event) => {
    isCutOff ||= event.choices?.[0]?.finish_reason === 'length';
    return event.usage && !isCutOff ? { ...event, usage: { ...event.usage, completion_tokens: 0 } } : event;
  };
}

/** If this shortened request asks for a summary: gives it the room that it really has. */
export function withRoomForSummary(request: ApiData, window: number): { request: ApiData; editEvent?: EditEvent } {
  const key = ['max_tokens', 'max_completion_tokens'].find((name) => (request[name] ?? Infinity) < SUMMARY_TOKENS);
  if (!key || !ASKS_FOR_SUMMARY.test(textOfContent(listOf(request.messages).at(-1)?.content))) return { request };
  const promptTokens = Math.min(Buffer.byteLength(JSON.stringify(request)) / BYTES_PER_TOKEN, window * WINDOW_SHARE);
  const room = Math.min(SUMMARY_TOKENS, Math.floor(window - promptTokens));
  return room > request[key] ? { request: { ...request, [key]: room }, editEvent: hideLength() } : { request };
}
