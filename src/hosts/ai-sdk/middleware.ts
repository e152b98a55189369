import { PromptShortener } from '../../session/history/prompts.js';
import { type SessionOptions, setUp } from '../../session/options.js';
import { UNGUARDED } from '../common/unguarded.js';
import { type SdkRequest, shortenPrompt } from './messages.js';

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
}

/** Shortens the tool results in each prompt. One middleware can serve any number of conversations. */
export function weirMiddleware({ useIntent = true, ...options }: WeirMiddlewareOptions = {}): WeirMiddleware {
  const setup = setUp(UNGUARDED, options);
  const prompts = new PromptShortener(setup, useIntent);
  return {
    specificationVersion: 'v3',
    async transformParams({ params }) {
      try {
        return { ...params, prompt: await shortenPrompt(prompts, params as SdkRequest) };
      } catch (error) {
        setup.logFault('a prompt passed unchanged', error);
        return params;
      }
    },
  };
}
