// Compiles the regular expressions that users give in settings.
/** `\p{L}` and `\u{1F600}` mean something only under the `u` flag, which refuses harmless escapes such as `\-`. */
const NEEDS_UNICODE = /\\[pPu]\{/;
const ESCAPE = /\\./gs;
/** The characters that may follow a backslash under the `u` flag. */
const ESCAPABLE = /[\w$()*+./?[\\\]^{|}]/;
/** JavaScript would read `[[:digit:]]` as one of the characters `[:digt`, and then `]`. */
const POSIX_CLASS = /\[:(?:alnum|alpha|blank|cntrl|digit|graph|lower|print|punct|space|upper|word|xdigit):\]/;

/** Rewrites the escapes that the `u` flag would reject as `\uXXXX`. */
function withPlainEscapes(source: string): string {
  return source.replace(ESCAPE, (escape) =>
    ESCAPABLE.test(escape[1]!) ? escape : `\\u${escape.charCodeAt(1).toString(16).padStart(4, '0')}`,
  );
}

/** Compiles a user's pattern, without the stateful flags `g` and `y`. Throws if the pattern is invalid. */
export function compilePattern(pattern: string | RegExp): RegExp {
  if (pattern instanceof RegExp) {
    return pattern.global || pattern.sticky ? new RegExp(pattern, pattern.flags.replace(/[gy]/g, '')) : pattern;
  }
  const posixClass = POSIX_CLASS.exec(pattern.replace(ESCAPE, '.'));
  if (posixClass) throw new SyntaxError(`${posixClass[0]} is a POSIX class`);
  return NEEDS_UNICODE.test(pattern.replaceAll('\\\\', ''))
    ? new RegExp(withPlainEscapes(pattern), 'u')
    : new RegExp(pattern);
}
