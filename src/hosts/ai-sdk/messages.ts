// Converts an AI SDK prompt to a history, and puts new results and Weir's sentences back into the prompt.

import type { HistoryEntry, ResultEntry } from '../../session/history/history.js';
import type { ShortenText } from '../../session/history/prompts.js';
import type { Setup } from '../../session/options.js';
import { withMarkerSentences } from '../../session/system-prompt.js';
import { type ContentBlock, textIn } from '../common/blocks.js';
import type { RewritablePrompt } from '../common/rewriter.js';
import type { ToolDefinition } from '../common/writes.js';
import { canReplaceWithText, isFailure, outputText, type SdkOutput, shortenOutput, withRecord } from './outputs.js';

interface SdkTool extends ToolDefinition {
  type: string;
  id?: string;
}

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
  tools?: SdkTool[];
}

/** A prompt as a history. Results are named by their position in that. */
export class SdkPrompt implements RewritablePrompt<SdkOutput> {
  readonly history: HistoryEntry[] = [];
  readonly tools: SdkTool[];
  private readonly resultParts = new Map<number, SdkPart>();
  private readonly providerTools: Map<string, string>;

  constructor(private readonly request: SdkRequest) {
    this.tools = request.tools ?? [];
    const provided = this.tools.filter(({ type }) => type !== 'function');
    this.providerTools = new Map(provided.map(({ name, id }) => [name, id ?? name]));
    for (const { role, content } of request.prompt) {
      if (typeof content === 'string') {
        this.history.push({ type: 'system', text: content });
        continue;
      }
      if (role !== 'tool') this.history.push({ type: role === 'user' ? 'user' : 'model', text: textIn(content) });
      for (const part of content) this.addPart(role, part);
    }
  }

  get toolChars(): number {
    return JSON.stringify(this.tools).length;
  }

  shorten({ args }: ResultEntry, at: number, shorten: ShortenText): Promise<SdkOutput | undefined> {
    const { output, toolName } = this.resultParts.get(at)!;
    return shortenOutput({ output: output!, args, providerTool: this.providerTools.get(toolName) }, shorten);
  }

  textAt(at: number, replacement?: SdkOutput): string {
    return outputText(replacement ?? this.resultParts.get(at)!.output!);
  }

  withRecord(at: number, record: string): SdkOutput {
    return withRecord(this.resultParts.get(at)!.output!, record);
  }

  /** The prompt with these outputs. The application's own messages stay as they are. */
  rewritten(outputs: Map<number, SdkOutput>, setup: Setup): SdkMessage[] {
    const replaced = new Map(
      [...outputs].map(([at, output]) => [this.resultParts.get(at), { ...this.resultParts.get(at)!, output }]),
    );
    const prompt = this.request.prompt.map((message) =>
      message.role === 'tool' && Array.isArray(message.content)
        ? { ...message, content: message.content.map((part) => replaced.get(part) ?? part) }
        : message,
    );
    // A model that has no tools meets no marker.
    if (this.tools.length === 0 && this.resultParts.size === 0) return prompt;
    const system = prompt[0]?.role === 'system' ? prompt.shift()! : { role: 'system', content: '' };
    const content = typeof system.content === 'string' ? withMarkerSentences(system.content, setup) : system.content;
    return content === '' && this.request.prompt[0] !== system ? prompt : [{ ...system, content }, ...prompt];
  }

  private addPart(role: string, part: SdkPart): void {
    const { toolCallId: id, toolName: tool, input: args, output } = part;
    if (part.type === 'tool-call') this.history.push({ type: 'call', id, tool, args });
    // Reasoning counts only towards the prompt's size.
    if (part.type === 'reasoning') this.history.push({ type: 'system', text: part.text ?? '' });
    // A result inside the model's own message comes from the provider, which may reject any change to it.
    if (role !== 'tool' || !output) return;
    const providerTool = this.providerTools.get(tool);
    const text = typeof output.value === 'string' ? output.value : JSON.stringify(output.value ?? output);
    const format = `${output.type} ${typeof output.value} ${providerTool}`;
    const isPinned = !canReplaceWithText(output, providerTool);
    this.resultParts.set(this.history.length, part);
    this.history.push({ type: 'result', id, tool, args, text, format, failed: isFailure(output), isPinned });
  }
}
