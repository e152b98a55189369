import { Recent } from '../../bounded/recent.js';
import { linkResults } from '../../session/history/history.js';
import { PromptShortener } from '../../session/history/prompts.js';
import { limitOf, PruningWalk } from '../../session/history/pruning.js';
import { type SessionOptions, type Setup, setUp } from '../../session/options.js';
import { UNGUARDED } from '../common/unguarded.js';
import { SdkPrompt, type SdkRequest } from './messages.js';
import { outputText, type SdkOutput, shortenOutput, withRecord } from './outputs.js';
import { checkReply, checkStream, type ReplyHooks } from './replies.js';
import { type SentResult, WriteCheck } from './writes.js';

export interface WeirMiddlewareOptions extends Omit<SessionOptions, 'signal'> {
  /** Set to false so that the user's request and the model's last message do not influence digests. */
  useIntent?: boolean | undefined;
}

/**
 * The structural type that `wrapLanguageModel` expects. It is declared here so that Weir need not import the AI SDK.
 */
export interface WeirMiddleware {
  readonly specificationVersion: 'v3';
  transformParams<Params extends { prompt: unknown[] }>(options: { params: Params }): Promise<Params>;
  wrapGenerate<Reply extends { content: { type: string }[] }>(options: {
    params: object;
    doGenerate: () => PromiseLike<Reply>;
  }): Promise<Reply>;
  wrapStream<Reply extends { stream: ReadableStream }>(options: {
    params: object;
    doStream: () => PromiseLike<Reply>;
  }): Promise<Reply>;
}

/** The usage of this many of the latest requests is remembered. */
const MAX_USAGES = 2000;

/** Shortens and prunes the prompts of any number of conversations. */
class PromptRewriter {
  private readonly shortener: PromptShortener;
  private readonly writes: WriteCheck;
  private readonly usages = new Recent<string | undefined, number>(MAX_USAGES);

  constructor(
    private readonly setup: Setup,
    useIntent: boolean,
  ) {
    this.shortener = new PromptShortener(setup, useIntent);
    this.writes = new WriteCheck(setup);
  }

  /** `hooks` is unset unless the middleware prunes. */
  async rewrite(request: SdkRequest): Promise<{ prompt: unknown[]; hooks?: ReplyHooks }> {
    const { setup, writes, usages } = this;
    const { tools = [] } = request;
    const prompt = new SdkPrompt(request);
    const walk =
      limitOf(setup, {}) < Infinity
        ? new PruningWalk(setup, { otherChars: JSON.stringify(tools).length, checksWrites: writes.knowsWriter(tools) })
        : undefined;
    const digests = await this.shortener.shorten<SdkOutput>(
      prompt.history,
      ({ args }, at, shorten) => shortenOutput(prompt.resultAt(at, args), shorten),
      walk && { walk, textOf: (at, digest) => outputText(digest ?? prompt.resultAt(at).output) },
    );
    if (!walk) return { prompt: prompt.rewritten(digests, setup) };

    const { records } = walk.finish(setup.record, usages.get(walk.answeredName));
    const outputs = new Map(digests);
    for (const [at, record] of records) outputs.set(at, withRecord(prompt.resultAt(at).output, record));
    const results = (): SentResult[] =>
      linkResults(prompt.history).flatMap((entry, at) => {
        if (entry.type !== 'result') return [];
        const [text, digest] = [outputText(prompt.resultAt(at).output), digests.get(at)];
        return { ...entry, text, digest: digest && outputText(digest), record: records.get(at) };
      });
    const hooks: ReplyHooks = {
      noteUsage: (tokens) => usages.set(walk.name, tokens),
      check: outputs.size > 0 ? (tool, args) => writes.check(tool, args, results()) : undefined,
    };
    return { prompt: prompt.rewritten(outputs, setup), hooks };
  }
}

/** Shortens the tool results in each prompt, and with a `window` prunes the oldest. */
export function weirMiddleware({ useIntent = true, ...options }: WeirMiddlewareOptions = {}): WeirMiddleware {
  const setup = setUp(UNGUARDED, options);
  const rewriter = new PromptRewriter(setup, useIntent);
  const hooksByParams = new WeakMap<object, ReplyHooks>();
  return {
    specificationVersion: 'v3',
    async transformParams({ params }) {
      try {
        const { prompt, hooks } = await rewriter.rewrite(params as SdkRequest);
        const rewritten = { ...params, prompt };
        if (hooks) hooksByParams.set(rewritten, hooks);
        return rewritten;
      } catch (error) {
        setup.logFault('a prompt passed unchanged', error);
        return params;
      }
    },
    async wrapGenerate({ params, doGenerate }) {
      const [reply, hooks] = [await doGenerate(), hooksByParams.get(params)];
      return hooks ? checkReply(reply, hooks) : reply;
    },
    async wrapStream({ params, doStream }) {
      const [reply, hooks] = [await doStream(), hooksByParams.get(params)];
      return hooks ? { ...reply, stream: reply.stream.pipeThrough(checkStream(hooks)) } : reply;
    },
  };
}
