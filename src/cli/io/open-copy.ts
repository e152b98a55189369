// Where `weir run --keep` writes: the file that it names, or a new one in the folder that it names.
import { closeSync, fchmodSync, fstatSync, openSync, statSync, writeSync } from 'node:fs';
import { OutputCopy, type CopyTarget } from '../../live/copy.js';
import { CopyFolder, type KeepLimits } from '../../session/keep.js';

const PRIVATE = 0o600;
const DISK_FULL_CODES = ['ENOSPC', 'EDQUOT'];

function namedFile(path: string): CopyTarget {
  const descriptor = openSync(path, 'w', PRIVATE);
  // A file that was there before has its old mode.
  if (fstatSync(descriptor).isFile()) fchmodSync(descriptor, PRIVATE);
  return { path, write: (bytes) => writeSync(descriptor, bytes), close: () => closeSync(descriptor) };
}

function newFileIn(folder: string, limits: KeepLimits): CopyTarget {
  let folderError: unknown;
  const file = new CopyFolder(folder, limits, (error) => (folderError = error)).open();
  if (!file) throw folderError;
  const write = (bytes: Buffer): number => {
    const isWritten = file.append(bytes);
    if (!isWritten) throw folderError ?? new Error("the folder's cap was reached");
    return bytes.length;
  };
  return { path: file.path, write, remove: file.discard };
}

/** Throws if the path is wrong, but not if the disk is full: the command matters more than its copy. */
export function openCopy(path: string, limits: KeepLimits): OutputCopy {
  const isFolder = path.endsWith('/') || statSync(path, { throwIfNoEntry: false })?.isDirectory();
  try {
    return new OutputCopy(isFolder ? newFileIn(path, limits) : namedFile(path));
  } catch (error) {
    if (!DISK_FULL_CODES.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    return new OutputCopy({ path, write: () => 0 }, error);
  }
}
