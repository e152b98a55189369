import { severityOf } from '../../../signals/failure.js';
import { startOfPrintedFailure, TRACEBACK } from '../../../signals/printed.js';
import { isFrame } from '../../log/roles.js';
import { isToolOutput } from '../tool-output.js';

/** So much of a line's end is held back until it is known to be markup. */
const HELD_BYTES = 2000;
/** A failure in quoted code is the page's own, unless the page breaks off within so many lines. */
const MAX_DOUBTFUL_LINES = 100;
const END_OF_PAGE = /<\/html>(?!.*<\/?[a-z!])/i;
const TAG = /<\/[a-z]|^\s{0,200}<[a-z!]/i;

export interface OutputSink {
  markup(bytes: Buffer): void;
  output(line: string): void;
  /** What the markup so far has left open. */
  openElement(): 'code' | 'hidden' | 'other';
}

const bytesOf = (text: string): Buffer => Buffer.from(text, 'latin1');

/** Takes what programs printed into a page, or after it, out of its markup. It works on bytes, as Latin-1 strings. */
export class OutputFilter {
  private held = '';
  /** Whether the start of the held line has been passed on. */
  private isCut = false;
  /** What the last line was. Output goes on over the frames of a trace, and after the page up to the next tag. */
  private state: 'markup' | 'failure' | 'traceback' | 'afterPage' = 'markup';
  private markup = '';
  private doubtful: string[] = [];

  constructor(private readonly sink: OutputSink) {}

  write(bytes: Buffer): void {
    const lines = (this.held + bytes.toString('latin1')).split('\n');
    const last = lines.pop()!;
    for (const line of lines) this.take(line, '\n');
    this.held = this.endOf(last);
    this.flush();
  }

  end(): void {
    this.take(this.held, '');
    this.held = '';
    this.flush();
    for (const line of this.doubtful.splice(0)) this.sink.output(line);
  }

  /** Passes on the start of a long line, and gives the rest. */
  private endOf(line: string): string {
    if (line.length <= HELD_BYTES) return line;
    this.markup += line.slice(0, -HELD_BYTES);
    this.isCut = true;
    return line.slice(-HELD_BYTES);
  }

  private take(whole: string, lineEnd: string): void {
    const line = this.endOf(whole);
    const text = line.trimEnd();
    const start = this.startOfOutput(text);
    this.isCut = false;
    if (start < 0) {
      this.markup += line + lineEnd;
      if (this.doubtful.length > 0 && TAG.test(text)) this.doubtful = [];
      return;
    }
    this.markup += line.slice(0, start);
    this.flush();
    const output = bytesOf(line.slice(start)).toString();
    const element = this.sink.openElement();
    const isPagesOwn = element === 'code' || (element === 'hidden' && this.state === 'afterPage');
    if (!isPagesOwn) return output.trim() === '' ? undefined : this.sink.output(output);
    this.markup += line.slice(start) + lineEnd;
    if (this.state === 'afterPage') this.state = 'markup';
    else if (this.doubtful.length < MAX_DOUBTFUL_LINES) this.doubtful.push(output);
  }

  /** Where a program's own output starts in a line, or -1. It also notes what the next line may go on with. */
  private startOfOutput(text: string): number {
    const { state } = this;
    if (state !== 'markup' && !this.isCut && !TAG.test(text)) {
      const isIndented = /^\s/.test(text);
      // A traceback ends with its exception, at the margin.
      if (state === 'traceback' && !isIndented) this.state = 'failure';
      if (state !== 'failure' || (isIndented && isFrame(text))) return 0;
    }
    const end = END_OF_PAGE.exec(text);
    const start = end ? end.index + end[0].length : this.isReport(text) ? 0 : startOfPrintedFailure(text);
    this.state = end ? 'afterPage' : start < 0 ? 'markup' : TRACEBACK.test(text) ? 'traceback' : 'failure';
    return start;
  }

  /** Whether a whole line is a program's report of a failure. The keys and labels of a script may read as one. */
  private isReport(text: string): boolean {
    if (this.isCut || /^[\s<]/.test(text) || TAG.test(text)) return false;
    if (severityOf(text).level !== 'failure' || !isToolOutput(text)) return false;
    this.flush();
    return this.sink.openElement() !== 'hidden';
  }

  private flush(): void {
    if (this.markup !== '') this.sink.markup(bytesOf(this.markup));
    this.markup = '';
  }
}
