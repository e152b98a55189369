// Gives the body that the server gets in place of an agent's request.
import { isUtf8 } from 'node:buffer';
import { Recent } from '../../bounded/recent.js';
import type { Setup } from '../../session/options.js';
import { tryParseJson } from '../../session/json.js';
import { WINDOW_SHARE } from '../../session/history/pruning.js';
import { stringifyChanged } from '../common/members.js';
import { PromptRewriter } from '../common/rewriter.js';
import type { Agent } from './agents.js';
import type { Api, ApiData } from './apis/api.js';
import { ProxyPrompt } from './prompt.js';
import type { ProxyHooks } from './replies.js';
import { withRoomForSummary } from './summaries.js';

export interface RewrittenRequest {
  body: Buffer;
  asksForStream: boolean;
  hooks: ProxyHooks;
}

/** Each pair of an agent and a window has a rewriter, with stores of its own. */
const MAX_REWRITERS = 8;

/** An agent's reserve counts up to this share of the window. A larger one would make Weir prune at every request. */
const MAX_RESERVED_SHARE = 1 / 3;

function compactionLimit({ reservedTokens = 0 }: Agent, window: number): number {
  const reserved = reservedTokens <= window * MAX_RESERVED_SHARE ? reservedTokens : 0;
  return Math.min(window * WINDOW_SHARE, window - reserved);
}

export class RequestRewriter {
  private readonly rewriters = new Recent<string, PromptRewriter>(MAX_REWRITERS);

  constructor(private readonly setup: Setup) {}

  /** Undefined if the request is to go as it came. `windowOf` gives the window that the server states for a model. */
  async rewrite(
    api: Api,
    body: Buffer,
    windowOf: (model: string) => Promise<number | undefined>,
  ): Promise<RewrittenRequest | undefined> {
    const { setup } = this;
    try {
      const json = isUtf8(body) ? body.toString() : '';
      const request: ApiData = tryParseJson(json);
      if (!request || !api.isReadable(request)) return undefined;
      const prompt = new ProxyPrompt(api, request, setup.copyFolder !== undefined);
      if (prompt.isLeftAlone) return undefined;
      const window = Math.min((await windowOf(String(request.model))) ?? Infinity, setup.window ?? Infinity);
      const { outputs, hooks } = await this.rewriterFor(prompt.agent, window).rewrite(prompt);
      const shortened = prompt.rewritten(outputs, setup);
      const { request: sent, editEvent } =
        outputs.size > 0 ? withRoomForSummary(shortened, window) : { request: shortened };
      const text = stringifyChanged(json, request, sent);
      return { body: Buffer.from(text), asksForStream: request.stream === true, hooks: { ...hooks, editEvent } };
    } catch (error) {
      setup.logFault('a request passed unchanged', withoutContent(error));
      return undefined;
    }
  }

  private rewriterFor(agent: Agent, tokens: number): PromptRewriter {
    const key = `${agent.recognizedBy} ${tokens}`;
    const rewriter = this.rewriters.get(key) ?? this.createRewriter(agent, tokens);
    this.rewriters.set(key, rewriter);
    return rewriter;
  }

  /** `tokens` is the window, or Infinity if none is known. */
  private createRewriter(agent: Agent, tokens: number): PromptRewriter {
    const window = tokens < Infinity ? tokens : undefined;
    const setup = { ...this.setup, profile: agent.profile, window, budget: this.setup.budgetFor(tokens) };
    return new PromptRewriter(setup, { useIntent: true, limit: window && compactionLimit(agent, window) });
  }
}

/** An error's message may quote a request, which must stay out of the log. */
export function withoutContent(error: unknown): Error {
  const { code, name } = Object(error) as NodeJS.ErrnoException;
  return new Error(code ?? name);
}
