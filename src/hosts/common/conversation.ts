import { createReadStream } from 'node:fs';
import { Recent } from '../../bounded/recent.js';
import type { ToolCall } from '../../session/call.js';
import type { PastCall } from '../../session/guard/guard.js';
import type { Setup } from '../../session/options.js';
import { ToolSession } from '../../session/session.js';
import { intentOf } from './intent.js';

/** What a request to the model holds. */
export interface Context {
  /** The user's latest message. */
  request: string;
  results: (PastCall & { id: string })[];
}

export type PluginSetup = Setup & { useIntent: boolean };

export type Call = Pick<ToolCall, 'tool' | 'args' | 'exitCode' | 'failed'> & { id: string };

/** More than a session remembers. */
const MAX_RESULTS = 1000;

/** The file is opened only if it is read. */
async function* contentOf(path: string): AsyncGenerator<Buffer> {
  yield* createReadStream(path);
}

/** A session in a host that shows each request before it is sent, and each call before and after it runs. */
export class Conversation {
  /** What the model said last. */
  words = '';
  private readonly session: ToolSession;
  /** Each result as it was sent. A host may blank a result and keep its id. */
  private readonly sent = new Recent<string, string>(MAX_RESULTS);
  private context: Context | undefined;
  private requests = 0;
  /** The latest request whose results the guard was given. */
  private recalled = 0;

  constructor(private readonly setup: PluginSetup) {
    this.session = new ToolSession(setup);
  }

  /** Forgets the results that a request no longer holds, whatever removed them. */
  observe(context: Context): void {
    if (context.request !== this.context?.request) this.words = '';
    this.context = context;
    this.requests++;
    const present = new Map(context.results.map(({ id, result }) => [id, result]));
    this.forget([...this.sent].filter(([id, text]) => !present.get(id)?.includes(text)).map(([id]) => id));
    // After a resume, the history holds results that this process never saw, and an undo may remove those too.
    for (const [id, result] of present) if (!this.sent.has(id)) this.sent.set(id, result);
  }

  /** Why a call must not run, if so. */
  check(call: Call, folder: string): string | undefined {
    // Some servers give every call the same id.
    if (this.sent.has(call.id)) this.forget([call.id]);
    if (!this.session.hasRecalled || this.recalled < this.requests)
      this.session.recall(this.context?.results ?? [], folder);
    this.recalled = this.requests;
    return this.session.check({ ...call, folder, request: this.context && String(this.requests) });
  }

  /** What the model should get in place of a result, if anything. */
  shorten(call: Call, result: string): Promise<string | undefined> {
    return this.compact({ ...call, result }, result);
  }

  /** The same for a result that the host has cut, from the file in which it saved the whole. */
  shortenSaved(call: Call, cut: string, saved: string): Promise<string | undefined> {
    return this.compact({ ...call, result: contentOf(saved), saved }, cut);
  }

  private async compact(call: ToolCall & Call, original: string): Promise<string | undefined> {
    const intent = this.setup.useIntent ? intentOf(this.context?.request ?? '', this.words) : undefined;
    const { text, mode } = await this.session.compact({ ...call, intent, dedupe: this.context !== undefined });
    const isKept = call.saved ? mode === 'unchanged' : text === original;
    this.sent.set(call.id, (isKept ? original : text).trim());
    // The model has only the host's cut of this output, which no stub may stand for.
    if (isKept && call.saved) this.forget([call.id]);
    return isKept ? undefined : text;
  }

  private forget(ids: string[]): void {
    if (ids.length > 0) this.session.forget(ids);
    for (const id of ids) this.sent.delete(id);
  }
}
