// Shortens and prunes whole prompts, for the AI SDK's middleware and the model proxy.
import { Recent } from '../../bounded/recent.js';
import { type HistoryEntry, linkResults } from '../../session/history/history.js';
import { PromptShortener, type RewriteResult } from '../../session/history/prompts.js';
import { limitOf, PruningWalk } from '../../session/history/pruning.js';
import type { Setup } from '../../session/options.js';
import type { ReplyHooks } from './reply-check.js';
import { type SentResult, type ToolDefinition, WriteCheck } from './writes.js';

/** A prompt in any format. `Output` is a tool's result in that format, and `at` is its position in `history`. */
export interface RewritablePrompt<Output> {
  history: HistoryEntry[];
  tools: ToolDefinition[];
  /** The size of the tools' definitions. */
  toolChars: number;
  shorten: RewriteResult<Output>;
  /** The text that a model reads in a result, or in its replacement. */
  textAt(at: number, replacement?: Output): string;
  withRecord(at: number, record: string): Output;
}

export interface RewriterOptions {
  /** False if the user's request and the model's last message may not influence digests. */
  useIntent: boolean;
  /** The size in tokens at which the agent would compact. */
  limit?: number | undefined;
}

/** The usage of this many of the latest requests is remembered. */
const MAX_USAGES = 2000;

/** One serves any number of conversations. */
export class PromptRewriter {
  readonly prunes: boolean;
  private readonly shortener: PromptShortener;
  private readonly writes: WriteCheck;
  private readonly usages = new Recent<string | undefined, number>(MAX_USAGES);

  constructor(
    private readonly setup: Setup,
    private readonly options: RewriterOptions,
  ) {
    this.prunes = limitOf(setup, options) < Infinity;
    this.shortener = new PromptShortener(setup, options.useIntent);
    this.writes = new WriteCheck(setup);
  }

  /** Gives the replacement of each result that changes, and what to do with the prompt's reply. */
  async rewrite<Output>(
    prompt: RewritablePrompt<Output>,
  ): Promise<{ outputs: Map<number, Output>; hooks: ReplyHooks }> {
    const { setup, writes, usages } = this;
    const walk = this.prunes ? this.startWalk(prompt) : undefined;
    const digests = await this.shortener.shorten(
      prompt.history,
      (result, at, shorten) => prompt.shorten(result, at, shorten),
      walk && { walk, textOf: (at, digest) => prompt.textAt(at, digest) },
    );
    const records = walk?.finish(setup.record, usages.get(walk.answeredName)).records;
    const outputs = new Map(digests);
    for (const [at, record] of records ?? []) outputs.set(at, prompt.withRecord(at, record));
    const results = (): SentResult[] =>
      linkResults(prompt.history).flatMap((entry, at) => {
        if (entry.type !== 'result') return [];
        const digest = digests.has(at) ? prompt.textAt(at, digests.get(at)) : undefined;
        return { ...entry, text: prompt.textAt(at), digest, record: records?.get(at) };
      });
    const name = walk?.name;
    const hooks: ReplyHooks = {
      noteUsage: (tokens) => usages.set(name, tokens),
      check: outputs.size > 0 ? (tool, args) => writes.check(tool, args, results()) : undefined,
    };
    return { outputs, hooks };
  }

  private startWalk({ tools, toolChars }: RewritablePrompt<unknown>): PruningWalk {
    const checksWrites = this.writes.knowsWriter(tools);
    return new PruningWalk(this.setup, { limit: this.options.limit, otherChars: toolChars, checksWrites });
  }
}
