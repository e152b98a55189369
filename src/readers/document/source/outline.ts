// Classifies each line of code as a comment, an import, a definition or a line of a body.
import type { Line } from '../../../input/line.js';
import type { Head, PassageGroup } from '../passage.js';
import { CodeNesting } from './nesting.js';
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

type CodeScope = 'top' | 'members' | 'imports' | 'body';

const INNER_SCOPES = { namespace: 'top', type: 'members', function: 'body', value: 'body' } as const;
/** A condition or a wrapper at the top level. The code inside it is still outside any function. */
const WRAPPER = /^(?:if\b|else\b|try\b|except\b|extern |[!(;]{1,2}function\b)/;
const MAX_PARAMETER_LINES = 12;

export interface CodeLine extends Head {
  owner: CodeLine | undefined;
  role: 'comment' | 'decorator' | 'import' | 'definition' | 'parameters' | 'other';
  /** The scope of this line, and of the lines under it. */
  scope: CodeScope;
  innerScope: CodeScope;
  /** Whether the line defines a function or a value, or lies inside one. */
  isInner: boolean;
  /** The outermost function that the line starts or lies in. */
  group: PassageGroup | undefined;
  defines: Definition | undefined;
}

const parenthesisBalance = (code: string): number => code.split('(').length - code.split(')').length;

export class CodeClassifier {
  private readonly nesting = new CodeNesting<CodeLine>();
  private previous = '';
  private parameters = { depth: 0, lines: 0 };
  /** Set if a statement of SQL comes before any other definition. Only `CREATE` then defines. */
  private isSql = false;
  private hasOtherCode = false;

  get isInComment(): boolean {
    return this.nesting.isInComment;
  }

  /** Takes the next line that is not blank. */
  read(line: Line, text: string, followsBlank: boolean): CodeLine {
    const code: CodeLine = {
      lines: [line],
      owner: undefined,
      role: 'other',
      scope: 'top',
      innerScope: 'body',
      isInner: false,
      group: undefined,
      defines: undefined,
    };
    const { parent, isComment, closesTopLevel } = this.nesting.add(code, text, followsBlank);
    if (parent) {
      // In a function only definitions own lines. Elsewhere, as in data, every enclosing line does.
      code.owner = parent.group && !parent.defines ? parent.owner : parent;
      code.scope = closesTopLevel ? 'top' : parent.innerScope;
      code.isInner = parent.isInner;
      code.group = parent.group;
    }
    const statement = isComment ? '' : text.trim();
    code.role = isComment ? 'comment' : this.roleOf(code, statement.replace(INLINE_DECORATORS, ''));
    this.previous = statement;
    return code;
  }

  private definitionIn(statement: string, scope: CodeScope): Definition | undefined {
    this.isSql ||= !this.hasOtherCode && SQL_STATEMENT.test(statement);
    if (this.isSql) return createdIn(statement);
    const definition = scope === 'body' ? declaredIn(statement) : definedIn(statement, this.previous);
    this.hasOtherCode ||= definition !== undefined;
    return definition;
  }

  private roleOf(code: CodeLine, statement: string): CodeLine['role'] {
    const { parameters } = this;
    const { scope } = code;
    if (parameters.depth > 0 && parameters.lines < MAX_PARAMETER_LINES) {
      parameters.lines++;
      parameters.depth += parenthesisBalance(statement);
      return 'parameters';
    }
    if (scope === 'imports' || (scope === 'top' && IMPORT.test(statement))) {
      this.hasOtherCode = true;
      code.innerScope = 'imports';
      return 'import';
    }
    if (scope !== 'body' && DECORATOR.test(statement) && !statement.startsWith('@interface')) {
      code.innerScope = scope;
      return 'decorator';
    }
    const definition = this.definitionIn(statement, scope);
    if (!definition && scope === 'top' && WRAPPER.test(statement)) code.innerScope = 'members';
    if (!definition || (scope === 'body' && definition.category === 'value')) return 'other';
    // A definition under a line that is not understood, such as a wrapper's call, is a member and not an inner
    // function.
    if (scope === 'body' && !code.isInner) code.scope = 'members';
    code.defines = definition;
    const { name, category } = definition;
    code.innerScope = INNER_SCOPES[category];
    code.isInner ||= code.innerScope === 'body';
    if (category === 'function') code.group ??= { chars: 0, name };
    if (category !== 'value' && !statement.endsWith('{'))
      this.parameters = { depth: parenthesisBalance(statement), lines: 0 };
    return 'definition';
  }
}
