import type { Line } from '../../../input/line.js';
import { detach } from '../../../input/text.js';
import { severityOfState } from '../../../signals/failure.js';
import { lineWidthFor } from '../../answer.js';
import { FileReader } from '../file.js';
import type { TextPassage } from '../passage.js';
import { indentOf } from './nesting.js';
import { type CodeLine, CodeClassifier } from './outline.js';
import { CLOSER, isDefinition } from './syntax.js';

/** A passage ends at a blank line once it has `min` characters, between statements at `usual`, and anywhere at `max`. */
const PASSAGE_CHARS = { min: 160, usual: 500, max: 1000 };
/** A status field. Tools also dump their state as YAML, and there a failed status matters most. */
const STATE = /^\s{0,80}(?:- )?(?:phase|status|state|reason|result): (\S{1,60}[^\s,;])$/;
/** A gap this short is shown, since an agent that edits the code would have to fetch it. */
const MAX_FILLED_GAP_LINES = 2;
const CONFLICT = /^(?:<{7}|>{7}) /;
/** What follows a name when all that defines it is on later lines. */
const OPENS_ONLY = /^(?: ?\()?$/;
const PRIVATE = /^(?:_[^_]|#)/;

/** Reads code in any language. The name of every definition ranks first, then signatures and whole bodies. */
export class SourceReader extends FileReader {
  private readonly classifier = new CodeClassifier();
  /** Whether the open passage has only comments and decorators so far, which go with what follows them. */
  private isPreface = false;
  /** The last definition, until a line with a word follows it. That line may be its docstring. */
  private awaitingDocstring: CodeLine | undefined;
  /** The smallest indentation among the open passage's statements. */
  private minIndent = Infinity;
  private followsComment = false;
  private isFirstLine = true;

  protected get isInQuotedText(): boolean {
    // While skimming, the end of a comment may be among the skipped lines.
    return this.classifier.isInComment && !this.store.isFull;
  }

  protected lineLayoutFor(budget: number): { width: number; fillsUpTo: number } {
    return { width: lineWidthFor(budget), fillsUpTo: MAX_FILLED_GAP_LINES };
  }

  protected depthOf(text: string): number {
    return indentOf(text);
  }

  protected isImportant(text: string, depth: number): boolean {
    return depth === 0 && (CONFLICT.test(text) || (this.store.hasRoomForNames && isDefinition(text)));
  }

  protected takeText(line: Line, text: string): void {
    const { store } = this;
    const code = this.classifier.read(line, text, this.blanks.length > 0);
    const isPreface = code.role === 'comment' || code.role === 'decorator';
    if (store.open && this.endsBefore(store.open, code, text)) store.endPassage();
    this.isPreface = isPreface && (this.isPreface || !store.open);
    // A signature is indented less than the statements of its body, so it does not count.
    if (!store.open || this.isPreface) this.minIndent = Infinity;
    if (!isPreface && !code.defines) this.minIndent = Math.min(this.minIndent, indentOf(text));
    this.followsComment = isPreface;
    const passage = this.append(line, code.owner);
    passage.group = code.group;
    if (code.role === 'import') passage.features.imports = 1;
    if (CONFLICT.test(text)) passage.features.verdict = 1;
    this.offerAsHead(code, text);
  }

  private endsBefore(open: TextPassage, code: CodeLine, text: string): boolean {
    if (open.chars >= PASSAGE_CHARS.max) return true;
    const followsBlank = this.blanks.length > 0;
    if (this.isPreface && !open.group && !followsBlank) return false;
    if (code.group !== open.group) return true;
    if (code.role === 'comment' && !code.isInner && followsBlank) return true;
    if (followsBlank) return open.chars >= PASSAGE_CHARS.min;
    const startsStatement = indentOf(text) <= this.minIndent && !CLOSER.test(text.trimStart());
    return open.chars >= PASSAGE_CHARS.usual && startsStatement && !this.followsComment;
  }

  /** Offers a line that is worth showing without its passage. */
  private offerAsHead(code: CodeLine, text: string): void {
    const { store, awaitingDocstring } = this;
    const { defines, scope, role } = code;
    const hasWords = role !== 'comment' || /\w/.test(text);
    if (defines && (scope === 'top' || (scope === 'members' && defines.category !== 'value'))) {
      code.name = detach(defines.name);
      code.hits = this.hints.terms?.find(code.name);
      const depth = Number(scope === 'members') + Number(PRIVATE.test(code.name));
      // The list of names says as much as such a line, and needs no gap after it.
      const signature = Number(!OPENS_ONLY.test(text.slice(text.lastIndexOf(code.name) + code.name.length)));
      store.addHead(code, { signature, depth, definesValue: Number(defines.category === 'value') });
    } else if (this.isFirstLine) store.addHead(code, { header: 1 });
    else if (role === 'comment' && hasWords && awaitingDocstring && code.owner === awaitingDocstring)
      store.addHead(code, { lead: 1 });
    else if (role === 'other' && severityOfState(STATE.exec(text)?.[1] ?? '').level)
      store.addHead(code, { verdict: 1 });
    // A docstring's quotes may stand on a line of their own.
    if (hasWords && role !== 'parameters') this.awaitingDocstring = defines && code;
    this.isFirstLine = false;
  }
}
