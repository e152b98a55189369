let isLimited = false;

/**
 * Weir makes short-lived garbage quickly, and V8 would answer by growing the heap by some 50 MB. This tells it not to.
 * The flags are for the whole process, so only the command sets them, never the library.
 * Only flags that tune a number are safe to set this late: `--no-regexp-tier-up`, for one, crashes Node 22.
 */
export async function limitHeapGrowth(): Promise<void> {
  if (isLimited) return;
  isLimited = true;
  const { setFlagsFromString } = await import('node:v8');
  setFlagsFromString('--semi-space-growth-factor=1');
  // The optimizing compiler's own memory grows with how much it inlines, by up to 40 MB.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=200');
  setFlagsFromString('--heap-growing-percent=50');
}

/**
 * Turns V8's optimizing compiler off for the rest of the process. Reading a small input, and writing any digest, end
 * before that compiler's work pays. A short run would spend a third of its processor time on it.
 */
export async function skipOptimizing(): Promise<void> {
  const { setFlagsFromString } = await import('node:v8');
  setFlagsFromString('--max-optimized-bytecode-size=0');
}

/** The garbage of a 50 KB result fits in this. With less, it survives a collection and the call takes 50% longer. */
const YOUNG_BYTES = 8 << 20;

/**
 * For a command that serves requests. V8 accepts no cap on the young generation after startup, so this returns a
 * function to call after each request, which allows growth only while that is small.
 */
export async function limitServerHeap(): Promise<() => void> {
  await limitHeapGrowth();
  const { getHeapSpaceStatistics, setFlagsFromString } = await import('node:v8');
  return () => {
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space');
    setFlagsFromString(`--semi-space-growth-factor=${young && young.space_size < YOUNG_BYTES ? 2 : 1}`);
  };
}
