/** Work that pauses now and then, so that an asynchronous caller can let the event loop run. */
export type Steps<T> = Generator<void, T, void>;

/** This many lines take a few milliseconds, even before the code that handles them is optimized. */
const ITEMS_PER_STEP = 256;

/** Runs all the steps without a pause. */
export function atOnce<T>(steps: Steps<T>): T {
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}

/** Work that has a single step. */
export function* oneStep<T>(work: () => T): Steps<T> {
  yield;
  return work();
}

export function* mapInSteps<T, U>(items: T[], transform: (item: T) => U): Steps<U[]> {
  const results: U[] = [];
  for (let at = 0; at < items.length; at += ITEMS_PER_STEP) {
    results.push(...items.slice(at, at + ITEMS_PER_STEP).map(transform));
    yield;
  }
  return results;
}
