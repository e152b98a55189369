/** `path:12:text`, with or without a column. A path has no colon but that of a drive. */
export const NUMBERED_HIT = /^((?:[a-z]:[\\/])?[^\s:][^:]{0,500}):\d{1,9}:(?:\d{1,5}:)?/i;
/** `path:text`. Without a number to vouch for it, the path must look like one. */
export const BARE_HIT = /^([^\s:]{0,500}[./][^\s./:]{1,120}):/;
/** `12:text` for a hit and `12-text` for context, under a heading or from one file. */
export const HEADED_ROW = /^ {0,8}\d{1,9}([:-])(?!\d{1,5} {2,9}(?:error|warning) )/;
/** `path-12-text`, where the path is not yet known. */
export const CONTEXT_ROW = /^[^\s:]{1,500}?-\d{1,9}-/;
/** The name of a file above its hits. */
export const HEADING = /^(?:[^\s:]{1,500}|[^\s:/]{0,200}\/[^:]{1,500})$/;
export const BINARY_HIT = /^(?:Binary file (.{1,500}) matches|grep: (.{1,500}): binary file matches)$/;
