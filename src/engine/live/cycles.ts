// Splits a running process's output into cycles, and tracks which failures are unresolved and which are gone. A
// trigger, such as "change detected", only starts a pending cycle. Later lines must confirm it. A cycle is one pass of
// a watcher, such as a rebuild or a run of the tests.
import { isDeepStrictEqual } from 'node:util';
import { Recent } from '../../bounded/recent.js';
import type { Line } from '../../input/line.js';
import { detach } from '../../input/text.js';
import type { Severity } from '../../signals/failure.js';
import { type DistinctFailure, type DistinctFailures, isFailure } from '../../signals/findings.js';
import { partsOf } from '../../signals/identity.js';
import { mayHaveParts, repeatsSameWork } from '../comparison/commands.js';
import { type FailureSignature, failureSignature } from '../comparison/compare.js';
import type { Failure, RunRecord } from '../comparison/record.js';
import { filesIn } from '../comparison/work.js';
import { CueCache } from './cue-cache.js';
import { parseCues } from './cues.js';
import { Cycle, hasFailureWithoutVerdict, type PendingCycle, type CycleLine } from './cycle.js';
import { EarlierFailures } from './earlier-failures.js';
import { passesAfterFailing, TestRuns } from './test-runs.js';
import { checkerOf, Verdicts } from './verdicts.js';

const MAX_SOURCES = 32;
/** A cycle that can be detected only by the verdict at its end is buffered until then, up to this size. */
const MAX_UNANNOUNCED_CHARS = 100_000;

export class Cycles {
  count = 1;
  /** How many cycles in a row, up to the previous one, had the same failures. */
  streak = 0;
  /** Whether the process has said that it watches for edits. */
  isWatcher = false;
  /** Whether a cycle that has ended had a failure. */
  hadFailures = false;
  address: { text: string; line: number } | undefined;
  previous: RunRecord | undefined;
  /** Set if the output was joined midway, so that the first cycle may have had more failures. */
  isJoinedLate = false;
  private readonly earlier: EarlierFailures;
  private readonly testRuns = new TestRuns(MAX_UNANNOUNCED_CHARS);
  private readonly cueCache = new CueCache();
  private readonly verdicts: Verdicts;
  /** Whether the command line shows a watcher or a loop of a single tool. */
  private readonly repeatsOneTool: boolean;
  /** The last line that said that the process waits for a change. */
  private idleLine = 0;
  /** Whether a verdict has come again where nothing showed a new pass. */
  private hasShownParts = false;
  private previousSignature: FailureSignature | undefined;
  /** Whether the last successful build was of one file or target, and not of everything. */
  private isIncremental = false;
  private cycle = new Cycle(1);
  private pending: PendingCycle | undefined;
  /** The tags of programs that have cycles of their own. */
  private readonly sources = new Recent<string, true>(MAX_SOURCES);

  /** `onSupersede` is called when a new cycle makes the earlier output obsolete, with that cycle's lines so far. */
  constructor(
    private readonly maxChars: number,
    command: string | undefined,
    private readonly onSupersede: (lines: Line[]) => void,
  ) {
    this.verdicts = new Verdicts(command);
    const hasParts = mayHaveParts(command ?? '');
    this.repeatsOneTool = repeatsSameWork(command ?? '') && !hasParts;
    this.earlier = new EarlierFailures((failure, cycle) => this.isFromOtherProgram(failure, cycle), hasParts);
  }

  get record(): RunRecord {
    return this.cycle.record;
  }

  get findings(): DistinctFailures {
    return this.record.findings;
  }

  /** The failures that were unresolved when the latest cycle began. */
  get unresolvedAtStart(): Failure[] {
    return this.earlier.unresolvedAtStart;
  }

  /** Whether the latest cycle has the same failures as the one before. */
  get isRepeat(): boolean {
    return (
      this.previousSignature !== undefined && isDeepStrictEqual(this.previousSignature, failureSignature(this.record))
    );
  }

  /** The fingerprints of this cycle's startup banners. */
  get bannerFingerprints(): readonly number[] {
    return this.cycle.bannerFingerprints;
  }

