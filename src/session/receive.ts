// A result that comes as a stream. A short one is gathered into a string, and a long one flows through the engine.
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
import type { CallPlan } from './plan/plan.js';

/** Up to this size, a stream gets just what its text would: it may be an envelope, or a range that was asked for. */
const HELD_BYTES = 1 << 20;
/** How much of each end of a longer one is held. */
const END_BYTES = 1000;

interface Receiver {
  /** Plans a call whose result is yet to come. */
  plan(call: TextCall): CallPlan;
  /** Is shown the engine of a long result, before that is written to. */
  follow(plan: CallPlan, engine: Engine): void;
}

/** Reads, hashes and saves a long result as it passes. */
class Passage {
  readonly engine: Engine;
  readonly file: GrowingCopy | undefined;
  private readonly hash = startHash();
  private chars = 0;
  private fault: unknown;
  private start = '';
  private end = Buffer.alloc(0);

  constructor(plan: CallPlan, { copyFolder: keeper, keepPatterns, dropPatterns }: Setup) {
    const { call, budget, read: reading } = plan;
    this.engine = new Engine({
      ...payloadHints(plan),
      firstLine: reading?.firstLine && 1,
      budget,
      keepPatterns,
      dropPatterns,
    });
    this.file = call.private || call.saved || reading?.paths.length ? undefined : keeper?.open();
  }

  write(bytes: Buffer): void {
    this.start ||= bytes.toString('utf8', 0, END_BYTES);
    this.end = Buffer.concat([this.end, bytes.subarray(-END_BYTES)]).subarray(-END_BYTES);
    this.hash.update(bytes);
    if (this.file?.append(bytes) === false) this.file.discard();
    this.chars += countChars(bytes);
    try {
      if (!this.fault) this.engine.write(bytes);
    } catch (error) {
      // The source is still read to its end, so that its command is not cut off.
      this.fault = error;
    }
  }

  /** The call, with the whole lines at the two ends in place of its result. */
  callFrom(call: TextCall): TextCall {
    const { engine, chars, fault } = this;
    const hash = this.hash.digest().toString('hex');
    const start = this.start.slice(0, this.start.lastIndexOf('\n') + 1);
    const end = this.end.toString().replace(/^.*\n?/, '');
    const gap = marker(counted(chars - start.length - end.length, 'char'));
    const flow = { engine, hash, chars, fault };
    return { ...call, result: `${start}${gap}\n${end}`, saved: call.saved ?? this.file?.seal(hash), streamed: flow };
  }
}

async function read(given: ToolCall, receiver: Receiver, setup: Setup): Promise<TextCall> {
  const known = typeof given.exitCode === 'number' ? given.exitCode : undefined;
  const plan = receiver.plan({ ...given, result: '', exitCode: known });
  let room = setup.enabled ? Math.max(HELD_BYTES, (plan.budget + setup.minSaving) * MAX_BYTES_PER_CHAR) : Infinity;
  const held: Buffer[] = [];
  let passage: Passage | undefined;
  const encoder = new ChunkEncoder((bytes) => {
    if (passage) return passage.write(bytes);
    held.push(Buffer.from(bytes));
    if ((room -= bytes.length) >= 0) return;
    passage = new Passage(plan, setup);
    receiver.follow(plan, passage.engine);
    passage.write(Buffer.concat(held.splice(0)));
  });
  const failure = (cause: unknown): Error => {
    const engine = passage?.engine ?? new Engine({ ...payloadHints(plan), budget: setup.budget });
    for (const piece of held) engine.write(piece);
    return sourceError(engine, cause);
  };
  try {
    await readSource(given.result, (chunk) => encoder.write(chunk), failure, setup.signal);
    encoder.end();
    const call = { ...given, result: Buffer.concat(held).toString(), exitCode: await given.exitCode };
    return passage?.callFrom(call) ?? call;
  } catch (error) {
    passage?.file?.discard();
    throw error;
  }
}

/** Reads a call's result to its end, and waits for its exit code. */
export async function receive(given: ToolCall, receiver: Receiver, setup: Setup): Promise<TextCall> {
  if (typeof given.result === 'string') return { ...given, result: given.result, exitCode: await given.exitCode };
  // The source may fail first, and nothing would then wait for this.
  Promise.resolve(given.exitCode).catch(() => undefined);
  try {
    return await read(given, receiver, setup);
  } catch (error) {
    discard(given.result);
    throw error;
  }
}
