// Compares a command's failures with those of its last run, so that a digest can say which are new and which are gone.
import { isDeepStrictEqual } from 'node:util';
import { Recent } from '../../bounded/recent.js';
import type { DigestBody } from '../../digest/digest.js';
import { oneLineLabel } from '../../digest/markers.js';
import {
  renderBelow,
  goneFailuresLine,
  withNewFailuresFirst,
  withReasonsKept,
  newFailuresLine,
} from '../../engine/comparison/render.js';
import {
  failureDifferences,
  distinctFailures,
  failureSignature,
  PrintedFailures,
  sameFailuresText,
} from '../../engine/comparison/compare.js';
import { mayHaveParts } from '../../engine/comparison/commands.js';
import { type Failure, RunRecord } from '../../engine/comparison/record.js';
import { type FailureOrigin, STOPPED_EXIT_CODE } from '../../engine/comparison/work.js';
import { Engine, type ReportOptions } from '../../engine/engine.js';
import type { Draft } from '../../readers/draft.js';
import type { RenderRequest } from '../../readers/reader.js';
import { DistinctFailures } from '../../signals/findings.js';
import { MAX_ID_CHARS } from '../cut.js';
import { hashOf } from '../hash.js';

export interface RunFacts {
  command: string;
  folder?: string | undefined;
  /** The name by which a later digest refers to the call. */
  id: string;
  /** Set if the host had cut the output. */
  isPartial?: boolean | undefined;
}

/** What is remembered of a run while its result is in the model's context. */
interface RunSummary {
  failures: FailureOrigin[];
  warnings: FailureOrigin[];
  /** The tool's own count of its failures. */
  total: number | undefined;
  signature: ReturnType<typeof failureSignature>;
}
type EarlierRun = RunSummary & { id: string };

const MAX_COMMANDS = 16;

function originOf({ key, name, place, rank, isTest, source, files, totals, requests }: Failure): FailureOrigin {
  return { key, name, place, rank, isTest, source, files, totals, requests };
}

const shows = ({ shown }: DigestBody, failure: Failure): boolean =>
  shown.some(({ line }) => line === failure.line.number);

/** One run of a command, which collects its failures as they are read. */
export class CommandRun {
  /** The name of the earlier call, once a digest has been compared with it. */
  comparedWith: string | undefined;
  private readonly record: RunRecord;
  private readonly warnings = new DistinctFailures();

  constructor(
    private readonly earlier: EarlierRun | undefined,
    private readonly remember: (summary: RunSummary) => void,
    private readonly facts: RunFacts,
  ) {
    this.record = new RunRecord(earlier !== undefined && earlier.failures.length + earlier.warnings.length > 0);
  }

  /** Call this before the engine is written to. */
  attach({ hints }: Engine): void {
    // Failures that differ in a digit alone would otherwise only be counted.
    hints.watchesAll = true;
    hints.watch = (line, severity, heading) => {
      this.record.take(line, severity, heading);
      if (severity.level === 'warning') this.warnings.take(line, severity, heading);
      else this.warnings.readOn(line);
    };
  }

  /** Collects the failures of a result that no engine digests, because it passes whole or as a stub. */
  recordText(text: string): void {
    const engine = new Engine({ kind: 'log' });
    this.attach(engine);
    engine.write(text);
    engine.end();
    this.rememberIfComplete();
  }

  /** The engine's render hook. It puts the comparison above the digest's body, and ranks new failures first. */
  readonly render: NonNullable<ReportOptions['render']> = (view, reduce) => {
    const { earlier } = this;
    const isComplete = this.rememberIfComplete();
    if (!isComplete || !earlier) return reduce(view);
    const { lines, newFailures } = this.compare(earlier, view);
    const { failures } = this.record;
    const known = new Set(earlier.failures.map(({ key }) => key));
    const details = failures.filter(({ rank }) => rank === 'detail');
    const newDetails = details.filter(({ key }) => !known.has(key));
    // Weir's own line names the new tests, so where their reasons have lines of their own, only those come first.
    const first = [...newFailures.filter(({ isTest }) => !isTest || details.length === 0), ...newDetails];
    const plain = details.length > 0 ? reduce(view) : undefined;
    const reasons = details.filter((failure) => plain && shows(plain, failure));
    const revise = (draft: Draft): Draft =>
      withReasonsKept(withNewFailuresFirst(draft, first, distinctFailures(failures)), reasons);
    const compared = renderBelow(lines, { ...view, revise }, reduce);
    // Where the reasons alone fill the budget, they matter more than the comparison.
    const hasRoom = reasons.every((failure) => shows(compared, failure));
    this.comparedWith = hasRoom ? earlier.id : undefined;
    return hasRoom ? compared : plain!;
  };

