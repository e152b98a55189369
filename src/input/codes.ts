// Character codes, for code that runs on every line or cell. Comparing `text[at]` costs several times as much.

export const enum Char {
  Space = 32,
  Quote = 34,
  Hash = 35,
  Apostrophe = 39,
  CloseParenthesis = 41,
  Star = 42,
  Comma = 44,
  Minus = 45,
  Slash = 47,
  Colon = 58,
  Semicolon = 59,
  Equals = 61,
  OpenBracket = 91,
  CloseBracket = 93,
  Bar = 124,
  OpenBrace = 123,
  CloseBrace = 125,
}

/**
 * The character code at `at`, or 0 past the end. One `charCodeAt` out of bounds makes V8 deoptimize that call for good.
 */
export const codeAt = (text: string, at: number): number => (at < text.length ? text.charCodeAt(at) : 0);

export const isQuote = (code: number): boolean => code === Char.Quote || code === Char.Apostrophe;
