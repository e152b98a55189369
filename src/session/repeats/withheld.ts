// A host may answer a repeated read with "unchanged", since it believes that the model has the text. If Weir cut that
// text, the model has not. So the latest such reads are kept, to be answered from.
import { posix } from 'node:path';
import { Recent } from '../../bounded/recent.js';
import type { Decision } from '../call.js';
import { countLines } from '../lines.js';
import type { CallPlan } from '../plan/plan.js';

interface KeptRead {
  id: string | undefined;
  /** Resolved against the folder of its call, since the same relative path names another file after a `cd`. */
  path: string;
  result: string;
  lineCount: number;
  hasLimit: boolean;
}

const MAX_READS = 8;
/** More than a host gives for one read. */
const MAX_READ_CHARS = 250_000;
/** A kept read weighs as one remembered result for each so many characters. */
const CHARS_PER_RESULT = 10_000;

/** Only the base name counts, so that a read of the changed file by another path still drops the old text. */
const keyOf = ({ args, read }: CallPlan): string => `${read?.firstLine} ${posix.basename(args.path ?? '')}`;

const isWithheld = ({ withheldNotice, call }: CallPlan): boolean => withheldNotice?.test(call.result) ?? false;

export class WithheldReads {
  /** The folder of the latest call, where the host tells it. */
  folder = '/';
  private readonly reads = new Recent<string, KeptRead>(MAX_READS);

  get size(): number {
    return [...this.reads.values()].reduce((sum, { result }) => sum + Math.ceil(result.length / CHARS_PER_RESULT), 0);
  }

  /** The result that the host's answer stands for, if Weir cut it. */
  resultFor(plan: CallPlan): string | undefined {
    const kept = isWithheld(plan) ? this.reads.get(keyOf(plan)) : undefined;
    if (!kept || kept.path !== this.pathOf(plan)) return undefined;
    const limit = plan.args.positiveInteger('limit');
    return (limit === undefined ? !kept.hasLimit : limit >= kept.lineCount) ? kept.result : undefined;
  }

  note(plan: CallPlan, { mode, omitted }: Decision): void {
    const { withheldNotice, args, call, text, failed } = plan;
    if (!withheldNotice || !args.path || failed || isWithheld(plan) || mode === 'duplicate') return;
    const key = keyOf(plan);
    const kept = this.reads.get(key);
    const lineCount = countLines(text);
    const limit = args.positiveInteger('limit');
    // To the host a shorter range is another read, which says nothing about the one that is kept.
    const isShorter = kept && lineCount === limit && limit < kept.lineCount;
    if (isShorter || (kept?.result === call.result && kept.path === this.pathOf(plan))) return;
    this.reads.delete(key);
    if (omitted && call.result.length <= MAX_READ_CHARS)
      this.reads.set(key, {
        id: call.id,
        path: this.pathOf(plan),
        result: call.result,
        lineCount,
        hasLimit: limit !== undefined,
      });
  }

  forget(isGone: (id: string | undefined) => boolean): void {
    this.reads.deleteWhere(({ id }) => isGone(id));
  }

  private pathOf({ args }: CallPlan): string {
    return posix.resolve(this.folder, args.path ?? '');
  }
}
