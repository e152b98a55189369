import { type DigestBody, type Kind, remarksCost, type Report } from '../digest/digest.js';
import { LinesWriter, type Quote } from '../digest/lines.js';
import { sizeOf, lengthOf } from '../digest/measure.js';
import type { RenderRequest } from '../readers/reader.js';

/** Renders a digest's body. `renderPlain` is the reader's own renderer. */
export type BodyRenderer = (request: RenderRequest, renderPlain: (request: RenderRequest) => DigestBody) => DigestBody;

/**
 * The most of the budget that a summary may take. The rest is for quoted lines, which have line numbers and exact
 * words.
 */
const MAX_SUMMARY_SHARE = 0.5;

const withLabels = (summary: string): string =>
  `[weir: model-written summary, not a quotation]\n${summary}\n[weir: end of summary]\n`;

/** The lines of the plain digest that a summary must not displace: its warnings, and a log's last line. */
function requiredLines({ text, shown }: DigestBody, kind: Kind): Quote[] {
  const rows = text.split('\n');
  let nextRow = 0;
  return shown.flatMap((line) => {
    // The rendered row is kept, since it also has the line's stderr mark and repeat count.
    const found = rows.findIndex((row, index) => index >= nextRow && row.includes(line.text));
    if (found >= 0) nextRow = found + 1;
    const isRequired = line.level !== undefined || (kind === 'log' && line === shown.at(-1));
    return isRequired ? [{ ...line, text: rows[found] ?? line.text, lastLine: line.line, isMarker: true }] : [];
  });
}

/** Places a summary under the header, above as many quoted lines as still fit. */
export class SummaryLayout {
  /** The most characters that the summary may take. */
  readonly maxChars: number;
  private readonly required: Quote[];
  /** The fallback body, which has only the required lines. */
  private readonly minimalBody: DigestBody;

  /** `plain` is the body that `request` gives without a summary. */
  constructor(
    private readonly request: RenderRequest,
    plain: DigestBody,
    { kind, inputLines }: Report,
  ) {
    this.required = requiredLines(plain, kind);
    const writer = new LinesWriter({ lastLine: inputLines }, lengthOf);
    writer.add({ quotes: this.required });
    const shown = plain.shown.filter(({ line }) => this.required.some((row) => row.line === line));
    this.minimalBody = { ...plain, text: writer.toString(), shown };
    const free = request.chars - sizeOf(request, this.minimalBody.text) - remarksCost(plain.remarks);
    this.maxChars = Math.floor(Math.min(free, request.chars * MAX_SUMMARY_SHARE)) - sizeOf(request, withLabels(''));
  }

  fits(summary: string): boolean {
    return sizeOf(this.request, withLabels(summary)) - sizeOf(this.request, withLabels('')) <= this.maxChars;
  }

  rendererFor(summary: string): BodyRenderer {
    const labelledSummary = withLabels(summary);
    return (request, renderPlain) => {
      const smaller = renderPlain({ ...request, chars: request.chars - sizeOf(request, labelledSummary) });
      const body = this.required.every(({ text }) => smaller.text.includes(text)) ? smaller : this.minimalBody;
      return { ...body, text: labelledSummary + body.text };
    };
  }
}
