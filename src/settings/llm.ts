// The summarizer's settings.
import { checkValues, type Settings, UsageError, type Values } from './setting.js';

export interface LlmOptions {
  /** An OpenAI-compatible endpoint, such as `http://127.0.0.1:8080/v1`. */
  baseUrl: string;
  /** By default none is named, since naming a second model makes some servers unload the first. */
  model?: string | undefined;
  apiKey?: string | undefined;
  /** How long to wait for a summary, time in the queue included: 15 by default. */
  deadlineSeconds?: number | undefined;
  /** The smallest input to summarize, in characters: 12,000 by default. */
  minChars?: number | undefined;
  /** The cap on the model's reply: 700 by default. */
  maxTokens?: number | undefined;
  /** The size of the digest that the model is sent: 12,000 by default. */
  inputChars?: number | undefined;
}

export const LLM_SETTINGS = {
  llm: {
    type: 'switch',
    legacy: 'TOOL_SLIM_LLM_ENABLED',
    help: 'Have a small model summarize prose, and logs without a failure',
  },
  llmBaseUrl: { type: 'text', value: 'URL', legacy: 'TOOL_SLIM_LLM_BASE_URL', help: 'An OpenAI-compatible endpoint' },
  llmModel: { type: 'text', value: 'NAME', legacy: 'TOOL_SLIM_LLM_MODEL', help: 'The model to ask for' },
  llmApiKey: { type: 'text', hasFlag: false, legacy: 'TOOL_SLIM_LLM_API_KEY', help: "The endpoint's key" },
  llmDeadlineSeconds: {
    type: 'number',
    value: 'S',
    default: 15,
    min: 0,
    legacy: 'TOOL_SLIM_LLM_DEADLINE_SECONDS',
    help: 'How long to wait for a summary',
  },
  llmMinChars: {
    type: 'integer',
    value: 'N',
    default: 12_000,
    min: 0,
    legacy: 'TOOL_SLIM_LLM_MIN_CHARS',
    help: 'The smallest input to summarize, in characters',
  },
  llmMaxTokens: {
    type: 'integer',
    value: 'N',
    default: 700,
    min: 1,
    legacy: 'TOOL_SLIM_LLM_MAX_TOKENS',
    help: "The cap on the model's reply",
  },
  llmInputChars: {
    type: 'integer',
    value: 'N',
    default: 12_000,
    min: 300,
    help: 'The size of the digest that the model is sent',
  },
} as const satisfies Settings;

/** The options with their defaults, and the address to post to. */
export interface Llm extends Pick<LlmOptions, 'model' | 'apiKey'> {
  url: URL;
  deadlineSeconds: number;
  minChars: number;
  maxTokens: number;
  inputChars: number;
}

const ROUTE = '/chat/completions';

/** Servers print their address with and without `/v1`, and people paste the whole route too. */
function completionsUrl(baseUrl: string): URL {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  // The message does not quote the URL, since it may hold a password.
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw new UsageError("the model's base URL must start with http:// or https://");
  const path = url.pathname.replace(/\/$/, '') || '/v1';
  url.pathname = path.endsWith(ROUTE) ? path : path + ROUTE;
  return url;
}

/** Checks the options, and fills in the defaults. */
export function resolveLlm(options: LlmOptions): Llm {
  const { llmModel, llmDeadlineSeconds, llmMinChars, llmMaxTokens, llmInputChars } = LLM_SETTINGS;
  const {
    model,
    deadlineSeconds = llmDeadlineSeconds.default,
    minChars = llmMinChars.default,
    maxTokens = llmMaxTokens.default,
    inputChars = llmInputChars.default,
  } = options;
  const checked = { model, deadlineSeconds, minChars, maxTokens, inputChars };
  checkValues(
    {
      model: llmModel,
      deadlineSeconds: llmDeadlineSeconds,
      minChars: llmMinChars,
      maxTokens: llmMaxTokens,
      inputChars: llmInputChars,
    },
    checked,
  );
  return { ...checked, url: completionsUrl(options.baseUrl), apiKey: options.apiKey };
}

/** The library's `llm` option, from flags and variables. */
export function llmFrom(values: Values<typeof LLM_SETTINGS>): LlmOptions | undefined {
  if (!values.llm) return undefined;
  if (!values.llmBaseUrl) throw new UsageError('a summary needs an endpoint in WEIR_LLM_BASE_URL');
  completionsUrl(values.llmBaseUrl);
  return {
    baseUrl: values.llmBaseUrl,
    model: values.llmModel,
    apiKey: values.llmApiKey,
    deadlineSeconds: values.llmDeadlineSeconds,
    minChars: values.llmMinChars,
    maxTokens: values.llmMaxTokens,
    inputChars: values.llmInputChars,
  };
}
