// Remembers what was pruned, for all of a host's conversations, within fixed limits on memory.
import { Recent } from '../../bounded/recent.js';
import { tryParseJson } from '../json.js';
import type { ResultEntry } from './history.js';
import { type PruningSetup, RecordWriter, type ResultFacts, type WrittenRecord } from './records.js';

/** A result, with a hash of all that its record is made from. */
export interface HashedResult extends ResultEntry {
  hash: string;
}

/** Whatever is dropped past these limits is read from `keep`, or worked out, again. */
const MAX_REQUESTS = 20_000;
const MAX_RESULTS = 10_000;

const STORES = new WeakMap<PruningSetup, BatchStore>();

/** A batch is the results that were pruned before one request, by their number among the history's results. */
export class BatchStore {
  /** By the key of a request. It is empty for a request that had no batch. */
  private readonly batches = new Recent<string, number[]>(MAX_REQUESTS);
  private readonly facts = new Recent<string, ResultFacts>(MAX_RESULTS);
  private readonly records = new Recent<string, WrittenRecord>(MAX_RESULTS);
  private readonly writer: RecordWriter;

  private constructor(private readonly setup: PruningSetup) {
    this.writer = new RecordWriter(setup);
  }

  static of(setup: PruningSetup): BatchStore {
    if (!STORES.has(setup)) STORES.set(setup, new BatchStore(setup));
    return STORES.get(setup)!;
  }

  /** Undefined for a request that this process has not seen, and that has no batch in `keep`. */
  find(key: string): number[] | undefined {
    const batch = this.batches.get(key) ?? tryParseJson(this.setup.copyFolder?.readNote(key));
    return Array.isArray(batch) && batch.every(Number.isInteger) ? batch : undefined;
  }

  remember(key: string, batch: number[]): void {
    this.batches.set(key, batch);
  }

  /** Stores a new batch for later processes. */
  save(key: string, batch: number[]): void {
    this.setup.copyFolder?.saveNote(key, JSON.stringify(batch));
  }

  factsOf(result: HashedResult): ResultFacts {
    const facts = this.facts.get(result.hash) ?? this.writer.factsOf(result);
    this.facts.set(result.hash, facts);
    return facts;
  }

  /** A copy that has been removed is saved again. Its name is its hash, so the record stays the same. */
  recordOf(result: HashedResult, source: HashedResult): string | undefined {
    const key = result.hash + source.hash;
    const known = this.records.get(key);
    const hasLostCopy = known?.ownCopy && !this.setup.copyFolder!.renew(known.ownCopy);
    const record = known && !hasLostCopy ? known : (this.writer.write(result, source) ?? known);
    if (record) this.records.set(key, record);
    return record?.text;
  }
}
