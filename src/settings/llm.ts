import { type Settings, UsageError, type Values } from './setting.js';

export interface LlmOptions {
  /** An OpenAI-compatible endpoint, such as `http://127.0.0.1:8080/v1`. */
  baseUrl: string;
  model?: string | undefined;
  apiKey?: string | undefined;
  deadlineSeconds?: number | undefined;
  minChars?: number | undefined;
  maxTokens?: number | undefined;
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
    help: 'The least input to summarize',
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

/** The library's `llm` option, from flags and variables. */
export function llmFrom(values: Values<typeof LLM_SETTINGS>): LlmOptions | undefined {
  if (!values.llm) return undefined;
  if (!values.llmBaseUrl) throw new UsageError('a summary needs an endpoint in WEIR_LLM_BASE_URL');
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
