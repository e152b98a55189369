// A checker that is run in a loop prints no banner, and says that all is well in other words than that it failed.
import { detach } from '../../input/text.js';
import { isFailure } from '../../signals/findings.js';
import type { Step } from './cycle.js';

/** What one tool prints. A verdict captures the work that it is about, where it names that. */
interface Checker {
  /** Its name in a command line. */
  command: RegExp;
  /** The first line of one of its failures. */
  failure: RegExp;
  failed: RegExp;
  passed: RegExp;
  /** Names the work as it begins, for a tool whose good verdict does not. */
  begins?: RegExp;
  /** More about the failure, below the bad verdict. */
  trailer?: RegExp;
  /** Set if its verdicts name no work, so that those on two folders may read the same. */
  isVague?: boolean;
}

/** The verdicts are paired, since one tool's success says nothing of another's failure. */
const CHECKERS: Checker[] = [
  {
    command: /\bmypy\b/,
    failure: /^\S{1,200}\.pyi?(?::\d{1,6}){1,4}: error: /,
    // A verdict on a single file does not say which.
    failed: /^Found \d{1,9} errors? in \d{1,9} files? \(checked (\d{1,9}) source files\)$/,
    passed: /^Success: no issues found in (\d{1,9}) source files$/,
    isVague: true,
  },
  {
    command: /\bruff\b(?! format)/,
    failure: /^(?:\S{1,200}\.pyi?:\d{1,6}:\d{1,4}: )?(?:[A-Z]{1,5}\d{3,4}|invalid-syntax:) /,
    failed: /^Found \d{1,9} errors?\.$/,
    passed: /^All checks passed!$/,
    isVague: true,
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
    // A build that skips its tests succeeds too, so those are left to their tallies.
    failed: /^\[ERROR\] Failed to execute goal \S{1,200}:(?:testC|c)ompile (\(\S{1,80}\)) on project (\S{1,200}):/,
    begins: /^\[INFO\] --- \S{1,200} (\(\S{1,80}\)) @ (\S{1,200}) ---$/,
    passed: /^\[INFO\] BUILD SUCCESS$/,
    trailer: /^\[ERROR\]/,
  },
];

/** Spares most lines the rest. */
const MAY_MATTER = /Found \d|FAIL\s|Failed to execute|mypy|ruff|go test|mvn/;
/** A command line that a shell or make echoes, perhaps behind a launcher. */
const ECHOED =
  /^(?:[$+>] )?(?:(?:uv|poetry) run |python[\d.]{0,5} -m )?(?:\S{0,200}\/)?(?:mypy|ruff|go test|mvnw?)(?: |$)/;
/** These only repeat that something above them has failed. */
const REPEATS_FAILURE = /^FAIL$|^exit status \d{1,3}$|^g?make(?:\[\d{1,3}\])?: \*\*\* /;
const RUNS_ON_PARTS = /\b(?:for|xargs|parallel)\b|\s-exec\b/;
/** So many lines are read in full after a bad verdict. A good one that comes later ends nothing. */
const WINDOW_LINES = 10_000;
const MAX_FAILED_WORKS = 100;

interface FailedWork {
  checker: Checker;
  source: string;
  line: number;
  hasBegunAgain: boolean;
}

export const mayBeVerdict = (text: string): boolean => MAY_MATTER.test(text);

/** Which checker gives a bad verdict in these words, or -1. */
export const checkerOf = (body: string): number => CHECKERS.findIndex(({ failed }) => failed.test(body));

/** Whether a line must be read though no bad verdict has come yet. */
export const bearsOnVerdicts = (body: string): boolean => ECHOED.test(body) || checkerOf(body) >= 0;

/** Tells when every failure so far has been answered by a good verdict on the same work. */
export class Verdicts {
  private readonly checkers: Checker[];
  private readonly failed = new Map<string, FailedWork>();
  /** The last line of the failures that no bad verdict has covered, by their checker if that is known. */
  private readonly uncovered = new Map<Checker | undefined, number>();
  private readonly echoedCommands = new Map<Checker, string>();
  /** Whose failures are being printed, above its bad verdict or below it. */
  private current: { checker: Checker; source: string; isBelow: boolean } | undefined;
  private lastBadVerdict = 0;

  constructor(command = '') {
    const runsOnParts = (checker: Checker): boolean =>
      RUNS_ON_PARTS.test(command) || command.split(checker.command).length > 2;
    this.checkers = CHECKERS.filter((checker) => !checker.isVague || !runsOnParts(checker));
  }

  get needsAll(): boolean {
    return this.failed.size > 0;
  }

  /** Returns whether the line is the good verdict that leaves nothing failing. */
  take(step: Step): boolean {
    const { line, body, source, severity } = step;
    if (line.number - this.lastBadVerdict > WINDOW_LINES || this.failed.size > MAX_FAILED_WORKS) this.giveUp();
    if (this.current?.isBelow && this.current.checker.trailer?.test(body)) return false;
    if (this.current?.isBelow) this.current = undefined;
    if (this.takeBadVerdict(step)) return false;
    if (ECHOED.test(body)) {
      const checker = this.checkers.find(({ command }) => command.test(body));
      if (checker) this.echoedCommands.set(checker, detach(body));
    } else if (isFailure(severity) && !REPEATS_FAILURE.test(body)) {
      const checker = this.checkers.find(({ failure }) => failure.test(body));
      if (checker) this.current = { checker, source, isBelow: false };
      this.uncovered.set(this.current?.source === source ? this.current.checker : undefined, line.number);
    }
    return this.needsAll && this.takeGoodVerdict(step) && this.failed.size + this.uncovered.size === 0;
  }

  /** For when the failures before a line are known by other signs to be over. */
  forgetBefore(firstLine: number): void {
    for (const [key, { line }] of this.failed) if (line < firstLine) this.failed.delete(key);
    for (const [checker, line] of this.uncovered) if (line < firstLine) this.uncovered.delete(checker);
  }

  private takeBadVerdict({ line, body, source }: Step): boolean {
    for (const checker of this.checkers) {
      const key = this.workIn(checker.failed.exec(body), checker, source);
      // Other tools count their errors in the same words.
      if (key === undefined || (checker.isVague && this.current?.checker !== checker)) continue;
      this.failed.set(detach(key), { checker, source: detach(source), line: line.number, hasBegunAgain: false });
      if (this.current?.source === source) this.uncovered.delete(checker);
      this.current = { checker, source, isBelow: true };
      this.lastBadVerdict = line.number;
      return true;
    }
    return false;
  }

  /** Returns whether the line ends a failed work. */
  private takeGoodVerdict({ body, source }: Step): boolean {
    const before = this.failed.size;
    for (const [key, work] of this.failed) {
      const { checker } = work;
      const names = (pattern: RegExp): boolean => this.workIn(pattern.exec(body), checker, source) === key;
      if (checker.begins) work.hasBegunAgain ||= names(checker.begins);
      const hasPassed = checker.begins
        ? work.hasBegunAgain && work.source === source && checker.passed.test(body)
        : names(checker.passed);
      if (hasPassed) this.failed.delete(key);
    }
    return this.failed.size < before;
  }

  /** The same work is that of the same program and command, with the same name in its verdict. */
  private workIn(match: RegExpExecArray | null, checker: Checker, source: string): string | undefined {
    return match
      ? [checker.command, source, this.echoedCommands.get(checker), ...match.slice(1)].join('\n')
      : undefined;
  }

  private giveUp(): void {
    if (this.needsAll) this.uncovered.set(undefined, this.lastBadVerdict);
    this.failed.clear();
  }
}
