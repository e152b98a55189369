/** A row of `ls -l` or `tar tv`, whatever the language of its dates: the type, the size and the name. */
export const LONG_ROW =
  /^ {0,9}(?:\d{1,20} {1,9}){0,2}([-bcdhlps])[-rwxsStT]{9}[.+@]? {1,9}(?:\d{1,9} {1,9})?(?:\S{1,40} {1,40}){1,2}?(?:\d{1,4}, {1,9})?(\d[\d.,]{0,20}[BKMGT]?) (?: {0,2}\S{1,12} {1,2}\S{1,12} {1,2}(?:\d\d:\d\d|\d{4})|\d{4}-\d\d-\d\d \d\d:\d\d(?::\S{2,12} [+-]\d{4})?) (.{1,1000})$/;
/** A row of `tree`: the indentation, and the name after any size in brackets. */
export const TREE_ROW = /^((?:[ │|\xa0][ \xa0]{3}){0,48})(?:[├└]──|[`|]--) (?:\[[^\]]{1,80}\] {2})?(.{1,1000})$/;
/** A row of `git diff --stat`: the path, and the number of changed lines. */
export const STAT_ROW = /^ (\S.{0,300}?) {1,200}\| {1,8}(?:(\d{1,9})(?: [+-]{0,300})?$|Bin\b)/;
/** What `ls -R` puts above a folder's names. */
export const FOLDER_HEADING = /^(?:[./~][^:]{0,1000}|[^\s:]{1,1000}|[^\s/:]{1,200}\/[^:]{1,1000}):$/;
/** A path with no doubt about it. */
export const PLAIN_PATH = /^[^\s:]{1,1000}$/;
/** A row of `du`, `wc -l` or `git diff --numstat`: one or two figures, and the path. */
export const FIGURE_ROW =
  /^ {0,12}(\d[\d.,]{0,20}[BKMGT]?|-)(?:\t(\d{1,9}|-))?[\t ]([^\s\d:-][^\t:]{0,1000}|\d[^\s:]{0,1000})$/;
/** A row of `grep -c`: the path, and its count. */
export const COUNT_ROW = /^([^\s:][^:]{0,500}):(\d{1,9})$/;
