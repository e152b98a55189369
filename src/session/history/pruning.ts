// Replaces the oldest results of a history with records, in batches, when a request nears the host's limit.
//
// Every request walks its history from the start, and applies the batch of each earlier request. So an undo, a fork and
// a resume need no special care. With `keep`, a batch is stored under a hash of the history before it. Without `keep`,
// it is worked out again, which is why only the estimate of size counts there.
import { oneLineLabel } from '../../digest/markers.js';
import { findReference } from '../../digest/parse-markers.js';
import { type AuditRecord, batchRecord } from '../audit/audit.js';
import { MAX_ID_CHARS } from '../cut.js';
import { isRefusal } from '../guard/messages.js';
import { hashOf } from '../hash.js';
import { BatchStore, type HashedResult } from './batches.js';
import { chooseBatch, type PrunableResult } from './choice.js';
import { type HistoryEntry, linkResults, type ResultEntry } from './history.js';
import type { PruningSetup } from './records.js';

/** What a host knows of a request's size. */
export interface RequestSize {
  /** The size in tokens at which the host would compact. Without it, only the `window` setting leads to pruning. */
  limit?: number | undefined;
  /** The model's whole context in tokens, from which the default budget follows. */
  window?: number | undefined;
  /** The tokens that the server reported, cached ones included, for the prompt that the history's last reply answered. */
  usage?: number | undefined;
  /** How much of the prompt is not in the history, such as the definitions of tools. */
  otherChars?: number | undefined;
}

export interface PruningOptions extends RequestSize {
  /** Set by a host that has no guard, but stops a write to a file whose read was pruned. */
  checksWrites?: boolean | undefined;
  /** Set where no guard checks even the host's own tools. */
  lacksGuard?: boolean | undefined;
}

export interface PrunedRequest {
  /** The text that takes the place of each pruned result, by its position in the history. */
  records: Map<number, string>;
  /** Whether this request prunes more than the one before it. */
  isNewBatch: boolean;
  /** The files that the pruned results read, as their calls named them. */
  paths: string[];
  /** The size of the pruned request. */
  tokens: number;
  /** Whether that is within the limit. It is false if no limit is known, or pruning is off. */
  fits: boolean;
}

interface WalkedResult extends HashedResult, PrunableResult {
  at: number;
  bytes: number;
  /** The result that holds this one's text: itself, or the one that a stub refers to. */
  source?: WalkedResult | undefined;
  record?: string | undefined;
}

/** The rest of a window is for the model's reply. */
export const WINDOW_SHARE = 0.9;
/** Some hosts compact before Weir sees the next request, so the rest of their limit is for that request's results. */
const LIMIT_SHARE = 0.85;
/** The cautious estimate. It counts bytes, since a character outside ASCII is often a token of its own. */
const BYTES_PER_TOKEN = 3;
/** Usage that would mean more bytes than this in a token is of another prompt, or of one that the server cut. */
const MAX_BYTES_PER_TOKEN = 5;
/** For the role and the ids of an entry. */
const ENTRY_BYTES = 12;
/** For this many requests after a refusal, the reads of the file that it names stay. */
const REFUSAL_REQUESTS = 12;
const REFUSAL_CHARS = 2000;

export const argumentText = (args: unknown): string => (typeof args === 'string' ? args : (JSON.stringify(args) ?? ''));
const baseName = (path: string): string => path.split(/[/\\]/).at(-1)!;

export const hashOfResult = ({ id, tool, args, text, textHash, failed, exitCode, isPrivate }: ResultEntry): string =>
  hashOf(JSON.stringify([id, tool, args, failed, exitCode, isPrivate, textHash ?? hashOf(text)]));

export const notPruned = (): PrunedRequest => ({
  records: new Map(),
  isNewBatch: false,
  paths: [],
  tokens: 0,
  fits: false,
});

/** The host's limit, lowered by the `window` setting. It is Infinity if nothing is to be pruned. */
export function limitOf({ enabled, prune, window = Infinity }: PruningSetup, { limit }: RequestSize): number {
  return enabled && prune ? Math.min(limit && limit > 0 ? limit : Infinity, window * WINDOW_SHARE) : Infinity;
}

