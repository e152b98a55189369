import { shareAmong, type Shorten } from './shares.js';

/** A part of a result, as MCP, pi and the AI SDK all have them. */
export interface ContentBlock {
  type: string;
  text?: string;
  resource?: { uri?: string; text?: string };
  annotations?: { audience?: string[] };
}

/** With more texts than this, a share of the budget would be mostly header. */
export const FEW_TEXTS = 3;

export const isText = (block: ContentBlock): boolean => block?.type === 'text' && typeof block.text === 'string';

const textOf = (block: ContentBlock): string | undefined => (isText(block) ? block.text : block?.resource?.text);
const hasText = (block: ContentBlock): boolean => typeof textOf(block) === 'string';

export const textsIn = (blocks: ContentBlock[]): string[] => blocks.filter(hasText).map((block) => textOf(block)!);

export const textIn = (blocks: ContentBlock[]): string => textsIn(blocks).join('\n');

const withText = <Part extends ContentBlock>(block: Part, text: string): Part =>
  isText(block) ? { ...block, text } : { ...block, resource: { ...block.resource, text } };

/** Puts one text where the first was, in place of them all. */
export function withOnlyText<Part extends ContentBlock>(blocks: Part[], text: string): Part[] {
  const first = blocks.findIndex(isText);
  return blocks.flatMap((block, index) => (index === first ? [withText(block, text)] : isText(block) ? [] : [block]));
}

/** A text for the user alone must not be joined to one for the model. */
function byAudience<Part extends ContentBlock>(blocks: Part[]): Part[][] {
  const groups = new Map<string, Part[]>();
  for (const block of blocks) {
    const key = [block.annotations?.audience].flat().sort().join();
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(block);
  }
  return [...groups.values()];
}

/** Among others, a resource stands under its address, as `head` shows several files. */
function joinedText(group: ContentBlock[]): string {
  const titled = (block: ContentBlock): string =>
    isText(block) ? block.text! : `==> ${block.resource!.uri} <==\n${block.resource!.text}`;
  return group.length === 1 ? textIn(group) : group.map(titled).join('\n');
}

/** The digest of several blocks is no one resource, and only their audience holds for all of it. */
function blockFor<Part extends ContentBlock>(group: Part[], text: string): Part {
  if (group.length === 1) return withText(group[0]!, text);
  const audience = group[0]!.annotations?.audience;
  return { type: 'text', text, ...(audience && { annotations: { audience } }) } as Part;
}

/**
 * The blocks with their texts shortened under one budget and all else in place, or nothing if no text changed.
 * Up to `maxSeparate` texts stay apart, for a `shorten` that heeds its share. More are joined, by audience.
 */
export async function shortenBlocks<Part extends ContentBlock>(
  blocks: Part[],
  shorten: Shorten,
  maxSeparate = 1,
): Promise<Part[] | undefined> {
  const withTexts = blocks.filter(hasText);
  const groups = withTexts.length > maxSeparate ? byAudience(withTexts) : withTexts.map((block) => [block]);
  const texts = groups.map(joinedText);
  const share = shareAmong(texts);
  const replacements = new Map<Part, Part[]>();
  for (const [index, group] of groups.entries()) {
    const digest = await shorten(texts[index]!, share);
    if (digest === undefined) continue;
    for (const block of group) replacements.set(block, []);
    replacements.set(group[0]!, [blockFor(group, digest)]);
  }
  // Each is taken out once, since an application may have put the same object into a result twice.
  return replacements.size > 0 ? blocks.flatMap((block) => replacements.get(block)?.splice(0) ?? [block]) : undefined;
}
