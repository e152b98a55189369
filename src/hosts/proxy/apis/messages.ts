// Anthropic's Messages API.
import type { ReplyCheck } from '../../common/reply-check.js';
import { addResult, type Api, type ApiData, type ApiPrompt, listOf, textOfContent, userEntries } from './api.js';

const isCall = (block: ApiData): boolean => block?.type === 'tool_use';
const startsCall = (event: ApiData): boolean => event?.type === 'content_block_start' && isCall(event.content_block);

function read({ system, messages }: ApiData, notice: RegExp | undefined): ApiPrompt {
  const prompt: ApiPrompt = { history: [{ type: 'system', text: textOfContent(system) }], holders: new Map() };
  const { history } = prompt;
  for (const { role, content } of messages) {
    if (role === 'assistant') history.push({ type: 'model', text: textOfContent(content) });
    for (const block of listOf(content)) {
      if (isCall(block)) history.push({ type: 'call', id: block.id, tool: block.name, args: block.input });
      if (block.type === 'tool_result') addResult(prompt, block, block.tool_use_id, block.content, block.is_error);
      // Thinking counts only towards the prompt's size.
      if (block.type === 'thinking') history.push({ type: 'system', text: block.thinking ?? '' });
    }
    if (role === 'user') history.push(...userEntries(content, notice));
    if (role === 'system') history.push({ type: 'system', text: textOfContent(content) });
  }
  return prompt;
}

function withResults(request: ApiData, replace: (holder: ApiData) => ApiData): ApiData {
  const isChanged = (block: ApiData): boolean => replace(block) !== block;
  const messages = request.messages.map((message: ApiData) =>
    listOf(message.content).some(isChanged) ? { ...message, content: message.content.map(replace) } : message,
  );
  return { ...request, messages };
}

function usageIn(data: ApiData): number | undefined {
  const usage = data?.usage ?? data?.message?.usage;
  const cached = (usage?.cache_read_input_tokens ?? 0) + (usage?.cache_creation_input_tokens ?? 0);
  return typeof usage?.input_tokens === 'number' ? usage.input_tokens + cached : undefined;
}

const hasNoCallLeft = (end: ApiData, check: ReplyCheck): boolean =>
  check.hasStoppedAll && end?.stop_reason === 'tool_use';

function checkReply(reply: ApiData, check: ReplyCheck): ApiData {
  const blocks = listOf(reply.content);
  const texts = blocks.map((block) => isCall(block) && check.textInPlaceOf(block.name, block.input));
  if (!texts.some(Boolean)) return reply;
  const content = blocks.map((block, index) => (texts[index] ? { type: 'text', text: texts[index] } : block));
  return { ...reply, content, ...(hasNoCallLeft(reply, check) && { stop_reason: 'end_turn' }) };
}

function checkEvents(events: ApiData[], check: ReplyCheck): ApiData[] {
  const texts = new Map<number, string | undefined>();
  for (const { index, content_block: call } of events.filter(startsCall)) {
    const json = events.map((event) => (event?.index === index ? event.delta?.partial_json : '')).join('');
    texts.set(index, check.textInPlaceOf(call.name, json || call.input));
  }
  return events.flatMap((event) => {
    if (hasNoCallLeft(event?.delta, check)) return { ...event, delta: { ...event.delta, stop_reason: 'end_turn' } };
    const text = texts.get(event?.index);
    if (!text || event.type === 'content_block_stop') return [event];
    if (!startsCall(event)) return [];
    return [
      { ...event, content_block: { type: 'text', text: '' } },
      { type: 'content_block_delta', index: event.index, delta: { type: 'text_delta', text } },
    ];
  });
}

export const MESSAGES: Api = {
  path: /\/v1\/messages\/?$/,
  contentKey: 'content',
  isReadable: ({ messages }) => Array.isArray(messages),
  toolsOf: ({ tools }) => listOf(tools).map((tool) => ({ name: tool.name ?? '', inputSchema: tool.input_schema })),
  read,
  withResults,
  withSystem: (request, change) => ({ ...request, system: change(request.system ?? '') }),
  usageIn,
  checkReply,
  trackCalls(event, open) {
    if (startsCall(event)) open.add(event.index);
    if (event?.type === 'content_block_stop') open.delete(event.index);
  },
  checkEvents,
  heartbeat: () => ({ type: 'ping' }),
  errorBody: (message) => ({ type: 'error', error: { type: 'api_error', message } }),
};
