import type { Line } from '../../input/line.js';
import { detach } from '../../input/text.js';
import { MARKER_CHARS } from '../../digest/measure.js';
import type { View } from '../reader.js';
import { FileReader } from '../text/file.js';
import type { Draft } from '../text/mixed.js';
import { type NamedQuote, namesOverview } from '../text/names.js';
import { focusWorth, type Quote, widthIn } from '../text/quotes.js';
import { formOf, Tally } from '../text/tally.js';
import { Nesting } from './nesting.js';
import { declaredIn, DECORATOR, definedIn, type Definition, IMPORT, INLINE_DECORATORS } from './syntax.js';

const WORTH = {
  top: { namespace: 100, type: 100, function: 100, value: 70 },
  member: { namespace: 50, type: 50, function: 45, value: 14 },
  innerFunction: 13,
  failedState: 110,
  firstLine: 50,
  import: 48,
  laterImport: 16,
  parameters: 18,
  decorator: 15,
  summary: 12,
  /** Divided by one more than the depth. */
  body: 11,
};
/** Imports after so many give way to the members of classes. */
const FIRST_IMPORTS = 12;
/** YAML is also how tools dump the state of things, and there a failure is what matters. */
const FAILED_STATE =
  /^(?:- )?(?:phase|status|state|reason|result): \W?\w{0,30}(?:Fail|Error|Killed|BackOff|Evicted)\w{0,30}\W?$/i;
const MAX_PARAMETER_LINES = 12;
/** What is left of a definition's worth if it is private, or if one of that name came before. */
const SHARE = { private: 0.85, repeat: 0.9 };

interface Code extends NamedQuote {
  depth: number;
  /** Where the lines under it stand. */
  holds: 'top' | 'members' | 'imports' | 'body';
  /** Whether it is a function or a value, or lies in one. */
  isInner: boolean;
}

const HOLDS = { namespace: 'top', type: 'members', function: 'body', value: 'body' } as const;
const opensMore = (code: string): number => code.split('(').length - code.split(')').length;

/** An outline of code in any language, by indentation: definitions first, and the deepest lines last. */
export class SourceReader extends FileReader<Code> {
  private readonly nesting = new Nesting<Code>();
  private previous = '';
  private last: Code | undefined;
  /** A definition that no line with a word has followed yet. */
  private undescribed: Code | null = null;
  private parameters = { depth: 0, lines: 0 };
  private readonly names = new Tally();
  private imports = 0;
  private named = 0;
  private readonly tags = new Tally();

  protected get isQuoting(): boolean {
    return this.nesting.isInComment;
  }

  protected takeText(line: Line, text: string, fillers: Line[] | undefined): void {
    const code = text.trim();
    const quote: Code = {
      line,
      score: 0,
      why: 'body',
      needs: undefined,
      fillers,
      depth: 0,
      holds: 'body',
      isInner: false,
    };
    const { parent, isComment, endsTop } = this.nesting.place(quote, text, fillers !== undefined);
    quote.needs = parent;
    quote.depth = parent && parent.holds !== 'top' ? parent.depth + 1 : 0;
    quote.isInner = parent?.isInner ?? false;
    // Markup repeats itself, and its hundredth row says less than something new further in.
    const repeats = code.startsWith('<') ? this.tags.add(formOf(code), line.number).count : 1;
    quote.score = WORTH.body / (1 + quote.depth + (isComment ? 1.5 : 0)) / repeats;
    if (!isComment)
      this.classify(quote, code.replace(INLINE_DECORATORS, ''), endsTop ? 'top' : (parent?.holds ?? 'top'));
    else if (parent === this.undescribed && /\w/.test(code)) raise(quote, WORTH.summary, 'summary');
    // A docstring's quotes may stand on a line of their own.
    if (!isComment || /\w/.test(code)) this.undescribed = quote.why === 'definition' ? quote : null;
    if (!isComment && FAILED_STATE.test(code)) raise(quote, WORTH.failedState, 'failed state');
    if (!this.last) raise(quote, WORTH.firstLine, 'first line');
    raise(quote, focusWorth(this.hints, code), 'focus');
    this.quotes.offer(quote);
    this.last = quote;
    this.previous = isComment ? '' : code;
  }

  protected draft(view: View): Draft {
    const width = widthIn(view.chars);
    const quotes = this.quotes.toArray().sort((a, b) => b.score - a.score);
    // Most lines have no chance, and trying each is slow. A short one may still stand in place of a marker.
    let left = view.chars;
    const contenders = new Set(quotes.filter(({ line }) => (left -= Math.min(line.text.length, width)) > -width));
    const offered = quotes.filter((quote) => contenders.has(quote) || quote.line.text.length <= MARKER_CHARS);
    const candidates = this.quotes.candidates(offered, width, (quote) => (contenders.has(quote) ? {} : { score: 0 }));
    return {
      ...this.draftOf(candidates, view),
      overview: namesOverview(quotes, this.named, this.numbering, view.chars),
    };
  }

  private classify(quote: Code, code: string, place: Code['holds']): void {
    const { parameters } = this;
    if (parameters.depth > 0 && parameters.lines++ < MAX_PARAMETER_LINES) {
      parameters.depth += opensMore(code);
      quote.needs = this.last;
      if (parameters.depth <= 0 || parameters.lines === MAX_PARAMETER_LINES)
        raise(quote, WORTH.parameters, 'signature');
      return;
    }
    if (place === 'imports' || (place === 'top' && IMPORT.test(code))) {
      quote.holds = 'imports';
      return raise(quote, this.imports++ < FIRST_IMPORTS ? WORTH.import : WORTH.laterImport, 'import');
    }
    if (place !== 'body' && DECORATOR.test(code) && !code.startsWith('@interface')) {
      quote.holds = place;
      return raise(quote, WORTH.decorator, 'decorator');
    }
    const definition = place === 'body' ? declaredIn(code) : definedIn(code, this.previous);
    // What a keyword defines under a line that is not understood, such as a wrapper's call, is no inner function.
    const isWrapped = place === 'body' && !quote.isInner && definition?.sort !== 'value';
    if (definition) this.define(quote, code, definition, isWrapped ? 'members' : place);
    // What a condition or a wrapper at the top of a file holds is still outside any function.
    else if (place === 'top' && /^(?:if\b|else\b|try\b|except\b|extern |[!(;]{1,2}function\b)/.test(code)) {
      quote.holds = 'members';
    }
  }

  private define(quote: Code, code: string, { name, sort }: Definition, place: 'top' | 'members' | 'body'): void {
    if (place === 'body' && sort === 'value') return;
    const worth = place === 'body' ? WORTH.innerFunction : WORTH[place === 'top' ? 'top' : 'member'][sort];
    const isRepeat = place !== 'body' && this.names.add(name, quote.line.number).count > 1;
    // Every class has its `__init__`.
    const isPrivate = (isRepeat ? /^[#_]/ : /^(?:_[^_]|#)/).test(name) || code.startsWith('private ');
    raise(quote, worth * (isPrivate ? SHARE.private : 1) * (isRepeat ? SHARE.repeat : 1), 'definition');
    quote.holds = HOLDS[sort];
    quote.isInner ||= quote.holds === 'body';
    if (sort !== 'value' && !code.endsWith('{')) this.parameters = { depth: opensMore(code), lines: 0 };
    if (place === 'body' || (place === 'members' && sort === 'value')) return;
    quote.name = detach(name);
    quote.isMember = place === 'members';
    this.named++;
  }
}

function raise(quote: Quote, score: number, why: string): void {
  if (score <= quote.score) return;
  quote.score = score;
  quote.why = why;
}
