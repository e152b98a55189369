// Shortens a line that is too long to store while it streams in, keeping both ends and the important words between.
// A frame is one drawing of a line that is redrawn after carriage returns, as a progress bar is.
import { hasHole } from './holes.js';
import { withoutKeys } from './secrets.js';
import { beforeLastFrame, framesOf, withFailedFrames } from './terminal.js';
import {
  endBefore,
  startAfter,
  CARRIAGE_RETURN,
  type Cut,
  detach,
  type Excerpt,
  isBinary,
  shiftCuts,
  stretchAround,
} from './text.js';

/** How much is kept of each end. */
const END_CHARS = 2000;
const MAX_KEPT_MATCHES = 4;
/** Longer than any escape but a link, and than any character. */
const MAX_ESCAPE_BYTES = 64;
const ESCAPE = 0x1b;

/** What has been kept of a long line so far. It is immutable, so that an unfinished line can be rendered. */
export interface LongLine {
  /** The kept text before `recent`, with its cuts. */
  readonly text: string;
  readonly cuts: readonly Cut[];
  /** The latest characters, which are not yet kept or cut. */
  readonly recent: string;
  /** Earlier frames that reported a failure. */
  readonly failedFrames: readonly string[];
}

export const EMPTY_LINE: LongLine = { text: '', cuts: [], recent: '', failedFrames: [] };

/** How many of these bytes can be decoded without splitting a character, an escape or a CRLF. */
export function completeBytes(bytes: Buffer): number {
  const escape = bytes.lastIndexOf(ESCAPE);
  let end = escape >= bytes.length - MAX_ESCAPE_BYTES ? escape : bytes.length - 1;
  for (let back = 0; back < 3 && (bytes[end]! & 0xc0) === 0x80; back++) end--;
  return bytes[end - 1] === CARRIAGE_RETURN ? end - 1 : end;
}

/** Adds the next slice of a long line, keeping both ends of its last frame and the first matches of `wanted`. */
export function extend(line: LongLine, slice: Buffer, wanted: RegExp): LongLine {
  const raw = slice.toString();
  // Binary data keeps its control characters, so that `Line` can recognise it later.
  const frames = isBinary(raw) || hasHole(raw) ? [raw.replaceAll('\r', '\0')] : framesOf(raw, line.text !== '');
  const redrawn = frames.findLastIndex((frame, index) => index > 0 && frame.trim() !== '');
  const start = redrawn < 0 ? line : EMPTY_LINE;
  const drawnOver = redrawn < 0 ? [] : [line.recent.replace('\r', '') + frames[0]!, ...frames.slice(1, redrawn)];
  const failedFrames = withFailedFrames(line.failedFrames, drawnOver);
  let { text } = start;
  let recent = start.recent + frames[Math.max(redrawn, 0)]! + (frames.length - 1 > Math.max(redrawn, 0) ? '\r' : '');
  recent = withoutKeys(recent.slice(recent.lastIndexOf('\r', recent.length - 2) + 1));
  const cuts = [...start.cuts];
  /** Takes `chars` characters off the start of `recent`, and either keeps them or records a cut. */
  const consume = (chars: number, kept: boolean): void => {
    const end = kept ? endBefore(recent, chars) : startAfter(recent, chars);
    const last = cuts.at(-1);
    if (kept) text += recent.slice(0, end);
    else if (last?.at === text.length) cuts[cuts.length - 1] = { at: last.at, chars: last.chars + end };
    else if (end > 0) cuts.push({ at: text.length, chars: end });
    recent = recent.slice(end);
  };
  const hasHead = cuts.length > 0 || text !== '' || recent.length > 2 * END_CHARS;
  if (hasHead && cuts.length === 0 && text === '') consume(END_CHARS, true);
  while (hasHead && recent.length > END_CHARS) {
    const range = cuts.length <= MAX_KEPT_MATCHES && text.length < 2 * END_CHARS && stretchAround(recent, wanted);
    if (!range || range[0] >= recent.length - END_CHARS) {
      consume(recent.length - END_CHARS, false);
      break;
    }
    const after = recent.length - range[1];
    consume(range[0], false);
    consume(Math.max(0, recent.length - after), true);
    consume(Math.max(0, recent.length - after), false);
  }
  return { text: detach(text), cuts, recent: detach(recent), failedFrames };
}

export function finish({ text, cuts, recent, failedFrames }: LongLine): Excerpt {
  const last = text + recent.replace('\r', '');
  const before = beforeLastFrame(failedFrames, last);
  return { text: before + last, cuts: cuts.length > 0 ? shiftCuts(cuts, -before.length) : undefined };
}
