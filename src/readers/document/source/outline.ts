// What each line of code is: a comment, an import, a definition or a line of a body.
import type { Line } from '../../../input/line.js';
import type { Head, Whole } from '../passage.js';
import { Nesting } from './nesting.js';
import {
  createdIn,
  declaredIn,
  DECORATOR,
  definedIn,
  type Definition,
  IMPORT,
  INLINE_DECORATORS,
  SQL_STATEMENT,
} from './syntax.js';

type Place = 'top' | 'members' | 'imports' | 'body';

const HOLDS = { namespace: 'top', type: 'members', function: 'body', value: 'body' } as const;
/** What a condition or a wrapper at the top of a file holds is still outside any function. */
const WRAPPER = /^(?:if\b|else\b|try\b|except\b|extern |[!(;]{1,2}function\b)/;
const MAX_PARAMETER_LINES = 12;

export interface Code extends Head {
  owner: Code | undefined;
  role: 'comment' | 'decorator' | 'import' | 'definition' | 'parameters' | 'other';
  /** Where it stands, and where the lines under it do. */
  place: Place;
  holds: Place;
  /** Whether it is a function or a value, or lies in one. */
  isInner: boolean;
  /** The outermost function that it starts or lies in. */
  whole: Whole | undefined;
  defines: Definition | undefined;
}

const opensMore = (code: string): number => code.split('(').length - code.split(')').length;

export class Outline {
  private readonly nesting = new Nesting<Code>();
  private previous = '';
  private parameters = { depth: 0, lines: 0 };
  /** Set if a statement of SQL comes before any other definition. Only `CREATE` then defines. */
  private isSql = false;
  private hasOtherCode = false;

  get isInComment(): boolean {
    return this.nesting.isInComment;
  }

  /** Takes the next line that is not blank. */
  read(line: Line, text: string, followsBlank: boolean): Code {
    const code: Code = {
      lines: [line],
      owner: undefined,
      role: 'other',
      place: 'top',
      holds: 'body',
      isInner: false,
      whole: undefined,
      defines: undefined,
    };
    const { parent, isComment, endsTop } = this.nesting.place(code, text, followsBlank);
    if (parent) {
      // In a function only definitions own lines. Elsewhere, as in data, every enclosing line does.
      code.owner = parent.whole && !parent.defines ? parent.owner : parent;
      code.place = endsTop ? 'top' : parent.holds;
      code.isInner = parent.isInner;
      code.whole = parent.whole;
    }
    const words = isComment ? '' : text.trim();
    code.role = isComment ? 'comment' : this.roleOf(code, words.replace(INLINE_DECORATORS, ''));
    this.previous = words;
    return code;
  }

  private definitionIn(words: string, place: Place): Definition | undefined {
    this.isSql ||= !this.hasOtherCode && SQL_STATEMENT.test(words);
    if (this.isSql) return createdIn(words);
    const definition = place === 'body' ? declaredIn(words) : definedIn(words, this.previous);
    this.hasOtherCode ||= definition !== undefined;
    return definition;
  }

  private roleOf(code: Code, words: string): Code['role'] {
    const { parameters } = this;
    const { place } = code;
    if (parameters.depth > 0 && parameters.lines++ < MAX_PARAMETER_LINES) {
      parameters.depth += opensMore(words);
      return 'parameters';
    }
    if (place === 'imports' || (place === 'top' && IMPORT.test(words))) {
      this.hasOtherCode = true;
      code.holds = 'imports';
      return 'import';
    }
    if (place !== 'body' && DECORATOR.test(words) && !words.startsWith('@interface')) {
      code.holds = place;
      return 'decorator';
    }
    const definition = this.definitionIn(words, place);
    if (!definition && place === 'top' && WRAPPER.test(words)) code.holds = 'members';
    if (!definition || (place === 'body' && definition.sort === 'value')) return 'other';
    // What a keyword defines under a line that is not understood, such as a wrapper's call, is no inner function.
    if (place === 'body' && !code.isInner) code.place = 'members';
    const { name, sort } = (code.defines = definition);
    code.holds = HOLDS[sort];
    code.isInner ||= code.holds === 'body';
    if (sort === 'function') code.whole ??= { chars: 0, name };
    if (sort !== 'value' && !words.endsWith('{')) this.parameters = { depth: opensMore(words), lines: 0 };
    return 'definition';
  }
}
