import { constants } from 'node:os';
import { Recent } from '../../../bounded/recent.js';
import { counted } from '../../../digest/markers.js';
import { escapedLength } from '../../../digest/measure.js';
import { hasOmissionMarker } from '../../../digest/parse-markers.js';
import { type Compactor, createCompactor, type Status } from '../../../engine/compactor.js';
import type { EngineOptions } from '../../../engine/options.js';
import { cleanLine } from '../../../input/terminal.js';
import type { CopyFolder } from '../../../session/keep.js';
import { READING_SETTINGS } from '../../../settings/engine.js';
import { Copy } from './copy.js';

export interface Piece {
  text: string;
  /** Where in the stream it starts and how long it is, as the host counts before redaction. */
  at: number;
  chars: number;
  /** Which of its lines were checked for secrets, if not all. */
  checked?: number[] | null;
}

export interface Look {
  /** Who is looking. Each has a place of its own in the output. */
  reader?: string;
  /** Whether to cover the whole run, and not only what came since the last look. */
  whole?: boolean;
  exitCode?: number;
  silentSeconds?: number;
  /** How many characters the host has taken from the process, and how many of them are still on their way. */
  total?: number;
  waiting?: number;
  /** What the rest of the tool's result takes of the budget. */
  frame?: number;
}

interface View {
  text: string;
  /** What the text itself has no header for. */
  note?: string;
}

const MAX_READERS = 64;
const LEAST_BUDGET = READING_SETTINGS.budget.min;

/** Python gives the signal that ended a process as a negative exit code. */
function endingOf(exitCode: number | undefined): Status {
  const [signal] = Object.entries(constants.signals).find(([, number]) => -number === exitCode) ?? [];
  return signal ? { signal } : { exitCode };
}

/** Hermes' own `log` counts lines within a buffer that rolls, so it cannot take these numbers. */
function pointerTo(path: string | undefined, isPartial: boolean): string {
  if (!path) return 'line numbers count from the start of the output';
  return `saved ${isPartial ? 'in part ' : ''}as ${path} · line numbers are that file's`;
}

/** One process's output. Each piece says where in the stream it starts, which reveals what never arrived. */
export class Tap {
  private readonly compactor: Compactor;
  private readonly copy: Copy;
  private position = 0;
  private missed = 0;
  /** How far the output had come at the latest look, and at each reader's. */
  private lookedAt: number | undefined;
  private readonly readers = new Recent<string, { position: number; missed: number }>(MAX_READERS);

  constructor(options: EngineOptions, keeper: CopyFolder | undefined) {
    this.compactor = createCompactor(options);
    this.copy = new Copy(keeper);
  }

  write({ text, at, chars, checked }: Piece): void {
    this.missed += Math.max(0, at - this.position);
    this.position = at + chars;
    this.compactor.write(text);
    this.copy.write(text, checked);
  }

  look(look: Look, budget: number): View {
    const { reader = '', whole, total = this.position, waiting = 0, frame = 0 } = look;
    const last = this.readers.get(reader);
    // The compactor knows only what is new since anyone's last look. A reader who missed that is told the whole state.
    const isBehind = last?.position !== this.lookedAt;
    const missed = this.missed + (waiting > 0 ? 0 : Math.max(0, total - this.position));
    const lost = whole ? missed : missed - (last?.missed ?? 0);
    const notes = [
      ...(lost > 0 ? [`${counted(lost, 'char')} missed`] : []),
      ...(waiting > 0 ? [`${counted(waiting, 'char')} not read yet`] : []),
    ];
    // Whether anything is cut shows only afterwards, so there is always room for the pointer.
    const noteChars = `, "_weir": "${[...notes, pointerTo(this.copy.pathOfSameLength, true)].join(' · ')}"`.length;
    const room = Math.max(LEAST_BUDGET, budget - frame - noteChars);
    const text = this.render(look, isBehind, { budget: room, measure: escapedLength });
    if (!whole) this.readers.set(reader, { position: (this.lookedAt = this.position), missed });
    if (hasOmissionMarker(text)) notes.push(pointerTo(this.copy.save(), this.copy.isPartial || missed > 0));
    if (text === '') notes.push('no output');
    return { text, ...(notes.length > 0 && { note: notes.join(' · ') }) };
  }

  private render({ whole, exitCode, silentSeconds }: Look, full: boolean, limits: Status): string {
    const status = { ...limits, ...endingOf(exitCode) };
    const { text } = whole ? this.compactor.snapshot(status) : this.compactor.look({ ...status, silentSeconds, full });
    // Output that fits may come back as it is, with its codes and redrawn lines.
    return /[\x1b\r]/.test(text) ? text.split('\n').map(cleanLine).join('\n') : text;
  }
}
