// A call's way through a session. `ToolSession` runs these stages in order, 2 to 5 through decide.ts:
//
// 1. Receive (receive.ts): read a streamed result to its end.
// 2. Plan (plan/): split the result into the host's wrapping and the payload, and choose its budget.
// 3. Repeats (repeats/): reduce a poll to what is new, and answer a result that the model already has with a stub.
//    A call that asks for what was cut gets it, a page at a time.
// 4. Pass whole: leave a result that is small enough, or file text that the guard (guard/) could not protect.
// 5. Shorten (shorten/): save a copy, digest the payload, and put the host's wrapping back.
// 6. Record: tell the guard what the model gets, add the guard's notice, and write the audit log (audit/).
//
// history/ sits above this class. It follows a host's messages, and calls `forget` when a result leaves the context.
import { oneLineLabel } from '../digest/markers.js';
import { discard } from '../engine/source.js';
import { AUDIT_VERSION, type AuditRecord } from './audit/audit.js';
import { type CallState, type Decision, isTextCall, type SessionDigest, type TextCall, type ToolCall } from './call.js';
import { Decider } from './decide.js';
import type { Guard, PastCall, PendingCall } from './guard/guard.js';
import { isRefusalResult, noticeChars, withNotice } from './guard/messages.js';
import { guardOf } from './guard/pool.js';
import type { Setup } from './options.js';
import { Planner } from './plan/plan.js';
import { receive } from './receive.js';

export type { SessionDigest, ToolCall };

const MAX_TOOL_NAME_CHARS = 80;

/** One model's context: what it has been shown, and what it should be shown next. */
export class ToolSession {
  private readonly planner: Planner;
  private readonly decider: Decider;
  /** The guard starts with the host's first `check` or `recall`, so hosts that never use it pay nothing. */
  private isGuarded = false;
  private readonly inFlight = new Set<CallState>();
  private callCount = 0;

  constructor(
    readonly setup: Setup,
    private readonly onRecord?: (record: AuditRecord) => void,
  ) {
    this.planner = new Planner(setup.budget, setup.policy, setup.profile, setup.minSaving);
    this.decider = new Decider(
      setup,
      this.planner,
      (plan) => this.withGuard('a file was not looked for', (guard) => guard.adjustPlan(plan)) ?? plan,
    );
  }

  /** How many results and polls the session remembers. */
  get resultCount(): number {
    return this.decider.resultCount;
  }

  /** False while the guard needs the host to send its history through `recall`. */
  get hasRecalled(): boolean {
    return this.withGuard('the history was not read', (guard) => guard.hasRecalled) ?? this.isGuarded;
  }

  async compact(given: ToolCall): Promise<SessionDigest> {
    if (typeof given?.tool !== 'string') {
      discard(given?.result);
      throw new TypeError("a call needs its tool's name, as a string");
    }
    const id = given.id || undefined;
    const mayRefer = this.setup.dedupe && given.dedupe !== false;
    const state: CallState = { id, ordinal: ++this.callCount, mayRefer, isForgotten: false };
    const call = { ...this.unwrap(given), id };
    this.inFlight.add(state);
    try {
      // No await before a string result is answered, so that it keeps its place in the order of calls.
      if (isTextCall(call)) return await this.answer(call, state);
      const received = await receive(call, this.planner, this.setup, (plan) => this.decider.startRun(plan, state));
      return await this.answer(received, state);
    } finally {
      this.inFlight.delete(state);
    }
  }

  forget(ids?: Iterable<string>): void {
    const goneIds = ids && new Set<string | undefined>(typeof ids === 'string' ? [ids] : ids);
    const isGone = (id: string | undefined): boolean => goneIds?.has(id) ?? true;
    for (const state of this.inFlight) state.isForgotten ||= isGone(state.id);
    this.decider.forget(isGone);
    this.withGuard('a result was not forgotten', (guard) => guard.forget(isGone));
  }

  /** Takes the window, in tokens, that the host reports for its model. A small one lowers the default budget. */
  setWindow(window: number): void {
    this.planner.baseBudget = this.setup.budgetFor(window);
  }

  /** Returns the refusal for a call that must not run. A fault in Weir refuses nothing. */
  check(call: PendingCall): string | undefined {
    this.isGuarded = true;
    this.decider.withheld.folder = call.folder;
    const started = performance.now();
    const inner = this.unwrap(call);
    const refusal = this.withGuard('an edit was not checked', (guard) => guard.check(inner));
    if (!refusal) return undefined;
    // The model has to write the call again, so its arguments are part of the cost.
    const { length } = typeof inner.args === 'string' ? inner.args : JSON.stringify(inner.args ?? '');
    const facts = { mode: 'unchanged', kind: 'log', reason: 'refused by the guard', extra: 'refusal' } as const;
    const sizes = { inputChars: 0, outputChars: length + refusal.length };
    this.record(oneLineLabel(inner.tool, MAX_TOOL_NAME_CHARS), { ...facts, ...sizes }, started);
    return refusal;
  }

