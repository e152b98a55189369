// What a model's server sends and reads in each of the three APIs, for the scripted server.
import { randomUUID } from 'node:crypto';

const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
const textOf = (content) => (Array.isArray(content) ? content.map(({ text = '' }) => text).join('') : content);
const named = (events) => events.map((data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`);

/** A turn is `{ words, calls, tokens }`, and each call is `{ id, name, args }`, with its arguments as JSON text. */
const chat = {
  path: '/v1/chat/completions',
  results: ({ messages }) =>
    messages
      .filter(({ role }) => role === 'tool')
      .map(({ tool_call_id: id, content }) => ({ id, text: textOf(content) })),
  system: ({ messages }) => textOf(messages[0].content),
  items: ({ messages }) => messages,
  reply: ({ words, calls, tokens }) => ({
    ...{ id: 'scripted', object: 'chat.completion', created: 0, model: 'scripted' },
    choices: [
      {
        index: 0,
        finish_reason: calls.length > 0 ? 'tool_calls' : 'stop',
        message: {
          role: 'assistant',
          content: words ?? null,
          ...(calls.length > 0 && {
            tool_calls: calls.map(({ id, name, args }) => ({
              id,
              type: 'function',
              function: { name, arguments: args },
            })),
          }),
        },
      },
    ],
    usage: { prompt_tokens: tokens, completion_tokens: 10, total_tokens: tokens + 10 },
  }),
  events(turn) {
    const { choices, usage, ...rest } = chat.reply(turn);
    const chunk = (delta, finish = null) => ({
      ...{ ...rest, object: 'chat.completion.chunk' },
      choices: [{ index: 0, delta, finish_reason: finish }],
    });
    const chunks = [
      chunk({ role: 'assistant' }),
      ...(turn.words ? halves(turn.words).map((content) => chunk({ content })) : []),
      ...turn.calls.flatMap(({ id, name, args }, index) => [
        chunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] }),
        ...halves(args).map((half) => chunk({ tool_calls: [{ index, function: { arguments: half } }] })),
      ]),
      chunk({}, choices[0].finish_reason),
      { ...chunk(), choices: [], usage },
    ];
    return [...chunks.map((data) => JSON.stringify(data)), '[DONE]'].map((data) => `data: ${data}\n\n`);
  },
};

const responses = {
  path: '/v1/responses',
  results: ({ input }) =>
    input
      .filter(({ type }) => type?.endsWith('_call_output'))
      .map(({ call_id: id, output }) => ({ id, text: textOf(output) })),
  system: ({ instructions }) => instructions,
  items: ({ input }) => input,
  reply: ({ words, calls, tokens }) => ({
    ...{ id: 'resp_1', object: 'response', created_at: 0, model: 'scripted', status: 'completed' },
    output: [
      ...[words].filter(Boolean).map((text) => ({
        ...{ type: 'message', id: `msg_${randomUUID()}`, role: 'assistant', status: 'completed' },
        content: [{ type: 'output_text', text, annotations: [] }],
      })),
      ...calls.map(({ id, name, args }) => ({
        ...{ type: 'function_call', id: `fc_${id}`, call_id: id, status: 'completed' },
        ...{ name, arguments: args },
      })),
    ],
    usage: { input_tokens: tokens, output_tokens: 10, total_tokens: tokens + 10 },
  }),
  events(turn) {
    const response = responses.reply(turn);
    const itemEvents = (item, index) => {
      const event = (type, fields) => ({ type: `response.${type}`, output_index: index, ...fields });
      const inner = (type, fields) => event(type, { item_id: item.id, ...fields });
      const [part] = item.content ?? [];
      const middle = part
        ? [
            inner('content_part.added', { content_index: 0, part: { ...part, text: '' } }),
            ...halves(part.text).map((delta) => inner('output_text.delta', { content_index: 0, delta })),
            inner('output_text.done', { content_index: 0, text: part.text }),
            inner('content_part.done', { content_index: 0, part }),
          ]
        : [
            ...halves(item.arguments).map((delta) => inner('function_call_arguments.delta', { delta })),
            inner('function_call_arguments.done', { arguments: item.arguments }),
          ];
      const empty = { ...item, status: 'in_progress', ...(part ? { content: [] } : { arguments: '' }) };
      return [event('output_item.added', { item: empty }), ...middle, event('output_item.done', { item })];
    };
    const events = [
      { type: 'response.created', response: { ...response, status: 'in_progress', output: [], usage: null } },
      ...response.output.flatMap(itemEvents),
      { type: 'response.completed', response },
    ];
    return named(events.map((event, index) => ({ ...event, sequence_number: index })));
  },
};

const messages = {
  path: '/v1/messages',
  results: (body) =>
    body.messages
      .flatMap(({ content }) => content)
      .filter(({ type }) => type === 'tool_result')
      .map(({ tool_use_id: id, content }) => ({ id, text: textOf(content) })),
  system: ({ system }) => textOf(system),
  items: (body) => body.messages,
  reply: ({ words, calls, tokens }) => ({
    ...{ id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model: 'scripted' },
    content: [
      ...(words ? [{ type: 'text', text: words }] : []),
      ...calls.map(({ id, name, args }) => ({ type: 'tool_use', id, name, input: JSON.parse(args) })),
    ],
    stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
    stop_sequence: null,
    usage: { input_tokens: 5, cache_read_input_tokens: tokens - 5, output_tokens: 10 },
  }),
  events(turn) {
    const message = messages.reply(turn);
    const blockEvents = (block, index) => {
      const deltas =
        block.type === 'text'
          ? halves(block.text).map((text) => ({ type: 'text_delta', text }))
          : halves(JSON.stringify(block.input)).map((json) => ({ type: 'input_json_delta', partial_json: json }));
      const empty = { ...block, ...(block.type === 'text' ? { text: '' } : { input: {} }) };
      return [
        { type: 'content_block_start', index, content_block: empty },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ];
    };
    const delta = { stop_reason: message.stop_reason, stop_sequence: null };
    return named([
      { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
      ...message.content.flatMap(blockEvents),
      { type: 'message_delta', delta, usage: { output_tokens: 10 } },
      { type: 'message_stop' },
    ]);
  },
};

export const APIS = { chat, responses, messages };
