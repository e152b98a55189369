// Finds the definitions in a whole file, each with its range of lines.
import { Line } from '../../../input/line.js';
import { anyOf } from '../../../signals/patterns.js';
import { CodeClassifier, type CodeLine } from './outline.js';
import { COMMENT } from './syntax.js';

/** A definition and its lines, which are indexes from 0. */
export interface DefinitionSpan {
  name: string;
  /** Whether it is a class or a namespace, whose members make sense without the rest of it. */
  hasMembers: boolean;
  isValue: boolean;
  /** The first of the comments and decorators above it, or else `first`. */
  preface: number;
  first: number;
  last: number;
  inner: DefinitionSpan[];
}

/** A quote that is not closed within this many lines is taken to open no string. */
const MAX_STRING_LINES = 1000;
const MAX_SCANNED_CHARS = 2000;
/** A whole string or a comment on one line, or else what opens a string of several lines. */
const STRING_TOKEN = anyOf(
  'g',
  /""".*?"""|'''.*?'''|("""|''')/,
  /<<[-~]?["']?([A-Z_]{2,40})\b/,
  /\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`|(`)/,
  /(?:\/\/|# ).*/,
  // A regular expression, which may hold any quote.
  /(?<=^|[\s!(,=[])\/(?! )(?:\[(?:[^\\\]]|\\.)*\]|[^/[\\]|\\.)+\//,
);
/** Lines at the margin that go on with the definition above: a label in C, and Rust's `where`. */
const CONTINUATION = /^(?:where|(?!else|try|except|finally)\w{1,60}:)$/;

/** The last line of the statement at `index`, which is a later one if a string of several lines opens in it. */
function endOfStrings(lines: string[], index: number): number {
  let rest = lines[index]!;
  if (COMMENT.test(rest.trim()) && !/^\s*r?["']/.test(rest)) return index;
  for (;;) {
    const opener = [...rest.slice(0, MAX_SCANNED_CHARS).matchAll(STRING_TOKEN)]
      .map(([, triple, heredoc, backtick]) => triple ?? heredoc ?? backtick)
      .find(Boolean);
    if (!opener) return index;
    const isHeredoc = /\w/.test(opener);
    const closes = (line: string): boolean =>
      isHeredoc ? line.trimStart().startsWith(opener) : line.replace(/\\./g, '').includes(opener);
    const distance = lines.slice(index + 1, index + MAX_STRING_LINES).findIndex(closes);
    if (distance < 0) return index;
    index += distance + 1;
    const closing = lines[index]!.replace(/\\./g, '');
    rest = closing.slice(closing.indexOf(opener) + opener.length);
  }
}

/** The outermost definitions, in the file's order. `lines` have no gutter. */
export function findDefinitions(lines: string[]): DefinitionSpan[] {
  const classifier = new CodeClassifier();
  const outermost: DefinitionSpan[] = [];
  /** For each line that may own others: the definitions that it starts or lies in, outermost first. */
  const enclosing = new WeakMap<CodeLine, DefinitionSpan[]>();
  let preface: number | undefined;
  for (let index = 0; index < lines.length; index++) {
    const text = lines[index]!;
    if (text.trim() === '') preface = undefined;
    if (text.trim() === '' || CONTINUATION.test(text)) continue;
    const first = index;
    const stringsEnd = classifier.isInComment ? index : endOfStrings(lines, index);
    // A backslash inside a string joins no lines of code.
    const statement = stringsEnd > index ? text.replace(/\\$/, '') : text;
    const line = new Line(index + 1, statement, false, false, 0, 0, 0);
    const code = classifier.read(line, statement, lines[index - 1]?.trim() === '');
    if (!classifier.isInComment) index = stringsEnd;
    const spans = [...((code.owner && enclosing.get(code.owner)) ?? [])];
    const { defines, role, scope } = code;
    const isValue = defines?.category === 'value';
    // The name after the closing brace of a C struct starts nothing.
    if (defines && !text.startsWith('}') && (!isValue || scope === 'top')) {
      const hasMembers = defines.category === 'type' || defines.category === 'namespace';
      const span = {
        name: defines.name,
        hasMembers,
        isValue,
        preface: preface ?? first,
        first,
        last: first,
        inner: [],
      };
      (spans.at(-1)?.inner ?? outermost).push(span);
      const previous = (spans.at(-1)?.inner ?? outermost).at(-2);
      span.preface = Math.max(span.preface, (previous?.last ?? -1) + 1, (spans.at(-1)?.first ?? -1) + 1);
      spans.push(span);
    }
    // A comment or a directive at the margin belongs to a definition only if more of its code follows.
    const isMarginNote = /^(?:\S| \*)/.test(text) && (role === 'comment' || text.startsWith('#')) && !defines;
    if (!isMarginNote) for (const span of spans) span.last = index;
    enclosing.set(code, spans);
    const isPreface =
      role === 'comment' || role === 'decorator' || (preface !== undefined && code.owner?.role === 'decorator');
    preface = isPreface ? (preface ?? first) : undefined;
  }
  return outermost;
}
