import { charBoundary, endBefore } from '../../../input/text.js';
import { BLOCKS, CELLS, type ElementContext, contextIn, ROOT_CONTEXT, IMPLICITLY_CLOSED, VOID } from './elements.js';
import type { Attributes, MarkupSink } from './tokens.js';

/** Past this depth, a new element replaces the innermost one. Unclosed elements would otherwise pile up. */
const MAX_DEPTH = 256;
/** Longer text is broken into lines, after a sentence if one ends in the second half. */
const MAX_LINE_CHARS = 1000;
/** A longer row is split into lines, since a table that lays out a page has whole paragraphs in its cells. */
const MAX_ROW_CHARS = 300;
const WORD = /[\p{L}\p{N}]/u;

/**
 * Takes a line of text. `context` is that of the line's first word, but `isLink` is set only if all its words are
 * links.
 */
export type PageLineSink = (text: string, context: ElementContext) => void;

/** Turns markup into lines of text: one for each paragraph, heading, item or row, with tabs between cells. */
export class PageText implements MarkupSink {
  /** The context of the innermost open element. */
  context = ROOT_CONTEXT;
  private readonly names: string[] = [];
  private readonly contexts: ElementContext[] = [];
  private line = '';
  private lineContext: ElementContext | undefined;
  private hasPlainWords = false;

  constructor(private readonly sink: PageLineSink) {}

  /** The line that has not ended yet. */
  get unfinished(): string {
    if (this.lineContext?.isCode) return this.line.trimEnd();
    return this.line.trim().replace(/\s{2,}/g, (gap) => gap.replaceAll(' ', '') || ' ');
  }

  get isForeign(): boolean {
    return this.context.isForeign;
  }

  open(name: string, attributes: Attributes): void {
    const { names } = this;
    // An HTML block closes an SVG icon that was never closed. `title` does not, since an icon has a title of its own.
    while (this.isForeign && BLOCKS.has(name) && name !== 'title') this.closeTo(names.length - 1);
    if (names.length === MAX_DEPTH || (names.at(-1) === name && IMPLICITLY_CLOSED.has(name)))
      this.closeTo(names.length - 1);
    this.breakAtBlock(name);
    if (CELLS.has(name) && this.lineContext) this.add('\t');
    if (VOID.has(name)) return;
    names.push(name);
    this.context = contextIn(this.context, name, attributes);
    this.contexts.push(this.context);
  }

  close(name: string): void {
    this.breakAtBlock(name);
    const depth = this.names.lastIndexOf(name);
    if (depth >= 0) this.closeTo(depth);
  }

  text(text: string): void {
    const { context } = this;
    if (context.part === 'hidden') return;
    // Text outside any paragraph may be a server's or a later command's own output, which comes in lines.
    const parent = this.names.at(-1) ?? 'body';
    if (!context.isCode && parent !== 'body' && parent !== 'html') return this.add(text.replace(/[^\S ]/g, ' '));
    for (const [at, part] of text.split('\n').entries()) {
      if (at > 0) this.endLine();
      this.add(part.replaceAll('\r', ''));
    }
  }

  endLine(): void {
    const { lineContext: context, hasPlainWords } = this;
    if (context) this.sink(this.unfinished, context.isLink && hasPlainWords ? { ...context, isLink: false } : context);
    this.line = '';
    this.lineContext = undefined;
    this.hasPlainWords = false;
  }

  private breakAtBlock(name: string): void {
    if (!BLOCKS.has(name) || this.context.part === 'hidden') return;
    const isInCell = this.context.isRow && (name === 'p' || name === 'div') && this.line.length < MAX_ROW_CHARS;
    if (isInCell) this.add(' ');
    else this.endLine();
  }

  private closeTo(depth: number): void {
    while (this.names.length > depth) {
      this.names.pop();
      this.contexts.pop();
    }
    this.context = this.contexts.at(-1) ?? ROOT_CONTEXT;
  }

  private add(text: string): void {
    for (let at = 0; at < text.length;) {
      const part = text.slice(at, at + MAX_LINE_CHARS - this.line.length);
      at += part.length;
      if (!this.lineContext && part.trim() !== '') this.lineContext = this.context;
      this.hasPlainWords ||= !this.context.isLink && WORD.test(part);
      this.line += part;
      if (this.line.length === MAX_LINE_CHARS) this.breakLine();
    }
  }

  private breakLine(): void {
    const { line, lineContext, hasPlainWords } = this;
    const ends = ['. ', '。', ' '].map((mark) => line.lastIndexOf(mark, line.length - 2));
    const wanted = (ends.find((at) => at > MAX_LINE_CHARS / 2) ?? line.length - 2) + 1;
    // A secret stays on one line with its label, by which a host masks it.
    const end = endBefore(line, wanted) || charBoundary(line, wanted);
    this.line = line.slice(0, end);
    this.endLine();
    this.line = line.slice(end);
    if (this.line.trim() !== '') Object.assign(this, { lineContext, hasPlainWords });
  }
}
