import type { Line } from '../../input/line.js';
import { detach } from '../../input/text.js';
import type { View } from '../reader.js';
import { FileReader } from '../text/file.js';
import type { Draft } from '../text/mixed.js';
import { type NamedQuote, namesOverview } from '../text/names.js';
import { GUTTER } from '../text/numbering.js';
import { focusWorth, type Quote, widthIn } from '../text/quotes.js';
import { Tally } from '../text/tally.js';
import {
  FENCE,
  HEADING,
  ITEM,
  MANUAL_HEADING,
  MANUAL_START,
  MANUAL_START_LINES,
  OPTION,
  ORNAMENT,
  PLAIN_HEADING,
  PRESSING,
  UNDERLINE,
  VERSION,
} from './syntax.js';

/** By level. */
const HEADING_WORTH = [100, 95, 75, 55, 45, 40];
const WORTH = { lead: 26, opening: 70, pressing: 28, code: 22, passage: 10, partOfCode: 1 };
const PLAIN_LEVEL = 4;
/** In a manual, each option heads a section of its own. */
const OPTION_LEVEL = 5;
/** A paragraph is shown in parts of about this size, which end with a sentence where they can. */
const PASSAGE_CHARS = 240;
const MAX_PASSAGE_LINES = 10;
/** A longer fenced block is shown only from its start. */
const MAX_FENCED_LINES = 400;

interface Part extends NamedQuote {
  /** Set on a line that is worth only this much without the rest of its block. */
  alone?: number;
}

/** Lines that are shown together or not at all. */
interface Block {
  parts: Part[];
  chars: number;
  sort: 'text' | 'row' | 'code' | 'ornament';
  isPressing: boolean;
  focus: number;
  /** The fence that ends it. */
  closer?: Part;
}

/** Reduces prose and Markdown to the headings, each section's lead, and then its code and other passages. */
export class ProseReader extends FileReader<Part> {
  /** The headings above the next line, outermost first. */
  private headings: (Quote & { level: number })[] = [];
  private readonly headingForms = new Tally();
  private block: Block | undefined;
  private fence: string | undefined;
  private tableHead: Quote | undefined;
  private isMarkdown = false;
  private isManual = false;
  private lines = 0;
  private options = 0;
  private sections = 0;
  /** How many blocks of text, and of code, the section has had. */
  private seen = { text: 0, code: 0 };

  protected get isQuoting(): boolean {
    return this.fence !== undefined;
  }

  protected takeText(line: Line, text: string, fillers: Line[] | undefined): void {
    const part: Part = { line, score: 0, why: '', fillers };
    const fence = FENCE.exec(text)?.[1];
    if (this.fence !== undefined) return this.takeCode(part, text, fence);
    const { block } = this;
    const underline = !fillers && block?.sort === 'text' && block.parts.length === 1 && UNDERLINE.exec(text)?.[1];
    if (underline) {
      this.block = undefined;
      const title = block.parts[0]!;
      return this.takeHeading(
        { ...title, fillers: [...(title.fillers ?? []), line] },
        '=-'.indexOf(underline) + 1 || 3,
      );
    }
    const hashes = HEADING.exec(text)?.[1]!.length;
    this.isMarkdown ||= hashes !== undefined;
    const level = hashes ?? (this.isMarkdown ? undefined : this.plainLevelOf(part, text));
    const isRow = text.startsWith('|');
    const isOrnament = ORNAMENT.test(text) || UNDERLINE.test(text);
    if (fillers || fence || level || isRow || isOrnament || block?.sort !== 'text' || ITEM.test(text)) this.endBlock();
    if (!isRow) this.tableHead = undefined;
    if (level) return this.takeHeading(part, level);
    this.fence = fence;
    const { chars, parts } = this.append(part, text, fence ? 'code' : isRow ? 'row' : isOrnament ? 'ornament' : 'text');
    if ((chars >= PASSAGE_CHARS && /[.!:?。]$/.test(text) && !fence) || parts.length === MAX_PASSAGE_LINES)
      this.endBlock();
  }

  protected draft(view: View): Draft {
    const quotes = [...this.quotes.toArray(), ...(this.block ? this.rate(this.block) : [])];
    const candidates = this.quotes.candidates(quotes, widthIn(view.chars, 8), ({ score, alone = score }) => ({
      score: alone,
    }));
    return {
      ...this.draftOf(candidates, view),
      overview: namesOverview(quotes, this.options, this.numbering, view.chars),
    };
  }

