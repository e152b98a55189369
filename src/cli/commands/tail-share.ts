// How several files share the one budget of `weir tail --until`.
import { oneLineLabel, counted, marker } from '../../digest/markers.js';
import { READING_SETTINGS } from '../../settings/engine.js';

/** A smaller digest says too little, so some files are left out instead. */
const MIN_CHARS_PER_FILE = READING_SETTINGS.budget.min;
/** The most room for the line that names the files which are left out. */
const NOTICE_CHARS = 400;
const NOTICE_SHARE = 0.25;

interface SharingFile {
  name: string;
  /** Whether one of its lines ended the wait. */
  hasMatch: boolean;
  hasFailure: boolean;
  /** Call this only once, since it consumes the file's pending update. */
  render(budget: number): string;
}

export const charsPerFile = (budget: number, files: number): number =>
  Math.max(MIN_CHARS_PER_FILE, Math.floor(budget / files));

const priorityOf = (file: SharingFile): number => (file.hasMatch ? 2 : Number(file.hasFailure));

/** A marker that counts the omitted files, and names as many as fit. */
function noticeOf(omitted: SharingFile[], room: number): string {
  const failing = omitted.filter(({ hasFailure }) => hasFailure).length;
  const counts = `${counted(omitted.length, 'more file')}${failing > 0 ? `, ${failing} with a failure` : ''}`;
  const names = omitted.map(({ name, hasFailure }) => (hasFailure ? `${name} (failure)` : name)).join(', ');
  return `${marker(oneLineLabel(`${counts}: ${names}`, room - `${marker('')}\n`.length))}\n`;
}

/**
 * The files' digests in their order, within `budget`. What one file does not need goes to the next. If not all fit, the
 * file that matched and those with a failure come first, and a last line names the others.
 */
export function sharedDigest(files: SharingFile[], budget: number): string {
  const mayOmit = files.length * MIN_CHARS_PER_FILE > budget;
  const reserved = mayOmit ? Math.min(NOTICE_CHARS, Math.floor(budget * NOTICE_SHARE)) : 0;
  const ranked = files.toSorted((a, b) => priorityOf(b) - priorityOf(a));
  const texts = new Map<SharingFile, string>();
  let remaining = budget - reserved;
  for (const [index, file] of ranked.entries()) {
    const text = file.render(Math.min(charsPerFile(remaining, files.length - index), budget - reserved));
    const isLastOfAll = texts.size === files.length - 1;
    if (text.length > remaining + (isLastOfAll ? reserved : 0)) continue;
    texts.set(file, text);
    remaining -= text.length;
  }
  const omitted = ranked.filter((file) => !texts.has(file));
  const notice = omitted.length > 0 ? noticeOf(omitted, remaining + reserved) : '';
  return files.map((file) => texts.get(file) ?? '').join('') + notice;
}
