// For `weir replay --window`: follows one past session in a context of that size, without Weir and with it.
import { estimateTokenCount } from 'tokenx';
import type { HistoryEntry } from '../../../session/history/history.js';
import { argumentText, walkHistory, WINDOW_SHARE } from '../../../session/history/pruning.js';
import type { PruningSetup } from '../../../session/history/records.js';
import type { Setup } from '../../../session/options.js';

export interface WindowTotals {
  tokens: number;
  compactionsBefore: number;
  compactionsAfter: number;
  batches: number;
  prunedResults: number;
}

interface SizedEntry {
  entry: HistoryEntry;
  /** As the model gets it, which for a pruned result is the size of its record. */
  tokens: number;
  isPruned?: boolean;
}

/** A compaction keeps the latest turns, up to this share of the window. */
const KEPT_SHARE = 0.15;
/** A replay saves nothing, so a record names a path of the usual length. */
const NO_FOLDER: PruningSetup['copyFolder'] = {
  save: () => `/home/user/.hermes/cache/weir/weir-${'0'.repeat(32)}.txt`,
  renew: () => true,
  saveNote: () => undefined,
  readNote: () => undefined,
};

const sized = (entry: HistoryEntry): SizedEntry => ({
  entry,
  tokens: estimateTokenCount(entry.type === 'call' ? argumentText(entry.args) : entry.text),
});
const tokensIn = (entries: SizedEntry[]): number => entries.reduce((sum, { tokens }) => sum + tokens, 0);
const resultIds = (entries: SizedEntry[]): string[] =>
  entries.flatMap(({ entry }) => (entry.type === 'result' ? entry.id : []));

export class WindowReplay {
  private readonly setup: PruningSetup;
  private readonly plain: SizedEntry[] = [];
  private readonly shortened: SizedEntry[] = [];
  private usage: number | undefined;

  constructor(
    setup: Setup,
    private readonly totals: WindowTotals,
  ) {
    this.setup = { ...setup, copyFolder: NO_FOLDER };
  }

  /** `shortened` is the entry as Weir would have left it. */
  add(entry: HistoryEntry, shortened = entry): void {
    const plain = sized(entry);
    this.plain.push(plain);
    this.shortened.push(shortened === entry ? { ...plain } : sized(shortened));
  }

  /** Call this before each reply. Returns the ids of the results that leave Weir's context. */
  request(): string[] {
    const { totals, shortened } = this;
    const history = shortened.map(({ entry }) => entry);
    const { records, isNewBatch } = walkHistory(this.setup, history, { usage: this.usage }).finish(() => undefined);
    const pruned = [...records].filter(([at]) => !shortened[at]!.isPruned);
    for (const [at, record] of pruned)
      Object.assign(shortened[at]!, { tokens: estimateTokenCount(record), isPruned: true });
    totals.batches += Number(isNewBatch);
    totals.prunedResults += pruned.length;
    const prunedIds = resultIds(pruned.map(([at]) => shortened[at]!));

    const summarized = this.compactIfFull(shortened);
    totals.compactionsAfter += Number(summarized.length > 0);
    totals.compactionsBefore += Number(this.compactIfFull(this.plain).length > 0);
    if (summarized.length > 0) shortened.push(...shortened.splice(0).map(({ entry }) => sized(entry)));
    this.usage = tokensIn(shortened);
    return [...prunedIds, ...resultIds(summarized)];
  }

  /** Removes and returns the entries that a summary would replace. */
  private compactIfFull(entries: SizedEntry[]): SizedEntry[] {
    let tokens = tokensIn(entries);
    if (tokens <= this.totals.tokens * WINDOW_SHARE) return [];
    let start = 0;
    for (const [at, { entry, tokens: own }] of entries.entries()) {
      if (entry.type === 'model') start = at;
      if (entry.type === 'model' && tokens <= this.totals.tokens * KEPT_SHARE) break;
      tokens -= own;
    }
    return entries.splice(0, start);
  }
}
