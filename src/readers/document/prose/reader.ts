import type { Line } from '../../../input/line.js';
import { detach } from '../../../input/text.js';
import { lineWidthFor } from '../../answer.js';
import { FileReader } from '../file.js';
import type { Head, Whole } from '../passage.js';
import { notePressing, Sections, type Sort } from './sections.js';
import {
  FENCE,
  HEADING,
  isAdmonition,
  ITEM,
  MANUAL_HEADING,
  MANUAL_START,
  MANUAL_START_LINES,
  OPTION,
  ORNAMENT,
  PLAIN_HEADING,
  UNDERLINE,
} from './syntax.js';

const PLAIN_LEVEL = 4;
/** In a manual, each option heads a section of its own. */
const OPTION_LEVEL = 5;
/** A passage ends with a sentence or an item once it has the first of these sizes. */
const PASSAGE_CHARS = { usual: 240, most: 800 };
const LABEL_CHARS = 30;
const INTRODUCES = /[:：]\*{0,2}$/;
const SENTENCE_END = /[.!:?。！？]$/;

/** Prose and Markdown: the headings and warnings, and then each section's lead, its examples and the rest. */
export class ProseReader extends FileReader {
  private readonly sections = new Sections(this.held);
  /** Of the open passage. */
  private sort: Sort = 'text';
  private previous = '';
  private fence: { mark: string; head: Head; whole: Whole } | undefined;
  private tableHead: Head | undefined;
  private isMarkdown = false;
  private isManual = false;
  private lines = 0;

  protected get isQuoting(): boolean {
    return this.fence !== undefined;
  }

  protected styleIn(room: number): { width: number; fillsUpTo: number } {
    return { width: lineWidthFor(room, 8), fillsUpTo: 0 };
  }

  protected depthOf(text: string): number {
    return (this.fence ? undefined : HEADING.exec(text)?.[1]!.length) ?? Infinity;
  }

  protected matters(text: string): boolean {
    return isAdmonition(text) || FENCE.test(text);
  }

  protected takeText(line: Line, text: string): void {
    if (this.fence) this.takeCode(line, text, this.fence);
    else if (!this.takeHeading(line, text)) this.takeProse(line, text);
    this.previous = text;
  }

  private takeHeading(line: Line, text: string): boolean {
    const { held, sections } = this;
    const above = this.blanks.length === 0 && this.sort === 'text' && held.open?.lines.length === 1 && held.open;
    const underline = above && UNDERLINE.exec(text)?.[1];
    if (underline) {
      held.open = undefined;
      const head = { lines: above.lines, blanks: [...above.blanks, line] };
      sections.start(head, this.previous, '=-'.indexOf(underline) + 1 || 3);
      return true;
    }
    const hashes = HEADING.exec(text)?.[1]!.length;
    this.isMarkdown ||= hashes !== undefined;
    this.isManual ||= !this.isMarkdown && this.lines++ < MANUAL_START_LINES && MANUAL_START.test(text);
    const option = this.isManual ? OPTION.exec(text)?.[1] : undefined;
    const level = hashes ?? (option ? OPTION_LEVEL : this.isPlainHeading(text) ? PLAIN_LEVEL : undefined);
    if (!level) return false;
    held.endPassage();
    sections.start({ lines: [line], blanks: this.blanks, name: option && detach(option) }, text, level);
    return true;
  }

  private isPlainHeading(text: string): boolean {
    if (this.isMarkdown || this.blanks.length === 0) return false;
    return PLAIN_HEADING.test(text) || (this.isManual && MANUAL_HEADING.test(text));
  }

  private takeProse(line: Line, text: string): void {
    const { held, sections } = this;
    const mark = FENCE.exec(text)?.[1];
    const isOrnament = ORNAMENT.test(text) || UNDERLINE.test(text);
    const sort = mark ? 'code' : text.startsWith('|') ? 'row' : isOrnament ? 'ornament' : 'text';
    if (this.endsBefore(sort, text)) held.endPassage();
    if (sort !== 'row') this.tableHead = undefined;
    this.sort = sort;
    const passage = this.append(
      line,
      this.tableHead ?? sections.heading,
      held.open?.features ?? sections.next(sort, text),
    );
    const head = { lines: [line], owner: sections.heading };
    if (sort === 'row') this.tableHead ??= head;
    if (!mark) return notePressing(passage.features, text);
    this.fence = { mark, head, whole: (passage.whole = { chars: 0 }) };
    passage.owner = head;
    if (passage.lines.length > 1) Object.assign(passage.features, sections.next('code', text));
  }

  private endsBefore(sort: Sort, text: string): boolean {
    const { open } = this.held;
    if (!open) return false;
    // A label such as `!!! warning` or `Example:` is of no use without what follows it.
    const isLabel = open.features.admonition ? open.chars < LABEL_CHARS : INTRODUCES.test(this.previous);
    if (isLabel && open.lines.length === 1 && open.chars < PASSAGE_CHARS.usual && this.sort === 'text') return false;
    if (sort !== this.sort || this.blanks.length > 0 || open.chars >= PASSAGE_CHARS.most || isAdmonition(text))
      return true;
    return open.chars >= PASSAGE_CHARS.usual && (sort === 'row' || ITEM.test(text) || SENTENCE_END.test(this.previous));
  }

  /** Both fences own the code, so that a block is closed even if only some of it is shown. */
  private takeCode(line: Line, text: string, { mark, head, whole }: { mark: string; head: Head; whole: Whole }): void {
    const { held } = this;
    const closes = text.includes(mark) && FENCE.exec(text)?.[1] === text.trim();
    const most = this.blanks.length > 0 ? PASSAGE_CHARS.usual : PASSAGE_CHARS.most;
    if (!closes && held.open && held.open.chars >= most) held.endPassage();
    this.append(line, head, held.open?.features ?? this.sections.next('code', text)).whole = whole;
    if (!closes) return;
    held.extend(head, line);
    held.endPassage();
    this.fence = undefined;
  }
}
