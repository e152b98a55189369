let isLimited = false;

/**
 * Weir makes short-lived garbage quickly, and V8 would answer by growing the heap by some 50 MB. This tells it not to.
 * The flags are for the whole process, so only the command sets them, never the library.
 */
export async function limitHeapGrowth(): Promise<void> {
  if (isLimited) return;
  isLimited = true;
  const { setFlagsFromString } = await import('node:v8');
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=25');
}
