// What an agent sends and reads in each of the three APIs.

const eventsIn = (text) => [...text.matchAll(/^data: (\{.*)$/gm)].map(([, json]) => JSON.parse(json));
const schemaOf = (names) => ({ type: 'object', properties: Object.fromEntries(names.map((name) => [name, {}])) });

export const TOOLS = { bash: ['command'], read_file: ['path', 'offset', 'limit'], write_file: ['path', 'content'] };

/**
 * `request` takes steps of `[tool, args, result]`. `parse` gives a reply's `words`, its `calls` as `[tool, args]`, and
 * whether it ends in order to call tools.
 */
const chat = {
  request: (steps, tools = TOOLS) => ({
    model: 'scripted',
    messages: [
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: 'Fix the build.' },
      ...steps.flatMap(([name, args, content], at) => [
        {
          role: 'assistant',
          tool_calls: [{ id: `c${at}`, type: 'function', function: { name, arguments: JSON.stringify(args) } }],
        },
        { role: 'tool', tool_call_id: `c${at}`, content },
      ]),
    ],
    tools: Object.entries(tools).map(([name, args]) => ({
      type: 'function',
      function: { name, parameters: schemaOf(args) },
    })),
  }),
  parse(text, stream) {
    const choices = (stream ? eventsIn(text) : [JSON.parse(text)]).flatMap((reply) => reply.choices);
    const parts = choices.map(({ delta, message }) => delta ?? message);
    const calls = [];
    for (const { index = calls.length, function: piece } of parts.flatMap((part) => part.tool_calls ?? []))
      calls[index] = [calls[index]?.[0] ?? piece.name, (calls[index]?.[1] ?? '') + piece.arguments];
    return {
      words: parts.map(({ content }) => content).join(''),
      calls: Array.from(calls, ([name, args]) => [name, JSON.parse(args)]),
      callsTools: choices.at(-1).finish_reason === 'tool_calls',
    };
  },
};

const responses = {
  request: (steps, tools = TOOLS) => ({
    model: 'scripted',
    instructions: 'Be brief.',
    input: [
      { role: 'user', content: 'Fix the build.' },
      ...steps.flatMap(([name, args, output], at) => [
        { type: 'reasoning', summary: [], encrypted_content: 'opaque' },
        { type: 'function_call', call_id: `c${at}`, name, arguments: JSON.stringify(args) },
        { type: 'function_call_output', call_id: `c${at}`, output },
      ]),
    ],
    tools: Object.entries(tools).map(([name, args]) => ({ type: 'function', name, parameters: schemaOf(args) })),
  }),
  parse(text, stream) {
    const events = stream ? eventsIn(text) : [];
    const { output } = stream ? events.at(-1).response : JSON.parse(text);
    const of = (suffix) => events.filter(({ type }) => type.endsWith(suffix));
    const items = stream ? of('output_item.done').map(({ item }) => item) : output;
    const texts = stream
      ? of('output_text.delta').map(({ delta }) => delta)
      : items.map((item) => item.content?.[0].text);
    return {
      words: texts.join(''),
      calls: items.filter(({ name }) => name).map((call) => [call.name, JSON.parse(call.arguments)]),
      callsTools: output.some(({ type }) => type === 'function_call'),
    };
  },
};

const messages = {
  request: (steps, tools = TOOLS) => ({
    model: 'scripted',
    max_tokens: 1000,
    system: 'Be brief.',
    messages: [
      { role: 'user', content: 'Fix the build.' },
      ...steps.flatMap(([name, input, content], at) => [
        {
          role: 'assistant',
          content: [
            { type: 'thinking', thinking: 'Next.', signature: 'opaque' },
            { type: 'tool_use', id: `c${at}`, name, input },
          ],
        },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: `c${at}`, content }] },
      ]),
    ],
    tools: Object.entries(tools).map(([name, args]) => ({ name, input_schema: schemaOf(args) })),
  }),
  parse(text, stream) {
    const message = stream ? { content: [] } : JSON.parse(text);
    for (const { index, content_block: block, delta = {} } of stream ? eventsIn(text) : []) {
      if (block) message.content.push({ ...block, json: '' });
      if (delta.text) message.content[index].text += delta.text;
      if (delta.partial_json) message.content[index].json += delta.partial_json;
      message.stop_reason ??= delta.stop_reason;
    }
    return {
      words: message.content.map((block) => block.text).join(''),
      calls: message.content
        .filter(({ name }) => name)
        .map(({ name, json, input }) => [name, json ? JSON.parse(json) : input]),
      callsTools: message.stop_reason === 'tool_use',
    };
  },
};

export const CLIENTS = { chat, responses, messages };
