// Patterns for the output of `git log` and `git status`.

/** The first line of a commit in full, after any graph: its hash and its refs. A message's lines are indented. */
export const COMMIT = /^(?:[ /\\_|]{0,60}\*[ /\\_|]{1,60})?commit ([\da-f]{7,64})( \(.{1,1000}\))? {0,8}$/;
export const COMMIT_FIELD = /^[ /\\_|]{0,60}(Author|AuthorDate|Commit|CommitDate|Date|Merge): {1,8}(.{0,300})/;
/** A reflog has an entry for each move, and `git log -m` one for each parent, so a commit may come again. */
export const REPEATED_COMMIT = /^(?:Reflog: |\S{7,64} (?:\(.{1,1000}\) )?\S{1,200}@\{|commit \w{7,64} \(from )/;
/** A commit on one line, which starts with its hash. */
export const ONE_LINE = /^(?:[ */\\_|]{0,60}[ *])?[\da-f]{7,64}[\t |]/;
/** A hash further into a line, where a `--format` may put it. */
export const HASH = /(?<![^\s(|,;[])[\da-f]{7,40}(?![^\s)|,;:\]])/;
export const STAT_TOTAL = /^[ /\\|]{1,60}\d{1,9} files? changed/;
export const GRAPH_ONLY = /^[ ./\\_|-]{0,200}$/;
/** Two letters, as in `git status --short`, or as `--porcelain=v2` has them ahead of modes and hashes. */
const TWO_STATES = String.raw`(?:[12u] (?=\S\S [NS]))?([ ACDMRTU?!]{2}|(?<= )[.ACDMRTU]{2}) (?:[NS][.CMU]{3} (?:[\da-f]{6,64} ){5,7}(?:[RC]\d{1,3} )?)?`;
/** One letter, as in `git diff --name-status`, after the modes and hashes of `--raw`, or as `--porcelain=v2` has `?`. */
const ONE_STATE = String.raw`(?::(?:[\da-f.]{6,67} ){4})?([ACDMRTU](?=\d{0,3}\t)|[?!](?= ))\d{0,3}[\t ]`;
/** A path with its state: two letters, or else one, and the path. */
export const SHORT_ROW = new RegExp(String.raw`^(?:${TWO_STATES}|${ONE_STATE})(\S.{0,1000})$`);
export const STATUS_START =
  /^(?:On branch |HEAD detached |Not currently on any branch|(?:interactive )?rebase in progress)/;
/** A line of a commit's message, or a row of `--stat`, `--name-status`, `--raw` or `--name-only`. */
export const COMMIT_PART = /^(?:[ |]|[A-Z\d-]{1,9}\t|:\d{6} |[^\s:]{0,500}[./]\w[^\s:]{0,200}$|Notes:$)/;
