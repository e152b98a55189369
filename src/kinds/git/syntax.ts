/** The first line of a commit in full, after any graph: its hash and its refs. */
export const COMMIT = /^[ */\\_|]{0,60}commit ([\da-f]{7,64})( \(.{1,1000}\))?$/;
export const COMMIT_FIELD = /^[ /\\_|]{0,60}(Author|AuthorDate|Commit|CommitDate|Date|Merge): {1,8}(.{0,300})/;
/** A commit on one line, which starts with its hash. */
export const ONE_LINE = /^(?:[ */\\_|]{0,60}[ *])?[\da-f]{7,64}[\t |]/;
/** A hash further into a line, where a `--format` may put it. */
export const HASH = /(?<![^\s(|,;[])[\da-f]{7,40}(?![^\s)|,;:\]])/;
export const STAT_TOTAL = /^[ /\\|]{1,60}\d{1,9} files? changed/;
export const GRAPH_ONLY = /^[ ./\\_|-]{0,200}$/;
/** A row of `git status --short`, or of `git diff --name-status`: the state and the path. */
export const SHORT_ROW = /^(?:([ ACDMRTU?!][ ACDMRTU?!]) |([ACDMRTU])\d{0,3}\t)(\S.{0,1000})$/;
export const STATUS_START =
  /^(?:On branch |HEAD detached |Not currently on any branch|(?:interactive )?rebase in progress)/;