  /** Returns the lines that state the comparison, and the failures that are new. */
  private compare(earlier: EarlierRun, view: RenderRequest): { lines: string[]; newFailures: Failure[] } {
    const { record } = this;
    const { failures, work } = record;
    const { exitCode } = view;
    work.exit = exitCode === 0 ? 'passed' : (exitCode ?? 0) >= STOPPED_EXIT_CODE ? 'killed' : 'failed';
    const warnings = this.warningList();
    // If neither run has failures, their warnings are compared.
    const comparesWarnings = failures.length + earlier.failures.length === 0 && !this.warnings.hasOverflowed;
    const before = distinctFailures(comparesWarnings ? earlier.warnings : earlier.failures);
    const now = distinctFailures(comparesWarnings ? warnings : failures);
    const { missing, added } = failureDifferences(
      { failures: before, printed: new PrintedFailures(comparesWarnings ? earlier.warnings : earlier.failures) },
      { failures: now, printed: new PrintedFailures([...failures, ...warnings]) },
    );
    const mayBeOtherPart = mayHaveParts(this.facts.command) && !before.some(({ key }) => record.findings.has(key));
    const gone = missing.filter(
      (failure) => work.hasRedone(failure, mayBeOtherPart) && !record.mayHaveDropped(failure),
    );
    const matchesTotals = before.length === (earlier.total ?? 0) && now.length === (work.total ?? 0);
    const isCounted = matchesTotals && before.length - gone.length === now.length - added.length;
    const baseline = `call ${oneLineLabel(earlier.id, MAX_ID_CHARS)}`;
    const isSame = earlier.signature && isDeepStrictEqual(earlier.signature, failureSignature(record));
    const lines = [
      newFailuresLine(added, { baseline, others: before, isCounted }, view),
      goneFailuresLine(gone, { baseline, others: now, isCounted }, view),
      isSame ? `[weir: compared with ${baseline}, ${sameFailuresText(now)}]\n` : '',
    ];
    return { lines, newFailures: added };
  }

  private warningList(): Failure[] {
    return Array.from(this.warnings.values(), (warning) => ({
      ...warning,
      files: [],
      requests: [],
      totals: { label: '' },
      followingLines: [],
    }));
  }

  /** Remembers the run, and returns true, if all of its failures are known. */
  private rememberIfComplete(): boolean {
    const { record } = this;
    if (this.facts.isPartial || record.hasOverflowed || (!record.hasFailures && this.warnings.hasOverflowed))
      return false;
    this.remember({
      failures: record.failures.map(originOf),
      warnings: record.hasFailures ? [] : this.warningList().map(originOf),
      total: record.work.total,
      signature: failureSignature(record),
    });
    return true;
  }
}

/** The last run of each command in each folder. */
export class Reruns {
  private readonly runs = new Recent<string, EarlierRun>(MAX_COMMANDS);

  start(facts: RunFacts): CommandRun {
    const { command, folder, id } = facts;
    const key = hashOf(JSON.stringify([folder, command.trim()]));
    const earlier = this.runs.get(key);
    this.runs.delete(key);
    const remember = (summary: RunSummary): unknown => this.runs.set(key, { id, ...summary });
    return new CommandRun(earlier?.id === id ? undefined : earlier, remember, facts);
  }

  forget(isGone: (id: string) => boolean): void {
    this.runs.deleteWhere(({ id }) => isGone(id));
  }
}
