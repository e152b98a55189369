// Applies blocks to an answer: each line's owners, the body of a match, and each kind of record that differs from most.
import type { Quote } from '../../digest/lines.js';
import type { Line } from '../../input/line.js';
import { type LinePiece, OWNER_CHARS, quoteLine } from '../draft.js';
import { type BlockLine, Blocks, isHex } from './blocks.js';
import { foldBlocks } from './folding.js';
import { blockPiece, isOdd, MAX_WHOLE_LINES, withBlock } from './pieces.js';

/** If more than this share of the lines are hex, they are what was asked for. */
const DUMP_SHARE = 0.85;

/** A name between rules, as `head` prints above each file, and as a script echoes above each of its parts. */
const DIVIDER = /^(?:==>|={3,80}|-{3,80}) [^\s=-].{0,300} (?:<==|={3,80}|-{3,80})$/;

interface AnswerLine extends BlockLine {
  line: Line;
}

export class AnswerBlocks {
  private readonly blocks: Blocks<AnswerLine>;

  constructor(
    lines: Line[],
    private readonly width: number,
    unmarkedComments?: Set<number>,
  ) {
    this.blocks = new Blocks(
      lines.map((line) => ({
        line,
        number: line.number,
        body: unmarkedComments?.has(line.number) ? '' : line.text,
        source: '',
        isTitle: DIVIDER.test(line.text),
      })),
    );
  }

  ownersOf(number: number): Quote[] {
    return this.blocks.ownersOf(number).map(({ line }) => quoteLine(line, OWNER_CHARS));
  }

  /** A reader's pieces and the odd records. Matches and outliers now bring their blocks, and hex among text fills no room. */
  extend(pieces: LinePiece[]): LinePiece[] {
    const quote = ({ line }: AnswerLine): Quote => quoteLine(line, this.width);
    const examples = foldBlocks(this.blocks, ({ line }) => line.fingerprintLow).flatMap((group) => {
      const record = group.records[0]!;
      if (record.length > MAX_WHOLE_LINES || !isOdd(group)) return [];
      return { ...blockPiece(record, { rareRecord: 1 }, quote), family: group.series };
    });
    const lines = [...this.blocks.byNumber.values()].map(({ head }) => head);
    const hex = new Set(lines.filter(({ body }) => isHex(body)).map(({ number }) => number));
    const isDump = hex.size > DUMP_SHARE * lines.length;
    const own = pieces.flatMap((piece) => {
      const { features, place } = piece;
      if (features.intent || features.focus || features.outlier) return withBlock({ ...piece }, this.blocks, quote);
      return hex.has(place) && !isDump && features.plain && !features.keepPattern ? [] : piece;
    });
    return [...own, ...examples];
  }
}
