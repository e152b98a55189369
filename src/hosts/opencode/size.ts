// Asks each version of OpenCode for the size at which it would compact, and for the last reported usage.
import type { RequestSize } from '../../session/history/pruning.js';
import type { Setup } from '../../session/options.js';
import { logMissingLimit } from '../common/pruning.js';

// The parts of OpenCode's plugin interface that Weir uses.

/** In tokens. Zero stands for unknown. */
interface ModelLimits {
  context?: number;
  input?: number;
  output?: number;
}

interface V1Provider {
  models?: Record<string, { limit?: ModelLimits }>;
}

export interface V1Client {
  config?: { providers?(): Promise<{ data: { providers: (V1Provider & { id: string })[] } }> };
}

export interface V1Config {
  compaction?: { reserved?: number };
  /** `npm` is set on a provider that the user has defined. */
  provider?: Record<string, V1Provider & { npm?: string }>;
}

/** What both versions store about a message. */
interface StoredMessage {
  time: { created: number };
  tokens?: { input: number; cache: { read: number; write: number } };
}

export interface V1MessageInfo extends StoredMessage {
  role: string;
  sessionID: string;
  /** Set on the user's messages. */
  model?: { providerID: string; modelID: string };
  /** True on the reply that holds a compaction's summary. */
  summary?: unknown;
}

interface V2Model {
  providerID: string;
  id: string;
}

export interface V2Client {
  model?: { list?(): Promise<{ data: (V2Model & { limit?: ModelLimits })[] }> };
  session: { context?(input: { sessionID: string }): Promise<(StoredMessage & { type: string })[]> };
}

export interface V2Request {
  sessionID: string;
  model: V2Model;
  system: { text: string }[];
  tools?: object;
}

interface V2Size extends RequestSize {
  /** The room that a request within the limit leaves for the model's reply. */
  replyTokens?: number;
}

// OpenCode's own figures, in tokens.
const V1_MAX_OUTPUT = Number(process.env.OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX) || 32_000;
const V1_RESERVE = 20_000;
const V2_RESERVE = 16_000;
const V2_RESERVE_SHARE = 0.15;

/** Version 1 shows a plugin the history without the system prompt and the tools, which come to about this. */
const V1_OTHER_CHARS = 32_000;
const NO_MODEL_LIST = 'this OpenCode does not list its models for plugins';
const noWindow = (provider: string, model: string): string => `OpenCode has no limit.context for ${provider}/${model}`;

/** A reply that is older than a summary has the usage of a history that is gone. `input` leaves out cached tokens. */
function usageOf(reply: StoredMessage | undefined, summary: StoredMessage | undefined): number | undefined {
  if (!reply?.tokens || (summary && summary.time.created >= reply.time.created)) return undefined;
  const { input, cache } = reply.tokens;
  return input + cache.read + cache.write;
}

export class V1Sizer {
  private reserve: number | undefined;
  /** Version 1 starts its plugins again when its settings change. */
  private providers: (V1Provider & { id: string })[] | undefined;

  constructor(
    private readonly setup: Setup,
    private readonly client: V1Client | undefined,
  ) {
    if (!client?.config?.providers) logMissingLimit(setup, NO_MODEL_LIST);
  }

  /** OpenCode cannot list its models while it starts, so the settings are all that `doctor` can go by. */
  configure({ compaction, provider = {} }: V1Config): void {
    this.reserve = compaction?.reserved;
    const unsized = Object.entries(provider).flatMap(([id, { npm, models = {} }]) =>
      Object.entries(models).flatMap(([model, { limit }]) => (npm && !limit?.context ? `${id}/${model}` : [])),
    );
    if (unsized.length > 0)
      logMissingLimit(
        this.setup,
        `no limit.context is set for ${unsized.join(', ')} (a model in OpenCode's catalog needs none)`,
      );
  }

  async sizeOf(messages: V1MessageInfo[]): Promise<RequestSize> {
    const reply = messages.findLast(({ role }) => role === 'assistant');
    const summary = messages.findLast((message) => message.summary === true);
    const model = messages.findLast(({ role }) => role === 'user')?.model;
    const limits = model && (await this.limitsOf(model.providerID, model.modelID));
    return { ...limits, usage: usageOf(reply, summary), otherChars: V1_OTHER_CHARS };
  }

  private async limitsOf(provider: string, model: string): Promise<RequestSize | undefined> {
    this.providers ??= (await this.client?.config?.providers?.())?.data.providers;
    const { context, input, output } = this.providers?.find(({ id }) => id === provider)?.models?.[model]?.limit ?? {};
    if (!context) return void logMissingLimit(this.setup, noWindow(provider, model));
    const maxOutput = Math.min(output || Infinity, V1_MAX_OUTPUT);
    const limit = input ? input - (this.reserve ?? Math.min(V1_RESERVE, maxOutput)) : context - maxOutput;
    return { window: context, limit };
  }
}

export class V2Sizer {
  constructor(
    private readonly setup: Setup,
    private readonly client: V2Client,
  ) {
    if (!client.model?.list) logMissingLimit(setup, NO_MODEL_LIST);
  }

  async sizeOf({ sessionID, model, system, tools }: V2Request): Promise<V2Size> {
    const [limits, stored = []] = await Promise.all([
      this.limitsOf(model),
      // This call takes longer as the session grows.
      this.setup.prune ? this.client.session.context?.({ sessionID }) : undefined,
    ]);
    const [reply, summary] = ['assistant', 'compaction'].map((wanted) =>
      stored.findLast(({ type }) => type === wanted),
    );
    const otherChars = JSON.stringify([system.map(({ text }) => text), tools]).length;
    return { ...limits, usage: usageOf(reply, summary), otherChars };
  }

  private async limitsOf({ providerID, id }: V2Model): Promise<V2Size | undefined> {
    const models = (await this.client.model?.list?.())?.data;
    const { context, input, output } =
      models?.find((model) => model.providerID === providerID && model.id === id)?.limit ?? {};
    const window = Math.min(context || Infinity, input || Infinity);
    if (window === Infinity) return void logMissingLimit(this.setup, noWindow(providerID, id));
    const reserve = Math.max(Math.floor(window * V2_RESERVE_SHARE), window >= 2 * V2_RESERVE ? V2_RESERVE : 0);
    return { window, limit: window - reserve, replyTokens: Math.min(reserve, output || V2_RESERVE) };
  }
}
