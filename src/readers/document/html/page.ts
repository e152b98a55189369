import { counted, marker } from '../../../digest/markers.js';
import type { Line } from '../../../input/line.js';
import { lineOf } from '../../../input/lines.js';
import { KEY_WORDS, KeyBlocks } from '../../../input/secrets.js';
import { ALARM_WORDS } from '../../../input/text.js';
import { DOCUMENT_PLAN, WEB_PAGE_PLAN } from '../../../select/tiers.js';
import { severityOf } from '../../../signals/failure.js';
import { type AnswerDraft, lineWidthFor } from '../../answer.js';
import { markUrgentWords, Sections, type PassageType } from '../prose/sections.js';
import type { RenderRequest } from '../../reader.js';
import { FileReader } from '../file.js';
import type { Head } from '../passage.js';
import { isToolOutput } from '../tool-output.js';
import { type ElementContext, ROOT_CONTEXT } from './elements.js';

/** Short lines go together until a passage has this size. */
const PASSAGE_CHARS = 240;
/** A line here is a whole paragraph, so it starts wider than in other kinds. */
const LINES_PER_BUDGET = 4;
/** The link to itself that a generator puts after a heading. */
const HEADING_ANCHOR = /^[¶§] ?| ?[¶§]$|(?<=\w\w|\W)#$/g;

/** Reads the text of a page as a document. Its lines are not the input's lines, so markers give counts and no ranges. */
export class PageReader extends FileReader {
  /** Set once the rest of the page is no longer parsed. */
  isCut = false;
  private readonly sections = new Sections(this.store);
  protected readonly isInQuotedText = false;
  private readonly keys = new KeyBlocks();
  private context = ROOT_CONTEXT;
  /** What the lines of the open passage have in common. A line that differs starts a new passage. */
  private type = '';
  private tableHead: Head | undefined;
  private isOutputLine = false;
  private hasText = false;
  private failures = 0;

  /** Whether the rest of the page can go unparsed: the store is full, and there are no terms to look for. */
  get hasEnough(): boolean {
    return this.store.isFull && !this.hints.terms;
  }

  add(number: number, text: string, context: ElementContext): void {
    this.context = context;
    this.isOutputLine = false;
    this.pushText(number, context.level > 0 ? text.replace(HEADING_ANCHOR, '') : text);
  }

  /** Takes a line that a program printed into the page or after it. It is read as a log. */
  addOutput(number: number, text: string): void {
    this.isOutputLine = true;
    this.pushText(number, text);
  }

  private pushText(number: number, text: string): void {
    const line = lineOf(number, text);
    if (this.keys.isOpen || text.includes(KEY_WORDS)) line.hideKey(this.keys.holds(line.text));
    this.push(line);
  }

  protected lineLayoutFor(budget: number): { width: number; fillsUpTo: number } {
    return { width: lineWidthFor(budget, LINES_PER_BUDGET), fillsUpTo: 0 };
  }

  protected override take(line: Line): boolean {
    const { store } = this;
    const { text } = line;
    if (!this.isOutputLine && text !== '' && (!store.isFull || store.matchesTerms(text) || this.isImportant(text)))
      this.takeText(line, text);
    else store.endPassage();
    return !this.isOutputLine;
  }

  protected depthOf(): number {
    return this.context.level || Infinity;
  }

  protected isImportant(text: string): boolean {
    return this.depthOf() < Infinity || this.context.warns || ALARM_WORDS.test(text);
  }

  protected takeText(line: Line, text: string): void {
    const { store, sections } = this;
    const { part, level, isCode, isRow, isLink, warns } = this.context;
    if (level > 0 && part === 'text') {
      store.endPassage();
      return sections.start({ lines: [line] }, text, level);
    }
    const type: PassageType =
      part !== 'text' || (isLink && !isRow) ? 'decoration' : isCode ? 'code' : isRow ? 'row' : 'text';
    // A server prints its errors into the page, wherever it has got to.
    const isFailure =
      !isCode && !isLink && ALARM_WORDS.test(text) && isToolOutput(text) && severityOf(text).level === 'failure';
    const isMenu = part === 'navigation' || (part === 'side' && isLink);
    const key = `${type} ${isMenu} ${warns} ${isFailure}`;
    if (key !== this.type || (store.open?.chars ?? 0) >= PASSAGE_CHARS) store.endPassage();
    this.type = key;
    if (type !== 'row') this.tableHead = undefined;
    const features = store.open?.features ?? (isFailure ? { failure: 1 } : sections.next(type, text));
    if (isMenu && !isFailure) features.navigation = 1;
    if (warns && !isLink) Object.assign(features, { admonition: 1, decoration: 0 });
    if (type === 'text') markUrgentWords(features, text);
    this.append(line, type === 'decoration' ? undefined : (this.tableHead ?? sections.heading), features);
    if (type === 'row') this.tableHead ??= { lines: [line], owner: sections.heading };
    this.hasText ||= !isMenu;
    this.failures += Number(isFailure);
  }

  protected override answer(request: RenderRequest): AnswerDraft {
    const answer = super.answer(request);
    return {
      ...answer,
      plan: this.hasText ? WEB_PAGE_PLAN : DOCUMENT_PLAN,
      remarks: [
        `page text without tags, scripts and menus${this.isCut ? '; its end was only searched for errors' : ''}`,
      ],
      failures: this.failures,
      gap: (first, last) => marker((this.isCut ? 'at least ' : '') + counted(last - first + 1, 'line')),
    };
  }
}
