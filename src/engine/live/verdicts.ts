// Detects when a checker that runs in a loop, such as mypy or `go test`, has passed. Such a tool prints no banner, and
// words its verdicts of success and failure differently, so each tool needs its own patterns.
import { detach } from '../../input/text.js';
import { isFailure } from '../../signals/findings.js';
import { repeatsSameWork } from '../comparison/commands.js';
import type { CycleLine } from './cycle.js';

/** What one tool prints. The patterns of its verdicts capture the work that was checked, if they name it. */
interface Checker {
  /** Its name in a command line. */
  command: RegExp;
  /** The first line of one of its failures. */
  failure: RegExp;
  failed: RegExp;
  passed: RegExp;
  /**
   * Captures all of the work as it begins. Any other tool's verdict may be on another folder or on fewer tests, so its
   * command line must be known.
   */
  begins?: RegExp;
  /** More about the failure, below the `failed` verdict. */
  trailer?: RegExp;
  /** Set if other tools count their errors in the words of its `failed` verdict. */
  sharesWords?: boolean;
}

/** The verdicts are paired, since one tool's success says nothing of another's failure. */
const CHECKERS: Checker[] = [
  {
    command: /\bmypy\b/,
    failure: /^\S{1,200}\.pyi?(?::\d{1,6}){1,4}: error: /,
    // A verdict on a single file does not say which.
    failed: /^Found \d{1,9} errors? in \d{1,9} files? \(checked (\d{1,9}) source files\)$/,
    passed: /^Success: no issues found in (\d{1,9}) source files$/,
    sharesWords: true,
  },
  {
    command: /\bruff\b(?! format)/,
    failure: /^(?:\S{1,200}\.pyi?:\d{1,6}:\d{1,4}: )?(?:[A-Z]{1,5}\d{3,4}|invalid-syntax:) /,
    failed: /^Found \d{1,9} errors?\.$/,
    passed: /^All checks passed!$/,
    sharesWords: true,
  },
  {
    command: /\bgo test\b/,
    failure: /^--- FAIL: |^\S{1,200}\.go:\d{1,6}:/,
    failed: /^FAIL (\S{1,200}) (?:\d[\d.]{0,12}s|\[(?:build|setup) failed\])$/,
    passed: /^ok (\S{1,200}) (?:\d[\d.]{0,12}s|\(cached\))(?!.*no tests to run)/,
  },
  {
    command: /\bmvnw?\b/,
    failure: /^\[ERROR\] COMPILATION ERROR/,
    // A build that skips its tests succeeds too, so those are judged by their totals.
    failed: /^\[ERROR\] Failed to execute goal \S{1,200}:(?:testC|c)ompile (\(\S{1,80}\)) on project (\S{1,200}):/,
    begins: /^\[INFO\] --- \S{1,200} (\(\S{1,80}\)) @ (\S{1,200}) ---$/,
    passed: /^\[INFO\] BUILD SUCCESS$/,
    trailer: /^\[ERROR\]/,
  },
];

/** A cheap test that spares most lines the other patterns. */
export const MAY_BE_VERDICT =
  /Found \d|FAIL\s|Failed to execute|mypy|ruff|go test|mvn|Entering directory|(?:cd|pushd) |> \S{1,200}@/;
/** A command line that a shell or make echoes, perhaps behind a launcher. */
const ECHOED =
  /^(?:[$+>] )?(?:(?:uv|poetry) run |python[\d.]{0,5} -m )?(?:\S{0,200}\/)?(?:mypy|ruff|go test|mvnw?)(?: |$)/;
/** How make, a shell and npm say where the next command runs. */
const ENTERS_FOLDER = /^g?make(?:\[\d{1,3}\])?: Entering directory |^(?:\$|\+{1,8}) (?:cd|pushd) |^> \S{1,200}@\d/;
/** These only repeat that something above them has failed. */
const REPEATS_FAILURE = /^FAIL$|^exit status \d{1,3}$|^g?make(?:\[\d{1,3}\])?: \*\*\* /;
/** This many lines are read in full after a `failed` verdict. A later `passed` verdict resolves nothing. */
const WINDOW_LINES = 10_000;
const MAX_FAILED_WORKS = 100;

interface FailedWork {
  checker: Checker;
  source: string;
  line: number;
  hasBegunAgain: boolean;
}

/** The index of the checker for which this line is a `failed` verdict, or -1. */
export const checkerOf = (body: string): number => CHECKERS.findIndex(({ failed }) => failed.test(body));

/** Whether a line must be read even though no `failed` verdict has come yet. */
export const isCheckerLine = (body: string): boolean =>
  ECHOED.test(body) || ENTERS_FOLDER.test(body) || checkerOf(body) >= 0;

