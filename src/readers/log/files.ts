// Tracks which files a log's failures and warnings name, so that the same error in another file is not taken for a
// repeat.
import type { Line } from '../../input/line.js';
import { smallHash } from '../../signals/numbers.js';
import { SMALL_GROUP_SIZE, type LineFingerprint, type LineTemplate } from './template.js';

/** A name with an extension, after its folders. */
const FILE = /(?<![\w./\\@-])[\w./\\@-]{1,200}\.[a-z]{1,6}(?![\w./\\@-])/g;
/** A quick test that rules out most lines before `FILE` is tried. */
const EXTENSION = /\.[a-z]{1,6}(?![\w./\\@-])/;
const SEARCHED_CHARS = 400;
const MAX_FILES_PER_TEMPLATE = 64;
/** Beyond the first `SMALL_GROUP_SIZE` lines of each fingerprint, this many lines in all are decoded to check their files. */
const MAX_CHECKED_LINES = 600;

/** Whether the lines of these templates name several files, or may do so in lines that were not checked. */
export function mayNameOtherFiles(templates: LineTemplate[]): boolean {
  const named = templates.filter(({ files }) => files);
  const files = new Set(named.flatMap(({ files }) => [...files!]));
  return files.size > 1 || named.some(({ count, linesCheckedForFiles }) => count > linesCheckedForFiles);
}

/** Records the files that failures and warnings name, since `part1.c` and `part2.c` have the same fingerprint. */
export class NamedFiles {
  private checked = 0;

  /** Whether further lines with this fingerprint must still be decoded. */
  needs({ template }: LineFingerprint): boolean {
    return (
      template.files !== undefined && template.files.size < MAX_FILES_PER_TEMPLATE && this.checked < MAX_CHECKED_LINES
    );
  }

  /** Takes a line before it is counted, and returns whether its files are new to its template. */
  isNew(fingerprint: LineFingerprint, { text }: Line): boolean {
    const { template, seen } = fingerprint;
    if (!template.severity.level || template.files?.size === MAX_FILES_PER_TEMPLATE) return false;
    if (seen >= SMALL_GROUP_SIZE) {
      if (!this.needs(fingerprint)) return false;
      this.checked++;
    }
    template.linesCheckedForFiles++;
    const start = text.slice(0, SEARCHED_CHARS);
    const names = EXTENSION.test(start) && start.match(FILE);
    if (!names) return false;
    const files = (template.files ??= new Set());
    const before = files.size;
    return files.add(smallHash(names.join())).size > before;
  }
}
