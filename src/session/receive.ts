// Reads a result that comes as a stream. A short stream is buffered into a string. A long stream goes straight through
// the engine, so that it is never in memory as a whole.
import { counted, marker } from '../digest/markers.js';
import { sourceError } from '../engine/compact.js';
import { Engine, MAX_BYTES_PER_CHAR } from '../engine/engine.js';
import { discard, readSource } from '../engine/source.js';
import { ChunkEncoder } from '../input/chunks.js';
import { countChars } from '../input/scan.js';
import type { TextCall, ToolCall } from './call.js';
import { startHash } from './hash.js';
import type { GrowingCopy } from './keep.js';
import type { Setup } from './options.js';
import { payloadHints } from './plan/hints.js';
import type { CallPlan, Planner } from './plan/plan.js';
import type { CommandRun } from './repeats/reruns.js';

/** A stream up to this size is treated just like a string: it may be an envelope, or a range that was asked for. */
const MAX_BUFFERED_BYTES = 1 << 20;
/** How much is kept of each end of a longer stream. */
const END_BYTES = 1000;

/** Is called before the first byte of a long stream goes to the engine. */
type StartRun = (plan: CallPlan) => CommandRun | undefined;

/** Digests, hashes and saves a long stream, a chunk at a time. */
class LongStream {
  readonly engine: Engine;
  readonly copy: GrowingCopy | undefined;
  private readonly hash = startHash();
  private chars = 0;
  private fault: unknown;
  private head = '';
  private tail = Buffer.alloc(0);

  constructor(
    plan: CallPlan,
    { copyFolder, keepPatterns, dropPatterns }: Setup,
    private readonly run: CommandRun | undefined,
  ) {
    const { call, budget, read } = plan;
    // The engine counts from 1, and the markers of a range are renumbered afterwards.
    const firstLine = read?.firstLine && 1;
    this.engine = new Engine({ ...payloadHints(plan), firstLine, budget, keepPatterns, dropPatterns });
    run?.attach(this.engine);
    this.copy = call.private || call.saved || read?.paths.length ? undefined : copyFolder?.open();
  }

  write(bytes: Buffer): void {
    this.head ||= bytes.toString('utf8', 0, END_BYTES);
    this.tail = Buffer.concat([this.tail, bytes.subarray(-END_BYTES)]).subarray(-END_BYTES);
    this.hash.update(bytes);
    const isSaved = this.copy?.append(bytes);
    if (!isSaved) this.copy?.discard();
    this.chars += countChars(bytes);
    try {
      if (!this.fault) this.engine.write(bytes);
    } catch (error) {
      // The source is still read to its end, so that its command is not cut off.
      this.fault = error;
    }
  }

  /** Returns the call with the stream's first and last whole lines as its result. */
  finish(call: TextCall): TextCall {
    const { engine, chars, fault, run } = this;
    const hash = this.hash.digest().toString('hex');
    const head = this.head.slice(0, this.head.lastIndexOf('\n') + 1);
    const tail = this.tail.toString().replace(/^.*\n?/, '');
    const gap = marker(counted(chars - head.length - tail.length, 'char'));
    const streamed = { engine, hash, chars, fault, run };
    return { ...call, result: `${head}${gap}\n${tail}`, saved: call.saved ?? this.copy?.seal(hash), streamed };
  }
}

async function readStream(given: ToolCall, planner: Planner, setup: Setup, startRun: StartRun): Promise<TextCall> {
  const exitCode = typeof given.exitCode === 'number' ? given.exitCode : undefined;
  const plan = planner.plan({ ...given, result: '', exitCode });
  const mayPassWholeBytes = (plan.wholeUpTo + setup.minSaving) * MAX_BYTES_PER_CHAR;
  let remainingBytes = setup.enabled ? Math.max(MAX_BUFFERED_BYTES, mayPassWholeBytes) : Infinity;
  const buffered: Buffer[] = [];
  let long: LongStream | undefined;
  const encoder = new ChunkEncoder((bytes) => {
    if (long) return long.write(bytes);
    buffered.push(Buffer.from(bytes));
    remainingBytes -= bytes.length;
    if (remainingBytes >= 0) return;
    long = new LongStream(plan, setup, startRun(plan));
    long.write(Buffer.concat(buffered.splice(0)));
  });
  const toSourceError = (cause: unknown): Error => {
    const engine = long?.engine ?? new Engine({ ...payloadHints(plan), budget: setup.budget });
    for (const chunk of buffered) engine.write(chunk);
    return sourceError(engine, cause);
  };
  try {
    await readSource(given.result, (chunk) => encoder.write(chunk), toSourceError, setup.signal);
    encoder.end();
    const call = { ...given, result: Buffer.concat(buffered).toString(), exitCode: await given.exitCode };
    return long?.finish(call) ?? call;
  } catch (error) {
    long?.copy?.discard();
    throw error;
  }
}

/** Reads a call's result to its end, and waits for its exit code. */
export async function receive(given: ToolCall, planner: Planner, setup: Setup, startRun: StartRun): Promise<TextCall> {
  if (typeof given.result === 'string') return { ...given, result: given.result, exitCode: await given.exitCode };
  // If the source fails first, the exit code is never awaited, and its rejection would be unhandled.
  Promise.resolve(given.exitCode).catch(() => undefined);
  try {
    return await readStream(given, planner, setup, startRun);
  } catch (error) {
    discard(given.result);
    throw error;
  }
}
