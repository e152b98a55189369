// Patterns for the output of `ls`, `tree`, `du` and other programs that list files.
import { ALARM_WORDS } from '../../../input/text.js';

/** A row of `ls -l` or `tar tv`, whatever the language of its dates: the type, the size and the name. */
export const LONG_ROW =
  /^ {0,9}(?:\d{1,20} {1,9}){0,2}([-bcdhlps])[-rwxsStT]{9}[.+@]? {1,9}(?:\d{1,9} {1,9})?(?:\S{1,40} {1,40}){1,2}?(?:\d{1,4}, {1,9})?(\d[\d.,]{0,20}[BKMGT]?) (?: {0,2}\S{1,12} {1,2}\S{1,12} {1,2}(?:\d\d:\d\d(?::\d\d \d{4})?|\d{4})|\d{4}-\d\d-\d\d \d\d:\d\d(?::\S{2,12} [+-]\d{4})?) (.{1,1000})$/;
/** A row of `tree`: the indentation, and the name after any size in brackets. */
export const TREE_ROW = /^((?:[ │|\xa0][ \xa0]{3}){0,48})(?:[├└]──|[`|]--) (?:\[[^\]]{1,80}\] {2})?(.{1,1000})$/;
/** The line above a drawn tree, if it may be a folder. Packages are drawn as trees too, and have a version. */
export const TREE_ROOT = /^[\p{L}\d_./~-]{1,1000}$/u;
/** What `tree` may print before that line, such as a size. */
export const TREE_DETAILS = /^\[[^\]]{1,80}\] {2}/;
/** The totals below a drawn tree. */
export const TREE_TOTAL = /^\d{1,9} director(?:y|ies)(?:, \d{1,9} files?)?$/;
/** A row of `git diff --stat`: the path, and the number of changed lines. */
export const STAT_ROW = /^ (\S.{0,300}?) {1,200}\| {1,8}(?:(\d{1,9})(?: [+-]{0,300})?$|Bin\b)/;
/** What `ls -R` puts above a folder's names. */
export const FOLDER_HEADING = /^(?:[./~][^:]{0,1000}|[^\s:]{1,1000}|[^\s/:]{1,200}\/[^:]{1,1000}):$/;
/** A path without spaces or colons, which cannot be a message. */
export const PLAIN_PATH = /^[^\s:]{1,1000} {0,8}$/;
/** A row of `du` or `git diff --numstat`, which has a tab, or of `wc -l`, which is padded and ends with a sum. */
const AMOUNT_ROW = /^ {0,12}(\d[\d.,]{0,20}[BKMGT]?|-)\t(?:(\d{1,9}|-)\t)?([^\s:][^\t:]{0,1000})$/;
const PADDED_ROW = /^ {1,12}(\d{1,12}) ((?=\S{0,200}(?:\/|\.\w))[^\t:]{1,1000})$/;
/** A row of `grep -c`. */
export const COUNT_ROW = /^([^\s:]{1,500}|[^\s/:]{0,200}\/[^:]{1,500}):(\d{1,9})$/;
/** A size, a date or an owner before a path, as `stat` and `find -printf` print them. */
const FIELDS_BEFORE_PATH = /^\d[^ /]{0,40} [^/]{0,200}\/|^[^/]{1,200} \.{0,2}\//;
const UNITS = 'BKMGT';
/** A longer line with spaces and no folder is more likely a sentence than a file's name. */
const MAX_SPACED_NAME_CHARS = 120;

export const bytesOf = (size: string): number =>
  parseFloat(size.replace(',', '.')) * 1024 ** Math.max(0, UNITS.indexOf(size.at(-1)!));

/** A path with spaces. It starts with a folder, or ends with an extension and is no command or report. */
export function isSpacedPath(text: string): boolean {
  if (/^\s|: |\t/.test(text) || FIELDS_BEFORE_PATH.test(text)) return false;
  return (
    /^[^ /]{0,200}\//.test(text) ||
    (text.length < MAX_SPACED_NAME_CHARS && /\.\w{1,5}$/.test(text) && !/ -\w/.test(text) && !ALARM_WORDS.test(text))
  );
}

/** Parses a row that has only a path and a number, such as a size or a count of lines. */
export function parseAmountRow(text: string): { path: string; amount: string; size: number } | undefined {
  const row = AMOUNT_ROW.exec(text);
  if (row?.[2])
    return { path: row[3]!, amount: row[1] === '-' ? '' : `+${row[1]} -${row[2]}`, size: +row[1]! + +row[2] };
  const [amount, path] = row
    ? [row[1], row[3]]
    : (PADDED_ROW.exec(text)?.slice(1) ?? COUNT_ROW.exec(text)?.slice(1).reverse() ?? []);
  return amount && path ? { path, amount, size: bytesOf(amount) } : undefined;
}
