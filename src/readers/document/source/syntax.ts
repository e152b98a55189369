// Recognises lines of code by patterns alone. Strings and brackets are not tracked across lines, so a mistake affects
// one line only.

export interface Definition {
  name: string;
  /** A `type` holds more definitions. So does a `namespace`, but its definitions count as top-level. */
  category: 'namespace' | 'type' | 'function' | 'value';
}

const anyOf = (list: string): string => `(?:${list.replaceAll(' ', '|')})`;

const MODIFIER = anyOf(
  'export default declare public private protected internal static final abstract sealed open override async unsafe ' +
    'extern(?:\\s"\\w{1,9}")? inline virtual partial readonly data case local suspend const typedef pub(?:\\([\\w\\s:]{1,40}\\))?',
);
const KEYWORDS = {
  namespace: 'namespace package module mod defmodule',
  type: 'class struct enum union interface @interface trait impl object protocol extension record message service',
  function: 'def defp defmacro function func fn fun sub proc macro_rules! type typealias',
  value: 'const let var val static my our',
};
const CATEGORIES = Object.keys(KEYWORDS) as Definition['category'][];
const NAME = '[A-Za-z_$\\xc0-\\uffff][\\w$\\xc0-\\uffff]{0,120}';
/** Modifiers, a keyword, Go's receiver or Rust's type parameters, a name, and what can follow a name in code. */
const KEYWORD_DEFINITION = new RegExp(
  `^(?:${MODIFIER} ){0,5}(?:${CATEGORIES.map((category) => `(${anyOf(KEYWORDS[category])})`).join('|')})` +
    `(?:<[^{]{1,120}?>)?(?: ?\\* ?| )(?:\\([^()]{1,120}\\) |mut )?([@%]?${NAME}(?:(?:[.\\\\]|::?)${NAME}){0,8}[!?]?)` +
    `(?=$|[(<[:;=,{]| {1,40}(?:[(<:={/#]|${anyOf('extends implements for where do struct interface func map')}\\b|[\\w.*[\\]]{1,60}(?:$| =)))`,
);
/** A namespace with a quoted name, with none, or with more after it. */
const NAMESPACE =
  /^(?:declare (?:module ["']([^"']{1,120})|(global) \{)|(?:inline )?(?:namespace (\w{1,120}) \w{1,80}\(|(namespace)(?: \{)?$))/;
const MACRO = /^# {0,8}define[\t ]{1,8}(\w{1,120})/;
const TYPEDEF = /^typedef [\w *]{1,200}(?:\(\w{0,40} ?\*(\w{1,120})\)|[ *](\w{1,120});)/;
const SQL_CREATE =
  /^create (?:or replace |unique )?(?:table|(?:materialized )?view|index|function|procedure|trigger|type|sequence) (?:concurrently )?(?:if not exists )?(?!on )([^\s(;]{1,120})/i;
/** A type and a name, or a name alone, before a parameter list. */
const C_LIKE = /^([\w$][\w$\t *&:<>,.?[\]]{0,160}?[\t *&])??([#~]?[A-Z_$][\w$:~]{0,120})(?:<[^()]{1,80}>)? ?\(/i;
const STATEMENT =
  /^(?:if|else|elif|elsif|unless|for|foreach|while|until|do|switch|case|match|catch|except|try|with|return|await|yield|throw|raise|new|delete|del|assert|print|echo|not|and|or|in|go|defer|using|import|from|var|const(?! [A-Z_a-z])|type)\b/;
const ASSIGNMENT =
  /^(?:[\w*]{1,40} {1,8}){0,5}\*{0,2}([A-Z_$][\w$.]{0,120})(?:\[[^\]]{0,60}\]){0,2}(?:: [^=]{1,120}?)? {0,40}[:?]?=(?!=)/i;
const FUNCTION_VALUE = /=>|\bfunction\b|= ?(?:async ?)?\($|= ?(?:class|lambda)\b/;
/** The name after a C struct, a section of a settings file, and a test. */
const OTHER_DEFINITIONS =
  /^(?:\} ?(\w{1,120});|\[{1,2}([\w ."-]{1,120})\]{1,2}$|(?:describe|it|test)\(["'`]([^"'`]{1,120}))/;

/** An SQL statement. It puts brackets after names that it only uses, which would otherwise look like definitions. */
export const SQL_STATEMENT =
  /^(?:SET|CREATE|BEGIN|PRAGMA|DROP|ALTER|INSERT|SELECT|COPY|USE)\b(?! ?=)|^(?:create (?:table|or|unique|index|view|schema|extension)|insert into|alter table|drop table) /;
export const IMPORT =
  /^(?:import\b|from \S{1,200} import\b|# ?include\b|(?:pub )?use [\w:\\]|using [\w.]{1,200};|require(?:_relative|_once)?\b|extern crate |export (?:\*|\{[^}]{0,200}\}) from |(?:const|let|var) [^=]{1,200}= require\()/;
export const COMMENT = /^(?:\/[/*]|\*(?:[\s*/]|$)|#(?![a-z[!])|--(?: |$)|;;|<!--|r?"""|r?''')/;
export const CLOSER = /^(?:[)\]}]|<\/|(?:end|fi|done|esac)\b(?!\(|\??:| =))/;
export const DECORATOR = /^(?:@[a-z]|#\[|template ?<)/i;
export const INLINE_DECORATORS = /^(?:@(?!interface)\w{1,40} ){1,4}\b/;
/** Lines that sit at the margin wherever they belong: directives, bare macros and the marks of a merge conflict. */
export const OUTDENTED =
  /^(?:# {0,8}(?:if|ifn?def|else|elif|endif|undef|pragma)\b|[A-Z_]{1,40}_[A-Z]{1,40}$|[<>]{7} |={7}$)/;

/** An access label in C++. It is indented less than the members after it, but is not their parent. */
export const ACCESS_LABEL = /^(?:public|private|protected):$/;

/** Enough of a line to tell what it defines. */
const DEFINITION_CHARS = 300;
/** Enough of a line's end to hold a return type and the brace after it. */
const SIGNATURE_END_CHARS = 200;

/** What a line defines with a keyword, as in `pub fn name`. `code` has no indentation. */
export function declaredIn(code: string): Definition | undefined {
  const alias = TYPEDEF.exec(code)?.findLast(Boolean);
  if (alias) return { name: alias, category: 'function' };
  const match = KEYWORD_DEFINITION.exec(code.slice(0, DEFINITION_CHARS));
  if (!match) {
    const namespace = NAMESPACE.exec(code)?.findLast(Boolean);
    if (namespace) return { name: namespace, category: 'namespace' };
    const name = MACRO.exec(code)?.[1];
    return name === undefined ? createdIn(code) : { name, category: 'value' };
  }
  const category = CATEGORIES.find((_, index) => match[index + 1])!;
  const name = match[CATEGORIES.length + 1]!;
  // In C, `static` starts a function as well, and `struct` its return type.
  if (/^(?:static|const|struct|enum) \w{1,60}[\t &*]{1,8}\w/.test(code) && !/^\w{1,6} \w{1,60} \w{1,60}: /.test(code))
    return undefined;
  if (/^(?:static|const) [\w *]{1,120}$/.test(code)) return undefined;
  return { name, category: category === 'value' && FUNCTION_VALUE.test(code) ? 'function' : category };
}

/** What a line of SQL creates. */
export function createdIn(code: string): Definition | undefined {
  const name = SQL_CREATE.exec(code)?.[1];
  return name === undefined ? undefined : { name, category: 'function' };
}

/** What a line defines with its type before its name, as in `static int name(void)`. */
export function signatureIn(code: string, previous = ''): Definition | undefined {
  const match = code.includes('(') && !STATEMENT.test(code) && C_LIKE.exec(code);
  if (!match) return undefined;
  const [, type, name = ''] = match;
  const followsType = /^[a-z_][\w *]{1,80}$/i.test(previous) && !CLOSER.test(previous);
  const opensBody = /\)(?::[^=]{1,160})? ?\{$/.test(code.slice(-SIGNATURE_END_CHARS));
  const isConstructor = /^(\w{1,80})::~?\1$/.test(name);
  return type || followsType || opensBody || isConstructor ? { name, category: 'function' } : undefined;
}

/** What a line defines when its surroundings are unknown, as in a search. A line that ends with `;` counts as a call. */
export function definitionWithoutContext(code: string): Definition | undefined {
  return declaredIn(code) ?? (code.endsWith(';') ? undefined : signatureIn(code));
}

/** Whether a line starts a function, a type or an exported value, when its surroundings are unknown. */
export function isDefinition(code: string): boolean {
  const found = definitionWithoutContext(code);
  return found !== undefined && (found.category !== 'value' || code.startsWith('export '));
}

/** What a line defines, given that it is outside any function. */
export function definedIn(code: string, previous: string): Definition | undefined {
  const found = declaredIn(code) ?? signatureIn(code, previous);
  if (found) return found;
  const other = OTHER_DEFINITIONS.exec(code)?.slice(1).find(Boolean);
  if (other) return { name: other, category: code.startsWith('describe') ? 'type' : 'function' };
  const name = STATEMENT.test(code) ? undefined : ASSIGNMENT.exec(code)?.[1];
  return name === undefined ? undefined : { name, category: FUNCTION_VALUE.test(code) ? 'function' : 'value' };
}
