// Asks the server for the context that a model is loaded with.
import { Recent } from '../../bounded/recent.js';
import { withCommas } from '../../digest/markers.js';
import { tryParseJson } from '../../session/json.js';
import { type ApiData, listOf } from './apis/api.js';
import { readBody } from './bodies.js';
import type { Headers, Upstream } from './upstream.js';

/** A model as a server lists it. */
interface LoadedModel {
  names: unknown[];
  tokens: unknown;
}

/** By the path that a server answers. Only what is loaded counts, and never the most that a model was trained for. */
const SOURCES: Record<string, (answer: ApiData) => LoadedModel[]> = {
  // llama-server
  '/props': (answer) => [{ names: [], tokens: answer.default_generation_settings?.n_ctx }],
  // vLLM and oMLX, and llama-server with several models
  '/v1/models': ({ data }) =>
    listOf(data).map((model) => ({ names: [model.id], tokens: model.max_model_len ?? model.meta?.n_ctx })),
  // LM Studio
  '/api/v1/models': ({ models }) =>
    listOf(models).flatMap(({ key, loaded_instances: instances }) =>
      listOf(instances).map(({ id, config }) => ({ names: [id, key], tokens: config?.context_length })),
    ),
  // Ollama
  '/api/ps': ({ models }) =>
    listOf(models).map(({ name, context_length: tokens }) => ({
      names: [name, name?.replace(/:latest$/, '')],
      tokens,
    })),
};

const MAX_MODELS = 64;
const TIMEOUT_MS = 2000;
/** A server may be restarted with another context, so it is asked again after this long. */
const MAX_AGE_MS = 10_000;
const KEY_HEADERS = ['authorization', 'x-api-key'];

interface KnownWindow {
  tokens: Promise<number | undefined>;
  askedAt: number;
  /** Set if the model's latest request failed. */
  hasFailed: boolean;
}

export class Windows {
  private readonly known = new Recent<string, KnownWindow>(MAX_MODELS);
  private readonly loggedLines = new Set<string>();

  constructor(
    private readonly upstream: Upstream,
    /** Unset if the user has given a window, or wants nothing pruned. */
    private readonly log: ((line: string) => void) | undefined,
  ) {}

  /** Only a model's first request waits for the server's answer, and the first after a failure. */
  windowOf(model: string, headers: Headers): Promise<number | undefined> {
    const known = this.known.get(model);
    if (known && !known.hasFailed) return known.tokens;
    const tokens = this.ask(model, headers).then((stated) => stated ?? known?.tokens);
    this.known.set(model, { tokens, askedAt: -Infinity, hasFailed: false });
    return tokens;
  }

  /** A server that is down, is loading or refuses the key has not stated its window, and may come back with another. */
  noteFailure(model: string): void {
    const known = this.known.get(model);
    if (known) known.hasFailed = true;
  }

  /** Call this after a reply, when the model is loaded and the server is idle. */
  async refresh(model: string, headers: Headers): Promise<void> {
    const known = this.known.get(model);
    if (!known || known.hasFailed || Date.now() - known.askedAt < MAX_AGE_MS) return;
    known.askedAt = Date.now();
    const tokens = (await this.ask(model, headers)) ?? (await known.tokens);
    known.tokens = Promise.resolve(tokens);
    if (!tokens) this.say('nothing is pruned while the server does not state its window: give it with --window');
  }

  private async ask(model: string, headers: Headers): Promise<number | undefined> {
    const keys = Object.fromEntries(Object.entries(headers).filter(([name]) => KEY_HEADERS.includes(name)));
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    for (const path of Object.keys(SOURCES)) {
      const loaded = await this.loadedModels(path, keys, signal).catch(() => []);
      const found = loaded.find(({ names }) => names.length === 0 || names.includes(model));
      if (!found) continue;
      this.say(`the server's window is ${withCommas(Number(found.tokens))} tokens`);
      return Number(found.tokens);
    }
    return undefined;
  }

  private async loadedModels(path: string, headers: Headers, signal: AbortSignal): Promise<LoadedModel[]> {
    const response = await this.upstream.send({ method: 'GET', path, headers, signal });
    const models = SOURCES[path]!(tryParseJson(String(await readBody(response))));
    return models.filter(({ tokens }) => Number.isSafeInteger(tokens) && Number(tokens) > 0);
  }

  private say(line: string): void {
    if (!this.loggedLines.has(line)) this.log?.(line);
    this.loggedLines.add(line);
  }
}