/** One pass over a history. Give it each entry in order, with its results linked, and then call `finish`. */
export class PruningWalk {
  /** The `name` of the request that the last reply answered. */
  answeredName: string | undefined;
  /** A hash of the calls, results and replies so far. Other text is left out, since hosts add to it and take it back. */
  private key = '';
  private readonly results: WalkedResult[] = [];
  private readonly store: BatchStore;
  private readonly limit: number;
  private readonly threshold: number;
  private readonly byName = new Map<string, WalkedResult>();
  private readonly refusals: { request: number; text: string }[] = [];
  private position = 0;
  private request = 0;
  private bytes: number;
  private answeredBytes: number | undefined;

  constructor(
    private readonly setup: PruningSetup,
    private readonly options: PruningOptions,
  ) {
    this.store = BatchStore.of(setup);
    this.limit = limitOf(setup, options);
    this.threshold = limitOf(setup, { limit: (options.limit ?? 0) * LIMIT_SHARE });
    this.bytes = options.otherChars ?? 0;
  }

  /** Tells the request so far from any other, even in a conversation that has no results yet. */
  get name(): string {
    return `${this.key} ${this.bytes}`;
  }

  /** Returns the positions of the results that were pruned for the request which this entry answers, if it is a reply. */
  add(entry: HistoryEntry): number[] {
    const batch = entry.type === 'model' ? this.passRequest() : [];
    const text = entry.type === 'call' ? argumentText(entry.args) : entry.text;
    const bytes = Buffer.byteLength(text);
    if (entry.type === 'result') this.addResult(entry, bytes);
    // The middleware's refusal is at the end of a reply.
    const end = entry.type === 'call' ? '' : text.slice(-REFUSAL_CHARS);
    if (isRefusal(end)) this.refusals.push({ request: this.request, text: end });
    this.bytes += bytes + ENTRY_BYTES;
    this.position++;
    return batch.map((index) => this.results[index]!.at);
  }

  /** Prunes for the request that the history ends in. `audit` is told of a new batch. */
  finish(audit: (record: AuditRecord) => void, usage = this.options.usage): PrunedRequest {
    const tokens = this.sizer(usage);
    // A request that is sent again keeps its batch.
    let batch = this.apply(this.store.find(this.key) ?? []);
    if (batch.length === 0) batch = this.makeBatch(tokens(), audit);
    this.store.remember(this.key, batch);
    return this.describe(tokens(), batch.length > 0);
  }

  /** For a request beside the conversation: prunes the results with these hashes, and more until it fits. */
  finishPart(hashes: ReadonlySet<string>): PrunedRequest {
    this.apply([...this.results.keys()].filter((index) => hashes.has(this.results[index]!.hash)));
    const tokens = this.sizer(undefined);
    // The model has answered every result of such a request, so none of them is among the latest.
    this.request = Infinity;
    for (let isPruning = true; isPruning && tokens() > this.limit;)
      isPruning = this.apply(this.choose(tokens())).length > 0;
    return this.describe(tokens(), false);
  }

  private makeBatch(tokens: number, audit: (record: AuditRecord) => void): number[] {
    const started = performance.now();
    const batch = this.apply(this.choose(tokens));
    if (batch.length === 0) return batch;
    this.store.save(this.key, batch);
    const charsOf = (part: 'text' | 'record'): number =>
      batch.reduce((sum, index) => sum + this.results[index]![part]!.length, 0);
    audit(batchRecord(batch.length, charsOf('text'), charsOf('record'), started));
    return batch;
  }

  private addResult(entry: ResultEntry, bytes: number): void {
    const hash = hashOfResult(entry);
    const reference = findReference(entry.text);
    const target = reference && this.byName.get(reference.name);
    const { type, id, tool, args, text, failed, exitCode, isPinned, isPrivate } = entry;
    const result: WalkedResult = {
      // Adding fields to a spread copy is several times slower, and every request does this for every result.
      type,
      id,
      tool,
      args,
      text,
      failed,
      exitCode,
      isPinned,
      isPrivate,
      record: undefined,
      hash,
      at: this.position,
      index: this.results.length,
      request: this.request,
      bytes,
      tokens: bytes / BYTES_PER_TOKEN,
      dependents: [],
      source: reference?.isStub ? (target?.source ?? target) : undefined,
    };
    target?.dependents.push(result);
    this.results.push(result);
    this.byName.set(oneLineLabel(entry.id, MAX_ID_CHARS), result);
    this.key = hashOf(this.key + hash);
  }

