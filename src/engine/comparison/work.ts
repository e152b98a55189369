// Records the tests, files and requests that a run worked on. An earlier failure that the run does not print counts as
// gone only if the run redid the work that caused it.
import { Recent } from '../../bounded/recent.js';
import { detach } from '../../input/text.js';
import { type FailureIdentity, testIn, withoutVolatileParts } from '../../signals/identity.js';
import { anyOf, verdictOf } from '../../signals/patterns.js';
import { countsTests, failureCount, mergeTotals, type ToolTotals, testCount } from './totals.js';

/** A failure, with what is known of the work that it came from. */
export interface FailureOrigin extends FailureIdentity {
  /** The tag of the program that printed it, or ''. */
  source: string;
  /** The files that its lines name, without their extensions. For a test, the file that it is listed under. */
  files: string[];
  /** The next totals that its run printed. They have no counts if none came. */
  totals: ToolTotals;
  /** The requests that a server failed in the same run. Any of them may have caused it. */
  requests: string[];
}

/** An exit code of at least this means that a timeout or a signal stopped the process. */
export const STOPPED_EXIT_CODE = 124;
const MAX_NAMES = 5000;
const MAX_TOTALS = 100;
const MAX_PATHS_PER_NAME = 100;
const MAX_FAILED_REQUESTS = 20;
/** Lines of totals that are at most this far apart belong together. */
const TOTALS_GAP_LINES = 3;

