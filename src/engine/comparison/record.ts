import { Recent } from '../../bounded/recent.js';
import type { Line } from '../../input/line.js';
import { detach } from '../../input/text.js';
import type { Severity } from '../../signals/failure.js';
import { type DistinctFailure, DistinctFailures, keptLine, type KeptLine, isFailure } from '../../signals/findings.js';
import { type FailureIdentity, partsOf, templateOf } from '../../signals/identity.js';
import { MAY_TALLY, tallyIn } from './totals.js';
import { filesIn, isSameFile, type FailureOrigin, Work } from './work.js';

export interface Failure extends DistinctFailure, FailureOrigin {
  /** The lines just below the failure, such as its source code and its location. */
  followingLines: KeptLine[];
}

type Context = Pick<Failure, 'files' | 'totals' | 'followingLines'>;

/** The most failures of one template that are kept apart by their ids. A server may print new ids for ever. */
const MAX_VARIANTS = 100;
const MAX_TEMPLATES = 2000;
const BLOCK_LINES = 8;
/** Only this many failures have their following lines stored. */
const MAX_BLOCKS = 100;
const MAX_FRAMES = 500;
/** A line that gives a file, line and column, and little else. */
const PLACE_LINE = /^(\S{1,200}\.[a-z]{1,6})[ :]\d{1,6}:\d{1,4}(?::?$| [\w @]{1,20}$)/;
const FRAME = /^\s{1,40}(?:at \S|File ")/;
const LIBRARY_PATH = /node_modules|node:|-packages/;

/** The failures of one run or cycle, and the work that it did. */
export class RunRecord {
  readonly findings = new DistinctFailures();
  readonly work = new Work();
  /** The numbers of the last line with a new failure template, and of the last line with a new stack frame. */
  lastNewFailure = 0;
  lastNewFrame = 0;
  /** How many failure lines gave a location, counting repeats. */
  placedLines = 0;
  /** How many variants each template has had. */
  private readonly variants = new Recent<string, number>(MAX_TEMPLATES);
  private readonly contexts = new Recent<number, Context>(MAX_TEMPLATES);
  private readonly frames = new Recent<string, true>(MAX_FRAMES);
  /** The failure whose following lines are being read. */
  private open: { line: number; finding: DistinctFailure | undefined; context: Context | undefined } | undefined;

  /**
   * `isCompared` is set if earlier failures will be checked against this run's work. The record reads `windowLines`
   * lines in full from `firstLine` on, and after each new failure. Beyond those it uses only lines that the log reader
   * never skips, so that the result does not depend on how the input was chunked.
   */
  constructor(
    private readonly isCompared: boolean,
    private readonly firstLine = 1,
    private readonly window = Infinity,
  ) {}

  /** Whether some failures were dropped to bound memory. A missing failure then proves nothing. */
  get hasOverflowed(): boolean {
    return this.findings.hasOverflowed;
  }

  get hasFailures(): boolean {
    return this.findings.size > 0;
  }

  get failures(): Failure[] {
    return Array.from(this.findings.values(), (finding) => ({
      ...finding,
      requests: this.work.failedRequests,
      ...(this.contexts.get(finding.line.number) ?? { files: [], totals: { label: '' }, followingLines: [] }),
    }));
  }

  /** Whether any failure of this run names the file. */
  failsIn(file: string): boolean {
    const contexts = Array.from(this.findings.values(), ({ line }) => this.contexts.get(line.number));
    return contexts.some((context) => context?.files.some((other) => isSameFile(file, other)));
  }

  failedTest(key: string): DistinctFailure | undefined {
    const finding = this.findings.get(key);
    return finding?.isTest ? finding : undefined;
  }

  /** Whether this run printed a failure with the same template, or the same failed test. */
  knows(failure: FailureIdentity): boolean {
    return failure.isTest ? this.findings.has(failure.key) : this.variants.has(templateOf(failure));
  }

  /** Whether this run may have printed the failure without storing it. */
  mayHaveDropped(failure: FailureIdentity): boolean {
    const variants = failure.isTest ? 0 : (this.variants.get(templateOf(failure)) ?? 0);
    return variants > (this.window === Infinity ? MAX_VARIANTS : 0);
  }

  needsLine(number: number): boolean {
    const start = this.lastNewFailure || (this.isCompared ? this.firstLine : -Infinity);
    return !this.hasOverflowed && number - start <= this.window;
  }

  /** Takes any line. Returns its failure if that is the first with its template. */
  take(line: Line, severity: Severity, heading: Line | undefined): DistinctFailure | undefined {
    const fails = isFailure(severity);
    const isNeeded = this.needsLine(line.number);
    const finding = fails ? this.takeFailure(line, severity, heading, isNeeded) : undefined;
    if (!severity.level) this.findings.readOn(line);
    if (!isNeeded && !finding) return undefined;
    const isInBlock = this.open !== undefined && line.number - this.open.line <= BLOCK_LINES;
    if (FRAME.test(line.text) && !this.frames.has(line.text)) {
      this.frames.set(keptLine(line).text, true);
      this.lastNewFrame = line.number;
    }
    if (fails || this.isCompared) this.work.readRequest(line.text, fails);
    if (!this.isCompared && !isInBlock && !MAY_TALLY.test(line.text)) return finding;
    const { body } = partsOf(line.text);
    const tally = tallyIn(body);
    if (tally) this.work.addTally(tally, line.number);
    this.work.readHeader(body);
    if (this.isCompared) this.work.readOutcome(body, line.number, severity.name === 'failedTest');
    if (fails) return finding;
    if (isInBlock) this.extendBlock(line, body);
    // An echoed command starts in the first column, while the location of a failure is indented.
    if (this.isCompared && (!isInBlock || /^[a-z]\S{0,40} -/.test(line.text))) this.work.addFiles(filesIn(body));
    return finding;
  }

  /** The next line belongs to no failure. */
  endBlock(): void {
    this.open = undefined;
  }

  /** Removes the failures from a line on, which have turned out to belong to the next cycle. */
  truncate(firstLine: number): void {
    this.findings.deleteWhere(({ line }) => line.number >= firstLine);
  }

  private takeFailure(
    line: Line,
    severity: Severity,
    above: Line | undefined,
    isNeeded: boolean,
  ): DistinctFailure | undefined {
    const finding = this.findings.take(line, severity, above);
    this.open = { line: line.number, finding, context: undefined };
    this.work.hasFailures = true;
    if (isNeeded || finding) this.placedLines += Number(/^\S{1,200}[:(]\d{1,6}[:,]\d/.test(line.text));
    if (!finding) return undefined;
    const template = templateOf(finding);
    const earlier = this.variants.get(template) ?? 0;
    this.variants.set(detach(template), earlier + 1);
    if (earlier > 0 && !finding.isTest && (earlier >= MAX_VARIANTS || !isNeeded)) {
      this.findings.delete(finding.key);
      return void this.endBlock();
    }
    const { testFile, nextTally: tally } = this.work;
    const files = finding.isTest ? (testFile ? [testFile] : []) : filesIn(`${finding.place} ${finding.name}`);
    this.open.context = { files, totals: tally, followingLines: [] };
    this.contexts.set(line.number, this.open.context);
    if (earlier > 0 && !finding.isTest) return undefined;
    this.lastNewFailure = line.number;
    return finding;
  }

  private extendBlock(line: Line, body: string): void {
    const { finding, context } = this.open!;
    if (!finding || !context || finding.isTest || LIBRARY_PATH.test(body)) return;
    if (this.findings.size <= MAX_BLOCKS) context.followingLines.push(keptLine(line));
    const place = PLACE_LINE.exec(body.replace(/^(?:-->|┌─|[Ff]ile:) /, ''))?.[1];
    if (!place) return;
    context.files.push(...filesIn(place));
    if (finding.place || this.findings.get(finding.key) !== finding) return;
    // One message in two files is two failures.
    this.findings.delete(finding.key);
    const key = detach(`${finding.key} ${place}`);
    if (!this.findings.has(key)) this.findings.set(key, { ...finding, key, place: detach(place) });
  }
}
