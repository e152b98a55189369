// Compares the failures of two runs. Only a difference that is certain is reported.
import { topRanked } from '../../signals/findings.js';
import { type FailureIdentity, templateOf, withoutVolatileParts } from '../../signals/identity.js';
import type { RunRecord } from './record.js';

/** The top-ranked failures of a run. A test that is printed both with and without its suite counts once. */
export function distinctFailures<T extends FailureIdentity>(failures: T[]): T[] {
  const best = topRanked(failures);
  const inSuites = best.filter(({ isTest, place }) => isTest && place !== '');
  const aliases = new Set(inSuites.flatMap(({ name, place }) => [name, `${place.replace(/^.*::/, '')}.${name}`]));
  return best.filter(({ isTest, name, place }) => !isTest || place !== '' || !aliases.has(name));
}

/** Whether `other` contains the failure's name, and not merely as part of a longer name. */
function containsName(other: FailureIdentity, { name, place, isTest }: FailureIdentity): boolean {
  const at = other.name.indexOf(name);
  if (at < 0 || (place && other.place && place !== other.place && isTest === other.isTest)) return false;
  const [before, after] = [other.name.slice(0, at), other.name.slice(at + name.length)];
  if (/\w$/.test(before) || /^\w/.test(after)) return false;
  return !(isTest && other.isTest && (/\w $/.test(before) || /^ \w/.test(after)));
}

/** Every failure that a run printed, for looking up the failures of another run. */
export class PrintedFailures {
  readonly keys: Set<string>;
  private readonly others: FailureIdentity[];

  constructor(readonly all: FailureIdentity[]) {
    this.keys = new Set(all.map(({ key }) => key));
    this.others = [...distinctFailures(all), ...all.filter(({ isTest }) => !isTest)];
  }

  has(failure: FailureIdentity): boolean {
    return this.keys.has(failure.key) || this.others.some((other) => containsName(other, failure));
  }
}

const looseTemplateOf = (failure: FailureIdentity): string =>
  failure.isTest ? withoutVolatileParts(failure.key) : templateOf(failure);

/**
 * The failures that only one of two runs printed. A missing and an added failure that differ only in a number are both
 * left out, since the number may be a counter that Weir does not recognise.
 */
export function failureDifferences<B extends FailureIdentity, N extends FailureIdentity>(
  before: { failures: B[]; printed: PrintedFailures },
  now: { failures: N[]; printed: PrintedFailures },
): { missing: B[]; added: N[] } {
  const missing = before.failures.filter((failure) => failure.rank !== 'total' && !now.printed.has(failure));
  const added = now.failures.filter((failure) => failure.rank !== 'total' && !before.printed.has(failure));
  const [missingTemplates, addedTemplates] = [
    new Set(missing.map(looseTemplateOf)),
    new Set(added.map(looseTemplateOf)),
  ];
  return {
    missing: missing.filter((failure) => !addedTemplates.has(looseTemplateOf(failure))),
    added: added.filter((failure) => !missingTemplates.has(looseTemplateOf(failure))),
  };
}

/** Two runs with equal signatures failed in the same way. */
export interface FailureSignature {
  keys: string[];
  /** These counts are compared too, since one message may be printed for several lines of a file. */
  total?: number | undefined;
  locatedLines?: number;
}

export function failureSignature(record: RunRecord): FailureSignature | undefined {
  const failures = distinctFailures(record.failures);
  const { total } = record.work;
  const isTests = failures.every(({ isTest }) => isTest);
  // If there are fewer names than the tool's count, some names cover several tests.
  if (failures.length === 0 || record.hasOverflowed || (isTests && failures.length < (total ?? 0))) return undefined;
  const keys = failures.map(({ key }) => key).sort();
  return isTests ? { keys } : { keys, total, locatedLines: record.locatedLines };
}

/** A test may fail for another reason than before, so the wording for tests is weaker. */
export const sameFailuresText = (failures: FailureIdentity[]): string =>
  failures.some(({ isTest }) => isTest) ? 'the same failing tests' : 'the same failures';
