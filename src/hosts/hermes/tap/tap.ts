// The engine's side of a tap, which follows the whole output of a process that Hermes runs. plugin/tap.py feeds it. A
// look is a request for a digest of the output so far, made when the model polls, waits for or kills the process.
import { constants } from 'node:os';
import { Recent } from '../../../bounded/recent.js';
import { counted } from '../../../digest/markers.js';
import { escapedLength } from '../../../digest/measure.js';
import { hasOmissionMarker } from '../../../digest/parse-markers.js';
import { type Compactor, createCompactor, reportOptionsOf, type Status } from '../../../engine/compactor.js';
import { Engine } from '../../../engine/engine.js';
import type { EngineOptions } from '../../../engine/options.js';
import { cleanLine } from '../../../input/terminal.js';
import type { CopyFolder } from '../../../session/keep.js';
import { READING_SETTINGS } from '../../../settings/engine.js';
import { ProcessCopy } from './copy.js';

export interface TapChunk {
  text: string;
  /** The chunk's offset in the stream and its length, in characters, as the host counts them before redaction. */
  at: number;
  chars: number;
  /** The indexes of the lines that were checked for secrets, if not all were. */
  checked?: number[] | null;
}

export interface LookRequest {
  /** Identifies who is looking. Each reader has its own position in the output. */
  reader?: string;
  /** Whether to cover the whole run, and not only what came since the last look. */
  whole?: boolean;
  exitCode?: number;
  silentSeconds?: number;
  /** How many characters the host has read from the process, and how many of them the engine has yet to receive. */
  total?: number;
  waiting?: number;
  /** How many characters of the budget the rest of the tool's result takes. */
  frame?: number;
}

interface LookResult {
  text: string;
  /** Facts that the digest's header lacks, such as missed output and the path of the saved copy. */
  note?: string;
}

const MAX_READERS = 64;
const MIN_BUDGET = READING_SETTINGS.budget.min;

/** Python gives the signal that ended a process as a negative exit code. */
function exitStatusOf(exitCode: number | undefined): Status {
  const [signal] = Object.entries(constants.signals).find(([, number]) => -number === exitCode) ?? [];
  return signal ? { signal } : { exitCode };
}

/**
 * Says what the digest's line numbers refer to. They do not fit Hermes' `log` action, which counts in a rolling buffer.
 */
function lineNumbersNote(path: string | undefined, isPartial: boolean): string {
  if (!path) return 'line numbers count from the start of the output';
  return `saved ${isPartial ? 'in part ' : ''}as ${path} · line numbers are that file's`;
}

/** Output that fits the budget may come back unchanged, with its escape codes and redrawn lines. */
const cleaned = (text: string): string => (/[\x1b\r]/.test(text) ? text.split('\n').map(cleanLine).join('\n') : text);

/** One process's output. Each chunk has its offset in the stream, so gaps can be detected. */
export class Tap {
  private readonly output: Compactor | Engine;
  private readonly copy: ProcessCopy;
  private position = 0;
  private missed = 0;
  /** The stream's position at the latest look by any reader. */
  private lastLookPosition: number | undefined;
  private readonly readers = new Recent<string, { position: number; missed: number }>(MAX_READERS);

  /** A foreground command gets one look, at its end. That needs no updates or cycles, which take time to track. */
  constructor(options: EngineOptions, folder: CopyFolder | undefined, isForeground: boolean) {
    this.output = isForeground ? new Engine(options) : createCompactor(options);
    this.copy = new ProcessCopy(folder);
  }

  write({ text, at, chars, checked }: TapChunk): void {
    this.missed += Math.max(0, at - this.position);
    this.position = at + chars;
    this.output.write(text);
    this.copy.write(text, checked);
  }

  look(look: LookRequest, budget: number): LookResult {
    const { reader = '', whole, total = this.position, waiting = 0, frame: otherFieldChars = 0 } = look;
    const last = this.readers.get(reader);
    // The compactor knows only what is new since the last look by any reader. A reader who missed that look gets
    // everything.
    const isBehind = last?.position !== this.lastLookPosition;
    const missed = this.missed + (waiting > 0 ? 0 : Math.max(0, total - this.position));
    const missedToReport = whole ? missed : missed - (last?.missed ?? 0);
    const notes = [
      ...(missedToReport > 0 ? [`${counted(missedToReport, 'char')} missed`] : []),
      ...(waiting > 0 ? [`${counted(waiting, 'char')} not read yet`] : []),
    ];
    // Space for the path is always reserved, since only the finished digest shows whether anything was cut.
    const noteChars = `, "_weir": "${[...notes, lineNumbersNote(this.copy.pathOfSameLength, true)].join(' · ')}"`
      .length;
    const room = Math.max(MIN_BUDGET, budget - otherFieldChars - noteChars);
    const text = cleaned(this.render(look, isBehind, { budget: room, measure: escapedLength }));
    if (!whole) {
      this.lastLookPosition = this.position;
      this.readers.set(reader, { position: this.position, missed });
    }
    if (hasOmissionMarker(text)) notes.push(lineNumbersNote(this.copy.save(), this.copy.isPartial || missed > 0));
    if (text === '') notes.push('no output');
    return { text, ...(notes.length > 0 && { note: notes.join(' · ') }) };
  }

  private render({ whole, exitCode, silentSeconds }: LookRequest, full: boolean, limits: Status): string {
    const status = { ...limits, ...exitStatusOf(exitCode) };
    const { output } = this;
    if (output instanceof Engine) return output.report(reportOptionsOf(status)).text;
    return (whole ? output.snapshot(status) : output.look({ ...status, silentSeconds, full })).text;
  }
}
