import { type SessionOptions, type Setup, setUp } from '../session/options.js';
import { GENERIC, type Profile } from '../session/profile.js';
import { Recent } from '../bounded/recent.js';
import { Savings } from '../session/audit/savings.js';
import { ToolSession } from '../session/session.js';
import { ObservedConversation } from './observed.js';

/** Past this limit the least recently used session is dropped. Its next repeat is then a digest again, not a stub. */
const MAX_SESSIONS = 1000;
/** When all sessions together remember this many results and polls, the least recently used forget theirs. */
const MAX_RESULTS = 3000;
/** When all histories together have this many characters, those of the least recently used sessions are dropped. */
const MAX_HISTORY_CHARS = 32e6;

interface ServedSession {
  session: ToolSession;
  savings: Savings;
  /** Set while the host shows the session its messages. */
  conversation?: ObservedConversation | undefined;
  historyChars?: number;
}

/** The sessions of one host, by name. */
export class Sessions extends Recent<string, ServedSession> {
  readonly savings = new Savings();
  readonly setup: Setup;
  /** How many results each session held after its last call, the least recently used first. */
  private readonly resultCounts = new Map<string, number>();
  private totalResults = 0;

  constructor(options: SessionOptions, profile: Profile = GENERIC) {
    super(MAX_SESSIONS);
    this.setup = setUp(profile, options);
  }

  /** Returns the named session, and creates it on first use. */
  use(name: string): ToolSession {
    const entry = this.get(name) ?? this.create(name);
    this.set(name, entry);
    return entry.session;
  }

  /** Returns the named session's conversation, and creates it on first use. */
  useConversation(name: string): ObservedConversation {
    const session = this.use(name);
    return (this.get(name)!.conversation ??= new ObservedConversation(session, this.setup.profile.notice));
  }

  /** Measures a history that has changed, and drops other histories to stay within the limit. */
  countHistory(name: string): void {
    const changed = this.get(name)!;
    changed.historyChars = changed.conversation!.chars;
    let chars = 0;
    for (const entry of [...this.values()].reverse()) {
      chars += entry.historyChars ?? 0;
      if (chars > MAX_HISTORY_CHARS && entry !== changed) [entry.conversation, entry.historyChars] = [undefined, 0];
    }
  }

  private create(name: string): ServedSession {
    const savings = new Savings();
    const session: ToolSession = new ToolSession(this.setup, (record) => {
      for (const sum of [savings, this.savings]) sum.add(record);
      this.setResultCount(name, session.resultCount);
      for (const oldest of this.resultCounts.keys()) {
        if (this.totalResults <= MAX_RESULTS || oldest === name) break;
        this.get(oldest)?.session.forget();
        this.setResultCount(oldest, 0);
      }
    });
    return { session, savings };
  }

  private setResultCount(name: string, count: number): void {
    this.totalResults += count - (this.resultCounts.get(name) ?? 0);
    this.resultCounts.delete(name);
    if (count > 0) this.resultCounts.set(name, count);
  }
}
