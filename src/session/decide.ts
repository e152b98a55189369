import type { Outcome, TextCall, Turn } from './call.js';
import { type Fields, stringify } from './json.js';
import type { Setup } from './options.js';
import { kindOf } from './plan/hints.js';
import type { Plan, Planner } from './plan/plan.js';
import { Background } from './repeats/background.js';
import { Seen } from './repeats/seen.js';
import { omissionsOf } from './shorten/outline.js';
import { shorten } from './shorten/shorten.js';

const unchanged = (plan: Plan, reason: string): Outcome => ({
  text: plan.call.result,
  mode: 'unchanged',
  kind: kindOf(plan),
  reason,
});

/** Decides what the model gets for each call, given what it has been shown. */
export class Decider {
  private readonly seen: Seen;
  private readonly background = new Background();

  constructor(
    private readonly setup: Setup,
    private readonly planner: Planner,
  ) {
    this.seen = new Seen(setup.dedupeWindow);
  }

  /** How many results it remembers. */
  get size(): number {
    return this.seen.size + this.background.size;
  }

  async decide(call: TextCall, turn: Turn): Promise<Outcome> {
    const { enabled, dedupe, dedupeMinChars } = this.setup;
    if (!enabled) return { text: call.result, mode: 'unchanged', kind: 'log', reason: 'Weir is turned off' };
    const plan = this.planner.plan(call);
    if (plan.budget === Infinity) return unchanged(plan, 'never cut, by policy');
    const start = this.background.start(plan);
    if (start) return this.rewritten(plan, start, 'the start of a background process');
    const news = this.background.poll(plan, turn.mayRefer);
    if (news) return this.rewritten(plan, news, 'only what is new since the last poll');
    if (!dedupe || plan.chars < dedupeMinChars) return this.fitted(plan);
    return this.seen.answer(plan, turn, () => this.fitted(plan));
  }

  forget(isGone: (id: string | undefined) => boolean): void {
    this.seen.forget(isGone);
    this.background.forget(isGone);
  }

  private async fitted(plan: Plan): Promise<Outcome> {
    const { call, chars, budget, exact, files } = plan;
    const excess = call.flow ? Infinity : chars - budget;
    if (excess <= 0) return unchanged(plan, exact ? 'a range that was asked for' : 'fits the budget');
    if (chars <= plan.wholeUpTo && !call.flow) return unchanged(plan, 'a read that an outline would hardly shorten');
    if (excess < this.setup.minSaving) return unchanged(plan, 'over the budget by less than the least saving');
    const { shown, unseen, copies, ...digest } = await shorten(plan, this.setup);
    if (call.mustKeep && copies.isLacking && !call.flow) return unchanged(plan, 'left for the host to save');
    for (const path of [...files, ...copies.paths]) this.planner.noteOutline(path);
    const failing = shown.find(({ level }) => level === 'failure')?.text;
    return { ...digest, ...omissionsOf(plan, unseen), failing };
  }

  /** Puts other fields in place of the result's own. */
  private async rewritten(plan: Plan, fields: Fields, reason: string): Promise<Outcome> {
    const { trailer } = plan.envelope!;
    const call = { ...plan.call, result: stringify(fields) + trailer };
    // Read anew, Weir's own notice would be taken for an imitation.
    const outcome = await this.fitted({ ...this.planner.plan(call), envelope: { fields, trailer } });
    return { ...outcome, mode: outcome.mode === 'summarized' ? 'summarized' : 'compacted', reason };
  }
}
