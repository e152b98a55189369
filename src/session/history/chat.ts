// Converts messages of the chat-completions API into history entries.

import { tryParseJson } from '../json.js';
import type { CallEntry, HistoryEntry } from './history.js';

const stringOf = (value: unknown): string => (typeof value === 'string' ? value : '');

const textOf = (content: unknown): string =>
  Array.isArray(content) ? content.map((part) => stringOf(part?.text)).join('') : stringOf(content);

function callsIn(toolCalls: unknown): CallEntry[] {
  const calls = tryParseJson(toolCalls);
  return (Array.isArray(calls) ? calls : []).map((call) => {
    const { name, arguments: args } = Object(call?.function ?? call);
    return { type: 'call', id: String(call?.id ?? call?.call_id ?? ''), tool: stringOf(name), args };
  });
}

/** The entries of one message, before `linkResults`. `notice` matches what the host writes in the user's role. */
export function chatEntries(message: Record<string, unknown>, notice?: RegExp): HistoryEntry[] {
  const { role, content, reasoning, reasoning_content: thoughts, tool_call_id: id } = message;
  const text = textOf(content);
  if (role === 'tool') {
    // A record could not give an image back.
    const isPinned = Array.isArray(content) && content.some((part) => typeof part?.text !== 'string');
    return [{ type: 'result', id: String(id ?? ''), tool: '', args: undefined, text, ...(isPinned && { isPinned }) }];
  }
  if (role !== 'assistant') return [{ type: role === 'user' && !notice?.test(text) ? 'user' : 'system', text }];
  // A reasoning model often writes no text beside a call, so its reasoning is used instead.
  return [{ type: 'model', text: text.trim() ? text : textOf(reasoning || thoughts) }, ...callsIn(message.tool_calls)];
}

/** Joins the entries of each message into one history. */
export const historyOf = (messages: HistoryEntry[][], isPrivate: boolean | undefined): HistoryEntry[] =>
  messages.flat().map((entry) => (isPrivate && entry.type === 'result' ? { ...entry, isPrivate } : entry));

/** Turns the positions of records in that history into the positions of their messages. */
export function recordsByMessage(records: Map<number, string>, messages: HistoryEntry[][]): Map<number, string> {
  const indexes = messages.flatMap((entries, index) => entries.map(() => index));
  return new Map([...records].map(([at, record]) => [indexes[at]!, record]));
}
