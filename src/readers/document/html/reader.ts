import { StringDecoder } from 'node:string_decoder';
import type { DigestBody } from '../../../digest/digest.js';
import type { Line } from '../../../input/line.js';
import { lineOf, LineSplitter } from '../../../input/lines.js';
import { ALARM_WORDS, LINE_FEED } from '../../../input/text.js';
import type { Hints, Reader, RenderRequest } from '../../reader.js';
import { OUTSIDE } from './elements.js';
import { OutputFilter } from './output.js';
import { Page } from './page.js';
import { PageText } from './text.js';
import { SLICE_CHARS, Tokens } from './tokens.js';

const TAG = /<[^<>]{0,1000}>/;
const EMPHASIS = /<\/?(?:b|i|em|strong|code)>/g;

/** A fetched page: bytes to tokens, tokens to lines of text, and those to a document. */
export class HtmlReader implements Reader {
  private readonly decoder = new StringDecoder();
  /** Numbers the lines of the page's text and those of stderr together. */
  private readonly counter: { lines: number };
  private readonly page: Page;
  private readonly text: PageText;
  private readonly tokens: Tokens;
  private readonly filter: OutputFilter;
  private readonly stderr: LineSplitter;
  /** Takes what is no longer parsed. */
  private rest: LineSplitter | undefined;
  private parsedBytes = 0;
  private lineFeeds = 0;
  private readonly isInLine = { stdout: false, stderr: false };

  constructor(hints: Hints) {
    const counter = (this.counter = { lines: hints.linesBefore ?? 0 });
    this.lineFeeds = counter.lines;
    this.page = new Page(hints);
    this.text = new PageText((text, context) => this.page.add(++counter.lines, text, context));
    this.tokens = new Tokens(this.text);
    this.filter = new OutputFilter({
      markup: (bytes) => this.parse(bytes),
      output: (line) => {
        this.text.endLine();
        this.page.addOutput(++counter.lines, line);
      },
      openElement: () => {
        const { part, isCode } = this.rest ? OUTSIDE : this.text.context;
        return part === 'hidden' ? part : isCode ? 'code' : 'other';
      },
    });
    this.stderr = new LineSplitter(this.page, { counter, stderr: true });
  }

  get lines(): number {
    return this.lineFeeds + Number(this.isInLine.stdout) + Number(this.isInLine.stderr);
  }

  write(bytes: Buffer, stderr: boolean): void {
    if (bytes.length === 0) return;
    for (let at = -1; (at = bytes.indexOf(LINE_FEED, at + 1)) >= 0;) this.lineFeeds++;
    this.isInLine[stderr ? 'stderr' : 'stdout'] = bytes.at(-1) !== LINE_FEED;
    (stderr ? this.stderr : this.filter).write(bytes);
  }

  private parse(bytes: Buffer): void {
    let at = 0;
    while (at < bytes.length && !this.rest) {
      // Slices end at fixed places, so that where parsing stops does not depend on the chunks.
      const slice = bytes.subarray(at, (at += SLICE_CHARS - (this.parsedBytes % SLICE_CHARS)));
      this.tokens.write(this.decoder.write(slice));
      this.parsedBytes += slice.length;
      if (this.parsedBytes % SLICE_CHARS === 0 && this.page.hasEnough) this.stopParsing();
    }
    this.rest?.write(bytes.subarray(at));
  }

  end(): void {
    this.filter.end();
    this.tokens.write(this.decoder.end());
    this.tokens.end();
    this.text.endLine();
    this.rest?.end();
    this.stderr.end();
  }

  render(view: RenderRequest): DigestBody {
    const text = this.text.unfinished.toWellFormed();
    const own = text === '' ? undefined : lineOf(this.counter.lines + 1, text);
    const unfinished = [own, this.stderr.peek(own ? 2 : 1)].filter((line) => line !== undefined);
    const body = this.page.render({ ...view, unfinished });
    // No number of a line of text leads to a line of the input.
    const shown = body.shown.map((line) => ({ ...line, line: 0 }));
    return { ...body, shown, text: body.text.replace(/(?<= alike[a-z ]{0,20}), last at line \d+(?=\]$)/gm, '') };
  }

  /** From here on only failures are looked for, which is many times faster. */
  private stopParsing(): void {
    this.text.endLine();
    this.page.isCut = true;
    const push = ({ text }: Line): void => {
      if (!ALARM_WORDS.test(text)) return;
      for (const part of text.replace(EMPHASIS, '').split(TAG)) {
        if (ALARM_WORDS.test(part))
          this.page.add(++this.counter.lines, part.trim(), { ...OUTSIDE, part: 'navigation' });
      }
    };
    this.rest = new LineSplitter({ push });
  }
}
