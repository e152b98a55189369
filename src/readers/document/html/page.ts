import { counted, marker } from '../../../digest/markers.js';
import type { Line } from '../../../input/line.js';
import { lineOf } from '../../../input/lines.js';
import { KEY_WORDS, KeyBlocks } from '../../../input/secrets.js';
import { ALARM_WORDS } from '../../../input/text.js';
import { severityOf } from '../../../signals/failure.js';
import { type AnswerDraft, lineWidthFor } from '../../answer.js';
import { notePressing, Sections, type Sort } from '../prose/sections.js';
import type { RenderRequest } from '../../reader.js';
import { FileReader } from '../file.js';
import type { Head } from '../passage.js';
import { isToolOutput } from '../tool-output.js';
import { type Context, OUTSIDE } from './elements.js';

/** Short lines go together until a passage has this size. */
const PASSAGE_CHARS = 240;
/** The link to itself that a generator puts after a heading. */
const ANCHOR = /^[¶§] ?| ?[¶§]$|(?<=\w\w|\W)#$/g;
/** Above the worth of a menu, and below that of any other text. */
const LEAST_WORTH = 0.1;

/** The text of a page, as a document. Its lines are not the input's, so markers only count them. */
export class Page extends FileReader {
  /** Set once the rest of the page is no longer parsed. */
  isCut = false;
  private readonly sections = new Sections(this.held);
  protected readonly isQuoting = false;
  private readonly keys = new KeyBlocks();
  private context = OUTSIDE;
  /** What the lines of the open passage have in common. */
  private sort = '';
  private tableHead: Head | undefined;
  private isProgramOutput = false;
  private hasText = false;
  private failures = 0;

  get hasEnough(): boolean {
    return this.held.isFull && !this.hints.terms;
  }

  add(number: number, text: string, context: Context): void {
    this.context = context;
    this.isProgramOutput = false;
    this.pushText(number, context.level > 0 ? text.replace(ANCHOR, '') : text);
  }

  /** Takes a line that a program printed into the page or after it. It is read as a log. */
  addOutput(number: number, text: string): void {
    this.isProgramOutput = true;
    this.pushText(number, text);
  }

  private pushText(number: number, text: string): void {
    const line = lineOf(number, text);
    if (this.keys.isOpen || text.includes(KEY_WORDS)) line.hideKey(this.keys.holds(line.text));
    this.push(line);
  }

  protected styleIn(room: number): { width: number; fillsUpTo: number } {
    return { width: lineWidthFor(room, 4), fillsUpTo: 0 };
  }

  protected override take(line: Line): boolean {
    const { held } = this;
    const { text } = line;
    if (!this.isProgramOutput && text !== '' && (!held.isFull || held.isAskedFor(text) || this.matters(text)))
      this.takeText(line, text);
    else held.endPassage();
    return !this.isProgramOutput;
  }

  protected depthOf(): number {
    return this.context.level || Infinity;
  }

  protected matters(text: string): boolean {
    return this.depthOf() < Infinity || this.context.warns || ALARM_WORDS.test(text);
  }

  protected takeText(line: Line, text: string): void {
    const { held, sections } = this;
    const { part, level, isCode, isRow, isLink, warns } = this.context;
    if (level > 0 && part === 'text') {
      held.endPassage();
      return sections.start({ lines: [line] }, text, level);
    }
    const sort: Sort = part !== 'text' || (isLink && !isRow) ? 'ornament' : isCode ? 'code' : isRow ? 'row' : 'text';
    // A server prints its errors into the page, wherever it has got to.
    const fails =
      !isCode && !isLink && ALARM_WORDS.test(text) && isToolOutput(text) && severityOf(text).level === 'failure';
    const isMenu = part === 'navigation' || (part === 'side' && isLink);
    const common = `${sort} ${isMenu} ${warns} ${fails}`;
    if (common !== this.sort || (held.open?.chars ?? 0) >= PASSAGE_CHARS) held.endPassage();
    this.sort = common;
    if (sort !== 'row') this.tableHead = undefined;
    const features = held.open?.features ?? (fails ? { failure: 1 } : sections.next(sort, text));
    if (isMenu && !fails) features.navigation = 1;
    if (warns && !isLink) Object.assign(features, { admonition: 1, decoration: 0 });
    if (sort === 'text') notePressing(features, text);
    this.append(line, sort === 'ornament' ? undefined : (this.tableHead ?? sections.heading), features);
    if (sort === 'row') this.tableHead ??= { lines: [line], owner: sections.heading };
    this.hasText ||= !isMenu;
    this.failures += Number(fails);
  }

  protected override answer(view: RenderRequest): AnswerDraft {
    const answer = super.answer(view);
    return {
      ...answer,
      plan: answer.plan && { ...answer.plan, leastWorth: this.hasText ? LEAST_WORTH : 0 },
      remarks: [`text of a page, with tags, scripts and menus cut${this.isCut ? '; of its end, only failures' : ''}`],
      failures: this.failures,
      gap: (first, last) => marker((this.isCut ? 'at least ' : '') + counted(last - first + 1, 'line')),
    };
  }
}
