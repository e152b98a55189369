// Finds and reads the head of an HTTP exchange, as `curl -i`, `curl -v` and HTTPie print it.
import type { Line } from '../input/line.js';
import type { Features } from '../select/weights.js';
import { severityOf } from '../signals/failure.js';
import { type AnswerDraft, AnswerReader, lineWidthFor } from '../readers/answer.js';
import { requestedFeatures, isDropped } from '../readers/requested.js';
import { type LinePiece, linePiece } from '../readers/draft.js';
import type { RenderRequest } from '../readers/reader.js';

const STATUS = /^(?:< | {2})?HTTP\/\d(?:\.\d)? (\d{3})\b/;
const REQUEST = /^(?:> )?[A-Z]{3,7} \S{1,2000} HTTP\/\d/;
const HEADER = /^(?:< | {2})?([\w-]{1,80}):/;
/** curl's own notes, and its progress meter. */
const CURL_NOTE = /^[*<>{}](?: |$)(?!")|^\s{1,40}(?:% Total|Dload)|\d:\d\d:\d\d {1,8}\S{1,8}$|--:--:--/;
/** Every response has these, whatever it says. */
const ROUTINE_HEADER =
  /^(?:date|server|connection|keep-alive|vary|via|age|accept-ranges|transfer-encoding|alt-svc|nel|report-to|strict-transport-security|x-(?:content-type-options|frame-options|xss-protection|powered-by|served-by|timer)|(?:content-security|referrer|permissions|cross-origin-\w{1,20})-policy\S{0,20})$/i;
/** The column titles of curl's progress meter, and one frame of it. A frame's width depends on curl's version. */
export const METER_TITLES = /^ {33}Dload {2}Upload/m;
export const METER_FRAME = /\r[ \d]{2}\d [ \d.:kMGTPEdh-]{65}(?::\S\S [ \d.kMGTPE]{5}|[ \d.:kMGTPEdh-]{8})/g;
/**
 * When stdout and stderr share a pipe, curl's notes land anywhere in the body. The meter's last frame ends its line.
 */
export const NOTE_IN_BODY =
  /(?:\r[ \d]{2}\d [ \d.:kMGTPEdh-]{73,74}|\* (?:Connection #\d{1,9} to host|Closing connection|shutting down connection|TLSv1\.\d \(|HTTP\/2 stream \d)[^\n]{0,200}|[{}] \[\d{1,12} bytes data\]\r?)\n/g;
const END_OF_HEADERS = /^<? ?$/;
const MAX_HEAD_LINES = 500;
const FIRST_ERROR_STATUS = 400;

/**
 * The index after the last line of the head at `start`, or `start` if there is none. Redirects give several in a row.
 */
export function endOfHead(lines: string[], start: number): number {
  let end = start;
  let isInHeaders = false;
  for (let at = start; at < Math.min(lines.length, start + MAX_HEAD_LINES); at++) {
    const line = lines[at]!;
    if (STATUS.test(line)) isInHeaders = true;
    else if (isInHeaders && END_OF_HEADERS.test(line)) isInHeaders = false;
    else if (!(isInHeaders && HEADER.test(line)) && !METER_TITLES.test(line)) {
      // A note, a request or a blank line is part of the head only if more of the head follows.
      if (CURL_NOTE.test(line) || REQUEST.test(line) || (line === '' && at > start)) continue;
      break;
    }
    end = at + 1;
  }
  return end;
}

function featuresOf(text: string): Features {
  const status = STATUS.exec(text)?.[1];
  if (status) return Number(status) >= FIRST_ERROR_STATUS ? { failure: 1 } : { header: 1 };
  if (REQUEST.test(text)) return { endRow: 1 };
  const name = HEADER.exec(text)?.[1];
  return name
    ? { newKey: 1, lowInformation: Number(ROUTINE_HEADER.test(name)) / 2 }
    : { plain: 1, lowInformation: Number(/^[* ]/.test(text)) };
}

/** Ranks the status first, then the request and the unusual headers, and curl's own notes last. */
export class HttpHeadReader extends AnswerReader {
  private readonly headLines: Line[] = [];

  protected take(line: Line): boolean {
    if (line.text.startsWith('* ') && severityOf(line.text).level) return false;
    if (!isDropped(this.hints, line.text)) this.headLines.push(line);
    return true;
  }

  protected answer({ chars }: RenderRequest): AnswerDraft {
    const pieceOf = (line: Line): LinePiece =>
      linePiece(line, { ...featuresOf(line.text), ...requestedFeatures(this.hints, line.text) }, lineWidthFor(chars));
    return {
      pieces: this.headLines.map(pieceOf),
      failures: this.headLines.filter(({ text }) => featuresOf(text).failure).length,
    };
  }
}
