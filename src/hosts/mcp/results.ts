import { Recent } from '../../bounded/recent.js';
import type { TextCall } from '../../session/call.js';
import type { Setup } from '../../session/options.js';
import type { ToolSession } from '../../session/session.js';
import { type ContentBlock, MAX_SEPARATE_TEXTS, isText, shortenBlocks, textsIn } from '../common/blocks.js';
import type { Shorten } from '../common/shares.js';
import { shortenStrings } from '../common/strings.js';
import { memberText, withMember } from '../common/members.js';
import { findRepeatedStrings } from './structured.js';

export interface McpCall {
  tool: string;
  args: unknown;
}

/** A result that the proxy makes itself. */
export interface ProxyResult {
  text: string;
  isError?: boolean;
}

/** What to do with the `structuredContent` of a result that is shortened. */
export type StructuredMode = 'shorten' | 'whole' | 'drop';

const MAX_TOOLS = 10_000;

/** Shortens the results of a server's tools. */
export class ResultShortener {
  /** Each tool's `outputSchema`, by its name. */
  readonly schemas = new Recent<unknown, unknown>(MAX_TOOLS);

  constructor(
    private readonly session: ToolSession,
    private readonly setup: Setup,
    private readonly structured: StructuredMode,
  ) {}

  /** Takes a result, both parsed and as JSON text. Returns the text that should replace it, if any. */
  async shorten(
    call: McpCall,
    { content, isError }: Record<string, unknown>,
    json: string,
  ): Promise<string | undefined> {
    if (!Array.isArray(content)) return undefined;
    const data = memberText(json, 'structuredContent');
    const dropsStructured = this.structured === 'drop' && data !== undefined;
    const blocks: ContentBlock[] =
      dropsStructured && !content.some(isText) ? [...content, { type: 'text', text: data }] : content;
    const shorten = this.shortener(call, isError === true);
    const shortened = await shortenBlocks(blocks, shorten, MAX_SEPARATE_TEXTS);
    if (!shortened) return undefined;
    const changed = withMember(json, 'content', () => JSON.stringify(shortened));
    if (dropsStructured) return withMember(changed, 'structuredContent', () => undefined);
    if (data === undefined || this.structured === 'whole') return changed;
    const unchangedBlocks = new Set(shortened);
    const cutTexts = textsIn(blocks.filter((block) => !unchangedBlocks.has(block)));
    const repeats = findRepeatedStrings(data, cutTexts, this.schemas.get(call.tool), this.setup.budget);
    const shortData = await shortenStrings(data, repeats, ({ text }, share) => shorten(text, share));
    return withMember(changed, 'structuredContent', () => shortData ?? data);
  }

  /** Returns the function that shortens the texts of one result. A text that occurs twice in it is digested once. */
  private shortener(call: McpCall, failed: boolean): Shorten {
    const digests = new Map<string, string>();
    // No stubs, since the proxy cannot see the model's context. If the copy tool is on, only text that was saved is
    // cut.
    const callFields = { ...call, failed, dedupe: false, mustKeep: this.setup.profile.copyStore !== undefined };
    return async (result, share) => {
      const textCall: TextCall = { ...callFields, result, share };
      const text = digests.get(result) ?? (await this.session.compact(textCall)).text;
      digests.set(result, text);
      return text === result ? undefined : text;
    };
  }
}
