// Which line each line of code belongs to, by indentation and comments alone.
import { ACCESS_LABEL, CLOSER, COMMENT, declaredIn, OUTDENTED } from './syntax.js';

/** Lines nested deeper than this count as being at this depth. */
const MAX_DEPTH = 32;
const TAB_COLUMNS = 8;

interface Place<T> {
  parent: T | undefined;
  isComment: boolean;
  /** Set on a bracket that closes at the margin, after which a name may follow, as in `} node_t;`. */
  endsTop: boolean;
}

/** In columns, since some code mixes tabs and spaces. */
export function indentOf(text: string): number {
  let columns = 0;
  for (let at = 0; text[at] === ' ' || text[at] === '\t'; at++) {
    columns += text[at] === ' ' ? 1 : TAB_COLUMNS - (columns % TAB_COLUMNS);
  }
  return columns;
}

export class Nesting<T> {
  /** The lines that the next one may belong to, outermost first. */
  private readonly open: { item: T; indent: number }[] = [];
  /** What ends the block comment or docstring that is open. */
  private commentEnd: string | undefined;
  /** The first line of those that backslashes join. */
  private joined: T | undefined;
  /** Set after a line that ends something at the top level. */
  private isAtRest = false;
  /** Set after a line of a comment, whose further lines belong where it does. */
  private comment: { parent: T | undefined } | undefined;

  get isInComment(): boolean {
    return this.commentEnd !== undefined;
  }

  /** Places the next line that is not blank. `item` stands for it as the parent of later ones. */
  place(item: T, text: string, followsBlank: boolean): Place<T> {
    const { open, isInComment: wasInComment } = this;
    const code = text.trim();
    const indent = indentOf(text);
    const isComment = this.followComments(code, indent);
    const isCloser = !isComment && (code === '{' || CLOSER.test(code));
    const joined = indent > 0 ? this.joined : undefined;
    this.joined = !isComment && code.endsWith('\\') ? (joined ?? item) : undefined;
    // The indentation of these says nothing, so they go with the line above.
    const isAside = wasInComment || ACCESS_LABEL.test(code) || (indent === 0 && (isComment || OUTDENTED.test(code)));
    const startsComment = isComment && (followsBlank || this.isAtRest) && !wasInComment;
    this.isAtRest = !isComment && indent === 0 && (code.endsWith(';') || code === '}');
    const outer = open.findLastIndex((above) => above.indent < indent + (isCloser ? 1 : 0));
    const goesOn = isComment && isAside && !startsComment && this.comment;
    const parent = goesOn ? goesOn.parent : (joined ?? open[isAside && !startsComment ? open.length - 1 : outer]?.item);
    this.comment = isComment ? { parent } : undefined;
    // A macro stands at the margin too, and what follows it still belongs to the lines above.
    if (!isComment && !isAside && !isCloser && !joined && !code.startsWith('#')) {
      open.length = Math.min(outer + 1, MAX_DEPTH - 1);
      open.push({ item, indent });
    }
    return { parent, isComment, endsTop: isCloser && indent === 0 };
  }

  /** Whether a line is a comment or a docstring. Only one that starts its line is followed over several. */
  private followComments(code: string, indent: number): boolean {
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
