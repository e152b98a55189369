// Makes pieces of whole blocks, for logs and answers alike.
import type { Quote } from '../../digest/lines.js';
import type { Features } from '../../select/weights.js';
import type { LinePiece } from '../draft.js';
import { type Block, type BlockLine, type Blocks, linesOf } from './blocks.js';
import type { BlockGroup } from './folding.js';

/** A longer block is not shown whole. */
export const MAX_WHOLE_LINES = 30;
/** A line brings the block that it is in only if that has no more lines than this. So many stand for a long body. */
const SMALL_BLOCK_LINES = 12;
/** A group is odd if it has no more than this share of the records that start as its own do. */
export const ODD_SHARE = 1 / 4;

export function blockPiece<L extends BlockLine>(
  block: Block<L>[],
  features: Features,
  quote: (line: L) => Quote,
): LinePiece {
  const size = block.reduce((sum, { head }) => sum + head.body.length, 0);
  return { place: block[0]!.head.number, features, size, quotes: block.map(({ head }) => quote(head)) };
}

export const isOdd = <L extends BlockLine>({ records, series }: BlockGroup<L>): boolean =>
  records.length <= ODD_SHARE * series.length;

function partsAround<L extends BlockLine>(block: Block<L>, blocks: Blocks<L>, quote: (line: L) => Quote): LinePiece[] {
  const { parent, children } = block;
  if (children.length > 0) {
    const lines = linesOf(block);
    return lines.length <= MAX_WHOLE_LINES
      ? [blockPiece(lines, { body: 1 }, quote)]
      : // Without a size, the first of several such headings gets its turn first.
        [{ ...blockPiece(lines.slice(0, SMALL_BLOCK_LINES), { startOfBody: 1 }, quote), size: undefined }];
  }
  const isInSmallBlock = parent !== undefined && parent.children.length < SMALL_BLOCK_LINES;
  const lines = isInSmallBlock ? linesOf(parent) : blocks.paragraphOf(block.head.number, SMALL_BLOCK_LINES);
  return lines && lines.length <= SMALL_BLOCK_LINES ? [blockPiece(lines, { enclosingBlock: 1 }, quote)] : [];
}

/** Gives a piece one more part: the body under its line, or else the small block or paragraph that its line is in. */
export function withBlock<L extends BlockLine>(
  piece: LinePiece,
  blocks: Blocks<L>,
  quote: (line: L) => Quote,
): LinePiece {
  const block = blocks.byNumber.get(piece.place);
  const { parts } = piece;
  if (block) piece.parts = () => [...(parts?.() ?? []), ...partsAround(block, blocks, quote)];
  return piece;
}
