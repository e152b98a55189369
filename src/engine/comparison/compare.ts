// What can be proved of two runs. Whatever cannot is left unsaid.
import { topRanked } from '../../signals/findings.js';
import { type FailureIdentity, templateOf, withoutVolatileParts } from '../../signals/identity.js';
import type { RunRecord } from './record.js';

/** The failures to name a run by. A runner may print a test both with and without its suite, and it counts once. */
export function distinctFailures<T extends FailureIdentity>(failures: T[]): T[] {
  const best = topRanked(failures);
  const inSuites = best.filter(({ isTest, place }) => isTest && place !== '');
  const aliases = new Set(inSuites.flatMap(({ name, place }) => [name, `${place.replace(/^.*::/, '')}.${name}`]));
  return best.filter(({ isTest, name, place }) => !isTest || place !== '' || !aliases.has(name));
}

/** Whether `other` holds the failure's name, and not merely as a part of a longer name. */
function names(other: FailureIdentity, { name, place, isTest }: FailureIdentity): boolean {
  const at = other.name.indexOf(name);
  if (at < 0 || (place && other.place && place !== other.place && isTest === other.isTest)) return false;
  const [before, after] = [other.name.slice(0, at), other.name.slice(at + name.length)];
  if (/\w$/.test(before) || /^\w/.test(after)) return false;
  return !(isTest && other.isTest && (/\w $/.test(before) || /^ \w/.test(after)));
}

/** All that a run printed, to look the failures of another run up in. */
export class PrintedFailures {
  readonly keys: Set<string>;
  private readonly others: FailureIdentity[];

  constructor(readonly all: FailureIdentity[]) {
    this.keys = new Set(all.map(({ key }) => key));
    this.others = [...distinctFailures(all), ...all.filter(({ isTest }) => !isTest)];
  }

  has(failure: FailureIdentity): boolean {
    return this.keys.has(failure.key) || this.others.some((other) => names(other, failure));
  }
}

const looseTemplateOf = (failure: FailureIdentity): string =>
  failure.isTest ? withoutVolatileParts(failure.key) : templateOf(failure);

/**
 * The failures that only one of two runs printed. Where one goes and one comes that differ in a number alone, that may be
 * a counter which Weir does not know, so neither is given.
 */
export function failureDifferences<B extends FailureIdentity, N extends FailureIdentity>(
  before: { failures: B[]; printed: PrintedFailures },
  now: { failures: N[]; printed: PrintedFailures },
): { missing: B[]; added: N[] } {
  const missing = before.failures.filter((failure) => failure.rank !== 'total' && !now.printed.has(failure));
  const added = now.failures.filter((failure) => failure.rank !== 'total' && !before.printed.has(failure));
  const [left, came] = [new Set(missing.map(looseTemplateOf)), new Set(added.map(looseTemplateOf))];
  return {
    missing: missing.filter((failure) => !came.has(looseTemplateOf(failure))),
    added: added.filter((failure) => !left.has(looseTemplateOf(failure))),
  };
}

/** What is compared to tell that two runs failed in the same way. */
export interface FailureSignature {
  keys: string[];
  /** One message may be printed for several lines of a file. */
  total?: number | undefined;
  placedLines?: number;
}

export function failureSignature(record: RunRecord): FailureSignature | undefined {
  const failures = distinctFailures(record.failures);
  const { total } = record.work;
  const isTests = failures.every(({ isTest }) => isTest);
  // With fewer names than the tool counts, some names stand for several tests.
  if (failures.length === 0 || record.hasOverflowed || (isTests && failures.length < (total ?? 0))) return undefined;
  const keys = failures.map(({ key }) => key).sort();
  return isTests ? { keys } : { keys, total, placedLines: record.placedLines };
}

/** A test may fail for another reason than before, so less is claimed of tests. */
export const sameFailuresText = (failures: FailureIdentity[]): string =>
  failures.some(({ isTest }) => isTest) ? 'the same failing tests' : 'the same failures';
