// Converts pi's messages into history entries, and puts records and Weir's sentences into them.
import type { HistoryEntry } from '../../session/history/history.js';
import type { PrunedRequest } from '../../session/history/pruning.js';
import type { Setup } from '../../session/options.js';
import { withMarkerSentences } from '../../session/system-prompt.js';
import { type ContentBlock, isText, textIn } from '../common/blocks.js';
import { recordsInOrder } from '../common/pruning.js';

export interface PiMessage {
  role: string;
  content?: string | (ContentBlock & { id?: string; name?: string; arguments?: unknown })[];
  timestamp: number;
  toolName: string;
  toolCallId: string;
  isError?: boolean;
  usage?: { input: number; cacheRead: number; cacheWrite: number };
  /** The text of a compaction, and of a command that the user ran. */
  summary?: string;
  output?: string;
  /** The parts of a system message that follow its content. */
  sections?: Record<string, string | null>;
}

const textOf = ({ summary, output, content = summary ?? output ?? '' }: PiMessage): string =>
  typeof content === 'string' ? content : textIn(content);

export function entriesOf(message: PiMessage): HistoryEntry[] {
  const { role, content, toolName: tool, toolCallId: id, isError: failed } = message;
  const text = textOf(message);
  const blocks = Array.isArray(content) ? content : [];
  if (role === 'toolResult')
    return [{ type: 'result', id, tool, args: undefined, text, failed, isPinned: !blocks.every(isText) }];
  if (role !== 'assistant') return [{ type: role === 'user' ? 'user' : 'system', text }];
  const calls = blocks.filter(({ type }) => type === 'toolCall');
  return [
    { type: 'model', text },
    ...calls.map(({ id, name, arguments: args }) => ({ type: 'call' as const, id: id!, tool: name!, args })),
  ];
}

/** A pruned message is a copy, since pi may hand over the messages that it stores. */
export function withRecords(messages: PiMessage[], prune: (history: HistoryEntry[]) => PrunedRequest): PiMessage[] {
  const history = messages.flatMap(entriesOf);
  const records = recordsInOrder(history, prune(history));
  return messages.map((message) => {
    const text = message.role === 'toolResult' && records.shift();
    return text ? { ...message, content: [{ type: 'text', text }] } : message;
  });
}

/** A reply that is older than a summary has the usage of a history that is gone. `input` leaves out cached tokens. */
export function usageIn(messages: PiMessage[]): number | undefined {
  const reply = messages.findLast(({ role }) => role === 'assistant');
  const summary = messages.findLast(({ role }) => role === 'compactionSummary');
  if (!reply?.usage || (summary && summary.timestamp >= reply.timestamp)) return undefined;
  return reply.usage.input + reply.usage.cacheRead + reply.usage.cacheWrite;
}

/** Adds the sentences as the last section of the first system message. */
export function withSentences(messages: PiMessage[], setup: Setup): PiMessage[] {
  const [first] = messages;
  const weir = withMarkerSentences('', setup);
  return weir && first?.role === 'system'
    ? messages.with(0, { ...first, sections: { ...first.sections, weir } })
    : messages;
}
