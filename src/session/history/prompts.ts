// Shortens the results inside each prompt, for the AI SDK and the model proxy, which show Weir only whole prompts.
import { Recent } from '../../bounded/recent.js';
import { detach } from '../../input/text.js';
import type { TextCall } from '../call.js';
import { hashOf } from '../hash.js';
import type { Setup } from '../options.js';
import { ToolSession } from '../session.js';
import { type HistoryEntry, intentAt, linkResults, type ResultEntry } from './history.js';
import type { PruningWalk } from './pruning.js';
import { isWithheld, withheldResult } from './withheld-reads.js';

/** What is known of one text in a result, beyond what is known of the call. */
export interface TextFacts extends Pick<TextCall, 'share' | 'args' | 'exitCode' | 'failed' | 'mustKeep'> {
  /** Set if the digest may have no room to name its saved copy. */
  mayLackRoom?: boolean;
}

export type ShortenText = (text: string, facts: TextFacts) => Promise<string | undefined>;

/** Calls `shorten` on each text of the result at a position, always in the same order, and gives its replacement. */
export type RewriteResult<Replacement> = (
  result: ResultEntry,
  at: number,
  shorten: ShortenText,
) => Promise<Replacement | undefined>;

/** A walk that is given each entry as the model will have it, so that nothing refers to a result that it has pruned. */
interface Pruning<Replacement> {
  walk: PruningWalk;
  textOf(at: number, replacement: Replacement | undefined): string;
}

/** A result in a prompt, with all that its digest is made from. */
interface KeyedResult extends ResultEntry {
  at: number;
  intent: string;
  /** Whether the same tool gave the same output earlier in the prompt. */
  isRepeat: boolean;
  /** Ids alone would not do: one model serves many conversations, and some servers number calls from 0 in each. */
  key: string;
}

/** One conversation. A prompt belongs to the thread that shortened the prompt's latest known result. */
interface Thread {
  session: ToolSession;
  /** The key of each result that the session may refer to, by its id. */
  keys: Map<string, string>;
  /** Prompts wait in this queue, since two may share a start and the session can follow only one at a time. */
  queue: Promise<void>;
}

/** What was decided for one result. It holds no part of the result itself, which may be large. */
interface ResultDecision {
  /** One for each text of the result, in order. It is unset for a text that passes as it is. */
  digests: (string | undefined)[];
  thread: Thread;
  /** The keys of the results that the digests refer to. The decision holds only while those are in the prompt. */
  referredKeys: string[];
  /** The saved copies that the digests name. */
  copies: string[];
}

const MAX_DECISIONS = 2000;
/** More results than a session remembers. */
const MAX_KEYS = 1000;

const ignore = (): void => {};

type KeyedEntry = Exclude<HistoryEntry, ResultEntry> | KeyedResult;

function withKeys(history: HistoryEntry[]): KeyedEntry[] {
  const outputs = new Set<string>();
  return linkResults(history).map((entry, at) => {
    if (entry.type !== 'result') return entry;
    const intent = intentAt(history, at);
    const textHash = hashOf(entry.text);
    const output = JSON.stringify([entry.tool, entry.format, entry.failed, textHash]);
    const isRepeat = outputs.has(output);
    outputs.add(output);
    const key = hashOf(JSON.stringify([entry.id, entry.args, intent, output]));
    return Object.assign({ at, intent, isRepeat, key, textHash }, entry);
  });
}

/** Shortens each result once, and gives the same text in every later prompt that holds it. */
export class PromptShortener {
  private readonly decisions = new Recent<string, ResultDecision>(MAX_DECISIONS);

  constructor(
    private readonly setup: Setup,
    private readonly useIntent: boolean,
  ) {}

  /** Gives the replacement of each result that changes, by its position in the history. */
  shorten<Replacement>(
    history: HistoryEntry[],
    rewrite: RewriteResult<Replacement>,
    pruning?: Pruning<Replacement>,
  ): Promise<Map<number, Replacement>> {
    const entries = withKeys(history);
    const known = entries
      .map((entry) => (entry.type === 'result' ? this.decisions.get(entry.key) : undefined))
      .findLast(Boolean);
    const thread = known?.thread ?? {
      session: new ToolSession(this.setup),
      keys: new Recent(MAX_KEYS),
      queue: Promise.resolve(),
    };
    const work = thread.queue.then(() => this.replaceResults(entries, thread, rewrite, pruning));
    // The thread outlives the prompt, so it must not keep the work's value.
    thread.queue = work.then(ignore, ignore);
    return work;
  }

