import { isToolOutput } from '../../document/tool-output.js';

/**
 * The type of a line in a diff. `about` is a file's metadata, `note` a remark inside a hunk, and `other` no part of a
 * diff.
 */
export type DiffLineType =
  'file' | 'old name' | 'new name' | 'about' | 'hunk' | 'added' | 'removed' | 'context' | 'note' | 'other';

const UNIFIED_HUNK = /^@@ -\d{1,9}(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@/;
/** The hunk of a merge has a column for each parent. */
const COMBINED_HUNK = /^(@{3,9}) -\d/;
/** The hunk of `diff` without options. */
const PLAIN_HUNK = /^\d{1,9}(?:,\d{1,9})?[acd]\d{1,9}(?:,\d{1,9})?$/;
export const CHANGED_WORD = /\[-|\{\+/;
const FILE = /^diff -/;
const METADATA =
  /^(?:index [\da-f]|(?:old|new|new file|deleted file) mode |(?:dis)?similarity index |(?:rename|copy) (?:from|to) |Binary files |GIT binary patch|Index: |={67}$)/;

const HEADERS = new Set<DiffLineType>(['file', 'old name', 'new name', 'about']);
/**
 * A hunk continues over this many consecutive lines without a mark, since a carriage return in the file can erase the
 * mark.
 */
const MAX_UNMARKED_LINES = 3;

/**
 * Classifies the lines of a diff. The counts in a hunk's header say where it ends, so its content is never mistaken for
 * a header.
 */
export class DiffParser {
  /** How many characters at the start of each line are `+` and `-` marks. */
  columns = 1;
  private hunk: 'unified' | 'combined' | 'plain' | undefined;
  private oldLinesLeft = 0;
  private newLinesLeft = 0;
  private unmarkedLines = 0;
  private previous: DiffLineType = 'other';

  /** `git diff --word-diff` marks changes inside its lines, which cannot be counted as added or removed. */
  constructor(private readonly isWordDiff = false) {}

  read(text: string): DiffLineType {
    const type = (this.hunk && this.classifyInHunk(text)) ?? this.classifyOutsideHunk(text);
    this.unmarkedLines = type === 'other' ? this.unmarkedLines + 1 : 0;
    const expectsMoreLines =
      this.hunk === 'unified' && this.oldLinesLeft + this.newLinesLeft > 0 && this.unmarkedLines <= MAX_UNMARKED_LINES;
    const endsHunk = type === 'other' ? !expectsMoreLines || isToolOutput(text) : HEADERS.has(type);
    if (endsHunk) this.hunk = undefined;
    this.previous = type;
    return type;
  }

  private classifyInHunk(text: string): DiffLineType | undefined {
    if (this.isWordDiff) {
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
    if (!isOld && !isNew) return undefined;
    if (isOld) {
      this.oldLinesLeft--;
      if (this.oldLinesLeft < 0) return undefined;
    }
    if (isNew) {
      this.newLinesLeft--;
      if (this.newLinesLeft < 0) return undefined;
    }
    return mark === ' ' ? 'context' : isOld ? 'removed' : 'added';
  }

  private classifyOutsideHunk(text: string): DiffLineType {
    const unified = UNIFIED_HUNK.exec(text);
    const combined = COMBINED_HUNK.exec(text);
    if (unified || combined || PLAIN_HUNK.test(text)) {
      this.hunk = unified ? 'unified' : combined ? 'combined' : 'plain';
      this.columns = this.isWordDiff ? 0 : combined ? combined[1]!.length - 1 : 1;
      this.oldLinesLeft = Number(unified?.[1] ?? 1);
      this.newLinesLeft = Number(unified?.[2] ?? 1);
      return 'hunk';
    }
    if (FILE.test(text)) return 'file';
    if (text.startsWith('--- ') && !/^--- [A-Z]{4}: /.test(text)) return 'old name';
    if (text.startsWith('+++ ') && this.previous === 'old name') return 'new name';
    return METADATA.test(text) ? 'about' : 'other';
  }
}

const unquoted = (name: string): string => name.replace(/^"|"$/g, '');
/** What git puts before each side's path: `a/` and `b/`, or a letter for the commit, the index or the work tree. */
const SIDE_PREFIX = /^[abciow]\//;

/** The new path of two, or the old one of a deleted file. Equal names have no prefix, as with `--no-prefix`. */
function pathBetween(old: string, current: string): string {
  if (old === '/dev/null' || current === '/dev/null')
    return (current === '/dev/null' ? old : current).replace(/^[ab]\//, '');
  return SIDE_PREFIX.test(old) && old[0] !== current[0] ? current.replace(SIDE_PREFIX, '') : current;
}

/** The path in a `---` line and the `+++` line after it, without their dates. */
export function pathInNames(...lines: [string, string]): string {
  const [old, current] = lines.map((text) => unquoted(text.slice('--- '.length).split('\t')[0]!));
  return pathBetween(old!, current!);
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
