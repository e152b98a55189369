import { type SessionOptions, type Setup, setUp } from '../session/options.js';
import { GENERIC, type Profile } from '../session/profile.js';
import { Recent } from '../bounded/recent.js';
import { Savings } from '../session/audit/savings.js';
import { ToolSession } from '../session/session.js';

/** One more drops the session that was used longest ago, whose next repeat is then a digest again. */
const MAX_SESSIONS = 1000;
/** Once sessions remember this many results and polls together, those that were used longer ago forget theirs. */
const MAX_RESULTS = 3000;

/** The sessions of one host, by name. */
export class Sessions extends Recent<string, { session: ToolSession; savings: Savings }> {
  readonly savings = new Savings();
  readonly setup: Setup;

  constructor(options: SessionOptions, profile: Profile = GENERIC) {
    super(MAX_SESSIONS);
    this.setup = setUp(profile, options);
  }

  /** A session begins with its first use. */
  use(name: string): ToolSession {
    const entry = this.get(name) ?? this.begin();
    this.set(name, entry);
    let results = 0;
    for (const { session } of [...this.values()].reverse()) {
      if (results >= MAX_RESULTS && session.results > 0) session.forget();
      results += session.results;
    }
    return entry.session;
  }

  private begin(): { session: ToolSession; savings: Savings } {
    const savings = new Savings();
    const session = new ToolSession(this.setup, (record) => [savings, this.savings].forEach((sum) => sum.add(record)));
    return { session, savings };
  }
}
