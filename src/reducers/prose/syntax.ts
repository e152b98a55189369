export const HEADING = /^ {0,3}(#{1,6}) \S/;
/** What makes a heading of the line above, in Markdown and in reStructuredText. */
export const UNDERLINE = /^([*=^~-])\1{2,400}$/;
export const FENCE = /^ {0,12}(`{3,12}(?![^`]{0,200}`)|~{3,4}(?!~))/;
export const ITEM = /^ {0,12}(?:[*+-]|\d{1,4}[.)]) /;
/** Badges, images, HTML and the targets of links. */
export const ORNAMENT = /^(?: {0,8}<[!/a-z]|\[?!\[|\[[^\]]{1,200}\]: |\.\. [_|]| {0,12}[*-] \[[^\]]{1,200}\]\(#)/i;
/** Words of a passage that a reader must not miss. */
export const PRESSING =
  /\b(?:warning|caution|danger|important|deprecated|breaking|must|never|do not|irreversible|fatal|failed)\b/i;
