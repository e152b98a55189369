import { chatEntries, historyOf, recordsByMessage } from '../session/history/chat.js';
import { Conversation, type PruneOptions } from '../session/history/conversation.js';
import type { HistoryEntry } from '../session/history/history.js';
import type { PrunedRequest, RequestSize } from '../session/history/pruning.js';
import type { ToolSession } from '../session/session.js';

function byMessage({ records, isNewBatch, ...rest }: PrunedRequest, messages: HistoryEntry[][]): object {
  return {
    records: [...recordsByMessage(records, messages)].map(([index, text]) => ({ index, text })),
    newBatch: isNewBatch,
    ...rest,
  };
}

/** A conversation, with the messages of its latest request, so that a host need send only those that are new. */
export class ObservedConversation extends Conversation {
  private readonly messages: { entries: HistoryEntry[]; chars: number }[] = [];

  constructor(
    session: ToolSession,
    private readonly notice: RegExp | undefined,
  ) {
    super(session);
    // The results that the session remembers may no longer be in the history.
    session.forget();
  }

  get chars(): number {
    return this.messages.reduce((sum, { chars }) => sum + chars, 0);
  }

  /**
   * Replaces the messages from position `from` on. Returns false, and changes nothing, if fewer than `from` are held.
   */
  receive(from: number, messages: Record<string, unknown>[]): boolean {
    if (from > this.messages.length) return false;
    this.messages.length = from;
    for (const message of messages) {
      const entries = chatEntries(message, this.notice);
      this.messages.push({ entries, chars: JSON.stringify(entries).length });
    }
    return true;
  }

  observeReceived(request: string | undefined, userText = ''): { id: string; tool: string }[] {
    return this.observe(
      this.messages.flatMap(({ entries }) => entries),
      request,
      this.ownText(userText),
    );
  }

  /** Gives each record with the position of its message. */
  pruneReceived({ userText = '', ...options }: PruneOptions, isPrivate: boolean | undefined): object {
    const messages = this.messages.map(({ entries }) => entries);
    const pruned = this.prune(historyOf(messages, isPrivate), { ...options, userText: this.ownText(userText) });
    return byMessage(pruned, messages);
  }

  /** Like `prunePart`. The messages that are held stay as they are. */
  pruneMessages(given: Record<string, unknown>[], size: RequestSize, isPrivate: boolean | undefined): object {
    const messages = given.map((message) => chatEntries(message, this.notice));
    return byMessage(this.prunePart(historyOf(messages, isPrivate), size), messages);
  }

  private ownText(userText: string): string | undefined {
    return this.notice?.test(userText) ? undefined : userText;
  }
}
