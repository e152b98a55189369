// The library's session, which can also prune messages of the chat-completions API.
import { type SessionDigest, type ToolCall, ToolSession } from '../session.js';
import { chatEntries, historyOf, recordsByMessage } from './chat.js';
import { Conversation } from './conversation.js';
import type { PrunedRequest, PruningOptions } from './pruning.js';

type RequestFacts = Pick<PruningOptions, 'usage' | 'otherChars' | 'checksWrites'> & Pick<ToolCall, 'private'>;

export interface PrunedMessages<Message> extends Omit<PrunedRequest, 'records'> {
  /** The messages to send. A pruned one is a copy, with its record as `content`. */
  messages: Message[];
}

/** One model's context: what it has been shown, and what it should be shown next. */
export interface Session {
  /** Gives what should enter the context. On any fault in Weir, that is the result as it came. */
  compact(call: ToolCall): Promise<SessionDigest>;
  /** Drops these calls, or all, because their results have left the context. */
  forget(ids?: Iterable<string>): void;
  /** Takes the whole history before each request. Near the end of `window`, the oldest results become records. */
  prune<Message extends object>(messages: readonly Message[], facts?: RequestFacts): PrunedMessages<Message>;
}

export class LibrarySession extends ToolSession implements Session {
  private conversation: Conversation | undefined;

  prune<Message extends object>(given: readonly Message[], facts: RequestFacts = {}): PrunedMessages<Message> {
    this.conversation ??= new Conversation(this);
    const entries = given.map((message) => chatEntries(Object(message), this.setup.profile.notice));
    const { usage, otherChars, checksWrites } = facts;
    const pruned = this.conversation.prune(historyOf(entries, facts.private), {
      usage,
      otherChars,
      checksWrites,
      lacksGuard: true,
    });
    const records = recordsByMessage(pruned.records, entries);
    const messages = given.map((message, at) => (records.has(at) ? { ...message, content: records.get(at) } : message));
    const { isNewBatch, paths, tokens, fits } = pruned;
    return { messages, isNewBatch, paths, tokens, fits };
  }
}
