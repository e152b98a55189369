// Splits a running process's output into cycles, and tracks which failures are unresolved and which are gone. A
// trigger, such as "change detected", only starts a pending cycle. Later lines must confirm it.
import { isDeepStrictEqual } from 'node:util';
import { Recent } from '../../bounded/recent.js';
import type { Line } from '../../input/line.js';
import { detach } from '../../input/text.js';
import type { Severity } from '../../signals/failure.js';
import { type DistinctFailure, type DistinctFailures, isFailure } from '../../signals/findings.js';
import { partsOf } from '../../signals/identity.js';
import { type FailureSignature, failureSignature } from '../comparison/compare.js';
import type { Failure, RunRecord } from '../comparison/record.js';
import { filesIn } from '../comparison/work.js';
import { marksOf } from './cues.js';
import { Cycle, hasBareFailure, type Opening, type Step } from './cycle.js';
import { EarlierFailures } from './earlier-failures.js';
import { MarkedLines } from './marked.js';
import { isPassedSince, TestRuns } from './test-runs.js';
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
  private readonly earlier = new EarlierFailures((failure, cycle) => this.isAnothers(failure, cycle));
  private readonly testRuns = new TestRuns(MAX_UNANNOUNCED_CHARS);
  private readonly marked = new MarkedLines();
  private readonly verdicts: Verdicts;
  private fingerprint: FailureSignature | undefined;
  /** Whether the last successful build was of one file or target, and not of everything. */
  private isIncremental = false;
  private cycle = new Cycle(1);
  private opening: Opening | undefined;
  /** The tags of programs that have cycles of their own. */
  private readonly sources = new Recent<string, true>(MAX_SOURCES);

  /** `onSupersede` is called when a new cycle makes the earlier output obsolete, with that cycle's lines so far. */
  constructor(
    private readonly maxChars: number,
    command: string | undefined,
    private readonly supersede: (lines: Line[]) => void,
  ) {
    this.verdicts = new Verdicts(command);
  }

  get record(): RunRecord {
    return this.cycle.record;
  }

  get findings(): DistinctFailures {
    return this.record.findings;
  }

  /** The failures that were unresolved when the latest cycle began. */
  get carried(): Failure[] {
    return this.earlier.atStart;
  }

  /** Whether the latest cycle has the same failures as the one before. */
  get isRepeat(): boolean {
    return this.fingerprint !== undefined && isDeepStrictEqual(this.fingerprint, failureSignature(this.record));
  }

  /** The fingerprints of this cycle's startup banners. */
  get bannerForms(): readonly number[] {
    return this.cycle.bannerForms;
  }

  /** Whether every line must be passed to `take`, and not only failures, banners and cues. */
  get needsAll(): boolean {
    return this.opening !== undefined || this.cycle.isYoung || this.testRuns.needsAll || this.verdicts.needsAll;
  }

  /** Whether a line is a cue, an address or a verdict. Lines with one fingerprint give the same answer. */
  isMarked(line: Line): boolean {
    return this.marked.bearingOf(line) === 'course';
  }

  /** The failures of earlier cycles, split into those that are gone and those that are unresolved. */
  earlierFailures(): ReturnType<EarlierFailures['against']> {
    return this.earlier.against(this.cycle);
  }

  /** Returns the line's failure, if neither this cycle nor the previous one had one like it. */
  take(line: Line, severity: Severity, heading: Line | undefined): DistinctFailure | undefined {
    const hasMarks = this.marked.bearingOf(line) !== 'none';
    if (hasMarks || this.needsAll || isFailure(severity)) {
      const parts = partsOf(line.text);
      this.follow({ line, severity, heading, source: parts.source, body: parts.body, ...(hasMarks && marksOf(parts)) });
    }
    const finding = this.record.take(line, severity, heading);
    return finding && !this.previous?.knows(finding) ? finding : undefined;
  }

  private follow(step: Step): void {
    const { line, cue, address, source } = step;
    const fails = isFailure(step.severity);
    if (cue && cue !== 'tally') this.sources.set(detach(source), true);
    this.isWatcher ||= cue === 'edit' || cue === 'idle';
    if (address && !fails) this.address = { text: detach(address), line: line.number };
    const restarts = !fails && (cue === 'restart' || this.cycle.openedWith(step));
    const by = line.clears || cue === 'edit' ? 'edit' : restarts ? 'restart' : undefined;
    if (by && !this.cycle.isBlank) this.open(by, line.clears ? undefined : source);
    const { opening } = this;
    const isAnnounced = opening !== undefined && opening.by !== 'verdict';
    if (!isAnnounced) this.cycle.note(step);
    if (opening) this.extend(opening, step);
    const run = this.testRuns.take(step, this.record);
    if (run) this.begin({ by: 'verdict', source, steps: run });
    if (this.verdicts.take(step)) this.passAll(step);
    if (step.target) this.buildOne(step, step.target);
    else if (cue === 'built' || cue === 'verdict' || cue === 'idle') this.close(step);
    const isWhole = cue === 'built' || cue === 'verdict' || cue === 'restart' || address !== undefined;
    this.isIncremental = step.target !== undefined || (this.isIncremental && !isWhole);
    this.record.work.isIncremental = this.isIncremental;
    if (cue) this.record.endBlock();
  }

  private open(by: 'edit' | 'restart', source: string | undefined): void {
    if (!this.opening || this.opening.by === 'verdict') this.opening = { by, source, steps: [], chars: 0 };
    else if (by === 'edit') this.opening.by = by;
  }

  private extend(opening: Opening, step: Step): void {
    opening.steps.push(step);
    opening.chars += step.line.length + 1;
    const hasBegun = opening.by !== 'verdict' && (opening.chars > this.maxChars || this.cycle.isEndedBy(step, opening));
    if (hasBegun || isPassedSince(step, this.record, opening.steps[0]!.line.number)) this.beginAfresh(opening);
    else if (opening.chars > Math.max(this.maxChars, MAX_UNANNOUNCED_CHARS)) this.opening = undefined;
  }

  /** Called when a checker has reported success on the work of every failure so far. */
  private passAll(step: Step): void {
    if (this.cycle.firstLine < step.line.number && this.record.hasFailures)
      this.beginAfresh({ by: 'verdict', source: step.source, steps: [step] });
    this.record.work.repeatsAll = true;
  }

  /** A successful build of one file resolves that file's failures, and says nothing about the others. */
  private buildOne(step: Step, target: string): void {
    const files = [target, ...filesIn(step.body)];
    if (files.some((file) => this.record.failsIn(file)))
      this.beginAfresh({ by: 'verdict', source: step.source, steps: [step] });
    this.record.work.addFiles(files.map(detach));
  }

  /** If the same verdict comes twice, the lines after the first were a cycle of their own. */
  private close(step: Step): void {
    const { opening } = this;
    const { source } = step;
    const verdict = `${source} ${step.body.split(' ', 1)[0]!} ${checkerOf(step.body)}`;
    if (opening?.by === 'verdict') {
      if (step.cue === 'built' && this.isWatcher && hasBareFailure(opening))
        this.beginAfresh({ ...opening, source, steps: [step] });
      else if (opening.verdict === verdict) this.beginAfresh(opening);
    }
    this.opening ??= { by: 'verdict', source, verdict, steps: [], chars: 0 };
  }

  private beginAfresh(opening: Omit<Opening, 'chars'>): void {
    this.testRuns.forget();
    this.begin(opening);
  }

  /** The last of `entries` is the line that is being read, which the caller passes to the record afterwards. */
  private begin({ by, source, steps }: Omit<Opening, 'chars'>): void {
    const ended = this.record;
    const firstLine = steps[0]!.line.number;
    ended.truncate(firstLine);
    this.earlier.add(this.cycle, this.count);
    if (!this.earlier.hasOpen) this.verdicts.forgetBefore(firstLine);
    this.streak = this.isRepeat ? this.streak + 1 : 1;
    this.fingerprint = this.isJoinedLate && this.count === 1 ? undefined : failureSignature(ended);
    const cycle = new Cycle(firstLine, this.earlier.hasOpen, source);
    for (const step of steps) cycle.note(step);
    for (const { line, severity, heading } of steps.slice(0, -1)) cycle.record.take(line, severity, heading);
    this.hadFailures ||= ended.hasFailures;
    this.count++;
    [this.previous, this.cycle, this.opening] = [ended, cycle, undefined];
    // If a program without failures only prints "starting" again, its earlier output is still valid.
    if (by !== 'restart' || ended.hasFailures) this.supersede(steps.map(({ line }) => line));
  }

  /** Where programs share a stream, a new cycle of one program resolves no failure of another. */
  private isAnothers({ source }: Failure, { source: opener }: Cycle): boolean {
    const differs = source !== '' && opener !== undefined && source !== opener;
    return differs && (this.sources.has(source) || source.endsWith('|'));
  }
}