  /** Whether every line must be passed to `take`, and not only failures, banners and cues. */
  get needsEveryLine(): boolean {
    return (
      this.pending !== undefined ||
      this.cycle.isNearStart ||
      this.testRuns.needsEveryLine ||
      this.verdicts.needsEveryLine
    );
  }

  /** Whether a line is a cue, an address or a verdict. Lines with one fingerprint give the same answer. */
  hasCue(line: Line): boolean {
    return this.cueCache.classify(line) === 'cue';
  }

  /** The failures of earlier cycles, split into those that are gone and those that are unresolved. */
  earlierFailures(): ReturnType<EarlierFailures['classify']> {
    return this.earlier.classify(this.cycle);
  }

  /** Returns the line's failure, if neither this cycle nor the previous one had one like it. */
  addLine(line: Line, severity: Severity, heading: Line | undefined): DistinctFailure | undefined {
    const hasCues = this.cueCache.classify(line) !== 'none';
    if (hasCues || this.needsEveryLine || isFailure(severity)) {
      const parts = partsOf(line.text);
      this.track({ line, severity, heading, source: parts.source, body: parts.body, ...(hasCues && parseCues(parts)) });
    }
    const failure = this.record.take(line, severity, heading);
    return failure && !this.previous?.hasPrinted(failure) ? failure : undefined;
  }

  /** Updates the current and the pending cycle with one line. */
  private track(entry: CycleLine): void {
    const { line, cue, address, source } = entry;
    const isFailing = isFailure(entry.severity);
    if (cue && cue !== 'totals') this.sources.set(detach(source), true);
    this.isWatcher ||= cue === 'edit' || cue === 'idle';
    if (cue === 'idle') this.idleLine = line.number;
    if (address && !isFailing) this.address = { text: detach(address), line: line.number };
    const restarts = !isFailing && (cue === 'restart' || this.cycle.startedWithBanner(entry));
    const trigger = line.clears || cue === 'edit' ? 'edit' : restarts ? 'restart' : undefined;
    if (trigger && !this.cycle.isEmpty) this.startPending(trigger, line.clears ? undefined : source);
    const { pending } = this;
    const isAnnounced = pending !== undefined && pending.trigger !== 'verdict';
    if (!isAnnounced) this.cycle.remember(entry);
    if (pending) this.extendPending(pending, entry);
    const run = this.testRuns.addLine(entry, this.record);
    if (run) this.beginCycle({ trigger: 'verdict', source, entries: run });
    const hasAllPassed = this.verdicts.addLine(entry);
    if (hasAllPassed) this.resolveAll(entry);
    if (entry.target) this.resolveFile(entry, entry.target);
    else if (cue === 'built' || cue === 'verdict' || cue === 'idle') this.recordVerdict(entry);
    const isWhole = cue === 'built' || cue === 'verdict' || cue === 'restart' || address !== undefined;
    this.isIncremental = entry.target !== undefined || (this.isIncremental && !isWhole);
    this.record.work.isIncremental = this.isIncremental;
    if (cue) this.record.endFailure();
  }

  private startPending(trigger: 'edit' | 'restart', source: string | undefined): void {
    if (!this.pending || this.pending.trigger === 'verdict') this.pending = { trigger, source, entries: [], chars: 0 };
    else if (trigger === 'edit') this.pending.trigger = trigger;
  }

  private extendPending(pending: PendingCycle, entry: CycleLine): void {
    pending.entries.push(entry);
    pending.chars += entry.line.length + 1;
    const hasBegun =
      pending.trigger !== 'verdict' && (pending.chars > this.maxChars || this.cycle.isEndedBy(entry, pending));
    if (hasBegun || passesAfterFailing(entry, this.record, pending.entries[0]!.line.number))
      this.beginAndResetTestRuns(pending);
    else if (pending.chars > Math.max(this.maxChars, MAX_UNANNOUNCED_CHARS)) this.pending = undefined;
  }

