import { severityOf } from '../../../signals/failure.js';
import { startOfPrintedFailure, TRACEBACK } from '../../../signals/printed.js';
import { isFrame } from '../../log/roles.js';
import { isToolOutput } from '../tool-output.js';

/** This many bytes at the end of a line are buffered until they are known to be markup. */
const PENDING_BYTES = 2000;
/** A failure inside quoted code belongs to the page, unless the page breaks off within this many lines. */
const MAX_POSSIBLE_OUTPUT_LINES = 100;
const END_OF_PAGE = /<\/html>(?!.*<\/?[a-z!])/i;
const TAG = /<\/[a-z]|^\s{0,200}<[a-z!]/i;

export interface OutputSink {
  markup(bytes: Buffer): void;
  output(line: string): void;
  /** What the markup so far has left open. */
  openElement(): 'code' | 'hidden' | 'other';
}

const bytesOf = (text: string): Buffer => Buffer.from(text, 'latin1');

/**
 * Separates a page's markup from the output that programs printed into the page or after it. It works on bytes, as
 * Latin-1 strings.
 */
export class OutputFilter {
  private pending = '';
  /** Whether the start of the pending line has already gone to the sink. */
  private isStartSent = false;
  /** What the previous line was. Output continues over the frames of a trace, and after the page up to the next tag. */
  private state: 'markup' | 'failure' | 'traceback' | 'afterPage' = 'markup';
  private markup = '';
  /** Failure lines from quoted code. They are reported as output only if no tag follows them. */
  private possibleOutput: string[] = [];

  constructor(private readonly sink: OutputSink) {}

  write(bytes: Buffer): void {
    const lines = (this.pending + bytes.toString('latin1')).split('\n');
    const last = lines.pop()!;
    for (const line of lines) this.takeLine(line, '\n');
    this.pending = this.sendLongLineStart(last);
    this.flush();
  }

  end(): void {
    this.takeLine(this.pending, '');
    this.pending = '';
    this.flush();
    for (const line of this.possibleOutput.splice(0)) this.sink.output(line);
  }

  /** Treats the start of a long line as markup, and returns the rest. */
  private sendLongLineStart(line: string): string {
    if (line.length <= PENDING_BYTES) return line;
    this.markup += line.slice(0, -PENDING_BYTES);
    this.isStartSent = true;
    return line.slice(-PENDING_BYTES);
  }

  private takeLine(fullLine: string, lineEnd: string): void {
    const line = this.sendLongLineStart(fullLine);
    const text = line.trimEnd();
    const start = this.startOfOutput(text);
    this.isStartSent = false;
    if (start < 0) {
      this.markup += line + lineEnd;
      if (this.possibleOutput.length > 0 && TAG.test(text)) this.possibleOutput = [];
      return;
    }
    this.markup += line.slice(0, start);
    this.flush();
    const output = bytesOf(line.slice(start)).toString();
    const element = this.sink.openElement();
    const belongsToPage = element === 'code' || (element === 'hidden' && this.state === 'afterPage');
    if (!belongsToPage) {
      if (output.trim() !== '') this.sink.output(output);
      return;
    }
    this.markup += line.slice(start) + lineEnd;
    if (this.state === 'afterPage') this.state = 'markup';
    else if (this.possibleOutput.length < MAX_POSSIBLE_OUTPUT_LINES) this.possibleOutput.push(output);
  }

  /** The offset at which a program's output starts in a line, or -1. It also sets the state for the next line. */
  private startOfOutput(text: string): number {
    const { state } = this;
    if (state !== 'markup' && !this.isStartSent && !TAG.test(text)) {
      const isIndented = /^\s/.test(text);
      // A traceback ends with its exception, at the margin.
      if (state === 'traceback' && !isIndented) this.state = 'failure';
      if (state !== 'failure' || (isIndented && isFrame(text))) return 0;
    }
    const end = END_OF_PAGE.exec(text);
    if (end) {
      this.state = 'afterPage';
      return end.index + end[0].length;
    }
    const start = this.isFailureReport(text) ? 0 : startOfPrintedFailure(text);
    if (start < 0) this.state = 'markup';
    else this.state = TRACEBACK.test(text) ? 'traceback' : 'failure';
    return start;
  }

  /**
   * Whether a whole line is a program's report of a failure. Keys and labels inside a script can look like one, and do
   * not count.
   */
  private isFailureReport(text: string): boolean {
    if (this.isStartSent || /^[\s<]/.test(text) || TAG.test(text)) return false;
    if (severityOf(text).level !== 'failure' || !isToolOutput(text)) return false;
    this.flush();
    return this.sink.openElement() !== 'hidden';
  }

  private flush(): void {
    if (this.markup !== '') this.sink.markup(bytesOf(this.markup));
    this.markup = '';
  }
}
