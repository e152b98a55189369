// A tool call at each stage of a session, and the session's answer to it.
import type { Digest } from '../digest/digest.js';
import type { Engine } from '../engine/engine.js';
import type { Source } from '../engine/source.js';
import { tryParseJson } from './json.js';
import type { CommandRun } from './repeats/reruns.js';

export interface ToolCall {
  tool: string;
  /** The arguments, as an object or as its JSON text. */
  args?: unknown;
  /** The tool's raw result: a string, bytes, or a stream of either. */
  result: Source;
  /** The host's id for the call, by which stubs name it and `forget` drops it. */
  id?: string | undefined;
  /** False if the host cannot tell what is still in the model's context. Nothing then refers to an earlier result. */
  dedupe?: boolean | undefined;
  /** True if the result may go neither to the summarizer nor to `keep`. */
  private?: boolean | undefined;
  /** What the agent is doing, in free text. Lines that match it rank higher. It is never stored or shown. */
  intent?: string | undefined;
  /** How the command ended, if the result itself does not say. With a stream, it may be a promise. */
  exitCode?: number | null | Promise<number | null> | undefined;
  /** True if the host knows that the call failed. */
  failed?: boolean | undefined;
  /** A file in which the host has saved this very result. The digest names it, and `keep` makes no copy. */
  saved?: string | undefined;
  /** True if the host would save a result this long itself. It then passes whole, unless all that is cut has a copy. */
  mustKeep?: boolean | undefined;
}

/** For a result with several texts: turns the tool's budget into the budget of one text. */
export type Share = (budget: number) => number;

/** A call whose result has been read to its end. */
export interface TextCall extends ToolCall {
  result: string;
  exitCode?: number | null | undefined;
  /** How much of the budget the guard's notice takes. */
  noticeChars?: number;
  /** What the host alone would have sent, where its adapter has put back what the host cut. Savings count from it. */
  originalChars?: number | undefined;
  /** Set if the host may have stopped reading the output before its end. */
  mayLackEnd?: boolean | undefined;
  /** Set if this is one of several texts in a result. */
  share?: Share | undefined;
  /** Set for a stream that was too long to buffer. `engine` has read it, and `result` is only its two ends. */
  streamed?: { engine: Engine; hash: string; chars: number; fault: unknown; run: CommandRun | undefined } | undefined;
}

export const isTextCall = (call: ToolCall): call is TextCall =>
  typeof call.result === 'string' && !(call.exitCode instanceof Promise);

/** What a session tracks about a call while it is in flight. */
export interface CallState {
  id: string | undefined;
  /** The call's position in the session, from 1. */
  ordinal: number;
  /** Whether its answer may refer to earlier results. */
  mayRefer: boolean;
  /** Set if the host dropped the call while it was in flight. */
  isForgotten: boolean;
}

/** Both lines are included. */
export type LineNumberRange = [number, number];

export interface SessionDigest extends Digest {
  /** On a stub: the id of the call that gave the same result. */
  duplicateOf?: string;
  /** On the digest of a rerun: the id of the call that it is compared with. On a page: of the call that it continues. */
  refersTo?: string | undefined;
  /** The lines of a file that were read but are not shown in full, by the file's own numbers. */
  omitted?: { path: string; ranges: LineNumberRange[] };
  /** In place of `omitted`: the files that a command printed, where no line of its output has a known place in one. */
  files?: string[];
}

/** What is left to show of a result. */
export interface Unread {
  /** By the numbers that markers give. */
  ranges: LineNumberRange[];
  /** How many characters of the first of those lines were shown, if it is longer than a page. */
  column: number;
  /** Set if more than the payload was cut. Pages are then of the result's JSON text. */
  isRawJson: boolean;
}

/** What a session has decided to give the model for a call. */
export interface Decision extends Omit<SessionDigest, 'inputChars' | 'outputChars'> {
  /** The size from which the saving is counted, if not the result's own. For a stub, that of the earlier digest. */
  baselineChars?: number;
  /** The first line shown that reads as a failure. */
  firstFailure?: string | undefined;
  /** What asking again can give. */
  unread?: Unread | undefined;
  /** The lines that the digest's markers name as left out. */
  gaps?: LineNumberRange[];
  /** The saved copies that the digest names. */
  copyPaths?: string[];
  /** On a stub: whether the same call once more gets a page. */
  hasPages?: boolean;
  /** Whether the call fetched text that Weir had cut. */
  isFetch?: boolean;
  /** If the host withheld a result as a repeat: the earlier one, which this decision is about. */
  restored?: string;
}

/** A call's arguments, read leniently: models send numbers as strings, and now and then nonsense. */
export class Args {
  private readonly values: Record<string, unknown>;

  constructor(args: unknown) {
    this.values = Object(tryParseJson(args));
  }

  get command(): string | undefined {
    return this.text('command', 'cmd');
  }

  get folder(): string | undefined {
    return this.text('workdir', 'cwd');
  }

  get path(): string | undefined {
    return this.text('path', 'file_path', 'filePath');
  }

  /** The first of these arguments that is text. */
  text(...names: string[]): string | undefined {
    return names
      .map((name) => this.values[name])
      .find((value): value is string => typeof value === 'string' && !!value);
  }

  /** The texts in an argument that is a list. */
  texts(name: string): string[] {
    const list = this.values[name];
    return Array.isArray(list) ? list.filter((item) => typeof item === 'string') : [];
  }

  /** The argument, if it is a whole number above 0. */
  positiveInteger(name: string): number | undefined {
    const value = Number(this.text(name) ?? (typeof this.values[name] === 'number' ? this.values[name] : NaN));
    return Number.isSafeInteger(value) && value > 0 ? value : undefined;
  }
}
