import { type DigestBody, type Kind, remarksCost, type Report } from '../digest/digest.js';
import { LinesWriter, type Quote } from '../digest/lines.js';
import { sizeOf, lengthOf } from '../digest/measure.js';
import type { RenderRequest } from '../readers/reader.js';

/** Makes a body, given the reader's own way to make it. */
export type Render = (view: RenderRequest, reduce: (view: RenderRequest) => DigestBody) => DigestBody;

/** The rest stays for quoted lines, which carry the line numbers and the exact words. */
const MAX_SHARE = 0.5;

const labelled = (summary: string): string =>
  `[weir: model-written summary, not a quotation]\n${summary}\n[weir: end of summary]\n`;

/** The rows of the plain digest that no summary may push out: its warnings, and a log's closing line. */
function keptRows({ text, shown }: DigestBody, kind: Kind): Quote[] {
  const rows = text.split('\n');
  let at = 0;
  return shown.flatMap((line) => {
    // The row has the line's mark of stderr and its count.
    const found = rows.findIndex((row, index) => index >= at && row.includes(line.text));
    if (found >= 0) at = found + 1;
    const isKept = line.level !== undefined || (kind === 'log' && line === shown.at(-1));
    return isKept ? [{ ...line, text: rows[found] ?? line.text, lastLine: line.line, isMarker: true }] : [];
  });
}

/** Where a summary goes: under the header, above as many quoted lines as then fit. */
export class Layout {
  /** The most that a summary may cost. */
  readonly room: number;
  private readonly kept: Quote[];
  /** A body of the kept rows alone. */
  private readonly least: DigestBody;

  /** `plain` is the body that `view` gives without a summary. */
  constructor(
    private readonly view: RenderRequest,
    plain: DigestBody,
    { kind, inputLines }: Report,
  ) {
    this.kept = keptRows(plain, kind);
    const writer = new LinesWriter({ lastLine: inputLines }, lengthOf);
    writer.add({ quotes: this.kept });
    const shown = plain.shown.filter(({ line }) => this.kept.some((row) => row.line === line));
    this.least = { ...plain, text: writer.toString(), shown };
    const free = view.chars - sizeOf(view, this.least.text) - remarksCost(plain.remarks);
    this.room = Math.floor(Math.min(free, view.chars * MAX_SHARE)) - sizeOf(view, labelled(''));
  }

  fits(summary: string): boolean {
    return sizeOf(this.view, labelled(summary)) - sizeOf(this.view, labelled('')) <= this.room;
  }

  with(summary: string): Render {
    const block = labelled(summary);
    return (view, reduce) => {
      const smaller = reduce({ ...view, chars: view.chars - sizeOf(view, block) });
      const body = this.kept.every(({ text }) => smaller.text.includes(text)) ? smaller : this.least;
      return { ...body, text: block + body.text };
    };
  }
}