  /** Applies the batch of the request that the next entry answers. */
  private passRequest(): number[] {
    const batch = this.store.find(this.key) ?? (this.setup.copyFolder ? [] : this.choose(this.sizer(undefined)()));
    this.store.remember(this.key, batch);
    const pruned = this.apply(batch);
    [this.answeredName, this.answeredBytes] = [this.name, this.bytes];
    this.key = hashOf(this.key);
    this.request++;
    return pruned;
  }

  /** Returns a function that gives the request's size in tokens, as pruning changes it. */
  private sizer(usage: number | undefined): () => number {
    const { answeredBytes } = this;
    if (!usage || !answeredBytes || !this.setup.copyFolder || answeredBytes / usage > MAX_BYTES_PER_TOKEN)
      return () => this.bytes / BYTES_PER_TOKEN;
    const before = this.bytes;
    const tokens = usage + (before - answeredBytes) / BYTES_PER_TOKEN;
    // What is pruned may have had fewer tokens than the estimate says, so it counts by the prompt's own average.
    return () => tokens - (before - this.bytes) / Math.max(BYTES_PER_TOKEN, before / tokens);
  }

  private choose(tokens: number): number[] {
    if (tokens <= this.threshold) return [];
    const present = this.results.filter(({ record }) => record === undefined);
    const mayPrune = (result: WalkedResult): boolean =>
      this.mayPrune(result) && !this.risksOverwrite(result) && !this.wasAskedFor(result);
    return chooseBatch(present, { tokens, threshold: this.threshold, request: this.request }, mayPrune);
  }

  private mayPrune(result: WalkedResult): boolean {
    return !result.isPinned && result.tool !== '' && this.store.factsOf(result).mayPrune;
  }

  /** Whether nothing would stop the model from writing, from memory, a file that this result read. */
  private risksOverwrite(result: WalkedResult): boolean {
    const { checksWrites, lacksGuard } = this.options;
    const { paths, needsWriteCheck } = this.store.factsOf(result);
    return !checksWrites && (lacksGuard ? paths.length > 0 : needsWriteCheck);
  }

  private wasAskedFor(result: WalkedResult): boolean {
    return this.refusals.some(
      ({ request, text }) =>
        request <= result.request &&
        this.request - request <= REFUSAL_REQUESTS &&
        this.store.factsOf(result).paths.some((path) => text.includes(baseName(path))),
    );
  }

  /** Returns the results that were pruned. One whose text cannot be saved stays, and so does what it refers to. */
  private apply(batch: number[]): number[] {
    const pruned: number[] = [];
    for (const index of batch.toSorted((a, b) => b - a)) {
      const result = this.results[index];
      if (!result || result.record !== undefined || !this.mayPrune(result)) continue;
      if (result.dependents.some((dependent) => this.results[dependent.index]!.record === undefined)) continue;
      result.record = this.store.recordOf(result, result.source ?? result);
      if (result.record === undefined) continue;
      this.bytes += Buffer.byteLength(result.record) - result.bytes;
      pruned.push(index);
    }
    return pruned;
  }

  private describe(tokens: number, isNewBatch: boolean): PrunedRequest {
    const pruned = this.results.filter(({ record }) => record !== undefined);
    return {
      records: new Map(pruned.map(({ at, record }) => [at, record!])),
      isNewBatch,
      paths: [...new Set(pruned.flatMap((result) => this.store.factsOf(result).paths))],
      tokens: Math.ceil(tokens),
      fits: tokens <= this.limit,
    };
  }
}

/** A walk that has been given the whole of a history. */
export function walkHistory(setup: PruningSetup, history: HistoryEntry[], options: PruningOptions): PruningWalk {
  const walk = new PruningWalk(setup, options);
  for (const entry of linkResults(history)) walk.add(entry);
  return walk;
}
