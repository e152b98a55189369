// Finds the parent of each line of code, from indentation and comments alone.
import { ACCESS_LABEL, CLOSER, COMMENT, declaredIn, OUTDENTED } from './syntax.js';

/** Lines nested deeper than this count as being at this depth. */
const MAX_DEPTH = 32;
const TAB_COLUMNS = 8;
/** A line for the preprocessor, as opposed to a private method in JavaScript. */
const DIRECTIVE = /^#(?!(?!(?:el)?if\()\w{1,120}\()/;

interface LinePosition<T> {
  parent: T | undefined;
  isComment: boolean;
  /** Set on a bracket that closes at the margin, after which a name may follow, as in `} node_t;`. */
  closesTopLevel: boolean;
}

/** A line's indentation in columns, since some code mixes tabs and spaces. */
export function indentOf(text: string): number {
  let columns = 0;
  for (let at = 0; text[at] === ' ' || text[at] === '\t'; at++) {
    columns += text[at] === ' ' ? 1 : TAB_COLUMNS - (columns % TAB_COLUMNS);
  }
  return columns;
}

export class CodeNesting<T> {
  /** The lines that the next one may belong to, outermost first. */
  private readonly open: { item: T; indent: number }[] = [];
  /** What ends the block comment or docstring that is open. */
  private commentEnd: string | undefined;
  /** The first of the lines that are joined by backslashes. */
  private continuationStart: T | undefined;
  /** Set after a line that ends something at the top level. */
  private followsTopLevelEnd = false;
  /** Set after a line of a comment. The comment's further lines have the same parent. */
  private comment: { parent: T | undefined } | undefined;

  get isInComment(): boolean {
    return this.commentEnd !== undefined;
  }

  /** Takes the next line that is not blank. `item` is what later lines get as their parent if they belong to this one. */
  add(item: T, text: string, followsBlank: boolean): LinePosition<T> {
    const { open, isInComment: wasInComment } = this;
    const code = text.trim();
    const indent = indentOf(text);
    const isComment = this.trackComments(code, indent);
    const isCloser = !isComment && (code === '{' || CLOSER.test(code));
    const continuationStart = indent > 0 ? this.continuationStart : undefined;
    this.continuationStart = !isComment && code.endsWith('\\') ? (continuationStart ?? item) : undefined;
    // The indentation of these lines means nothing, so they belong to the line above.
    const ignoresIndent =
      (wasInComment && isComment) || ACCESS_LABEL.test(code) || (indent === 0 && (isComment || OUTDENTED.test(code)));
    const startsComment = isComment && (followsBlank || this.followsTopLevelEnd) && !wasInComment;
    this.followsTopLevelEnd = !isComment && indent === 0 && (code.endsWith(';') || code === '}');
    const outer = open.findLastIndex((above) => above.indent < indent + (isCloser ? 1 : 0));
    const continuesComment = isComment && ignoresIndent && !startsComment && this.comment;
    const parent = continuesComment
      ? continuesComment.parent
      : (continuationStart ?? open[ignoresIndent && !startsComment ? open.length - 1 : outer]?.item);
    this.comment = isComment ? { parent } : undefined;
    // A macro starts at the margin too, but the lines after it still belong to the lines above it.
    if (!isComment && !ignoresIndent && !isCloser && !continuationStart && !DIRECTIVE.test(code)) {
      open.length = Math.min(outer + 1, MAX_DEPTH - 1);
      open.push({ item, indent });
    }
    return { parent, isComment, closesTopLevel: isCloser && indent === 0 };
  }

  /**
   * Whether a line is a comment or a docstring. A comment of several lines is tracked only if it opens at the start of
   * a line.
   */
  private trackComments(code: string, indent: number): boolean {
    const end = this.commentEnd;
    if (end !== undefined && !(indent === 0 && /[:{]$/.test(code) && declaredIn(code))) {
      if (code.includes(end)) this.commentEnd = undefined;
      return true;
    }
    const [, opener] = /^(?:[\w.]{1,80} = )?[bfr]?("""|'''|\/\*)/.exec(code) ?? [];
    const closer = opener === '/*' ? '*/' : opener;
    this.commentEnd = opener && !code.includes(closer!, code.indexOf(opener) + opener.length) ? closer : undefined;
    return COMMENT.test(code) && !/^# {1,8}(?:define|include) /.test(code);
  }
}
