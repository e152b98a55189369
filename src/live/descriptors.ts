// Inspects open file descriptors through Linux's /proc. On other systems every list from there is empty.
import { lstatSync, readdirSync, readlinkSync } from 'node:fs';

interface Descriptor {
  number: number;
  /** A path, or a name such as `pipe:[4711]`. */
  target: string;
  writes: boolean;
}

const OWNER_WRITES = 0o200;
const FIRST_EXTRA = 3;

/** Reading /proc can fail: a process may end or close a descriptor meanwhile, or belong to another user. */
function orEmpty<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

function descriptorsOf(pid: number | string): Descriptor[] {
  return orEmpty(() => readdirSync(`/proc/${pid}/fd`)).flatMap((name) => {
    const link = `/proc/${pid}/fd/${name}`;
    return orEmpty(() => [
      { number: Number(name), target: readlinkSync(link), writes: (lstatSync(link).mode & OWNER_WRITES) !== 0 },
    ]);
  });
}

const isUnnamedPipe = ({ target }: Descriptor): boolean => target.startsWith('pipe:');

/**
 * The descriptors above stderr that Weir was started with, which Node would not pass to a child. Call this before Weir
 * opens any itself. Without /proc, it finds only those that `words` name as /dev/fd/N.
 */
export function inheritedDescriptors(words: string[]): number[] {
  const open = descriptorsOf(process.pid).filter(({ number }) => number >= FIRST_EXTRA);
  const parents = descriptorsOf(process.ppid).map(({ target }) => target);
  // Node has both ends of its own pipes open. The same is true of make's job server, but the parent has that too.
  const belongsToNode = (descriptor: Descriptor): boolean =>
    descriptor.target.startsWith('anon_inode:') ||
    (isUnnamedPipe(descriptor) &&
      !parents.includes(descriptor.target) &&
      open.some(({ target, writes }) => target === descriptor.target && writes !== descriptor.writes));
  if (open.length > 0) return open.filter((descriptor) => !belongsToNode(descriptor)).map(({ number }) => number);
  const listed = orEmpty(() => readdirSync('/dev/fd'));
  const named = words.flatMap((word) => /\/dev\/fd\/(\d+)$/.exec(word)?.[1] ?? []);
  return named.filter((name) => listed.includes(name)).map(Number);
}

/**
 * Whether a process that writes to one of Weir's `pipes` is a filter with work left, as in `exec > >(tee log)`. Such a
 * filter reads a pipe that has no writer any more, so unlike a daemon it will end by itself.
 */
export function isFilterRunning(pipes: number[]): boolean {
  const own = descriptorsOf(process.pid);
  const outputs = own.filter(({ number }) => pipes.includes(number)).map(({ target }) => target);
  const processes = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map(descriptorsOf);
  const written = new Set(processes.flat().flatMap(({ target, writes }) => (writes ? [target] : [])));
  const isPipeWithoutWriter = (descriptor: Descriptor): boolean =>
    isUnnamedPipe(descriptor) &&
    !written.has(descriptor.target) &&
    !own.some(({ target }) => target === descriptor.target);
  return processes.some(
    (open) =>
      open.some(({ target, writes }) => writes && outputs.includes(target)) &&
      open.some((descriptor) => descriptor.number === 0 && isPipeWithoutWriter(descriptor)),
  );
}
