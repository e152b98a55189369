import type { Line } from '../../input/line.js';
import { smallHash } from '../../signals/numbers.js';
import { DOZEN, type LineFingerprint, type LineTemplate } from './tallies.js';

/** A name with an extension, after its folders. */
const FILE = /(?<![\w./\\@-])[\w./\\@-]{1,200}\.[a-z]{1,6}(?![\w./\\@-])/g;
/** Most lines have no extension, which is much quicker to see. */
const EXTENSION = /\.[a-z]{1,6}(?![\w./\\@-])/;
const SEARCHED_CHARS = 400;
const MAX_FILES_A_SHAPE = 64;
/** Past the first dozen of each form, so many lines in all are decoded for their files. */
const MAX_CHECKED_LINES = 600;

/** Whether the lines of these shapes name several files, or may do so where they were not checked. */
export function mayNameOtherFiles(shapes: LineTemplate[]): boolean {
  const named = shapes.filter(({ files }) => files);
  const files = new Set(named.flatMap(({ files }) => [...files!]));
  return files.size > 1 || named.some(({ count, linesCheckedForFiles }) => count > linesCheckedForFiles);
}

/** Notes the files that failures and warnings name. The scanner cannot tell `part1.c` from `part2.c`. */
export class NamedFiles {
  private checked = 0;

  /** Whether further lines of a form must still be decoded. */
  needs({ shape }: LineFingerprint): boolean {
    return shape.files !== undefined && shape.files.size < MAX_FILES_A_SHAPE && this.checked < MAX_CHECKED_LINES;
  }

  /** Takes a line before it is counted, and says whether its shape had no line about these files. */
  isNew(form: LineFingerprint, { text }: Line): boolean {
    const { shape, seen } = form;
    if (!shape.severity.level || shape.files?.size === MAX_FILES_A_SHAPE) return false;
    if (seen >= DOZEN) {
      if (!this.needs(form)) return false;
      this.checked++;
    }
    shape.linesCheckedForFiles++;
    const start = text.slice(0, SEARCHED_CHARS);
    const names = EXTENSION.test(start) && start.match(FILE);
    if (!names) return false;
    const files = (shape.files ??= new Set());
    const before = files.size;
    return files.add(smallHash(names.join())).size > before;
  }
}
