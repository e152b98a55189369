// What the proxy needs to know of a model's API, and the helpers that its three mappings share.
import type { HistoryEntry } from '../../../session/history/history.js';
import { type ContentBlock, isText, textIn } from '../../common/blocks.js';
import type { ReplyCheck } from '../../common/reply-check.js';
import type { ToolDefinition } from '../../common/writes.js';

/** Parsed JSON, in whatever shape the agent or the server sent. If a mapping throws on it, it passes as it came. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type ApiData = any;

/** The content of a message or of a tool's result. */
export type Content = string | ContentBlock[];

export interface ApiPrompt {
  history: HistoryEntry[];
  /** For each result, by its position in the history: the object in the request that holds its content. */
  holders: Map<number, ApiData>;
}

export interface Api {
  /** Matches the path of a request for a reply. */
  path: RegExp;
  /** The field of a holder in which a result's content is. */
  contentKey: string;
  /** False for a request whose history the proxy cannot see whole, or whose replies it cannot check. */
  isReadable(request: ApiData): boolean;
  toolsOf(request: ApiData): ToolDefinition[];
  /** `notice` matches what the agent itself writes in the user's role. */
  read(request: ApiData, notice: RegExp | undefined): ApiPrompt;
  /** A copy of the request, with each holder that `replace` knows replaced. */
  withResults(request: ApiData, replace: (holder: ApiData) => ApiData): ApiData;
  /** A copy of the request, with the first system text changed. If it has none, `change` gets an empty one. */
  withSystem(request: ApiData, change: (content: Content) => Content): ApiData;

  /** The size of the prompt in tokens, cached ones included, if this reply or event gives it. */
  usageIn(data: ApiData): number | undefined;
  /** A whole reply, with text in place of each call that is stopped. */
  checkReply(reply: ApiData, check: ReplyCheck): ApiData;
  /** Adds to `open` the calls that an event of a stream starts, and removes those that it completes. */
  trackCalls(event: ApiData, open: Set<unknown>): void;
  /** Like `checkReply`, for a run of events that holds only whole calls. Unchanged events stay the same objects. */
  checkEvents(events: ApiData[], check: ReplyCheck): ApiData[];
  /** An event that says nothing. `first` is the first event of the stream. */
  heartbeat(first: ApiData): ApiData;
  errorBody(message: string): object;
}

export const listOf = (value: unknown): ApiData[] => (Array.isArray(value) ? value : []);

export const textOfContent = (content: unknown): string =>
  typeof content === 'string' ? content : textIn(listOf(content));

/** The agent's notices in a user's message are no part of the user's request. */
export function userEntries(content: unknown, notice: RegExp | undefined): HistoryEntry[] {
  const texts = Array.isArray(content) ? content.filter(isText).map(({ text }) => text) : [textOfContent(content)];
  return [
    { type: 'system', text: texts.filter((text) => notice?.test(text)).join('\n') },
    { type: 'user', text: texts.filter((text) => !notice?.test(text)).join('\n') },
  ];
}

export function addResult(prompt: ApiPrompt, holder: ApiData, id: unknown, content: unknown, failed?: boolean): void {
  // A record could not give an image back.
  const isPinned = typeof content !== 'string' && !(Array.isArray(content) && content.every(isText));
  const text = textOfContent(content);
  prompt.holders.set(prompt.history.length, holder);
  prompt.history.push({ type: 'result', id: String(id ?? ''), tool: '', args: undefined, text, failed, isPinned });
}

export const isSystemRole = (message: ApiData): boolean => ['system', 'developer'].includes(message?.role);

/** Both of OpenAI's APIs have this form. */
export const openAiError = (message: string): object => ({
  error: { message, type: 'server_error', param: null, code: null },
});
