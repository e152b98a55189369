/** A part of a result, as MCP, pi and the AI SDK all have them. */
export interface Block {
  type: string;
  text?: string;
  resource?: { text?: string };
}

/** More texts than this share one budget, or a result could flood the context in small pieces. */
const MAX_SEPARATE_TEXTS = 3;

export const isText = (block: Block): boolean => block?.type === 'text' && typeof block.text === 'string';

const textOf = (block: Block): string | undefined => (isText(block) ? block.text : block?.resource?.text);

export const textIn = (blocks: Block[]): string =>
  blocks
    .map(textOf)
    .filter((text) => typeof text === 'string')
    .join('\n');

const withText = <Part extends Block>(block: Part, text: string): Part =>
  isText(block) ? { ...block, text } : { ...block, resource: { ...block.resource, text } };

/** Puts one text where the first was, in place of them all. */
export function withOnlyText<Part extends Block>(blocks: Part[], text: string): Part[] {
  const first = blocks.findIndex(isText);
  return blocks.flatMap((block, index) => (index === first ? [withText(block, text)] : isText(block) ? [] : [block]));
}

/** The blocks with their text shortened and all else in place, or nothing if no text changed. */
export async function shortenBlocks<Part extends Block>(
  blocks: Part[],
  shorten: (text: string) => Promise<string | undefined>,
): Promise<Part[] | undefined> {
  const texts = blocks.filter(isText);
  const areJoined = texts.length > MAX_SEPARATE_TEXTS;
  const joined = areJoined ? await shorten(textIn(texts)) : undefined;
  let isChanged = joined !== undefined;
  const shortened: Part[] = [];
  for (const block of joined === undefined ? blocks : withOnlyText(blocks, joined)) {
    const text = areJoined && isText(block) ? undefined : textOf(block);
    const digest = typeof text === 'string' ? await shorten(text) : undefined;
    isChanged ||= digest !== undefined;
    shortened.push(digest === undefined ? block : withText(block, digest));
  }
  return isChanged ? shortened : undefined;
}
