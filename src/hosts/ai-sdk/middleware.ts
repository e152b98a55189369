import { type SessionOptions, setUp } from '../../session/options.js';
import type { ReplyHooks } from '../common/reply-check.js';
import { PromptRewriter } from '../common/rewriter.js';
import { UNGUARDED } from '../common/unguarded.js';
import { SdkPrompt, type SdkRequest } from './messages.js';
import { checkReply, checkStream } from './replies.js';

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

/** Shortens the tool results in each prompt, and with a `window` prunes the oldest. */
export function weirMiddleware({ useIntent = true, ...options }: WeirMiddlewareOptions = {}): WeirMiddleware {
  const setup = setUp(UNGUARDED, options);
  const rewriter = new PromptRewriter(setup, { useIntent });
  const hooksByParams = new WeakMap<object, ReplyHooks>();
  return {
    specificationVersion: 'v3',
    async transformParams({ params }) {
      try {
        const prompt = new SdkPrompt(params as SdkRequest);
        const { outputs, hooks } = await rewriter.rewrite(prompt);
        const rewritten = { ...params, prompt: prompt.rewritten(outputs, setup) };
        if (rewriter.prunes) hooksByParams.set(rewritten, hooks);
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
