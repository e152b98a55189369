// Terminal clean-up: what a line looks like once the terminal has finished drawing it.

import { detach } from './text.js';

// Control sequences, strings for the terminal (links, titles, images), two-character escapes, and colours as
// `gh run view` spells them.
const ESCAPES =
  /(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,2}[@-~]|\x1b(?:\][^\x07\x1b]{0,2048}(?:\x07|\x1b\\)?|[PX^_][^\x1b]{0,65536}\x1b\\|[ -/]?[0-~])|\^\[\[[\d;]{0,32}[mK]/g;
const CURSOR_FORWARD = /\x1b\[(\d{0,3})C/g;
/** What leaves the whole screen empty. */
export const CLEAR_SCREEN = /\x1bc|\x1b\[[23]J|\x1b\[(?:[01]?;[01]?|[01])?H\x1b\[0?J/;
/** Moving to the first column and erasing the whole line both start a new frame, as a carriage return does. */
const NEW_FRAME = new RegExp(String.raw`\x1b\[(?:[01]?G|2K|\d{3,4}D)|${CLEAR_SCREEN.source}`, 'g');
const CONTROLS = /[\0-\x08\x0b-\x1f\x7f-\x9f]/g;
const COLOURS = /(?:\x1b|\^\[)\[[\d;]{0,32}m/g;
const ANY_CONTROL = /[\0-\x08\x0b-\x1f\x7f-\x9f]|\^\[/;
const VERTICAL_MOVE = /\x1b\[(\d{0,4})([ABEF])/g;

function applyBackspaces(text: string): string {
  const shown: string[] = [];
  for (const character of text) {
    if (character === '\b') shown.pop();
    else shown.push(character);
  }
  return shown.join('');
}

/** No display that redraws itself is this wide. Such text is data, into which another stream has put its progress. */
const WIDE_TEXT = /(?<=^|\r)[^\r\x1b]{1000}/;

/**
 * Replaces the carriage returns that would draw over wide text with spaces. `isAfterWide` says that such text came
 * before `raw`.
 */
function protectWideText(raw: string, isAfterWide: boolean): string {
  const start = isAfterWide ? 0 : raw.search(WIDE_TEXT);
  return start < 0 ? raw : raw.slice(0, start) + raw.slice(start).replace(/\r(?!$)/g, ' ');
}

/** The frames that were drawn over each other on one line, without escapes. There is always one. */
export function framesOf(raw: string, isAfterWide = false): string[] {
  if (!ANY_CONTROL.test(raw)) return [raw];
  const frames = protectWideText(raw, isAfterWide)
    .replace(NEW_FRAME, '\r')
    .replace(CURSOR_FORWARD, (_, count) => ' '.repeat(Number(count) || 1))
    .replace(ESCAPES, '')
    .split('\r');
  return frames.map((frame) => (frame.includes('\b') ? applyBackspaces(frame) : frame).replace(CONTROLS, ''));
}

/** Strict, since progress displays also show names such as `error.rs`. */
const FAILED_FRAME = /\b(?:ERROR|FATAL|FAIL(?:ED)?)\b|(?:[Ee]rror|Exception|[Ff]atal|panic): /;
const MAX_FAILED_FRAMES = 24;
const FAILED_FRAME_CHARS = 300;
const lettersOf = (frame: string): string => frame.replace(/[^a-z]/gi, '');

/** Adds frames that report a failure to those found so far. A terminal would draw over them, and they would be lost. */
export function withFailedFrames(found: readonly string[], frames: string[]): string[] {
  const all = [...found];
  for (const frame of frames) {
    if (all.length === MAX_FAILED_FRAMES) break;
    if (!FAILED_FRAME.test(frame) || frame.length > FAILED_FRAME_CHARS) continue;
    if (!all.some((other) => lettersOf(other) === lettersOf(frame))) all.push(detach(frame));
  }
  return all;
}

/** The text to put before a line's last frame: the failed frames that the last one does not repeat. */
export function beforeLastFrame(failed: readonly string[], last: string): string {
  return failed
    .map((frame) => (lettersOf(frame) === lettersOf(last) ? '' : `${frame.trimEnd()} [… redrawn] `))
    .join('');
}

/** Spaces that a progress bar draws over itself when it is done. */
const WIPE = /^ {20}/;

/** The last frame that shows anything or wipes the line, after any failure that it was drawn over. */
export function cleanLine(raw: string): string {
  // Most lines that need cleaning hold nothing but colours.
  const uncoloured = raw.replace(COLOURS, '');
  if (!ANY_CONTROL.test(uncoloured)) return uncoloured;
  const frames = framesOf(raw);
  const last = frames.findLast((frame) => frame.trim() !== '' || WIPE.test(frame)) ?? frames.at(-1)!;
  return frames.length === 1 ? last : beforeLastFrame(withFailedFrames([], frames), last) + last;
}

/** How many earlier lines this one moves the cursor up over, to paint them again. */
export function linesRepainted(raw: string): number {
  if (!raw.includes('\x1b')) return 0;
  let up = 0;
  for (const [, count, direction] of raw.matchAll(VERTICAL_MOVE)) {
    up += (Number(count) || 1) * (direction === 'A' || direction === 'F' ? 1 : -1);
  }
  return Math.max(up, 0);
}