  private async replaceResults<Replacement>(
    entries: KeyedEntry[],
    thread: Thread,
    rewrite: RewriteResult<Replacement>,
    pruning: Pruning<Replacement> | undefined,
  ): Promise<Map<number, Replacement>> {
    const replaced = new Map<number, Replacement>();
    const earlier = new Set<string>();
    const withText: KeyedResult[] = [];
    for (const result of entries) {
      if (result.type !== 'result') {
        for (const at of pruning?.walk.add(result) ?? []) earlier.delete((entries[at] as KeyedResult).key);
        continue;
      }
      const isNotice = isWithheld(result, this.setup.profile);
      const source = isNotice ? withheldResult(result, withText, this.setup.profile) : undefined;
      const restored = source && !earlier.has(source.key) ? source.text : undefined;
      if (restored || !isNotice) withText.push(restored ? { ...result, text: restored } : result);
      const texts = restored ? [restored] : await this.digestsOf(result, thread, earlier, rewrite);
      earlier.add(result.key);
      const remaining = texts.values();
      const replacement = texts.some(Boolean)
        ? await rewrite(result, result.at, async () => remaining.next().value)
        : undefined;
      if (replacement !== undefined) replaced.set(result.at, replacement);
      const text = pruning?.textOf(result.at, replacement) ?? result.text;
      pruning?.walk.add(text === result.text ? result : { ...result, text, textHash: undefined });
    }
    return replaced;
  }

  private async digestsOf(
    result: KeyedResult,
    thread: Thread,
    earlier: Set<string>,
    rewrite: RewriteResult<unknown>,
  ): Promise<ResultDecision['digests']> {
    const known = this.decisions.get(result.key);
    const isValid = known?.referredKeys.every((key) => earlier.has(key));
    const decision = isValid ? known! : await this.decide(result, thread, earlier, rewrite);
    this.decisions.set(result.key, decision);
    if (!decision.copies.every((path) => this.setup.copyFolder?.renew(path))) await this.saveAgain(result, rewrite);
    return decision.digests;
  }

  /** Shortens a result once more, only for the copies that this saves. Their names are their hashes, so the old digests hold. */
  private async saveAgain(result: KeyedResult, rewrite: RewriteResult<unknown>): Promise<void> {
    const session = new ToolSession({ ...this.setup, llm: undefined, dedupe: false, record: ignore });
    await rewrite(result, result.at, async (whole, facts) => {
      await session.compact(this.callOf(result, whole, facts));
      return undefined;
    });
  }

  private async decide(
    result: KeyedResult,
    thread: Thread,
    earlier: Set<string>,
    rewrite: RewriteResult<unknown>,
  ): Promise<ResultDecision> {
    const { session, keys } = thread;
    const { id } = result;
    const gone = [...keys].filter(([other, key]) => other === id || !earlier.has(key)).map(([other]) => other);
    session.forget(gone);
    for (const other of gone) keys.delete(other);
    const decision: ResultDecision = { digests: [], thread, referredKeys: [], copies: [] };
    await rewrite(result, result.at, async (whole, facts) => {
      const { text, duplicateOf, refersTo = duplicateOf } = await session.compact(this.callOf(result, whole, facts));
      if (refersTo) decision.referredKeys.push(keys.get(refersTo) ?? '');
      const digest = text === whole ? undefined : detach(text);
      decision.digests.push(digest);
      decision.copies.push(...(this.setup.copyFolder?.namedIn(digest ?? '') ?? []));
      return undefined;
    });
    keys.set(id, result.key);
    return decision;
  }

  private callOf(result: KeyedResult, text: string, { mayLackRoom, ...facts }: TextFacts): TextCall {
    const { id, tool, args, failed, intent, isRepeat } = result;
    const canNameCopy = this.setup.copyFolder && !mayLackRoom;
    // Without a copy, asking again is the only way to what was cut.
    const isWhole = isRepeat && !canNameCopy;
    return {
      tool,
      id,
      args,
      intent: this.useIntent ? intent : undefined,
      result: text,
      failed,
      // One of several texts is not the whole run, so it cannot be compared with an earlier run.
      dedupe: facts.share === undefined,
      ...facts,
      ...(isWhole && { share: () => Infinity }),
    };
  }
}
