// Converts the messages of OpenCode 2 into history entries, and puts records into them.
import type { Conversation } from '../../session/history/conversation.js';
import type { HistoryEntry, ResultEntry, TextEntry } from '../../session/history/history.js';
import { type ContentBlock, isText, textIn } from '../common/blocks.js';

type StoredResult =
  | { type: 'text'; value: string }
  | { type: 'content'; value: ContentBlock[] }
  | { type: 'error'; value: { error?: { message?: string } } }
  | { type: 'json'; value: unknown };

interface V2Part extends ContentBlock {
  id: string;
  name: string;
  input?: unknown;
  result?: StoredResult;
  providerExecuted?: boolean;
}

export interface V2Message {
  role: string;
  /** Missing on a message that OpenCode itself wrote in the user's role. */
  metadata?: object;
  content: V2Part[];
}

const EXIT_NOTICE = /^Exited with code (\d{1,3})\b/;
/** The message that takes the place of a compacted history, and the parts of its transcript of the latest turn. */
const CHECKPOINT = '<conversation-checkpoint>';
const TRANSCRIPT_LABEL =
  /(?=\n\[(?:User|Assistant|Shell|Synthetic context|Skill activated)[^\]\n]{0,200}\]|\n<\/recent-context>)/;
const TRANSCRIPT_CALL = /^\n\[Assistant tool call\]: ([^(\n]{1,200})\(([^\n]*)\)\n\[Tool (result|error)\]: /;
/** The share of the limit that a checkpoint may fill. */
const CHECKPOINT_SHARE = 0.5;

function textOf({ type, value }: StoredResult): string {
  if (type === 'text') return value;
  if (type === 'content') return textIn(value);
  return (type === 'error' && value?.error?.message) || JSON.stringify(value);
}

/** A provider checks the results of its own tools, and a record cannot stand for an image. */
const isPinned = ({ result, providerExecuted }: V2Part): boolean =>
  Boolean(providerExecuted) || (result!.type === 'content' && !result!.value.every(isText));

/** A notice of the exit code follows a command's output. */
function exitCodeOf({ type, value }: StoredResult): number | undefined {
  const code = type === 'content' && value.length > 1 && EXIT_NOTICE.exec(textIn(value.slice(-1)))?.[1];
  return code ? Number(code) : undefined;
}

export function entriesOf({ role, metadata, content }: V2Message): HistoryEntry[] {
  const speaker = role === 'assistant' ? 'model' : role === 'user' && metadata ? 'user' : 'system';
  const entries: HistoryEntry[] = [{ type: speaker, text: textIn(content) }];
  for (const part of content) {
    const { type, id, name: tool, input: args, result } = part;
    if (type === 'tool-call') entries.push({ type: 'call', id, tool, args });
    if (!result) continue;
    const facts = { failed: result.type === 'error', exitCode: exitCodeOf(result), isPinned: isPinned(part) };
    entries.push({ type: 'result', id, tool, args, text: textOf(result), ...facts });
  }
  return entries;
}

/** Gives copies, since OpenCode may use its messages again. `records` has an item for each result. */
export function withRecords(messages: V2Message[], records: (string | undefined)[]): V2Message[] {
  const withRecord = (part: V2Part): V2Part => {
    const record = part.result && records.shift();
    if (!record) return part;
    const { type, value } = part.result!;
    if (type !== 'error') return { ...part, result: { type: 'text', value: record } };
    return { ...part, result: { type, value: { error: { ...value?.error, message: record } } } };
  };
  return messages.map((message) => ({ ...message, content: message.content.map(withRecord) }));
}

/** Splits a checkpoint's text into the results that it quotes and the text between them. */
function checkpointEntries(checkpoint: string): (TextEntry | ResultEntry)[] {
  return checkpoint.split(TRANSCRIPT_LABEL).flatMap((text, at): (TextEntry | ResultEntry)[] => {
    const [call, tool, args, outcome] = TRANSCRIPT_CALL.exec(text) ?? [];
    if (!call) return [{ type: 'system', text }];
    return [
      { type: 'system', text: call },
      { type: 'result', id: String(at), tool: tool!, args, text: text.slice(call.length), failed: outcome === 'error' },
    ];
  });
}

/**
 * A checkpoint quotes the start of every result of the latest turn. Pruning lets a turn grow so long that this alone
 * can pass the window, and OpenCode cannot compact a checkpoint. Gives the same list if there is nothing to prune.
 */
export function withPrunedCheckpoint(messages: V2Message[], conversation: Conversation, limit = Infinity): V2Message[] {
  const [first] = messages;
  const part = first?.content[0];
  if (!part?.text?.startsWith(CHECKPOINT)) return messages;
  const entries = checkpointEntries(part.text);
  const { records } = conversation.prunePart(entries, { limit: limit * CHECKPOINT_SHARE });
  if (records.size === 0) return messages;
  const text = entries.map((entry, at) => records.get(at) ?? entry.text).join('');
  return messages.with(0, { ...first!, content: first!.content.with(0, { ...part, text }) });
}
