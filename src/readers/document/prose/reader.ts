import type { Line } from '../../../input/line.js';
import { lineWidthFor } from '../../answer.js';
import { FileReader } from '../file.js';
import type { Head, PassageGroup, TextPassage } from '../passage.js';
import { canHeadEntry, Entries, marginOf } from './entries.js';
import { markUrgentWords, Sections, type PassageType } from './sections.js';
import {
  FENCE,
  HEADING,
  isAdmonition,
  ITEM,
  MANUAL_HEADING,
  MANUAL_START,
  MANUAL_START_LINES,
  OPTION,
  DECORATION,
  PLAIN_HEADING,
  printsManual,
  UNDERLINE,
} from './syntax.js';

/** A line here is a paragraph, so it starts wider than in most kinds. */
const LINES_PER_BUDGET = 8;
/** The level of an underlined heading, by the character under it. */
const UNDERLINE_LEVELS: Record<string, number> = { '=': 1, '-': 2 };
const OTHER_UNDERLINE_LEVEL = 3;
/** The level of a heading that has no markup. */
const PLAIN_LEVEL = 4;
/** A passage ends at the next sentence or item once it has `usual` characters, and anywhere once it has `max`. */
const PASSAGE_CHARS = { usual: 240, max: 800 };
const MAX_LABEL_CHARS = 30;
const ENDS_WITH_COLON = /[:：]\*{0,2}$/;
const SENTENCE_END = /[.!:?。！？]$/;

/** A fenced block of code that has not been closed yet. */
interface OpenFence {
  /** The backticks or tildes that opened it. */
  mark: string;
  head: Head;
  group: PassageGroup;
}

/** Reads prose and Markdown. Headings and warnings rank first, then each section's lead, its examples and the rest. */
export class ProseReader extends FileReader {
  protected override readonly hasPassages = true;
  /** A manual's lines have their entries as owners, so it needs no other blocks. */
  protected override hasBlocks = true;
  private readonly sections = new Sections(this.store);
  private readonly entries = new Entries();
  /** The type of the open passage. */
  private type: PassageType = 'text';
  private previousText = '';
  /** In a manual: the indentation of the open passage's first line. */
  private passageIndent = 0;
  private fence: OpenFence | undefined;
  private tableHead: Head | undefined;
  private isMarkdown = false;
  private isManual = printsManual(this.hints.command);
  private linesChecked = 0;

  protected get isInQuotedText(): boolean {
    return this.fence !== undefined;
  }

  protected lineLayoutFor(budget: number): { width: number; fillsUpTo: number } {
    return { width: lineWidthFor(budget, LINES_PER_BUDGET), fillsUpTo: 0 };
  }

  protected depthOf(text: string): number {
    return (this.fence ? undefined : HEADING.exec(text)?.[1]!.length) ?? Infinity;
  }

  protected isImportant(text: string): boolean {
    return isAdmonition(text) || FENCE.test(text);
  }

  protected takeText(line: Line, text: string): void {
    if (this.fence) this.takeCode(line, text, this.fence);
    else if (this.takeHeading(line, text)) this.entries.endAt(0);
    else if (this.isManual) this.takeManualLine(line, text);
    else this.takeProse(line, text);
    this.previousText = text;
  }

  private takeHeading(line: Line, text: string): boolean {
    const { store, sections } = this;
    const above = this.blanks.length === 0 && this.type === 'text' && store.open?.lines.length === 1 && store.open;
    const underline = above && UNDERLINE.exec(text)?.[1];
    if (underline) {
      store.open = undefined;
      const head = { lines: above.lines, blanks: [...above.blanks, line] };
      sections.start(head, this.previousText, UNDERLINE_LEVELS[underline] ?? OTHER_UNDERLINE_LEVEL);
      return true;
    }
    const hashes = HEADING.exec(text)?.[1]!.length;
    this.isMarkdown ||= hashes !== undefined;
    this.isManual ||= !this.isMarkdown && this.linesChecked < MANUAL_START_LINES && MANUAL_START.test(text);
    this.linesChecked++;
    const level = hashes ?? (this.isPlainHeading(text) ? PLAIN_LEVEL : undefined);
    if (!level) return false;
    store.endPassage();
    sections.start({ lines: [line], blanks: this.blanks }, text, level);
    return true;
  }

  private isPlainHeading(text: string): boolean {
    if (this.isMarkdown || this.blanks.length === 0) return false;
    return PLAIN_HEADING.test(text) || (this.isManual && MANUAL_HEADING.test(text));
  }

