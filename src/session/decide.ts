// Stages 2 to 5 of session.ts: decides what the model gets for a result, given what it has been shown before.
import type { CallState, Decision, TextCall } from './call.js';
import { type JsonObject, stringify } from './json.js';
import type { Setup } from './options.js';
import { detectKind, isPartial } from './plan/hints.js';
import type { CallPlan, Planner } from './plan/plan.js';
import { BackgroundProcesses } from './repeats/background.js';
import { CutFiles } from './repeats/cut-files.js';
import { Duplicates } from './repeats/duplicates.js';
import { unreadOf } from './repeats/pages.js';
import { type CommandRun, Reruns } from './repeats/reruns.js';
import { WithheldReads } from './repeats/withheld.js';
import { losslessDecision } from './shorten/lossless.js';
import { describeOmissions } from './shorten/outline.js';
import { shorten } from './shorten/shorten.js';

function unchanged(plan: CallPlan, reason: string): Decision {
  return { text: plan.call.result, mode: 'unchanged', kind: detectKind(plan), reason };
}

const isUnguardedSource = (plan: CallPlan): boolean =>
  Boolean(plan.passesSource) && plan.chars > plan.budget && !plan.failed && detectKind(plan) === 'source';

/** What follows the word "call" when a later digest refers to this call. */
const callName = ({ id, ordinal }: CallState): string => id ?? `${ordinal} of this session`;

export class Decider {
  readonly processes = new BackgroundProcesses();
  readonly withheld = new WithheldReads();
  private readonly reruns = new Reruns();
  private readonly cutFiles = new CutFiles();
  private readonly duplicates: Duplicates;

  constructor(
    private readonly setup: Setup,
    private readonly planner: Planner,
    /** Changes the plan for text that may be a file's. */
    private readonly adjustForGuard: (plan: CallPlan) => CallPlan,
  ) {
    this.duplicates = new Duplicates(setup.dedupeWindow, (plan) => planner.asPage(plan, false));
  }

  get resultCount(): number {
    return this.duplicates.size + this.processes.pollCount + this.withheld.size;
  }

  forget(isGone: (id: string | undefined) => boolean): void {
    for (const memory of [this.duplicates, this.processes, this.reruns, this.cutFiles, this.withheld])
      memory.forget(isGone);
  }

  /** Starts to collect a command's failures, if they can be compared with those of its other runs. */
  startRun(plan: CallPlan, state: CallState): CommandRun | undefined {
    const { command, folder } = plan.args;
    if (plan.role !== 'shell' || !command || plan.read || !state.mayRefer) return undefined;
    return this.reruns.start({ command, folder, id: callName(state), isPartial: isPartial(plan) });
  }

  /** Stages 2 and 3. Whatever is no repeat goes on to `fitToBudget`. */
  async decide(call: TextCall, state: CallState): Promise<Decision> {
    if (!this.setup.enabled) return { text: call.result, mode: 'unchanged', kind: 'log', reason: 'Weir is turned off' };
    if (call.streamed?.fault) throw call.streamed.fault;
    const plan = this.planner.plan(call);
    const restored = state.mayRefer ? this.withheld.resultFor(plan) : undefined;
    if (!restored) return this.decideAndRemember(plan, state);
    const decision = await this.decideAndRemember(this.planner.plan({ ...call, result: restored }), state);
    if (decision.mode === 'duplicate' && !decision.hasPages) return unchanged(plan, 'all of the read has been shown');
    const mode = decision.mode === 'unchanged' ? 'compacted' : decision.mode;
    return { ...decision, mode, restored, baselineChars: call.result.length };
  }

  /** A call that asks for cut text in a new way gets the text, and not a second digest. */
  private async decideAndRemember(given: CallPlan, state: CallState): Promise<Decision> {
    const wantsText = this.cutFiles.readsCopy(given) || (state.mayRefer && this.cutFiles.asksAnotherWay(given));
    const plan = wantsText && !given.call.streamed ? this.planner.asPage(given, false) : given;
    const decision = await this.decideByPlan(plan, state);
    if (decision.isFetch || state.isForgotten) return decision;
    this.withheld.note(plan, decision);
    return { ...decision, isFetch: this.cutFiles.note(plan, decision) };
  }

  private async decideByPlan(plan: CallPlan, state: CallState): Promise<Decision> {
    const { call } = plan;
    const { dedupe, dedupeMinChars } = this.setup;
    if (plan.budget === Infinity) return unchanged(plan, 'never cut, by policy');
    if (isUnguardedSource(plan)) return unchanged(plan, 'source, whose edits cannot be guarded');

    const start = this.processes.describeStart(plan);
    if (start) return this.replaceFields(plan, start, 'the start of a background process');
    const poll = this.processes.reducePoll(plan, state.mayRefer);
    if (poll) return this.replaceFields(plan, poll, 'only what is new since the last poll');

    const run = call.streamed ? call.streamed.run : this.startRun(plan, state);
    const fit = (): Promise<Decision> => this.fitToBudget(plan, run);
    const mayBeStub = dedupe && plan.chars >= dedupeMinChars;
    const decision = await (mayBeStub ? this.duplicates.stubOrDigest(plan, state, fit) : fit());
    // No engine has read this output, but the command's next run is compared with its failures.
    if (decision.mode === 'unchanged' || decision.mode === 'duplicate') run?.recordText(call.streamed ? '' : plan.text);
    if (state.isForgotten) this.reruns.forget((id) => id === callName(state));
    return decision;
  }

  /** Stages 4 and 5. */
  private async fitToBudget(given: CallPlan, run?: CommandRun): Promise<Decision> {
    const reason = this.reasonToPassWhole(given);
    if (reason) return unchanged(given, reason);
    const lossless = this.setup.dropPatterns?.length ? undefined : losslessDecision(given);
    if (lossless) return lossless;
    const plan = given.call.streamed || given.isVerbatim ? given : this.adjustForGuard(given);
    if (this.reasonToPassWhole(plan)) return unchanged(plan, 'it may be the text of a file that cannot be guarded');
    const { shown, hiddenRanges, lacksCopy, ...digest } = await shorten(plan, this.setup, run);
    if (plan.call.mustKeep && lacksCopy && !plan.call.streamed) return unchanged(plan, 'left for the host to save');
    for (const path of [...plan.files, ...digest.copyPaths]) this.planner.noteOutline(path);
    const firstFailure = shown.find(({ level }) => level === 'failure')?.text;
    const unread = unreadOf(plan, digest, shown);
    return { ...digest, ...describeOmissions(plan, hiddenRanges), unread, firstFailure, refersTo: run?.comparedWith };
  }

  private reasonToPassWhole({ call, chars, budget, wholeUpTo, isVerbatim }: CallPlan): string | undefined {
    if (call.streamed) return undefined;
    if (chars <= budget) return isVerbatim ? 'a range that was asked for' : 'fits the budget';
    if (chars <= wholeUpTo) return 'too small for a cut to pay';
    return chars - budget < this.setup.minSaving ? 'over the budget by less than minSaving' : undefined;
  }

  /** Answers with `fields` in place of the result's own JSON object, shortened if need be. */
  private async replaceFields(plan: CallPlan, fields: JsonObject, reason: string): Promise<Decision> {
    const { trailer } = plan.envelope!;
    const call = { ...plan.call, result: stringify(fields) + trailer };
    // The envelope is not parsed again, since the parser would quote Weir's own key as if the tool had forged it.
    const decision = await this.fitToBudget({ ...this.planner.plan(call), envelope: { fields, trailer } });
    return { ...decision, mode: decision.mode === 'summarized' ? 'summarized' : 'compacted', reason };
  }
}