  /** The level of a line of plain text, if it is a heading. One that names an option gets that name. */
  private plainLevelOf(part: Part, text: string): number | undefined {
    this.isManual ||= this.lines++ < MANUAL_START_LINES && MANUAL_START.test(text);
    const option = this.isManual ? OPTION.exec(text)?.[1] : undefined;
    if (option === undefined) {
      const isHeading = PLAIN_HEADING.test(text) || (this.isManual && MANUAL_HEADING.test(text));
      return part.fillers && isHeading ? PLAIN_LEVEL : undefined;
    }
    part.name = detach(option);
    this.options++;
    return OPTION_LEVEL;
  }

  private takeCode(part: Part, text: string, fence: string | undefined): void {
    const block = this.block!;
    if (fence?.startsWith(this.fence!) && text.trim() === fence) {
      block.closer = part;
      this.fence = undefined;
      this.endBlock();
    } else if (block.parts.length < MAX_FENCED_LINES) this.append(part, text, 'code');
    else if (this.hints.focus?.test(text))
      this.quotes.offer({ ...part, score: focusWorth(this.hints, text), why: 'focus' });
  }

  private takeHeading({ line, fillers, name }: Part, level: number): void {
    const title = line.text.replace(GUTTER, '');
    const { count } = this.headingForms.add(VERSION.test(title) ? '' : title, line.number);
    const worth = HEADING_WORTH[level - 1]! / count ** 0.6;
    this.headings = this.headings.filter((above) => above.level < level);
    const score = worth + focusWorth(this.hints, line.text);
    const heading = { line, fillers, name, score, why: 'heading', needs: this.headings.at(-1), level };
    this.headings.push(heading);
    this.quotes.offer(heading);
    this.sections++;
    this.seen = { text: 0, code: 0 };
  }

  private append(part: Part, text: string, sort: Block['sort']): Block {
    const block = (this.block ??= { parts: [], chars: 0, sort, isPressing: false, focus: 0 });
    block.parts.push(part);
    block.chars += text.length;
    block.isPressing ||= block.sort !== 'code' && PRESSING.test(text);
    block.focus = Math.max(block.focus, focusWorth(this.hints, text));
    // A long block would otherwise hold on to every chunk that its lines came in.
    if (block.parts.length > MAX_PASSAGE_LINES) this.quotes.hold(part);
    return block;
  }

  private endBlock(): void {
    const { block } = this;
    if (!block) return;
    const parts = this.rate(block);
    for (const part of parts) this.quotes.offer(part);
    if (block.sort === 'row') this.tableHead ??= parts[0];
    if (block.sort !== 'ornament') this.seen[block.sort === 'code' ? 'code' : 'text']++;
    this.block = undefined;
  }

  /** The block's lines, each needing the one before it. The last carries the score, and so brings in all. */
  private rate(block: Block): Part[] {
    const [worth, why] = this.worthOf(block);
    const heading = this.headings.at(-1);
    const score =
      worth + block.focus + (heading ? focusWorth(this.hints, heading.line.text) / (2 + this.seen.text) : 0);
    if (block.sort !== 'row' && !this.quotes.admits(score)) return [];
    let needs: Part | undefined = (block.sort === 'row' && this.tableHead) || heading;
    if (block.closer) needs = { ...block.closer, why, needs };
    return block.parts.map((part, at) => {
      const alone = at === block.parts.length - 1 ? score : block.sort === 'code' && at > 0 ? WORTH.partOfCode : 0;
      return (needs = { ...part, score, alone, why: block.focus > 0 ? 'focus' : why, needs });
    });
  }

  private worthOf({ sort, isPressing }: Block): [number, string] {
    const { text, code } = this.seen;
    if (sort === 'ornament') return [0.5, 'passage'];
    if (sort === 'code') return [WORTH.code / (1 + code / 3), 'code'];
    // A document says first what it is, and a change log what is new.
    const opening = WORTH.opening / Math.max(1, this.sections) / (1 + text);
    if (text === 0) return [WORTH.lead + opening + (isPressing ? 5 : 0), 'lead'];
    return [(isPressing ? WORTH.pressing / (1 + text / 50) : WORTH.passage / (1 + text / 8)) + opening, 'passage'];
  }
}
