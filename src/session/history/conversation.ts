import { createReadStream } from 'node:fs';
import { Recent } from '../../bounded/recent.js';
import type { SessionDigest, ToolCall } from '../call.js';
import type { ToolSession } from '../session.js';
import { type HistoryEntry, intentAt, lastExchange, linkResults, type ResultEntry } from './history.js';

export type HostCall = Pick<ToolCall, 'tool' | 'args' | 'exitCode' | 'failed'> & { id: string };

/** Names the request whose reply made a call. It is the latest one unless the host says otherwise. */
interface FromRequest {
  request?: string | undefined;
}

/** More than a session remembers. */
const MAX_RESULTS = 1000;

/** The file is opened only if it is read. */
async function* contentOf(path: string): AsyncGenerator<Buffer> {
  yield* createReadStream(path);
}

/** The history as if `text` were the user's last message. What follows it in the user's role is the host's. */
function withRequest(history: HistoryEntry[], text: string): HistoryEntry[] {
  const at = history.findLastIndex((entry) => entry.type === 'user' && entry.text.includes(text));
  return [{ type: 'user', text }, ...history.slice(at + 1).filter(({ type }) => type !== 'user')];
}

/** A session in a host that shows each request before it is sent, and each call before and after it runs. */
export class Conversation {
  /** Each result as it was sent, by its id. A host may blank a result and keep its id. */
  private readonly sent = new Recent<string, { tool: string; text: string }>(MAX_RESULTS);
  private results: ResultEntry[] = [];
  private exchange: HistoryEntry[] = [];
  private request: string | undefined;
  private requests = 0;
  /** The latest request whose results the guard was given. */
  private recalled = 0;

  constructor(
    private readonly session: ToolSession,
    private readonly useIntent = true,
  ) {}

  get intent(): string | undefined {
    return this.useIntent ? intentAt(this.exchange) : undefined;
  }

  /** Takes a request's history. Forgets the results that it no longer holds, whatever removed them, and gives those. */
  observe(history: HistoryEntry[], request?: string, userText?: string): { id: string; tool: string }[] {
    this.requests++;
    this.request = request ?? String(this.requests);
    this.exchange = lastExchange(userText ? withRequest(history, userText) : history);
    this.results = linkResults(history).filter((entry) => entry.type === 'result');
    const present = new Map(this.results.slice(-MAX_RESULTS).map((result) => [result.id, result]));
    // A host may put text of its own around a result.
    const gone = [...this.sent].filter(([id, { text }]) => !present.get(id)?.text.includes(text));
    this.forget(gone.map(([id]) => id));
    // After a resume, the history holds results that this process never saw, and an undo may remove those too.
    for (const [id, result] of present) if (!this.sent.has(id)) this.sent.set(id, result);
    return gone.map(([id, { tool }]) => ({ id, tool }));
  }

  /** Takes what was said since the latest request. */
  noteMessages(...entries: HistoryEntry[]): void {
    this.exchange = lastExchange([...this.exchange, ...entries]);
  }

  /** Takes the text that the model gets for a call. */
  noteSent({ id, tool }: Pick<ToolCall, 'id' | 'tool'>, text: string): void {
    if (id) this.sent.set(id, { tool, text: text.trim() });
  }

  /** Forgets an earlier call with the id of a new one. Some servers give every call the same id. */
  freeId(id: string | undefined): void {
    if (id && this.sent.has(id)) this.forget([id]);
  }

  /** Why a call must not run, if so. */
  check(
    call: Pick<ToolCall, 'tool' | 'args' | 'id'> & FromRequest,
    folder: string,
    remote?: boolean,
  ): string | undefined {
    this.freeId(call.id);
    if (!this.session.hasRecalled || this.recalled < this.requests) {
      const calls = this.results
        .filter(({ tool }) => tool)
        .map(({ id, tool, args, text }) => ({ id, tool, args, result: text }));
      this.session.recall(calls, folder, remote);
    }
    this.recalled = this.requests;
    return this.session.check({ ...call, folder, remote, request: (call.request ?? this.request) || undefined });
  }

  async compact({ request = this.request, ...call }: ToolCall & FromRequest): Promise<SessionDigest> {
    // A fork of the conversation makes requests that are not observed, so what its model can see is not known.
    const dedupe = call.dedupe !== false && request !== undefined && request === this.request;
    const digest = await this.session.compact({ ...call, intent: call.intent ?? this.intent, dedupe });
    this.noteSent(call, digest.text);
    return digest;
  }

  /** What the model should get in place of a result, if anything. */
  async shorten(call: HostCall, result: string): Promise<string | undefined> {
    const { text } = await this.compact({ ...call, result });
    return text === result ? undefined : text;
  }

  /** The same for a result that the host has cut, from the file in which it saved the whole. */
  async shortenSaved(call: HostCall, saved: string): Promise<string | undefined> {
    const { text, mode } = await this.compact({ ...call, result: contentOf(saved), saved });
    if (mode !== 'unchanged') return text;
    // The model has only the host's cut of this output, which no stub may stand for.
    this.forget([call.id]);
    return undefined;
  }

  private forget(ids: string[]): void {
    if (ids.length > 0) this.session.forget(ids);
    for (const id of ids) this.sent.delete(id);
  }
}
