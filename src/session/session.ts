import type { Digest } from '../digest/digest.js';
import { abridge } from '../digest/markers.js';
import { HERMES } from '../hosts/hermes/profile.js';
import { AUDIT_VERSION, type AuditRecord } from './audit/audit.js';
import { Background } from './repeats/background.js';
import type { Outcome, SessionDigest, ToolCall } from './call.js';
import { type Copy, copyOf, repeatOf, standsFor } from './repeats/duplicates.js';
import { hashOf } from './hash.js';
import { kindOf } from './plan/hints.js';
import { type Fields, stringify } from './json.js';
import { type SessionOptions, type Setup, setUp } from './options.js';
import { omissionsOf } from './shorten/outline.js';
import { type Plan, Planner } from './plan/plan.js';
import { Recent } from '../bounded/recent.js';
import { shorten } from './shorten/shorten.js';

export type { SessionDigest, SessionOptions, ToolCall };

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
  private readonly copies: Recent<string, Copy>;
  private readonly background = new Background();
  private calls = 0;

  constructor(
    private readonly setup: Setup,
    private readonly onRecord?: (record: AuditRecord) => void,
  ) {
    this.planner = new Planner(setup.budget, setup.policy, setup.profile);
    this.copies = new Recent(setup.dedupeWindow);
  }

  async compact(given: ToolCall): Promise<SessionDigest> {
    if (typeof given?.tool !== 'string' || typeof given.result !== 'string') {
      throw new TypeError('a call needs a tool and a result, both strings');
    }
    const started = performance.now();
    const call = { ...given, ...this.setup.profile.unwrap?.(given.tool, given.args) };
    const tool = abridge(call.tool, MAX_TOOL_CHARS);
    const outcome = await this.decide({ ...call, id: call.id || undefined }).catch((error: unknown): Outcome => {
      this.setup.signal?.throwIfAborted();
      this.setup.fault(`a result of ${tool} passed unchanged`, error);
      // An error's message may quote the input, which a reason never does.
      const reason = `a fault in Weir (${error instanceof Error ? error.name : 'unknown'})`;
      return { text: call.result, mode: 'unchanged', kind: 'log', reason };
    });
    const { text, mode, kind, reason, duplicateOf, omitted, files, baseline } = outcome;
    const facts = { mode, kind, reason, inputChars: call.result.length, outputChars: text.length };
    this.record(tool, facts, started, baseline);
    return {
      text,
      ...facts,
      ...(duplicateOf && { duplicateOf }),
      ...(omitted && { omitted }),
      ...(files && { files }),
    };
  }

  /** How many results it remembers. */
  get results(): number {
    return this.copies.size;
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

  forget(ids?: Iterable<string>): void {
    const gone = ids && new Set<string | undefined>(typeof ids === 'string' ? [ids] : ids);
    const isGone = (id: string | undefined): boolean => gone?.has(id) ?? true;
    this.copies.deleteWhere(({ id }) => isGone(id));
    this.background.forget(isGone);
  }

  private async decide(call: ToolCall): Promise<Outcome> {
    const { enabled, dedupe, dedupeMinChars } = this.setup;
    const ordinal = ++this.calls;
    if (!enabled) return { text: call.result, mode: 'unchanged', kind: 'log', reason: 'Weir is turned off' };
    const plan = this.planner.plan(call);
    if (plan.budget === Infinity) return unchanged(plan, 'never cut, by policy');
    const mayRefer = dedupe && call.dedupe !== false;
    const start = this.background.start(plan);
    if (start) return this.rewritten(plan, start, 'the start of a background process');
    const news = this.background.poll(plan, mayRefer);
    if (news) return this.rewritten(plan, news, 'only what is new since the last poll');
    if (!dedupe || call.result.length < dedupeMinChars) return this.fitted(plan);

    const key = `${hashOf(call.result)} ${call.tool}`;
    const copy = this.copies.get(key);
    if (mayRefer && copy && standsFor(copy, plan)) {
      this.copies.set(key, copy);
      return repeatOf(plan, copy);
    }
    const outcome = await this.fitted(plan);
    this.copies.set(key, copyOf(plan, ordinal, outcome));
    return outcome;
  }

  private async fitted(plan: Plan): Promise<Outcome> {
    const excess = plan.call.result.length - plan.budget;
    if (excess <= 0) return unchanged(plan, plan.exact ? 'a range that was asked for' : 'fits the budget');
    if (excess < this.setup.minSaving) return unchanged(plan, 'over the budget by less than the least saving');
    const { shown, unseen, copies, ...digest } = await shorten(plan, this.setup);
    if (plan.call.mustKeep && copies.isLacking) return unchanged(plan, 'left for the host to save');
    for (const path of [...plan.files, ...copies.paths]) this.planner.noteOutline(path);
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

function unchanged(plan: Plan, reason: string): Outcome {
  return { text: plan.call.result, mode: 'unchanged', kind: kindOf(plan), reason };
}

export function createSession(options: SessionOptions = {}): Session {
  return new ToolSession(setUp(HERMES, options));
}
