import { createReadStream } from 'node:fs';
import { Recent } from '../../bounded/recent.js';
import type { SessionDigest, TextCall, ToolCall } from '../call.js';
import type { ToolSession } from '../session.js';
import { type HistoryEntry, intentAt, lastExchange, linkResults, type ResultEntry } from './history.js';
import {
  hashOfResult,
  limitOf,
  notPruned,
  type PrunedRequest,
  type PruningOptions,
  type RequestSize,
  walkHistory,
} from './pruning.js';

export type HostCall = Pick<TextCall, 'tool' | 'args' | 'exitCode' | 'failed' | 'mayLackEnd'> & { id: string };

/** The request whose reply made a call. The default is the latest request. */
interface RequestId {
  request?: string | undefined;
}

export interface PruneOptions extends PruningOptions, RequestId {
  /** The user's own message, in a host that also writes in the user's role. */
  userText?: string | undefined;
}

type ForgottenCall = Pick<HostCall, 'id' | 'tool'>;

/** More results than a session remembers. */
const MAX_RESULTS = 1000;

/** The file is opened only if it is read. */
async function* streamFile(path: string): AsyncGenerator<Buffer> {
  yield* createReadStream(path);
}

/**
 * The history from the user's message `text` on. Later messages in the user's role are the host's, and are left out.
 */
function withUserRequest(history: HistoryEntry[], text: string): HistoryEntry[] {
  const at = history.findLastIndex((entry) => entry.type === 'user' && entry.text.includes(text));
  return [{ type: 'user', text }, ...history.slice(at + 1).filter(({ type }) => type !== 'user')];
}

/**
 * Keeps a session in step with a host that shows Weir each request before it is sent, and each call before and after it
 * runs.
 */
export class Conversation {
  /** Each result as it was sent, by its id. A host may blank a result and keep its id. */
  private readonly sent = new Recent<string, { tool: string; text: string }>(MAX_RESULTS);
  /** The results of the latest request, each with its record if it is pruned. */
  private results: (ResultEntry & { record: string | undefined })[] = [];
  private historyLength = 0;
  /** The user's latest request and the model's latest text, from which the intent is made. */
  private exchange: HistoryEntry[] = [];
  private request: string | undefined;
  private requestCount = 0;
  /** The number of the latest request whose results the guard was given. */
  private recalledRequest = 0;

  constructor(
    private readonly session: ToolSession,
    private readonly useIntent = true,
  ) {}

  get intent(): string | undefined {
    return this.useIntent ? intentAt(this.exchange) : undefined;
  }

  /** Takes a request's history. Forgets and returns the results that are no longer in it, whatever removed them. */
  observe(history: HistoryEntry[], request?: string, userText?: string): ForgottenCall[] {
    return this.follow(history, new Map(), { request, userText });
  }

  /** Takes the model's window in tokens, if the host knows it. */
  setWindow(window: number | undefined): void {
    if (window && window > 0) this.session.setWindow(window);
  }

  /** Like `observe`, and says which results the host should replace with records. After a fault, that is none. */
  prune(history: HistoryEntry[], options: PruneOptions = {}): PrunedRequest & { forgotten: ForgottenCall[] } {
    this.setWindow(options.window);
    // A history that has shrunk was compacted or undone, and the usage may be from before that.
    const usage = history.length < this.historyLength ? undefined : options.usage;
    const pruned = this.attemptPruning(options, () =>
      walkHistory(this.session.setup, history, { ...options, usage }).finish((record) => this.session.audit(record)),
    );
    return { ...pruned, forgotten: this.follow(history, pruned.records, options) };
  }

  /**
   * For a request beside the conversation, such as a host's for a summary, which may hold any part of the history.
   * Gives the latest request's records, and more only if the part would not fit. Nothing is observed or remembered.
   */
  prunePart(history: HistoryEntry[], size: Omit<RequestSize, 'usage'> = {}): PrunedRequest {
    const hashes = new Set(this.results.filter(({ record }) => record).map(hashOfResult));
    return this.attemptPruning(size, () => walkHistory(this.session.setup, history, size).finishPart(hashes));
  }

  private attemptPruning(size: RequestSize, work: () => PrunedRequest): PrunedRequest {
    try {
      return limitOf(this.session.setup, size) === Infinity ? notPruned() : work();
    } catch (error) {
      this.session.setup.logFault('a request was not pruned', error);
      return notPruned();
    }
  }

  private follow(
    history: HistoryEntry[],
    records: Map<number, string>,
    { request, userText }: PruneOptions,
  ): ForgottenCall[] {
    this.historyLength = history.length;
    this.requestCount++;
    this.request = request ?? String(this.requestCount);
    this.exchange = lastExchange(userText ? withUserRequest(history, userText) : history);
    this.results = linkResults(history).flatMap((entry, at) =>
      entry.type === 'result' ? { ...entry, record: records.get(at) } : [],
    );
    const present = new Map(
      this.results.slice(-MAX_RESULTS).map(({ id, tool, text, record }) => [id, { tool, text: record ?? text }]),
    );
    // A host may put text of its own around a result.
    const gone = [...this.sent].filter(([id, { text }]) => !present.get(id)?.text.includes(text));
    this.forget(gone.map(([id]) => id));
    // A result may be pruned before this conversation has seen it whole.
    const unseen = this.results.filter(
      ({ id, record }) => record && present.get(id)?.text === record && !this.sent.has(id),
    );
    this.forget(unseen.map(({ id }) => id));
    // After a resume, the history holds results that this process never saw, and an undo may remove those too.
    for (const [id, result] of present) if (!this.sent.has(id)) this.sent.set(id, result);
    return gone.map(([id, { tool }]) => ({ id, tool }));
  }

  /** Records messages that came after the latest request. */
  noteMessages(...entries: HistoryEntry[]): void {
    this.exchange = lastExchange([...this.exchange, ...entries]);
  }

  /** Records the text that the model gets for a call. */
  noteSent({ id, tool }: Pick<ToolCall, 'id' | 'tool'>, text: string): void {
    if (id) this.sent.set(id, { tool, text: text.trim() });
  }

  /** Forgets an earlier call with the id of a new one. Some servers give every call the same id. */
  freeId(id: string | undefined): void {
    if (id && this.sent.has(id)) this.forget([id]);
  }

  /** Returns the refusal for a call that must not run. */
  check(
    call: Pick<ToolCall, 'tool' | 'args' | 'id'> & RequestId,
    folder: string,
    remote?: boolean,
  ): string | undefined {
    this.freeId(call.id);
    if (!this.session.hasRecalled || this.recalledRequest < this.requestCount) {
      const calls = this.results
        .filter(({ tool }) => tool)
        .map(({ id, tool, args, text, record }) => ({ id, tool, args, result: text, record }));
      this.session.recall(calls, folder, remote);
    }
    this.recalledRequest = this.requestCount;
    return this.session.check({ ...call, folder, remote, request: (call.request ?? this.request) || undefined });
  }

  async compact({ request = this.request, ...call }: ToolCall & RequestId): Promise<SessionDigest> {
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

  /** Like `shorten`, for a result that the host has cut. It reads the file in which the host saved the whole. */
  async shortenSaved(call: HostCall, saved: string): Promise<string | undefined> {
    const { text, mode } = await this.compact({ ...call, result: streamFile(saved), saved });
    if (mode !== 'unchanged') return text;
    // The model has only the host's cut of this output, so no later stub may refer to it.
    this.forget([call.id]);
    return undefined;
  }

  private forget(ids: string[]): void {
    if (ids.length > 0) this.session.forget(ids);
    for (const id of ids) this.sent.delete(id);
  }
}
