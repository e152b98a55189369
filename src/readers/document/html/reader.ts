import { StringDecoder } from 'node:string_decoder';
import type { DigestBody } from '../../../digest/digest.js';
import type { Line } from '../../../input/line.js';
import { lineOf, LineSplitter } from '../../../input/lines.js';
import { ALARM_WORDS, LINE_FEED } from '../../../input/text.js';
import type { Hints, Reader, RenderRequest } from '../../reader.js';
import { ROOT_CONTEXT } from './elements.js';
import { OutputFilter } from './output.js';
import { PageReader } from './page.js';
import { PageText } from './text.js';
import { SLICE_CHARS, MarkupTokenizer } from './tokens.js';

const TAG = /<[^<>]{0,1000}>/;
const EMPHASIS = /<\/?(?:b|i|em|strong|code)>/g;

/** Reads a fetched page: bytes become tokens, tokens become lines of text, and those are read as a document. */
export class HtmlReader implements Reader {
  private readonly decoder = new StringDecoder();
  /** Numbers the lines of the page's text and those of stderr together. */
  private readonly counter: { lines: number };
  private readonly page: PageReader;
  private readonly text: PageText;
  private readonly tokens: MarkupTokenizer;
  private readonly filter: OutputFilter;
  private readonly stderr: LineSplitter;
  /** Takes the rest of the page once parsing has stopped. */
  private unparsed: LineSplitter | undefined;
  private parsedBytes = 0;
  private lineFeeds = 0;
  private readonly hasUnfinishedLine = { stdout: false, stderr: false };

  constructor(hints: Hints) {
    const counter = { lines: hints.linesBefore ?? 0 };
    this.counter = counter;
    this.lineFeeds = counter.lines;
    this.page = new PageReader(hints);
    this.text = new PageText((text, context) => this.page.add(++counter.lines, text, context));
    this.tokens = new MarkupTokenizer(this.text);
    this.filter = new OutputFilter({
      markup: (bytes) => this.parse(bytes),
      output: (line) => {
        this.text.endLine();
        this.page.addOutput(++counter.lines, line);
      },
      openElement: () => {
        const { part, isCode } = this.unparsed ? ROOT_CONTEXT : this.text.context;
        return part === 'hidden' ? part : isCode ? 'code' : 'other';
      },
    });
    this.stderr = new LineSplitter(this.page, { counter, stderr: true });
  }

  get lines(): number {
    return this.lineFeeds + Number(this.hasUnfinishedLine.stdout) + Number(this.hasUnfinishedLine.stderr);
  }

  write(bytes: Buffer, stderr: boolean): void {
    if (bytes.length === 0) return;
    for (let at = bytes.indexOf(LINE_FEED); at >= 0; at = bytes.indexOf(LINE_FEED, at + 1)) this.lineFeeds++;
    this.hasUnfinishedLine[stderr ? 'stderr' : 'stdout'] = bytes.at(-1) !== LINE_FEED;
    (stderr ? this.stderr : this.filter).write(bytes);
  }

  private parse(bytes: Buffer): void {
    let at = 0;
    while (at < bytes.length && !this.unparsed) {
      // Slices end at fixed places, so that where parsing stops does not depend on the chunks.
      const slice = bytes.subarray(at, at + SLICE_CHARS - (this.parsedBytes % SLICE_CHARS));
      at += slice.length;
      this.tokens.write(this.decoder.write(slice));
      this.parsedBytes += slice.length;
      if (this.parsedBytes % SLICE_CHARS === 0 && this.page.hasEnough) this.stopParsing();
    }
    this.unparsed?.write(bytes.subarray(at));
  }

  end(): void {
    this.filter.end();
    this.tokens.write(this.decoder.end());
    this.tokens.end();
    this.text.endLine();
    this.unparsed?.end();
    this.stderr.end();
  }

  render(request: RenderRequest): DigestBody {
    const text = this.text.unfinished.toWellFormed();
    const pageLine = text === '' ? undefined : lineOf(this.counter.lines + 1, text);
    const unfinished = [pageLine, this.stderr.peek(pageLine ? 2 : 1)].filter((line) => line !== undefined);
    const body = this.page.render({ ...request, unfinished });
    // Lines of the page's text do not correspond to lines of the input, so their numbers are removed.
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
          this.page.add(++this.counter.lines, part.trim(), { ...ROOT_CONTEXT, part: 'navigation' });
      }
    };
    this.unparsed = new LineSplitter({ push });
  }
}
