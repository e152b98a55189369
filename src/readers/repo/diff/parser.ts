import { isToolOutput } from '../../document/tool-output.js';

/** What a line of a diff is. `other` is none of its business. */
export type Part =
  'file' | 'old name' | 'new name' | 'about' | 'hunk' | 'added' | 'removed' | 'context' | 'note' | 'other';

const UNIFIED_HUNK = /^@@ -\d{1,9}(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@/;
/** The hunk of a merge has a column for each parent. */
const COMBINED_HUNK = /^(@{3,9}) -\d/;
/** The hunk of `diff` without options. */
const PLAIN_HUNK = /^\d{1,9}(?:,\d{1,9})?[acd]\d{1,9}(?:,\d{1,9})?$/;
export const CHANGED_WORD = /\[-|\{\+/;
const FILE = /^diff -/;
const ABOUT =
  /^(?:index [\da-f]|(?:old|new|new file|deleted file) mode |(?:dis)?similarity index |(?:rename|copy) (?:from|to) |Binary files |GIT binary patch|Index: |={67}$)/;

const HEADERS = new Set<Part>(['file', 'old name', 'new name', 'about']);
/** A hunk outlasts so many lines in a row without a mark, which a carriage return in the file can erase. */
const MAX_STRAYS = 3;

/** Tells the parts of a diff line by line. A hunk's own counts say where it ends, so its content cannot mislead. */
export class DiffParser {
  /** How many characters before a line's content say what became of it. */
  columns = 1;
  private hunk: 'unified' | 'combined' | 'plain' | undefined;
  private oldLeft = 0;
  private newLeft = 0;
  private strays = 0;
  private previous: Part = 'other';

  /** `git diff --word-diff` marks changes inside its lines, which cannot be counted as added or removed. */
  constructor(private readonly isByWord = false) {}

  read(text: string): Part {
    const part = (this.hunk && this.inHunk(text)) ?? this.outside(text);
    this.strays = part === 'other' ? this.strays + 1 : 0;
    const isDue = this.hunk === 'unified' && this.oldLeft + this.newLeft > 0 && this.strays <= MAX_STRAYS;
    if (part === 'other' ? !isDue || isToolOutput(text) : HEADERS.has(part)) this.hunk = undefined;
    return (this.previous = part);
  }

  private inHunk(text: string): Part | undefined {
    if (this.isByWord) {
      if (CHANGED_WORD.test(text)) return 'added';
      return /^(?:@@ |diff -|commit )/.test(text) || isToolOutput(text) ? undefined : 'context';
    }
    const [mark = ' '] = text;
    if (mark === '\\') return 'note';
    if (this.hunk === 'plain')
      return mark === '<' ? 'removed' : mark === '>' ? 'added' : text === '---' ? 'note' : undefined;
    if (this.hunk === 'combined') {
      const marks = text.slice(0, this.columns);
      if (/[^ +-]/.test(marks)) return undefined;
      return marks.includes('+') ? 'added' : marks.includes('-') ? 'removed' : 'context';
    }
    const isOld = mark === '-' || mark === ' ';
    const isNew = mark === '+' || mark === ' ';
    if (!(isOld || isNew) || (isOld && this.oldLeft-- <= 0) || (isNew && this.newLeft-- <= 0)) return undefined;
    return mark === ' ' ? 'context' : isOld ? 'removed' : 'added';
  }

  private outside(text: string): Part {
    const unified = UNIFIED_HUNK.exec(text);
    const combined = COMBINED_HUNK.exec(text);
    if (unified || combined || PLAIN_HUNK.test(text)) {
      this.hunk = unified ? 'unified' : combined ? 'combined' : 'plain';
      this.columns = this.isByWord ? 0 : combined ? combined[1]!.length - 1 : 1;
      this.oldLeft = Number(unified?.[1] ?? 1);
      this.newLeft = Number(unified?.[2] ?? 1);
      return 'hunk';
    }
    if (FILE.test(text)) return 'file';
    if (text.startsWith('--- ') && !/^--- [A-Z]{4}: /.test(text)) return 'old name';
    if (text.startsWith('+++ ') && this.previous === 'old name') return 'new name';
    return ABOUT.test(text) ? 'about' : 'other';
  }
}

const unquoted = (name: string): string => name.replace(/^"|"$/g, '');
/** What git puts before each side's path: `a/` and `b/`, or a letter for the commit, the index or the work tree. */
const SIDE = /^[abciow]\//;

/** The new path of two, or the old one of a deleted file. Equal names have no prefix, as with `--no-prefix`. */
function pathBetween(old: string, now: string): string {
  if (old === '/dev/null' || now === '/dev/null') return (now === '/dev/null' ? old : now).replace(/^[ab]\//, '');
  return SIDE.test(old) && old[0] !== now[0] ? now.replace(SIDE, '') : now;
}

/** The path in a `---` line and the `+++` line after it, without their dates. */
export function pathInNames(...lines: [string, string]): string {
  const [old, now] = lines.map((text) => unquoted(text.slice(4).split('\t')[0]!));
  return pathBetween(old!, now!);
}

/** The path in a `diff` line. Names may hold spaces, but are equally long unless the file was renamed. */
export function pathInHeading(text: string): string {
  const names = text.replace(/^diff(?: -\S{1,40}){1,9} /, '');
  if (text.startsWith('diff --c')) return unquoted(names);
  const middle = (names.length - 1) / 2;
  const side = names.search(/ "?[biw]\//);
  const at = names[middle] === ' ' ? middle : side < 0 ? names.lastIndexOf(' ') : side;
  return pathBetween(unquoted(names.slice(0, Math.max(at, 0))), unquoted(names.slice(at + 1)));
}
