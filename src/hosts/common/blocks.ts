// Reads and shortens the text in a result that is a list of content blocks.
import { shareBudget, type Shorten } from './shares.js';

/** One block of a result. MCP, pi, the AI SDK and the models' APIs all use this shape. */
export interface ContentBlock {
  type: string;
  text?: string;
  resource?: { uri?: string; text?: string };
  annotations?: { audience?: string[] };
}

/** More texts than this are joined, since each one's share of the budget would hold little but a header. */
export const MAX_SEPARATE_TEXTS = 3;

/** The Responses API has its own names for a block of text. */
const TEXT_TYPES = ['text', 'input_text', 'output_text'];

export const isText = (block: ContentBlock): boolean =>
  TEXT_TYPES.includes(block?.type) && typeof block.text === 'string';

const textOf = (block: ContentBlock): string | undefined => (isText(block) ? block.text : block?.resource?.text);
const hasText = (block: ContentBlock): boolean => typeof textOf(block) === 'string';

export const textsIn = (blocks: ContentBlock[]): string[] => blocks.filter(hasText).map((block) => textOf(block)!);

export const textIn = (blocks: ContentBlock[]): string => textsIn(blocks).join('\n');

const withText = <Item extends ContentBlock>(block: Item, text: string): Item =>
  isText(block) ? { ...block, text } : { ...block, resource: { ...block.resource, text } };

/** Replaces all text blocks with a single one, at the position of the first. */
export function withOnlyText<Item extends ContentBlock>(blocks: Item[], text: string): Item[] {
  const first = blocks.findIndex(isText);
  return blocks.flatMap((block, index) => (index === first ? [withText(block, text)] : isText(block) ? [] : [block]));
}

/** A text for the user alone must not be joined to one for the model. */
function groupByAudience<Item extends ContentBlock>(blocks: Item[]): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const block of blocks) {
    const key = [block.annotations?.audience].flat().sort().join();
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(block);
  }
  return [...groups.values()];
}

/** Joins the texts of a group. Each resource gets its URI as a title, the way `head` shows several files. */
function joinedText(group: ContentBlock[]): string {
  const titled = (block: ContentBlock): string =>
    isText(block) ? block.text! : `==> ${block.resource!.uri} <==\n${block.resource!.text}`;
  return group.length === 1 ? textIn(group) : group.map(titled).join('\n');
}

/** The block that holds a group's digest. For several blocks it is plain text, and keeps only their shared audience. */
function digestBlock<Item extends ContentBlock>(group: Item[], text: string): Item {
  if (group.length === 1) return withText(group[0]!, text);
  const audience = group[0]!.annotations?.audience;
  const type = group.find(isText)?.type ?? 'text';
  return { type, text, ...(audience && { annotations: { audience } }) } as Item;
}

/**
 * Shortens the texts of the blocks under one budget, and leaves other blocks in place. Returns undefined if no text
 * changed. Up to `maxSeparate` texts are shortened separately, for which `shorten` must respect its `share` argument.
 * More texts than that are joined, by audience.
 */
export async function shortenBlocks<Item extends ContentBlock>(
  blocks: Item[],
  shorten: Shorten,
  maxSeparate = 1,
): Promise<Item[] | undefined> {
  const withTexts = blocks.filter(hasText);
  const groups = withTexts.length > maxSeparate ? groupByAudience(withTexts) : withTexts.map((block) => [block]);
  const texts = groups.map(joinedText);
  const share = shareBudget(texts);
  const replacements = new Map<Item, Item[]>();
  for (const [index, group] of groups.entries()) {
    const digest = await shorten(texts[index]!, share);
    if (digest === undefined) continue;
    for (const block of group) replacements.set(block, []);
    replacements.set(group[0]!, [digestBlock(group, digest)]);
  }
  // `splice` uses each replacement only once, since an application may have put the same object into a result twice.
  return replacements.size > 0 ? blocks.flatMap((block) => replacements.get(block)?.splice(0) ?? [block]) : undefined;
}
