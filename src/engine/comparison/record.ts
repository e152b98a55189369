// Collects what is needed to compare two runs of a command, or two cycles (passes) of a watcher.
import { Recent } from '../../bounded/recent.js';
import type { Line } from '../../input/line.js';
import { detach } from '../../input/text.js';
import type { Severity } from '../../signals/failure.js';
import { type DistinctFailure, DistinctFailures, keptLine, type KeptLine, isFailure } from '../../signals/findings.js';
import { type FailureIdentity, partsOf, templateOf } from '../../signals/identity.js';
import { MAY_HAVE_TOTALS, parseTotals } from './totals.js';
import { filesIn, isSameFile, type FailureOrigin, Work } from './work.js';

export interface Failure extends DistinctFailure, FailureOrigin {
  /** The lines just below the failure, such as its source code and its location. */
  followingLines: KeptLine[];
}

type FailureContext = Pick<Failure, 'files' | 'totals' | 'followingLines'>;

/** The most failures of one template that are kept apart by their ids. A server may print new ids for ever. */
const MAX_VARIANTS = 100;
const MAX_TEMPLATES = 2000;
const FOLLOWING_LINES = 8;
/** Only this many failures have their following lines stored. */
const MAX_WITH_FOLLOWING_LINES = 100;
const MAX_FRAMES = 500;
/** A line that gives a file, line and column, and little else. */
const LOCATION_LINE = /^(\S{1,200}\.[a-z]{1,6})[ :]\d{1,6}:\d{1,4}(?::?$| [\w @]{1,20}$)/;
const STARTS_WITH_LOCATION = /^\S{1,200}[:(]\d{1,6}[:,]\d/;
const ECHOED_COMMAND = /^[a-z]\S{0,40} -/;
const FRAME = /^\s{1,40}(?:at \S|File ")/;
const LIBRARY_PATH = /node_modules|node:|-packages/;

/** The failures of one run or cycle, and the work that it did. */
export class RunRecord {
  readonly findings = new DistinctFailures();
  readonly work = new Work();
  /** The numbers of the last line with a new failure template, and of the last line with a new stack frame. */
  lastNewFailureLine = 0;
  lastNewFrameLine = 0;
  /** How many failure lines gave a location, counting repeats. */
  locatedLines = 0;
  /** How many variants each template has had. */
  private readonly variants = new Recent<string, number>(MAX_TEMPLATES);
  private readonly contexts = new Recent<number, FailureContext>(MAX_TEMPLATES);
  private readonly frames = new Recent<string, true>(MAX_FRAMES);
  /** The failure whose following lines are being read. */
  private current:
    { line: number; failure: DistinctFailure | undefined; context: FailureContext | undefined } | undefined;

  /**
   * `isCompared` is set if earlier failures will be checked against this run's work. The record reads `windowLines`
   * lines in full from `firstLine` on, and after each new failure. Beyond those it uses only lines that the log reader
   * never skips, so that the result does not depend on how the input was chunked.
   */
  constructor(
    private readonly isCompared: boolean,
    private readonly firstLine = 1,
    private readonly windowLines = Infinity,
  ) {}

  /** Whether some failures were dropped to bound memory. A missing failure then proves nothing. */
  get hasOverflowed(): boolean {
    return this.findings.hasOverflowed;
  }

  get hasFailures(): boolean {
    return this.findings.size > 0;
  }

  get failures(): Failure[] {
    return Array.from(this.findings.values(), (failure) => ({
      ...failure,
      requests: this.work.failedRequests,
      ...(this.contexts.get(failure.line.number) ?? { files: [], totals: { label: '' }, followingLines: [] }),
    }));
  }

  /** Whether any failure of this run names the file. */
  failsIn(file: string): boolean {
    const contexts = Array.from(this.findings.values(), ({ line }) => this.contexts.get(line.number));
    return contexts.some((context) => context?.files.some((other) => isSameFile(file, other)));
  }

  failedTest(key: string): DistinctFailure | undefined {
    const failure = this.findings.get(key);
    return failure?.isTest ? failure : undefined;
  }

  /** Whether this run printed a failure with the same template, or the same failed test. */
  hasPrinted(failure: FailureIdentity): boolean {
    return failure.isTest ? this.findings.has(failure.key) : this.variants.has(templateOf(failure));
  }

  /** Whether this run may have printed the failure without storing it. */
  mayHaveDropped(failure: FailureIdentity): boolean {
    const variants = failure.isTest ? 0 : (this.variants.get(templateOf(failure)) ?? 0);
    return variants > (this.windowLines === Infinity ? MAX_VARIANTS : 0);
  }

  needsLine(number: number): boolean {
    const start = this.lastNewFailureLine || (this.isCompared ? this.firstLine : -Infinity);
    return !this.hasOverflowed && number - start <= this.windowLines;
  }

  /** Takes any line. Returns its failure if that is the first with its template. */
  take(line: Line, severity: Severity, heading: Line | undefined): DistinctFailure | undefined {
    const isFailing = isFailure(severity);
    const isNeeded = this.needsLine(line.number);
    const failure = isFailing ? this.recordFailure(line, severity, heading, isNeeded) : undefined;
    if (!severity.level) this.findings.readOn(line);
    if (!isNeeded && !failure) return undefined;
    const followsFailure = this.current !== undefined && line.number - this.current.line <= FOLLOWING_LINES;
    if (FRAME.test(line.text) && !this.frames.has(line.text)) {
      this.frames.set(keptLine(line).text, true);
      this.lastNewFrameLine = line.number;
    }
    if (isFailing || this.isCompared) this.work.readRequest(line.text, isFailing);
    if (!this.isCompared && !followsFailure && !MAY_HAVE_TOTALS.test(line.text)) return failure;
    const { body } = partsOf(line.text);
    const totals = parseTotals(body);
    if (totals) this.work.addTotals(totals, line.number);
    this.work.readHeader(body);
    if (this.isCompared) this.work.readOutcome(body, line.number, severity.name === 'failedTest');
    if (isFailing) return failure;
    if (followsFailure) this.addFollowingLine(line, body);
    // An echoed command starts in the first column, while the location of a failure is indented.
    if (this.isCompared && (!followsFailure || ECHOED_COMMAND.test(line.text))) this.work.addFiles(filesIn(body));
    return failure;
  }

  /** The next line belongs to no failure. */
  endFailure(): void {
    this.current = undefined;
  }

  /** Removes the failures from a line on, which have turned out to belong to the next cycle. */
  truncate(firstLine: number): void {
    this.findings.deleteWhere(({ line }) => line.number >= firstLine);
  }

  private recordFailure(
    line: Line,
    severity: Severity,
    heading: Line | undefined,
    isNeeded: boolean,
  ): DistinctFailure | undefined {
    const failure = this.findings.take(line, severity, heading);
    this.current = { line: line.number, failure, context: undefined };
    this.work.hasFailures = true;
    if (isNeeded || failure) this.locatedLines += Number(STARTS_WITH_LOCATION.test(line.text));
    if (!failure) return undefined;
    const template = templateOf(failure);
    const earlier = this.variants.get(template) ?? 0;
    this.variants.set(detach(template), earlier + 1);
    if (earlier > 0 && !failure.isTest && (earlier >= MAX_VARIANTS || !isNeeded)) {
      this.findings.delete(failure.key);
      this.endFailure();
      return undefined;
    }
    const { testFile, nextTotals: totals } = this.work;
    const files = failure.isTest ? (testFile ? [testFile] : []) : filesIn(`${failure.place} ${failure.name}`);
    this.current.context = { files, totals, followingLines: [] };
    this.contexts.set(line.number, this.current.context);
    if (earlier > 0 && !failure.isTest) return undefined;
    this.lastNewFailureLine = line.number;
    return failure;
  }

  private addFollowingLine(line: Line, body: string): void {
    const { failure, context } = this.current!;
    if (!failure || !context || failure.isTest || LIBRARY_PATH.test(body)) return;
    if (this.findings.size <= MAX_WITH_FOLLOWING_LINES) context.followingLines.push(keptLine(line));
    const place = LOCATION_LINE.exec(body.replace(/^(?:-->|┌─|[Ff]ile:) /, ''))?.[1];
    if (!place) return;
    context.files.push(...filesIn(place));
    if (failure.place || this.findings.get(failure.key) !== failure) return;
    // One message in two files is two failures.
    this.findings.delete(failure.key);
    const key = detach(`${failure.key} ${place}`);
    if (!this.findings.has(key)) this.findings.set(key, { ...failure, key, place: detach(place) });
  }
}
