import type { Line } from '../../../input/line.js';
import { detach } from '../../../input/text.js';
import { severityOfState } from '../../../signals/failure.js';
import { lineWidthFor } from '../../answer.js';
import { FileReader } from '../file.js';
import type { Passage } from '../passage.js';
import { indentOf } from './nesting.js';
import { type Code, Outline } from './outline.js';
import { CLOSER, isDefinition } from './syntax.js';

/** A passage ends at a blank line once it has the first of these sizes, and between statements at the second. */
const PASSAGE_CHARS = { least: 160, usual: 500, most: 1000 };
/** YAML is also how tools dump the state of things, and there a failure is what matters. */
const STATE = /^\s{0,80}(?:- )?(?:phase|status|state|reason|result): (\S{1,60}[^\s,;])$/;
const CONFLICT = /^(?:<{7}|>{7}) /;
const PRIVATE = /^(?:_[^_]|#)/;

/** Code in any language: every definition's name, and then signatures and whole bodies. */
export class SourceReader extends FileReader {
  private readonly outline = new Outline();
  /** Whether the open passage has only comments and decorators so far, which go with what follows them. */
  private isPreface = false;
  /** A definition that no line with a word has followed yet. */
  private undescribed: Code | undefined;
  /** Of the open passage's statements. */
  private leastIndent = Infinity;
  private followsComment = false;
  private isFirst = true;

  protected get isQuoting(): boolean {
    // The end of a comment may be among the lines that are passed over.
    return this.outline.isInComment && !this.held.isFull;
  }

  protected styleIn(room: number): { width: number; fillsUpTo: number } {
    return { width: lineWidthFor(room), fillsUpTo: 2 };
  }

  protected depthOf(text: string): number {
    return indentOf(text);
  }

  protected matters(text: string, depth: number): boolean {
    return depth === 0 && (CONFLICT.test(text) || (this.held.takesNames && isDefinition(text)));
  }

  protected takeText(line: Line, text: string): void {
    const { held } = this;
    const code = this.outline.read(line, text, this.blanks.length > 0);
    const isPreface = code.role === 'comment' || code.role === 'decorator';
    if (held.open && this.endsBefore(held.open, code, text)) held.endPassage();
    this.isPreface = isPreface && (this.isPreface || !held.open);
    // A signature stands left of the statements of its body.
    if (!held.open || this.isPreface) this.leastIndent = Infinity;
    if (!isPreface && !code.defines) this.leastIndent = Math.min(this.leastIndent, indentOf(text));
    this.followsComment = isPreface;
    const passage = this.append(line, code.owner);
    passage.whole = code.whole;
    if (code.role === 'import') passage.features.imports = 1;
    if (CONFLICT.test(text)) passage.features.verdict = 1;
    this.offerAlone(code, text);
  }

  private endsBefore(open: Passage, code: Code, text: string): boolean {
    if (open.chars >= PASSAGE_CHARS.most) return true;
    const followsBlank = this.blanks.length > 0;
    if (this.isPreface && !open.whole && !followsBlank) return false;
    if (code.whole !== open.whole) return true;
    if (code.role === 'comment' && !code.isInner && followsBlank) return true;
    if (followsBlank) return open.chars >= PASSAGE_CHARS.least;
    const startsStatement = indentOf(text) <= this.leastIndent && !CLOSER.test(text.trimStart());
    return open.chars >= PASSAGE_CHARS.usual && startsStatement && !this.followsComment;
  }

  /** The lines that are worth showing without their passage. */
  private offerAlone(code: Code, text: string): void {
    const { held, undescribed } = this;
    const { defines, place, role } = code;
    const hasWords = role !== 'comment' || /\w/.test(text);
    if (defines && (place === 'top' || (place === 'members' && defines.sort !== 'value'))) {
      code.name = detach(defines.name);
      const depth =
        Number(place === 'members') + 2 * Number(defines.sort === 'value') + Number(PRIVATE.test(code.name));
      held.addHead(code, { signature: 1, depth });
    } else if (this.isFirst) held.addHead(code, { header: 1 });
    else if (role === 'comment' && hasWords && undescribed && code.owner === undescribed)
      held.addHead(code, { lead: 1 });
    else if (role === 'other' && severityOfState(STATE.exec(text)?.[1] ?? '').level) held.addHead(code, { verdict: 1 });
    // A docstring's quotes may stand on a line of their own.
    if (hasWords && role !== 'parameters') this.undescribed = defines && code;
    this.isFirst = false;
  }
}
