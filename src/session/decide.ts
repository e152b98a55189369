import type { Engine } from '../engine/engine.js';
import type { Decision, TextCall, ToolCall, CallState } from './call.js';
import { type JsonObject, stringify } from './json.js';
import type { Setup } from './options.js';
import { detectKind } from './plan/hints.js';
import { findHostCut } from './plan/notices.js';
import type { CallPlan, Planner } from './plan/plan.js';
import { receive } from './receive.js';
import { BackgroundProcesses } from './repeats/background.js';
import { Reruns, type CommandRun } from './repeats/reruns.js';
import { Seen } from './repeats/seen.js';
import { describeOmissions } from './shorten/outline.js';
import { shorten } from './shorten/shorten.js';

const unchanged = (plan: CallPlan, reason: string): Decision => ({
  text: plan.call.result,
  mode: 'unchanged',
  kind: detectKind(plan),
  reason,
});

const isUnguardedSource = (plan: CallPlan): boolean =>
  Boolean(plan.passesSource) && plan.chars > plan.budget && !plan.failed && detectKind(plan) === 'source';

const nameOf = ({ id, ordinal }: CallState): string => id ?? `${ordinal} of this session`;

/** Decides what the model gets for each call, given what it has been shown. */
export class Decider {
  private readonly seen: Seen;
  private readonly background = new BackgroundProcesses();
  private readonly reruns = new Reruns();
  /** The runs that began while their stream was read. */
  private readonly early = new WeakMap<CallState, CommandRun | undefined>();

  constructor(
    private readonly setup: Setup,
    private readonly planner: Planner,
    /** Has the last word on the plan for a result that is about to be shortened. */
    private readonly adjust: (plan: CallPlan) => CallPlan,
  ) {
    this.seen = new Seen(setup.dedupeWindow);
  }

  /** How many results it remembers. */
  get size(): number {
    return this.seen.size + this.background.size;
  }

  receive(call: ToolCall, turn: CallState): Promise<TextCall> {
    const follow = (plan: CallPlan, engine: Engine): void =>
      this.early.set(turn, this.runOf(plan, turn)).get(turn)?.attach(engine);
    return receive(call, { plan: (early) => this.planner.plan(early), follow }, this.setup);
  }

  async decide(call: TextCall, turn: CallState): Promise<Decision> {
    const { enabled, dedupe, dedupeMinChars } = this.setup;
    if (!enabled) return { text: call.result, mode: 'unchanged', kind: 'log', reason: 'Weir is turned off' };
    if (call.streamed?.fault) throw call.streamed.fault;
    const plan = this.planner.plan(call);
    if (plan.budget === Infinity) return unchanged(plan, 'never cut, by policy');
    if (isUnguardedSource(plan)) return unchanged(plan, 'source, whose edits cannot be guarded');
    const start = this.background.start(plan);
    if (start) return this.rewritten(plan, start, 'the start of a background process');
    const news = this.background.poll(plan, turn.mayRefer);
    if (news) return this.rewritten(plan, news, 'only what is new since the last poll');
    const run = call.streamed ? this.early.get(turn) : this.runOf(plan, turn);
    const digest = (): Promise<Decision> => this.fitted(plan, run);
    const outcome = await (dedupe && plan.chars >= dedupeMinChars ? this.seen.answer(plan, turn, digest) : digest());
    if (outcome.mode === 'unchanged' || outcome.mode === 'duplicate') run?.recordText(call.streamed ? '' : plan.text);
    if (turn.isForgotten) this.reruns.forget((id) => id === nameOf(turn));
    return outcome;
  }

  forget(isGone: (id: string | undefined) => boolean): void {
    this.seen.forget(isGone);
    this.background.forget(isGone);
    this.reruns.forget(isGone);
  }

  /** Set if the call ran a command whose failures can be compared with those of its last run. */
  private runOf({ role, args, read: reading, text, profile }: CallPlan, turn: CallState): CommandRun | undefined {
    const { command, folder } = args;
    if (role !== 'shell' || !command || reading || !turn.mayRefer) return undefined;
    return this.reruns.open({ command, folder, id: nameOf(turn), isPartial: findHostCut(text, profile) !== undefined });
  }

  /** Why a result needs no shortening, if so. */
  private whyWhole({ call, chars, budget, wholeUpTo, isVerbatim: exact }: CallPlan): string | undefined {
    if (call.streamed) return undefined;
    if (chars <= budget) return exact ? 'a range that was asked for' : 'fits the budget';
    if (chars <= wholeUpTo) return 'a read that an outline would hardly shorten';
    return chars - budget < this.setup.minSaving ? 'over the budget by less than the least saving' : undefined;
  }

  private async fitted(given: CallPlan, run?: CommandRun): Promise<Decision> {
    const reason = this.whyWhole(given);
    if (reason) return unchanged(given, reason);
    const plan = given.call.streamed || given.isVerbatim ? given : this.adjust(given);
    if (this.whyWhole(plan)) return unchanged(plan, 'it may be the text of a file that cannot be guarded');
    const { call, files } = plan;
    const { shown, unseen, copies, ...digest } = await shorten(plan, { ...this.setup, run });
    if (call.mustKeep && copies.isLacking && !call.streamed) return unchanged(plan, 'left for the host to save');
    for (const path of [...files, ...copies.paths]) this.planner.noteOutline(path);
    const failing = shown.find(({ level }) => level === 'failure')?.text;
    return { ...digest, ...describeOmissions(plan, unseen), firstFailure: failing, refersTo: run?.comparedWith };
  }

  /** Puts other fields in place of the result's own. */
  private async rewritten(plan: CallPlan, fields: JsonObject, reason: string): Promise<Decision> {
    const { trailer } = plan.envelope!;
    const call = { ...plan.call, result: stringify(fields) + trailer };
    // Read anew, Weir's own notice would be taken for an imitation.
    const outcome = await this.fitted({ ...this.planner.plan(call), envelope: { fields, trailer } });
    return { ...outcome, mode: outcome.mode === 'summarized' ? 'summarized' : 'compacted', reason };
  }
}
