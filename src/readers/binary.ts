import { isUtf8 } from 'node:buffer';
import { counted, marker } from '../digest/markers.js';
import type { ScannedLines } from '../input/scanned-lines.js';
import { hasHole, WORDS } from '../input/holes.js';
import type { Line } from '../input/line.js';
import { severityOf } from '../signals/failure.js';
import { LineFeeder } from './line-feeder.js';
import { LogReader } from './log/reader.js';
import { sizeOf } from '../digest/measure.js';
import type { DigestBody } from '../digest/digest.js';
import type { Hints, Reader, RenderRequest } from './reader.js';

/** Random bytes spell a clean line this long about once in a gigabyte. */
const MIN_TEXT_LINE_CHARS = 24;
const NUL_SAMPLE_BYTES = 1024;
/** Text may have a few stray NUL bytes, and one more for every so many bytes. */
const MAX_STRAY_NULS = 2;
const TEXT_BYTES_PER_NUL = 5;

const PRINTABLE = /^[\t -~]{6,}$/;

/**
 * Whether a line among binary data is text. A short line is only if it reports a failure, or directly follows a line of
 * text.
 */
function isText(line: Line, lastTextLine: number): boolean {
  const { isDamaged, binary, text, cuts } = line;
  if (line.stderr || binary) return line.stderr;
  if (PRINTABLE.test(text) && (line.number === lastTextLine + 1 || severityOf(text).level === 'failure')) return true;
  return (
    WORDS.test(text) || (!isDamaged && (text.length >= MIN_TEXT_LINE_CHARS ? text.includes(' ') : cuts !== undefined))
  );
}

/** Lines that are not UTF-8 are slow to decode, so their raw bytes are searched first. */
function mayBeText(bytes: Buffer): boolean {
  if (isUtf8(bytes)) return true;
  const raw = bytes.toString('latin1');
  return WORDS.test(raw) || hasHole(raw);
}

/** Whether so many of the first bytes are NUL that they cannot be UTF-8 text. */
export function isFullOfNul(bytes: Uint8Array): boolean {
  const sample = bytes.subarray(0, NUL_SAMPLE_BYTES);
  return (
    sample.includes(0) &&
    sample.filter((byte) => byte === 0).length > MAX_STRAY_NULS + sample.length / TEXT_BYTES_PER_NUL
  );
}

/** Names binary data with its size. Lines of plain text among it, such as a later command's error, are still shown. */
export class BinaryReader implements Reader {
  private readonly text: LineFeeder;
  private start = Buffer.alloc(0);
  private bytes = 0;

  constructor(hints: Hints) {
    const log = new LogReader(hints);
    let lastTextLine = -1;
    const push = (line: Line): void => {
      if (!isText(line, lastTextLine)) return log.skip(line);
      if (!line.stderr) lastTextLine = line.number;
      log.push(line);
    };
    const takeBlock = (block: ScannedLines): true => {
      for (let index = 0; index < block.length; index++) {
        if (mayBeText(block.bytesOf(index))) push(block.line(index));
        else log.skip({ number: block.firstNumber + index });
      }
      return true;
    };
    this.text = new LineFeeder(
      {
        push,
        takeBlock,
        render: (request) =>
          log.render({ ...request, unfinished: request.unfinished?.filter((line) => isText(line, lastTextLine)) }),
      },
      hints,
    );
  }

  get lines(): number {
    return this.text.lines;
  }

  write(bytes: Buffer, stderr: boolean): void {
    this.text.write(bytes, stderr);
    if (stderr) return;
    if (this.bytes < NUL_SAMPLE_BYTES) this.start = Buffer.concat([this.start, bytes.subarray(0, NUL_SAMPLE_BYTES)]);
    this.bytes += bytes.length;
  }

  end(): void {
    this.text.end();
  }

  render(request: RenderRequest): DigestBody {
    const description = isFullOfNul(this.start) ? 'full of NUL bytes: binary data or UTF-16 text' : 'binary data';
    const note = `${marker(`${description}, ${counted(this.bytes, 'byte')}`)}\n`;
    const body = this.text.render({ ...request, chars: request.chars - sizeOf(request, note) });
    return body.shown.length > 0 ? { ...body, text: note + body.text } : { ...body, text: note, remarks: [] };
  }
}