  /** Tells the guard which calls are in the context, such as those from before a resume. */
  recall(calls: PastCall[], folder: string, remote?: boolean): void {
    this.isGuarded = true;
    const unwrapped = calls.map((call) => this.unwrap(call));
    this.withGuard('the history was not read', (guard) => guard.recall(unwrapped, folder, remote));
  }

  /** Records what the model gets for a call. Returns that text, with any notice from the guard added. */
  noteShown(call: TextCall, text: string, notice = this.pendingNotice()): string {
    this.decider.processes.noteEnd(call, this.setup.profile);
    const sent = notice ? withNotice(text, notice) : text;
    this.withGuard('a result was not noted', (guard) => guard.noteShown(call, text, sent, notice));
    return sent;
  }

  /** The budget for a call's result, less any notice from the guard. It is Infinity for a tool that is never cut. */
  budgetOf(tool: string, args?: unknown): number {
    return this.planner.plan({ tool, args, result: '', noticeChars: noticeChars(this.pendingNotice()) }).budget;
  }

  /** Counts a decision in the audit log and the savings. `started` is from `performance.now()`. */
  record(
    tool: string,
    facts: Omit<AuditRecord, 'version' | 'time' | 'tool' | 'savedChars' | 'ms'>,
    started: number,
    baselineChars = facts.inputChars,
  ): void {
    const costs = {
      savedChars: baselineChars - facts.outputChars,
      ms: Math.round((performance.now() - started) * 100) / 100,
    };
    this.audit({ version: AUDIT_VERSION, time: new Date().toISOString(), tool, ...facts, ...costs });
  }

  audit(record: AuditRecord): void {
    this.setup.record(record);
    this.onRecord?.(record);
  }

  /** Stages 2 to 6. After a fault in Weir, the result passes unchanged. */
  private async answer(given: TextCall, state: CallState): Promise<SessionDigest> {
    const started = performance.now();
    const notice = this.pendingNotice();
    const call = { ...given, noticeChars: noticeChars(notice) };
    const tool = oneLineLabel(call.tool, MAX_TOOL_NAME_CHARS);
    const decision = await this.decider.decide(call, state).catch((error: unknown): Decision => {
      this.setup.signal?.throwIfAborted();
      this.setup.logFault(`a result of ${tool} passed unchanged`, error);
      // An error's message may quote the input, which must stay out of the audit log.
      const reason = `a fault in Weir (${error instanceof Error ? error.name : 'unknown'})`;
      return { text: call.result, mode: 'unchanged', kind: 'log', reason };
    });
    const { mode, kind, reason, duplicateOf, refersTo, omitted, files, baselineChars, isFetch, restored } = decision;
    const text = this.noteShown(restored ? { ...call, result: restored } : call, decision.text, notice);
    const inputChars = call.streamed?.chars ?? call.result.length;
    const facts = { mode, kind, reason, inputChars, outputChars: text.length };
    const counted = { ...facts, inputChars: call.originalChars ?? inputChars };
    // Without Weir a fetch would not have been made, so all of it is a cost. A refusal was recorded by `check`.
    if (isFetch) this.record(tool, { ...counted, extra: 'fetch' }, started, 0);
    else if (!this.isGuarded || !isRefusalResult(call.result)) this.record(tool, counted, started, baselineChars);
    return {
      text,
      ...facts,
      ...(duplicateOf && { duplicateOf }),
      ...(refersTo && { refersTo }),
      ...(omitted && { omitted }),
      ...(files && { files }),
    };
  }

  /** The guard's notice about files that lost hidden lines, or ''. */
  private pendingNotice(): string {
    return (
      this.withGuard('files were not checked for losses', (guard) => guard.pendingNotice(this.planner.baseBudget)) ?? ''
    );
  }

  private unwrap<Call extends { tool: string; args?: unknown }>(call: Call): Call {
    return { ...call, ...this.setup.profile.unwrap?.(call.tool, call.args) };
  }

  /** Runs `work` if the guard is in use. If it throws, the error is logged with `consequence`. */
  private withGuard<Result>(consequence: string, work: (guard: Guard) => Result): Result | undefined {
    if (!this.setup.enabled || !this.isGuarded) return undefined;
    try {
      return work(guardOf(this.setup, this.planner));
    } catch (error) {
      this.setup.logFault(consequence, error);
      return undefined;
    }
  }
}
