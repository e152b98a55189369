import type { Digest } from '../digest/digest.js';
import { oneLineLabel } from '../digest/markers.js';
import { discard } from '../engine/source.js';
import { AUDIT_VERSION, type AuditRecord } from './audit/audit.js';
import { isTextCall, type Decision, type SessionDigest, type TextCall, type ToolCall, type CallState } from './call.js';
import { Decider } from './decide.js';
import type { PendingCall, Guard, PastCall } from './guard/guard.js';
import { guardOf } from './guard/pool.js';
import { noticeChars, withNotice } from './guard/messages.js';
import type { Setup } from './options.js';
import { Planner } from './plan/plan.js';

export type { SessionDigest, ToolCall };

/** One model's context: what it has been shown, and what it should be shown next. */
export interface Session {
  /** Gives what should enter the context. On any fault in Weir, that is the result as it came. */
  compact(call: ToolCall): Promise<SessionDigest>;
  /** Drops these calls, or all, because their results have left the context. */
  forget(ids?: Iterable<string>): void;
}

const MAX_TOOL_CHARS = 80;

export class ToolSession implements Session {
  private readonly planner: Planner;
  private readonly decider: Decider;
  /** The guard begins when the host first asks it something, so that other hosts pay nothing. */
  private isGuarded = false;
  private readonly inFlight = new Set<CallState>();
  private calls = 0;

  constructor(
    private readonly setup: Setup,
    private readonly onRecord?: (record: AuditRecord) => void,
  ) {
    this.planner = new Planner(setup.budget, setup.policy, setup.profile);
    this.decider = new Decider(
      setup,
      this.planner,
      (plan) => this.guarding('a file was not looked for', (guard) => guard.adjustPlan(plan)) ?? plan,
    );
  }

  /** How many results it remembers. */
  get resultCount(): number {
    return this.decider.size;
  }

  get hasRecalled(): boolean {
    return this.guarding('the history was not read', (guard) => guard.hasRecalled) ?? this.isGuarded;
  }

  async compact(given: ToolCall): Promise<SessionDigest> {
    if (typeof given?.tool !== 'string') {
      discard(given?.result);
      throw new TypeError("a call needs its tool's name, as a string");
    }
    const id = given.id || undefined;
    const mayRefer = this.setup.dedupe && given.dedupe !== false;
    const turn = { id, ordinal: ++this.calls, mayRefer, isForgotten: false };
    const call = { ...this.unwrapped(given), id };
    this.inFlight.add(turn);
    try {
      // A result that is at hand takes its place in the order of calls at once, and a stream when it ends.
      return await this.answer(isTextCall(call) ? call : await this.decider.receive(call, turn), turn);
    } finally {
      this.inFlight.delete(turn);
    }
  }

  forget(ids?: Iterable<string>): void {
    const gone = ids && new Set<string | undefined>(typeof ids === 'string' ? [ids] : ids);
    const isGone = (id: string | undefined): boolean => gone?.has(id) ?? true;
    for (const turn of this.inFlight) turn.isForgotten ||= isGone(turn.id);
    this.decider.forget(isGone);
    this.guarding('a result was not forgotten', (guard) => guard.forget(isGone));
  }

  /** Why a call must not run, if so. A fault in Weir refuses nothing. */
  check(call: PendingCall): string | undefined {
    this.isGuarded = true;
    return this.guarding('an edit was not checked', (guard) => guard.check(this.unwrapped(call)));
  }

  /** Tells the guard which calls are in the context, such as those from before a resume. */
  recall(calls: PastCall[], folder: string, remote?: boolean): void {
    this.isGuarded = true;
    const made = calls.map((call) => this.unwrapped(call));
    this.guarding('the history was not read', (guard) => guard.recall(made, folder, remote));
  }

  /** Tells the guard what the model gets for a call, and gives that text with the guard's notice, if it has one. */
  noteShown(call: TextCall, text: string, notice = this.notice()): string {
    const sent = notice ? withNotice(text, notice) : text;
    this.guarding('a result was not noted', (guard) => guard.noteShown(call, text, sent, notice));
    return sent;
  }

  /** The room that a call's result has, beside any notice. It is Infinity for one that is never cut. */
  budgetOf(tool: string, args?: unknown): number {
    return this.planner.plan({ tool, args, result: '', noticeChars: noticeChars(this.notice()) }).budget;
  }

  /** Counts a decision in the audit log and the savings. `started` is from `performance.now()`. */
  record(tool: string, facts: Omit<Digest, 'text'>, started: number, baseline = facts.inputChars): void {
    const costs = {
      savedChars: baseline - facts.outputChars,
      ms: Math.round((performance.now() - started) * 100) / 100,
    };
    const record = { version: AUDIT_VERSION, time: new Date().toISOString(), tool, ...facts, ...costs } as const;
    this.setup.record(record);
    this.onRecord?.(record);
  }

  /** What the guard has to say of files that lost hidden lines, or ''. */
  private notice(): string {
    return this.guarding('files were not checked for losses', (guard) => guard.pendingNotice(this.setup.budget)) ?? '';
  }

  private async answer(given: TextCall, turn: CallState): Promise<SessionDigest> {
    const started = performance.now();
    const notice = this.notice();
    const call = { ...given, noticeChars: noticeChars(notice) };
    const tool = oneLineLabel(call.tool, MAX_TOOL_CHARS);
    const outcome = await this.decider.decide(call, turn).catch((error: unknown): Decision => {
      this.setup.signal?.throwIfAborted();
      this.setup.logFault(`a result of ${tool} passed unchanged`, error);
      // An error's message may quote the input, which a reason never does.
      const reason = `a fault in Weir (${error instanceof Error ? error.name : 'unknown'})`;
      return { text: call.result, mode: 'unchanged', kind: 'log', reason };
    });
    const { mode, kind, reason, duplicateOf, refersTo, omitted, files, baselineChars: baseline } = outcome;
    const { streamed: flow, result } = call;
    const text = this.noteShown(call, outcome.text, notice);
    const facts = { mode, kind, reason, inputChars: flow?.chars ?? result.length, outputChars: text.length };
    this.record(tool, { ...facts, inputChars: call.originalChars ?? facts.inputChars }, started, baseline);
    return {
      text,
      ...facts,
      ...(duplicateOf && { duplicateOf }),
      ...(refersTo && { refersTo }),
      ...(omitted && { omitted }),
      ...(files && { files }),
    };
  }

  private unwrapped<Call extends { tool: string; args?: unknown }>(call: Call): Call {
    return { ...call, ...this.setup.profile.unwrap?.(call.tool, call.args) };
  }

  private guarding<Result>(fault: string, work: (guard: Guard) => Result): Result | undefined {
    if (!this.setup.enabled || !this.isGuarded) return undefined;
    try {
      return work(guardOf(this.setup, this.planner));
    } catch (error) {
      this.setup.logFault(fault, error);
      return undefined;
    }
  }
}