/** Detects when every failure so far has been followed by a `passed` verdict on the same work. */
export class Verdicts {
  /** The checkers that the process's own command line runs again and again, with the same arguments. */
  private readonly repeated: Checker[];
  private readonly failed = new Map<string, FailedWork>();
  /** The last line of the failures that no `failed` verdict has covered yet, by checker if that is known. */
  private readonly uncovered = new Map<Checker | undefined, number>();
  /** The last command line that was echoed for each checker, with its folder. */
  private readonly echoedCommands = new Map<Checker, { text: string; line: number }>();
  private folder = '';
  /** The checker whose failures are being printed, above or below its `failed` verdict. */
  private current: { checker: Checker; source: string; isBelow: boolean } | undefined;
  private lastFailedVerdictLine = 0;
  private hasFailedAgain = false;

  constructor(command = '') {
    const isNamedOnce = (checker: Checker): boolean => command.split(checker.command).length === 2;
    this.repeated = repeatsSameWork(command) ? CHECKERS.filter(isNamedOnce) : [];
  }

  get needsEveryLine(): boolean {
    return this.failed.size > 0;
  }

  /** Returns whether the line is a `passed` verdict that leaves nothing failing. */
  addLine(entry: CycleLine): boolean {
    const { line, body, source, severity } = entry;
    if (line.number - this.lastFailedVerdictLine > WINDOW_LINES || this.failed.size > MAX_FAILED_WORKS)
      this.stopTracking();
    if (this.current?.isBelow && this.current.checker.trailer?.test(body)) return false;
    if (this.current?.isBelow) this.current = undefined;
    const isFailedVerdict = this.recordFailedVerdict(entry);
    if (isFailedVerdict) return false;
    if (ENTERS_FOLDER.test(body)) this.folder = detach(body);
    else if (ECHOED.test(body)) {
      const checker = CHECKERS.find(({ command }) => command.test(body));
      if (checker) this.echoedCommands.set(checker, { text: detach(`${this.folder} ${body}`), line: line.number });
    } else if (isFailure(severity) && !REPEATS_FAILURE.test(body)) {
      const checker = CHECKERS.find(({ failure }) => failure.test(body));
      if (checker) this.current = { checker, source, isBelow: false };
      this.uncovered.set(this.current?.source === source ? this.current.checker : undefined, line.number);
    }
    const hasResolved = this.recordPassedVerdict(entry);
    return hasResolved && this.failed.size + this.uncovered.size === 0;
  }

  /** If that line was a `failed` verdict: whether it is known to be on the same work as the one before. */
  hasFailedAgainAt(line: number): boolean | undefined {
    return line === this.lastFailedVerdictLine ? this.hasFailedAgain : undefined;
  }

  /** Called when the failures before a line are known in another way to be resolved. */
  forgetBefore(firstLine: number): void {
    for (const [key, { line }] of this.failed) if (line < firstLine) this.failed.delete(key);
    for (const [checker, line] of this.uncovered) if (line < firstLine) this.uncovered.delete(checker);
  }

  private recordFailedVerdict({ line, body, source }: CycleLine): boolean {
    for (const checker of CHECKERS) {
      const key = this.workKey(checker.failed.exec(body), checker, source);
      if (key === undefined || (checker.sharesWords && this.current?.checker !== checker)) continue;
      const earlier = this.failed.get(key);
      this.hasFailedAgain = earlier?.line === this.lastFailedVerdictLine && this.hasRunAgain(earlier);
      this.failed.set(detach(key), { checker, source: detach(source), line: line.number, hasBegunAgain: false });
      if (this.current?.source === source) this.uncovered.delete(checker);
      this.current = { checker, source, isBelow: true };
      this.lastFailedVerdictLine = line.number;
      return true;
    }
    return false;
  }

  /** Returns whether the line reports success on work that had failed. */
  private recordPassedVerdict({ body, source }: CycleLine): boolean {
    const before = this.failed.size;
    for (const [key, work] of this.failed) {
      const { checker } = work;
      const namesWork = (pattern: RegExp): boolean => this.workKey(pattern.exec(body), checker, source) === key;
      if (checker.begins) work.hasBegunAgain ||= namesWork(checker.begins);
      const hasPassed = checker.begins
        ? work.source === source && checker.passed.test(body)
        : namesWork(checker.passed);
      if (hasPassed && this.hasRunAgain(work)) this.failed.delete(key);
    }
    return this.failed.size < before;
  }

  private hasRunAgain({ checker, line, hasBegunAgain }: FailedWork): boolean {
    if (checker.begins) return hasBegunAgain;
    return this.repeated.includes(checker) || (this.echoedCommands.get(checker)?.line ?? 0) > line;
  }

  /** Identifies work by its checker, its program's tag, its echoed command and the names in its verdict. */
  private workKey(match: RegExpExecArray | null, checker: Checker, source: string): string | undefined {
    return match
      ? [checker.command, source, this.echoedCommands.get(checker)?.text, ...match.slice(1)].join('\n')
      : undefined;
  }

  /** Stops tracking the failed work, and counts its failures as uncovered, so that no later verdict resolves them. */
  private stopTracking(): void {
    if (this.needsEveryLine) this.uncovered.set(undefined, this.lastFailedVerdictLine);
    this.failed.clear();
  }
}