const FILE = /(?<![\w./\\@-])[\w./\\@-]{1,200}(?=\.[a-z]{1,6}(?![\w/(-])|\.[a-z]{1,6}\(\d)/gi;
const TEST_FILE_HEADER = /^(?:PASS|FAIL|[✓❯]) (\S{1,200})\.[a-z]{1,6}(?: \(.{0,80})?$/;
const PACKAGE_PASSED = /^ok \S{1,200} (?:\d|\(cached)|^(?:PASS|OK)$/;
const METHOD_AND_PATH = /\b(?:GET|POST|PUT|PATCH|DELETE) \/[^\s?"]{0,200}/;
const STOPS_TESTS = anyOf(
  'i',
  /\bstopping after \d|\bInterrupted\b|\bduring collection\b|\bbail(?:ed|ing)? out\b|\bfailed to run\b|\bfailed suites\b/,
  /\[(?:build|setup) failed\]|^panic: |\b\d{1,6} (?:tests? )?(?:did|were) not run\b/,
);
const STOPS_BUILD = /^g?make(?:\[\d{1,3}\])?: \*\*\*|\bbuild stopped\b|^compilation terminated/;
const KEEPS_GOING = /\bnot remade because of errors\b/;

/** The files that a line names, without their extensions, so that a source matches what is built from it. */
export function filesIn(body: string): string[] {
  return (body.match(FILE) ?? []).map((path) => detach(path.replaceAll('\\', '/').replace(/^\.{0,2}\//, '')));
}

export const isSameFile = (a: string, b: string): boolean => a === b || a.endsWith(`/${b}`) || b.endsWith(`/${a}`);

const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export class Work {
  readonly allTotals: ToolTotals[] = [];
  /** Failures refer to this object, and it is filled in when the next totals are printed. */
  nextTotals: ToolTotals = { label: '' };
  readonly failedRequests: string[] = [];
  /** The file whose tests are being listed. */
  testFile: string | undefined;
  hasFailures = false;
  /** How the command ended. A watcher's cycle has no end of its own. */
  exit: 'passed' | 'failed' | 'killed' | undefined;
  /** Set for a watcher that builds only what changed. */
  isIncremental = false;
  /** Set if nothing shows that this run repeats the earlier one. It then redoes only the tests and files it names. */
  mayBeOtherWork = false;
  /** Set once a checker has reported success on the work of every earlier failure. */
  hasRedoneAll = false;
  /** For each test that passed, by name: its suite, and the first line that reported it. */
  readonly passed = new Recent<string, { place: string; line: number }>(MAX_NAMES);
  private readonly skipped = new Recent<string, true>(MAX_NAMES);
  private readonly testFiles = new Recent<string, true>(MAX_NAMES);
  /** The files and targets that the run worked on, by base name. */
  private readonly files = new Recent<string, string[]>(MAX_NAMES);
  private readonly requests = new Recent<string, true>(MAX_NAMES);
  private ranTests = false;
  private stoppedTests = false;
  private stoppedBuild = false;
  private lastTotalsLine = -Infinity;

  /** The tool's own count of its failures, if it gave one. */
  get total(): number | undefined {
    const last = this.allTotals.at(-1);
    return last && failureCount(last);
  }

  addTotals(totals: ToolTotals, line: number): void {
    if (line - this.lastTotalsLine > TOTALS_GAP_LINES) {
      this.allTotals.push(this.nextTotals);
      if (this.allTotals.length > MAX_TOTALS) this.allTotals.shift();
      this.nextTotals = { label: '' };
    }
    this.lastTotalsLine = line;
    const latest = this.allTotals.at(-1)!;
    Object.assign(latest, mergeTotals(latest, { ...totals, label: detach(totals.label) }));
  }

  addFiles(files: string[]): void {
    for (const file of files) {
      const others = this.files.get(baseName(file))?.filter((other) => other !== file) ?? [];
      this.files.set(baseName(file), [...others.slice(-MAX_PATHS_PER_NAME), file]);
    }
  }

  /** Records the HTTP request that a line logs, if any. */
  readRequest(body: string, isFailing: boolean): void {
    const words = METHOD_AND_PATH.exec(body)?.[0];
    if (!words) return;
    const request = detach(withoutVolatileParts(words));
    const { failedRequests } = this;
    this.requests.set(request, true);
    if (isFailing && failedRequests.length < MAX_FAILED_REQUESTS && !failedRequests.includes(request))
      failedRequests.push(request);
  }

  /** Records the test file that a line such as "PASS a.test.js" names, if any. */
  readHeader(body: string): void {
    const file = TEST_FILE_HEADER.exec(body)?.[1];
    if (!file) return;
    this.testFile = detach(file);
    this.testFiles.set(this.testFile, true);
    if (verdictOf(body) === 'passed') this.passed.set(this.testFile, { place: '', line: 0 });
  }

  /** Records a test's result, or a sign that the run stopped early, if the line has either. */
  readOutcome(body: string, line: number, isFailedTest: boolean): void {
    const verdict = / # (?:SKIP|TODO)\b/.test(body) ? 'skipped' : verdictOf(body);
    this.ranTests ||= isFailedTest || verdict === 'passed' || PACKAGE_PASSED.test(body);
    if (verdict === 'passed' || verdict === 'skipped') {
      const { name, place } = testIn(body);
      if (verdict === 'skipped') this.skipped.set(detach(name), true);
      else if (!this.passed.has(name)) this.passed.set(detach(name), { place: detach(place), line });
    } else if (!verdict) {
      this.stoppedTests ||= STOPS_TESTS.test(body);
      this.stoppedBuild = (this.stoppedBuild || STOPS_BUILD.test(body)) && !KEEPS_GOING.test(body);
    }
  }

  /**
   * Whether this run redid the work that a failure of an earlier run came from. `mayBeOtherPart` is set if the command
   * may have several parts, and this run has printed none of that run's failures. If it failed, it may have stopped sooner.
   */
  hasRedone(failure: FailureOrigin, mayBeOtherPart: boolean): boolean {
    if (this.hasRedoneAll) return true;
    const needsName = this.mayBeOtherWork || (mayBeOtherPart && this.hasFailures && this.exit !== 'passed');
    return failure.isTest ? this.hasRedoneTest(failure, needsName) : this.hasRedoneBuild(failure, needsName);
  }

  private hasRedoneTest({ name, place, files: [file], totals }: FailureOrigin, needsName: boolean): boolean {
    const isListed = file !== undefined && this.testFiles.has(file);
    if (this.skipped.has(name) || (file && this.testFiles.size > 0 && !isListed)) return false;
    const passed = this.passed.get(name);
    if (passed && (passed.place === place || !passed.place || !place)) return true;
    if (file && this.passed.has(file)) return true;
    if (this.stoppedTests || this.exit === 'killed' || (needsName && !isListed)) return false;
    const allTotals = this.allTotals.filter(countsTests);
    if (!countsTests(totals)) return this.ranTests || allTotals.length > 0 || this.exit === 'passed';
    if (allTotals.length === 0) return this.exit === 'passed';
    if (isListed) return true;
    const alike = allTotals.filter(({ label }) => label === totals.label);
    // If there are several totals, a larger one may be another package's.
    if (allTotals.length > 1) return alike.some((other) => testCount(other) === testCount(totals));
    // A command that stops at its first failure runs fewer tests, but got as far if as many passed.
    const passesAsMany = ({ passed = 0 }: ToolTotals): boolean =>
      this.exit !== undefined && passed >= (totals.passed ?? Infinity);
    return alike.some((other) => testCount(other) >= testCount(totals) || passesAsMany(other));
  }

  private hasRedoneBuild({ files, totals, requests }: FailureOrigin, needsName: boolean): boolean {
    // A server that has only been restarted has not yet tried what failed.
    if (this.exit === undefined && requests.length > 0) return requests.every((request) => this.requests.has(request));
    if (files.some((file) => this.files.get(baseName(file))?.some((other) => isSameFile(file, other)))) return true;
    if (this.isIncremental || needsName || this.exit === 'killed') return false;
    const lacksTotals = this.hasFailures && failureCount(totals) > 0;
    return this.allTotals.length > 0 || !(this.stoppedBuild || lacksTotals);
  }
}
