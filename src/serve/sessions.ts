import { type SessionOptions, type Setup, setUp } from '../session/options.js';
import { GENERIC, type Profile } from '../session/profile.js';
import { Recent } from '../bounded/recent.js';
import { Savings } from '../session/audit/savings.js';
import { ToolSession } from '../session/session.js';
import { ObservedConversation } from './observed.js';

/** One more drops the session that was used longest ago, whose next repeat is then a digest again. */
const MAX_SESSIONS = 1000;
/** Once sessions remember this many results and polls together, those that were used longer ago forget theirs. */
const MAX_RESULTS = 3000;
/** Once histories have this many characters together, those that were observed longer ago are dropped. */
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
  /** How many results each session held after its last call, the oldest first, and their sum. */
  private readonly held = new Map<string, number>();
  private results = 0;

  constructor(options: SessionOptions, profile: Profile = GENERIC) {
    super(MAX_SESSIONS);
    this.setup = setUp(profile, options);
  }

  /** A session begins with its first use. */
  use(name: string): ToolSession {
    const entry = this.get(name) ?? this.begin(name);
    this.set(name, entry);
    return entry.session;
  }

  /** A conversation begins with its first message. */
  useConversation(name: string): ObservedConversation {
    const session = this.use(name);
    return (this.get(name)!.conversation ??= new ObservedConversation(session, this.setup.profile.notice));
  }

  /** Counts a history that has changed, and makes room for it. */
  countHistory(name: string): void {
    const changed = this.get(name)!;
    changed.historyChars = changed.conversation!.chars;
    let chars = 0;
    for (const entry of [...this.values()].reverse()) {
      chars += entry.historyChars ?? 0;
      if (chars > MAX_HISTORY_CHARS && entry !== changed) [entry.conversation, entry.historyChars] = [undefined, 0];
    }
  }

  private begin(name: string): ServedSession {
    const savings = new Savings();
    const session: ToolSession = new ToolSession(this.setup, (record) => {
      for (const sum of [savings, this.savings]) sum.add(record);
      this.count(name, session.resultCount);
      for (const oldest of this.held.keys()) {
        if (this.results <= MAX_RESULTS || oldest === name) break;
        this.get(oldest)?.session.forget();
        this.count(oldest, 0);
      }
    });
    return { session, savings };
  }

  private count(name: string, results: number): void {
    this.results += results - (this.held.get(name) ?? 0);
    this.held.delete(name);
    if (results > 0) this.held.set(name, results);
  }
}
