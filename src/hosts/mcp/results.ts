import { Recent } from '../../bounded/recent.js';
import type { TextCall } from '../../session/call.js';
import type { Setup } from '../../session/options.js';
import type { ToolSession } from '../../session/session.js';
import { type ContentBlock, FEW_TEXTS, isText, shortenBlocks, textsIn } from '../common/blocks.js';
import type { Shorten } from '../common/shares.js';
import { shortenStrings } from '../common/strings.js';
import { memberOf, withMember } from './members.js';
import { repeatsIn } from './structured.js';

export interface Call {
  tool: string;
  args: unknown;
}

/** A result that the proxy makes itself. */
export interface ToolAnswer {
  text: string;
  isError?: boolean;
}

/** What becomes of the `structuredContent` of a result that is shortened. */
export type Structured = 'shorten' | 'whole' | 'drop';

const MAX_TOOLS = 10_000;

/** Shortens the results of a server's tools. */
export class Results {
  /** Each tool's `outputSchema`, by its name. */
  readonly schemas = new Recent<unknown, unknown>(MAX_TOOLS);

  constructor(
    private readonly session: ToolSession,
    private readonly setup: Setup,
    private readonly structured: Structured,
  ) {}

  /** Takes a result, parsed and as text, and gives the text that should replace it, if any. */
  async shorten(call: Call, { content, isError }: Record<string, unknown>, json: string): Promise<string | undefined> {
    if (!Array.isArray(content)) return undefined;
    const data = memberOf(json, 'structuredContent');
    const drops = this.structured === 'drop' && data !== undefined;
    const blocks: ContentBlock[] =
      drops && !content.some(isText) ? [...content, { type: 'text', text: data }] : content;
    const shorten = this.shortener(call, isError === true);
    const shortened = await shortenBlocks(blocks, shorten, FEW_TEXTS);
    if (!shortened) return undefined;
    const changed = withMember(json, 'content', () => JSON.stringify(shortened));
    if (drops) return withMember(changed, 'structuredContent', () => undefined);
    if (data === undefined || this.structured === 'whole') return changed;
    const kept = new Set(shortened);
    const cutTexts = textsIn(blocks.filter((block) => !kept.has(block)));
    const repeats = repeatsIn(data, cutTexts, this.schemas.get(call.tool), this.setup.budget);
    const shortData = await shortenStrings(data, repeats, ({ text }, share) => shorten(text, share));
    return withMember(changed, 'structuredContent', () => shortData ?? data);
  }

  /** For the texts of one result. One that stands in it twice is digested once. */
  private shortener(call: Call, failed: boolean): Shorten {
    const digests = new Map<string, string>();
    // The proxy cannot see what the model still has. With a tool for copies, nothing is cut that it could not read.
    const facts = { ...call, failed, dedupe: false, mustKeep: this.setup.profile.copyStore !== undefined };
    return async (result, share) => {
      const whole: TextCall = { ...facts, result, share };
      const text = digests.get(result) ?? (await this.session.compact(whole)).text;
      digests.set(result, text);
      return text === result ? undefined : text;
    };
  }
}
