import { PromptShortener } from '../../session/history/prompts.js';
import { type SessionOptions, setUp } from '../../session/options.js';
import { UNGUARDED } from '../common/unguarded.js';
import { type SdkRequest, shortenPrompt } from './messages.js';

export interface WeirMiddlewareOptions extends Omit<SessionOptions, 'signal'> {
  /** False keeps the user's request and the model's last words from shaping digests. */
  useIntent?: boolean | undefined;
}

/** It fits `wrapLanguageModel` by its shape, so that Weir needs no part of the AI SDK. */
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