  /** Called when a checker has reported success on the work of every failure so far. */
  private resolveAll(entry: CycleLine): void {
    if (this.cycle.firstLine < entry.line.number && this.record.hasFailures)
      this.beginAndResetTestRuns({ trigger: 'verdict', source: entry.source, entries: [entry] });
    this.record.work.hasRedoneAll = true;
  }

  /** A successful build of one file resolves that file's failures, and says nothing about the others. */
  private resolveFile(entry: CycleLine, target: string): void {
    const files = [target, ...filesIn(entry.body)];
    if (files.some((file) => this.record.failsIn(file)))
      this.beginAndResetTestRuns({ trigger: 'verdict', source: entry.source, entries: [entry] });
    this.record.work.addFiles(files.map(detach));
  }

  /** If the same verdict comes twice, the lines after the first were a cycle of their own. */
  private recordVerdict(entry: CycleLine): void {
    const { pending } = this;
    const { source } = entry;
    const verdict = `${source} ${entry.body.split(' ', 1)[0]!} ${checkerOf(entry.body)}`;
    if (pending?.trigger === 'verdict') {
      if (entry.cue === 'built' && this.isWatcher && hasFailureWithoutVerdict(pending))
        this.beginAndResetTestRuns({ ...pending, source, entries: [entry] });
      else if (pending.verdict === verdict) this.beginAndResetTestRuns(pending);
    }
    this.pending ??= { trigger: 'verdict', source, verdict, entries: [], chars: 0 };
  }

  /** Begins a cycle that `testRuns` did not detect, so its buffered lines are obsolete. */
  private beginAndResetTestRuns(pending: Omit<PendingCycle, 'chars'>): void {
    this.testRuns.reset();
    this.beginCycle(pending);
  }

  /** The last of `entries` is the line that is being read, which the caller passes to the record afterwards. */
  private beginCycle({ trigger, source, entries }: Omit<PendingCycle, 'chars'>): void {
    const ended = this.record;
    const firstLine = entries[0]!.line.number;
    ended.truncate(firstLine);
    this.earlier.add(this.cycle, this.count);
    if (!this.earlier.hasUnresolved) this.verdicts.forgetBefore(firstLine);
    this.streak = this.isRepeat ? this.streak + 1 : 1;
    this.previousSignature = this.isJoinedLate && this.count === 1 ? undefined : failureSignature(ended);
    const cycle = new Cycle(firstLine, this.earlier.hasUnresolved, source);
    cycle.record.work.mayBeOtherWork = trigger === 'verdict' && !this.provesSameWork(entries.at(-1)!);
    this.hasShownParts ||= cycle.record.work.mayBeOtherWork;
    for (const entry of entries) cycle.remember(entry);
    for (const { line, severity, heading } of entries.slice(0, -1)) cycle.record.take(line, severity, heading);
    this.hadFailures ||= ended.hasFailures;
    this.count++;
    this.previous = ended;
    this.cycle = cycle;
    this.pending = undefined;
    // If a program without failures only prints "starting" again, its earlier output is still valid.
    if (trigger !== 'restart' || ended.hasFailures) this.onSupersede(entries.map(({ line }) => line));
  }

  /**
   * A script may run one tool on two folders, also under a watcher. So a verdict that comes again shows a second pass
   * only in a loop of one tool, or if the process has waited for a change since it failed.
   */
  private provesSameWork(verdict: CycleLine): boolean {
    const failedAt = Math.max(this.cycle.firstLine, ...this.record.failures.map(({ line }) => line.number));
    const hasWaited = !this.hasShownParts && this.idleLine >= failedAt;
    return this.verdicts.hasFailedAgainAt(verdict.line.number) ?? (this.repeatsOneTool || hasWaited);
  }

  /** Where programs share a stream, a new cycle of one program resolves no failure of another. */
  private isFromOtherProgram({ source }: Failure, { source: opener }: Cycle): boolean {
    const differs = source !== '' && opener !== undefined && source !== opener;
    // Compose ends the tag of each service with `|`.
    return differs && (this.sources.has(source) || source.endsWith('|'));
  }
}
