import { chatEntries } from '../session/history/chat.js';
import { Conversation } from '../session/history/conversation.js';
import type { HistoryEntry } from '../session/history/history.js';
import type { ToolSession } from '../session/session.js';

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
    const history = this.messages.flatMap(({ entries }) => entries);
    return this.observe(history, request, this.notice?.test(userText) ? undefined : userText);
  }
}
