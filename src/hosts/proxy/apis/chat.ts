// OpenAI's chat completions.
import { chatEntries } from '../../../session/history/chat.js';
import type { ReplyCheck } from '../../common/reply-check.js';
import {
  addResult,
  type Api,
  type ApiData,
  type ApiPrompt,
  isSystemRole,
  listOf,
  openAiError,
  textOfContent,
  userEntries,
} from './api.js';

/** A call of a stream, put together from its pieces. */
interface StreamedCall {
  id: string | undefined;
  name: string;
  args: string;
  pieces: ApiData[];
}

const choiceOf = (data: ApiData): ApiData => data?.choices?.[0];
const piecesIn = (event: ApiData): ApiData[] => listOf(choiceOf(event)?.delta?.tool_calls);

function read({ messages }: ApiData, notice: RegExp | undefined): ApiPrompt {
  const prompt: ApiPrompt = { history: [], holders: new Map() };
  for (const message of messages) {
    if (message.role === 'tool') addResult(prompt, message, message.tool_call_id, message.content);
    else
      prompt.history.push(...(message.role === 'user' ? userEntries(message.content, notice) : chatEntries(message)));
  }
  return prompt;
}

/** Changes the only choice of a reply or an event. */
function withChoice(data: ApiData, fields: object, check: ReplyCheck): ApiData {
  const choice = choiceOf(data);
  const hasNoCallLeft = check.hasStoppedAll && choice.finish_reason === 'tool_calls';
  return { ...data, choices: [{ ...choice, ...fields, ...(hasNoCallLeft && { finish_reason: 'stop' }) }] };
}

const unlessEmpty = (calls: ApiData[]): ApiData[] | undefined => (calls.length > 0 ? calls : undefined);

function checkReply(reply: ApiData, check: ReplyCheck): ApiData {
  const message = choiceOf(reply)?.message;
  const calls = listOf(message?.tool_calls);
  const texts = calls.map((call) => check.textInPlaceOf(call.function?.name ?? '', call.function?.arguments));
  if (!texts.some(Boolean)) return reply;
  const content = [textOfContent(message.content), ...texts].join('');
  const kept = unlessEmpty(calls.filter((_, index) => !texts[index]));
  return withChoice(reply, { message: { ...message, content, tool_calls: kept } }, check);
}

/** Some servers give every call the same index, so a new id starts a new call too. */
function callsIn(events: ApiData[]): StreamedCall[] {
  const calls: StreamedCall[] = [];
  const byIndex = new Map<unknown, StreamedCall>();
  for (const piece of events.flatMap(piecesIn)) {
    let call = byIndex.get(piece.index);
    if (!call || (piece.id && call.id && piece.id !== call.id)) {
      call = { id: piece.id, name: '', args: '', pieces: [] };
      calls.push(call);
      byIndex.set(piece.index, call);
    }
    call.name ||= piece.function?.name ?? '';
    call.args += piece.function?.arguments ?? '';
    call.pieces.push(piece);
  }
  return calls;
}

function checkEvents(events: ApiData[], check: ReplyCheck): ApiData[] {
  const calls = callsIn(events);
  const firstIndex = check.passedCalls;
  const texts = calls.map(({ name, args }) => check.textInPlaceOf(name, args));
  if (!check.hasStopped) return events;
  // Clients expect the indexes of the calls that are left to have no gap.
  const kept = calls.filter((_, at) => !texts[at]);
  const indexes = new Map(
    kept.flatMap(({ pieces }, index) => pieces.map((piece) => [piece, firstIndex + index] as const)),
  );
  const last = events.findLast(choiceOf);
  return events.map((event) => {
    if (!choiceOf(event)) return event;
    const pieces = piecesIn(event).filter((piece) => indexes.has(piece));
    const renumbered = unlessEmpty(pieces.map((piece) => ({ ...piece, index: indexes.get(piece) })));
    const delta = { ...choiceOf(event).delta, tool_calls: renumbered };
    if (event === last && texts.some(Boolean)) delta.content = [textOfContent(delta.content), ...texts].join('');
    return withChoice(event, { delta }, check);
  });
}

export const CHAT: Api = {
  path: /\/chat\/completions\/?$/,
  contentKey: 'content',
  isReadable: ({ messages, n }) => Array.isArray(messages) && (n ?? 1) === 1,
  toolsOf: ({ tools }) =>
    listOf(tools).map((tool) => ({ name: tool.function?.name ?? '', inputSchema: tool.function?.parameters })),
  read,
  withResults: (request, replace) => ({ ...request, messages: request.messages.map(replace) }),
  withSystem(request, change) {
    const hasSystem = isSystemRole(request.messages[0]);
    const [system, ...rest] = hasSystem ? request.messages : [{ role: 'system', content: '' }, ...request.messages];
    return { ...request, messages: [{ ...system, content: change(system.content ?? '') }, ...rest] };
  },
  // Unless the agent asks for the usage, a stream of llama-server has only its timings.
  usageIn: (data) => data?.usage?.prompt_tokens ?? (data?.timings && data.timings.prompt_n + data.timings.cache_n),
  checkReply,
  trackCalls(event, open) {
    // Pieces of several calls may alternate, so no call is known to be complete before the reply is.
    if (piecesIn(event).length > 0) open.add('calls');
    if (choiceOf(event)?.finish_reason) open.clear();
  },
  checkEvents,
  heartbeat: (first) => ({ ...first, choices: [{ index: 0, delta: {}, finish_reason: null }] }),
  errorBody: openAiError,
};
