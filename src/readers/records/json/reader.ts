import { StringDecoder } from 'node:string_decoder';
import { JsonSplitter } from '../../../input/json-splitter.js';
import { LINE_FEED } from '../../../input/text.js';
import { type DigestBody, remarksCost } from '../../../digest/digest.js';
import type { Hints, Reader, RenderRequest } from '../../reader.js';
import { JsonTreeBuilder } from './builder.js';
import { JsonDocument } from './document.js';
import { MIN_CHARS_FOR_REMARK, renderJson } from './digest.js';
import { JsonPool } from './pool.js';
import { NestedReaders } from './long-text.js';

/** The extra characters that the header takes under a JSON key. Without this, a full digest would be rendered twice. */
const KEYED_HEADER_CHARS = 4;

/** Reduces JSON to a smaller JSON object, without ever holding it whole. */
export class JsonReader implements Reader {
  private readonly readers: NestedReaders;
  private readonly document: JsonDocument;
  private readonly splitter: JsonSplitter;
  private readonly stderr = new StringDecoder();
  private lineEnds = 0;
  /** Whether stdout and stderr each stop in the middle of a line. */
  private readonly midLine = [false, false];
  private hasEnded = false;

  constructor(
    private readonly hints: Hints,
    nest: (hints: Hints) => Reader,
  ) {
    this.readers = new NestedReaders(hints, nest);
    this.document = new JsonDocument(new JsonTreeBuilder(new JsonPool(hints), this.readers), this.readers);
    this.splitter = new JsonSplitter(this.document.builder, this.document.text);
  }

  get lines(): number {
    return this.lineEnds + this.midLine.filter(Boolean).length;
  }

  write(bytes: Buffer, stderr: boolean): void {
    if (bytes.length === 0) return;
    for (let at = -1; (at = bytes.indexOf(LINE_FEED, at + 1)) >= 0;) this.lineEnds++;
    this.midLine[stderr ? 1 : 0] = bytes.at(-1) !== LINE_FEED;
    if (stderr) this.document.addExtraText('_weir_stderr', this.stderr.write(bytes));
    else this.splitter.write(bytes);
  }

  end(): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.splitter.end();
    this.document.addExtraText('_weir_stderr', this.stderr.end());
    this.document.end();
  }

  render(request: RenderRequest): DigestBody {
    // A fork reads the buffered input and closes the open brackets, so that the original can go on reading afterwards.
    const document = this.document.fork(new JsonPool(this.hints, false));
    const splitter = this.splitter.fork(document.builder, document.text);
    if (!this.hasEnded) splitter.end();
    const isOpen = document.builder.finish(splitter.isInvalid ? 'JSON invalid from here' : 'JSON unfinished');
    const syntaxErrors = [...splitter.faults, ...(isOpen && !splitter.isInvalid ? ['JSON unfinished'] : [])];
    const remarks = [...syntaxErrors, ...(request.chars < MIN_CHARS_FOR_REMARK ? [] : document.wrapperRemarks)];
    const chars = request.chars - remarksCost(remarks) - KEYED_HEADER_CHARS;
    const body = renderJson(document.toObject(), this.readers, { ...request, chars }, true);
    return { ...body, remarks: [...remarks, ...body.remarks] };
  }
}
