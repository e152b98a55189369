// Converts an AI SDK prompt to a history, and puts the shortened results back into the prompt.

import type { HistoryEntry } from '../../session/history/history.js';
import type { PromptShortener } from '../../session/history/prompts.js';
import { type ContentBlock, textIn } from '../common/blocks.js';
import { isFailure, type SdkOutput, shortenOutput } from './outputs.js';

interface SdkPart extends ContentBlock {
  toolCallId: string;
  toolName: string;
  input?: unknown;
  output?: SdkOutput;
}

interface SdkMessage {
  role: string;
  content: string | SdkPart[];
}

export interface SdkRequest {
  prompt: SdkMessage[];
  tools?: { type: string; name: string; id?: string }[];
}

/** The prompt with its tool results shortened. */
export async function shortenPrompt(
  prompts: PromptShortener,
  { prompt, tools = [] }: SdkRequest,
): Promise<SdkMessage[]> {
  const providerTools = new Map(
    tools.filter(({ type }) => type !== 'function').map(({ name, id }) => [name, id ?? name]),
  );
  const history: HistoryEntry[] = [];
  const resultParts = new Map<number, SdkPart>();
  for (const { role, content } of prompt) {
    if (typeof content === 'string') {
      history.push({ type: 'system', text: content });
      continue;
    }
    if (role !== 'tool') history.push({ type: role === 'user' ? 'user' : 'model', text: textIn(content) });
    for (const part of content) {
      const { toolCallId: id, toolName: tool, input: args, output } = part;
      if (part.type === 'tool-call') history.push({ type: 'call', id, tool, args });
      // A result inside the model's own message comes from the provider, which may reject any change to it.
      if (role !== 'tool' || !output) continue;
      const text = typeof output.value === 'string' ? output.value : JSON.stringify(output.value ?? output);
      const format = `${output.type} ${typeof output.value} ${providerTools.get(tool)}`;
      resultParts.set(history.length, part);
      history.push({ type: 'result', id, tool, args, text, format, failed: isFailure(output) });
    }
  }
  const outputs = await prompts.shorten(history, ({ tool, args }, index, shorten) =>
    shortenOutput({ output: resultParts.get(index)!.output!, args, providerTool: providerTools.get(tool) }, shorten),
  );
  const replaced = new Map(
    [...outputs].map(([index, output]) => [resultParts.get(index), { ...resultParts.get(index)!, output }]),
  );
  return prompt.map((message) =>
    message.role === 'tool' && Array.isArray(message.content)
      ? { ...message, content: message.content.map((part) => replaced.get(part) ?? part) }
      : message,
  );
}
