// A request in one of the APIs, as a prompt whose tool results can be replaced.
import { isDigest } from '../../digest/parse-markers.js';
import { type HistoryEntry, linkResults, type ResultEntry } from '../../session/history/history.js';
import type { ShortenText } from '../../session/history/prompts.js';
import { tryParseJson } from '../../session/json.js';
import type { Setup } from '../../session/options.js';
import { MARKER_SENTENCES, withMarkerSentences } from '../../session/system-prompt.js';
import { isText, MAX_SEPARATE_TEXTS, shortenBlocks, withOnlyText } from '../common/blocks.js';
import type { RewritablePrompt } from '../common/rewriter.js';
import { longStringsIn, shortenStrings } from '../common/strings.js';
import type { ToolDefinition } from '../common/writes.js';
import { type Agent, agentWith } from './agents.js';
import { type Api, type ApiData, type Content, textOfContent } from './apis/api.js';

/** One command or file in the result of a tool that takes several. */
interface ListItem {
  query: string;
  result: string;
  success?: boolean;
}

function listIn(text: string): ListItem[] | undefined {
  const items = tryParseJson(text);
  return Array.isArray(items) && items.every((item) => typeof item?.result === 'string') ? items : undefined;
}

const toolsCalled = (api: Api, request: ApiData): string[] =>
  api.read(request, undefined).history.flatMap((entry) => (entry.type === 'call' ? entry.tool : []));

/** The sentences go at the end of the last text, since a client may use the first block as a header. */
function withSentences(content: Content, setup: Setup): Content {
  if (typeof content === 'string') return withMarkerSentences(content, setup);
  if (content.length === 0) return withMarkerSentences('', setup);
  const last = content.findLast(isText);
  return content.map((block) => (block === last ? { ...block, text: withMarkerSentences(last.text!, setup) } : block));
}

export class ProxyPrompt implements RewritablePrompt<Content> {
  readonly agent: Agent;
  readonly history: HistoryEntry[];
  readonly tools: ToolDefinition[];
  private readonly holders: Map<number, ApiData>;

  constructor(
    private readonly api: Api,
    private readonly request: ApiData,
    /** Whether a text that cannot be saved passes whole. */
    private readonly mustKeep: boolean,
  ) {
    this.tools = api.toolsOf(request);
    // A request for a summary may have no tools, and is then known by its calls.
    const names = this.tools.length > 0 ? this.tools.map(({ name }) => name) : toolsCalled(api, request);
    this.agent = agentWith(new Set(names));
    const { history, holders } = api.read(request, this.agent.profile.notice);
    this.history = linkResults(history);
    this.holders = holders;
  }

  get toolChars(): number {
    return JSON.stringify(this.request.tools ?? []).length;
  }

  /**
   * A model that has no tools meets no marker. And where the system prompt has Weir's sentences, a plugin is at work,
   * whose guard relies on the model getting what the plugin sent.
   */
  get isLeftAlone(): boolean {
    // Some APIs have a field for the system prompt, and allow it as the first message too.
    const opening = this.history.slice(0, 2);
    const hasPlugin = opening.some((entry) => entry.type === 'system' && entry.text.includes(MARKER_SENTENCES));
    return hasPlugin || (this.tools.length === 0 && this.holders.size === 0);
  }

  async shorten({ tool }: ResultEntry, at: number, shortenText: ShortenText): Promise<Content | undefined> {
    const content = this.contentAt(at);
    // A result without its call may be the text of a file.
    if (!tool || !content) return undefined;
    const { mustKeep } = this;
    const shorten: ShortenText = async (text, facts) =>
      isDigest(text) ? undefined : shortenText(text, { ...facts, mustKeep });
    if (typeof content !== 'string')
      return shortenBlocks(content, (text, share) => shorten(text, { share }), MAX_SEPARATE_TEXTS);
    const items = this.listAt(at, content);
    if (!items) return shorten(content, {});
    const results = longStringsIn(content).filter(({ path }) => path[1] === 'result');
    return shortenStrings(content, results, ({ text, path }, share) => {
      const { query, success } = items[Number(path[0])]!;
      return shorten(text, { share, failed: success === false, ...(items.length > 1 && this.argumentsFor(at, query)) });
    });
  }

  textAt(at: number, replacement?: Content): string {
    const text = replacement === undefined ? (this.history[at] as ResultEntry).text : textOfContent(replacement);
    const items = this.listAt(at, text);
    if (!items) return text;
    return items.map(({ query, result }) => (items.length > 1 ? `==> ${query} <==\n${result}` : result)).join('\n');
  }

  withRecord(at: number, record: string): Content {
    const content = this.contentAt(at);
    return typeof content === 'string' ? record : withOnlyText(content, record);
  }

  /** A copy of the request with these results, and with Weir's sentences. */
  rewritten(contents: Map<number, Content>, setup: Setup): ApiData {
    const { api, holders } = this;
    const replaced = new Map(
      [...contents].map(([at, content]) => [holders.get(at), { ...holders.get(at), [api.contentKey]: content }]),
    );
    const request = api.withResults(this.request, (holder) => replaced.get(holder) ?? holder);
    return setup.explainMarkers ? api.withSystem(request, (content) => withSentences(content, setup)) : request;
  }

  private contentAt(at: number): Content {
    return this.holders.get(at)[this.api.contentKey];
  }

  private listAt(at: number, text: string): ListItem[] | undefined {
    return this.agent.listTools?.includes((this.history[at] as ResultEntry).tool) ? listIn(text) : undefined;
  }

  /** One of several commands is shortened as if it had run alone. */
  private argumentsFor(at: number, query: string): { args?: object } {
    const { args } = this.history[at] as ResultEntry;
    return 'commands' in Object(tryParseJson(args)) ? { args: { command: query } } : {};
  }
}