  /** An option starts an entry at once. Any other line does when the next one is indented under it. */
  private takeManualLine(line: Line, text: string): void {
    const { store, entries, previousText } = this;
    this.hasBlocks = false;
    const [indent, previousIndent] = [marginOf(text), marginOf(previousText)];
    const followsText = store.open !== undefined && this.blanks.length === 0 && this.type === 'text';
    const isFirstOfEntry = entries.innermost?.lines[0] === store.open?.lines.at(-1);
    // A line of a wrapped paragraph may start with an option too.
    const isWrapped = followsText && indent === previousIndent && !isFirstOfEntry && previousText[indent] !== '-';
    const isOption = OPTION.test(text) && !isWrapped;
    const hasEnded = entries.endAt(indent);
    const isUnderLine = followsText && !isFirstOfEntry && store.open!.lines.length === 1 && indent > previousIndent;
    if (hasEnded || isOption || (indent < previousIndent && indent <= this.passageIndent)) store.endPassage();
    else if (isUnderLine && indent < Infinity && canHeadEntry(previousText)) this.startEntry(store.open!, previousText);
    const passage = this.takeProse(line, text);
    if (passage.lines.length === 1) this.passageIndent = indent;
    if (isOption) this.startEntry(passage, text);
    if (!this.fence) passage.group ??= entries.innermost?.group;
  }

  /** Makes the only line of a passage the head of an entry. */
  private startEntry(passage: TextPassage, text: string): void {
    const entry = this.entries.start(passage.lines[0]!, text, this.sections.heading);
    if (!entry) return;
    passage.owner = entry.owner;
    passage.group = entry.group;
    if (entry.name === undefined) return;
    passage.features[entry.features.signature ? 'lead' : 'signature'] = 1;
    entry.hits = this.hints.terms?.find(text);
    this.store.addHead(entry, entry.features);
  }

  private takeProse(line: Line, text: string): TextPassage {
    const { store, sections } = this;
    const mark = FENCE.exec(text)?.[1];
    const isDecoration = DECORATION.test(text) || UNDERLINE.test(text);
    const type = mark ? 'code' : text.startsWith('|') ? 'row' : isDecoration ? 'decoration' : 'text';
    if (this.endsBefore(type, text)) store.endPassage();
    if (type !== 'row') this.tableHead = undefined;
    this.type = type;
    const owner = this.entries.innermost ?? sections.heading;
    const passage = this.append(line, this.tableHead ?? owner, store.open?.features ?? sections.next(type, text));
    const head = { lines: [line], owner };
    if (type === 'row') this.tableHead ??= head;
    if (!mark) {
      markUrgentWords(passage.features, text);
      return passage;
    }
    passage.group = { chars: 0 };
    this.fence = { mark, head, group: passage.group };
    passage.owner = head;
    if (passage.lines.length > 1) Object.assign(passage.features, sections.next('code', text));
    return passage;
  }

  private endsBefore(type: PassageType, text: string): boolean {
    const { open } = this.store;
    if (!open) return false;
    // A label such as `!!! warning` or `Example:` is of no use without what follows it.
    const isLabel = open.features.admonition ? open.chars < MAX_LABEL_CHARS : ENDS_WITH_COLON.test(this.previousText);
    if (isLabel && open.lines.length === 1 && open.chars < PASSAGE_CHARS.usual && this.type === 'text') return false;
    if (type !== this.type || this.blanks.length > 0 || open.chars >= PASSAGE_CHARS.max || isAdmonition(text))
      return true;
    return (
      open.chars >= PASSAGE_CHARS.usual && (type === 'row' || ITEM.test(text) || SENTENCE_END.test(this.previousText))
    );
  }

  /** Both fences own the code, so that a block is closed even if only some of it is shown. */
  private takeCode(line: Line, text: string, { mark, head, group }: OpenFence): void {
    const { store } = this;
    const closes = text.includes(mark) && FENCE.exec(text)?.[1] === text.trim();
    const max = this.blanks.length > 0 ? PASSAGE_CHARS.usual : PASSAGE_CHARS.max;
    if (!closes && store.open && store.open.chars >= max) store.endPassage();
    this.append(line, head, store.open?.features ?? this.sections.next('code', text)).group = group;
    if (!closes) return;
    store.extend(head, line);
    store.endPassage();
    this.fence = undefined;
  }
}
