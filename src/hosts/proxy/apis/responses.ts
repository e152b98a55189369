// OpenAI's Responses API.
import type { TextEntry } from '../../../session/history/history.js';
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

const ITEM_ADDED = 'response.output_item.added';
const ITEM_DONE = 'response.output_item.done';

const isCall = (item: ApiData): boolean => ['function_call', 'custom_tool_call'].includes(item?.type);
const isResult = (item: ApiData): boolean => ['function_call_output', 'custom_tool_call_output'].includes(item.type);
const isFromModel = (item: ApiData): boolean => item.role === 'assistant' || item.type === 'reasoning' || isCall(item);
/** An item with an id and no type refers to a stored item too. */
const isReference = (item: ApiData): boolean => item?.type === 'item_reference' || !(item?.type || item?.role);
/** A custom tool takes plain text. */
const argumentsOf = (call: ApiData): unknown => call.arguments ?? { input: call.input };

function read({ instructions, input }: ApiData, notice: RegExp | undefined): ApiPrompt {
  const prompt: ApiPrompt = { history: [{ type: 'system', text: textOfContent(instructions) }], holders: new Map() };
  const { history } = prompt;
  // One reply is a run of items.
  let reply: TextEntry | undefined;
  for (const item of input) {
    if (!isFromModel(item)) reply = undefined;
    else if (!reply) history.push((reply = { type: 'model', text: '' }));

    if (isResult(item)) addResult(prompt, item, item.call_id, item.output);
    else if (isCall(item)) history.push({ type: 'call', id: item.call_id, tool: item.name, args: argumentsOf(item) });
    else if (item.role === 'assistant') reply!.text += textOfContent(item.content);
    else if (item.role === 'user') history.push(...userEntries(item.content, notice));
    else history.push({ type: 'system', text: [textOfContent(item.content), ...reasoningIn(item)].join('') });
  }
  return prompt;
}

const reasoningIn = (item: ApiData): string[] =>
  item.type === 'reasoning' ? [...listOf(item.summary), ...listOf(item.content)].map(({ text }) => text) : [];

/** The message that takes the place of an item, if that is a call to stop. */
function messageFor(item: ApiData, check: ReplyCheck): ApiData {
  const text = isCall(item) && check.textInPlaceOf(item.name, argumentsOf(item));
  if (!text) return undefined;
  const content = [{ type: 'output_text', text, annotations: [] }];
  return { type: 'message', id: `msg_weir_${item.call_id}`, role: 'assistant', status: 'completed', content };
}

function checkReply(reply: ApiData, check: ReplyCheck): ApiData {
  const messages = listOf(reply?.output).map((item) => messageFor(item, check));
  if (!messages.some(Boolean)) return reply;
  return { ...reply, output: messages.map((message, index) => message ?? reply.output[index]) };
}

/** The events that stream a message, at the place of `replaced`. */
function messageEvents(message: ApiData, replaced: ApiData): ApiData[] {
  const place = { output_index: replaced.output_index, sequence_number: replaced.sequence_number };
  const inside = { ...place, item_id: message.id, content_index: 0 };
  const [part] = message.content;
  return [
    { type: ITEM_ADDED, ...place, item: { ...message, status: 'in_progress', content: [] } },
    { type: 'response.content_part.added', ...inside, part: { ...part, text: '' } },
    { type: 'response.output_text.delta', ...inside, delta: part.text },
    { type: 'response.output_text.done', ...inside, text: part.text },
    { type: 'response.content_part.done', ...inside, part },
    { type: ITEM_DONE, ...place, item: message },
  ];
}

/** Servers differ in which of these fields their events have. */
function isAbout(event: ApiData, { item, output_index: index }: ApiData): boolean {
  if (event?.item) return event.item.call_id === item.call_id;
  if (event?.item_id !== undefined && [item.id, item.call_id].includes(event.item_id)) return true;
  return index !== undefined && event?.output_index === index;
}

function checkEvents(given: ApiData[], check: ReplyCheck): ApiData[] {
  let events = given;
  for (const done of given.filter((event) => event?.type === ITEM_DONE)) {
    const message = messageFor(done.item, check);
    if (!message) continue;
    const first = events.find((event) => isAbout(event, done));
    events = events.flatMap((event) =>
      event === first ? messageEvents(message, first) : isAbout(event, done) ? [] : [event],
    );
  }
  // The last event holds the whole reply once more.
  return events.map((event) => {
    const response = checkReply(event?.response, check);
    return response === event?.response ? event : { ...event, response };
  });
}

export const RESPONSES: Api = {
  path: /\/responses\/?$/,
  contentKey: 'output',
  isReadable: ({ input, previous_response_id: previous, conversation, background }) =>
    Array.isArray(input) && !previous && !conversation && !background && !input.some(isReference),
  toolsOf: ({ tools }) => listOf(tools).map((tool) => ({ name: tool.name ?? '', inputSchema: tool.parameters })),
  read,
  withResults: (request, replace) => ({ ...request, input: request.input.map(replace) }),
  withSystem(request, change) {
    const [first, ...rest] = request.input;
    if (request.instructions || !isSystemRole(first))
      return { ...request, instructions: change(request.instructions ?? '') };
    return { ...request, input: [{ ...first, content: change(first.content) }, ...rest] };
  },
  usageIn: (data) => (data?.response ?? data)?.usage?.input_tokens,
  checkReply,
  trackCalls(event, open) {
    if (event?.type === ITEM_ADDED && isCall(event.item)) open.add(event.item.call_id);
    if (event?.type === ITEM_DONE) open.delete(event.item?.call_id);
  },
  checkEvents,
  // OpenAI's own servers send this event too.
  heartbeat: () => ({ type: 'keepalive' }),
  errorBody: openAiError,
};
