// Converts the messages that Hermes has stored to history entries.
import { chatEntries } from '../../../session/history/chat.js';
import type { HistoryEntry } from '../../../session/history/history.js';
import { tryParseJson } from '../../../session/json.js';
import { HERMES, unwrap } from '../profile.js';

/** A row of Hermes' `messages` table, in the database or in an export. Columns come and go between versions. */
export type HermesMessage = Record<string, unknown>;

/** In the database, content that is a list is stored as JSON after this prefix. */
export const JSON_MARK = '\0json:';

export function entriesOf(message: HermesMessage): HistoryEntry[] {
  const { content } = message;
  const isList = typeof content === 'string' && content.startsWith(JSON_MARK);
  return chatEntries(
    isList ? { ...message, content: tryParseJson(content.slice(JSON_MARK.length)) } : message,
    HERMES.notice,
  ).map((entry) => (entry.type === 'call' ? { ...entry, ...unwrap(entry.tool, entry.args) } : entry));
}
