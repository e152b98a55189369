// Parses lines of YAML, TOML, INI, lock files and key-value blocks. In all of them a line is a key and a value.
import { Char, codeAt, isQuote } from '../../../input/codes.js';
import { type TreeEntry, EntryType, type Syntax } from './entry.js';

const MAX_KEY_CHARS = 120;
const MAX_KEY_COLONS = 4;
/** Between YAML's documents, and between the records of SQL shells. */
const DIVIDER = /^(?:---(?: |$)|-\[ RECORD |\*{3,40} \d{1,9}\. row )/;
const NUMBERED_HEADING = /^[a-z-]{0,12}\d[\w.-]{0,20}: (?:\S{1,200} {1,4}){2}\S/;
/** A counter that is zero, or too wide for its column, may be printed as hashes. */
const HASHES_AS_KEY = /^ {0,40}#{2,12}:/;
const SECTION = /^\[{1,2}[^[\]]{1,200}\]{1,2}\s{0,8}(?:[#;].*)?$/;

/** The offset of the separator after a key, or -1: a colon before a space, an equals sign, or a bar after a space. */
function findSeparator(text: string, from: number): number {
  const isQuoted = isQuote(codeAt(text, from));
  const start = isQuoted ? text.indexOf(text[from]!, from + 1) : from;
  for (
    let at = start + 1, colons = 0, end = Math.min(text.length, start + MAX_KEY_CHARS);
    start >= 0 && at < end;
    at++
  ) {
    const code = text.charCodeAt(at);
    // Many colons mean bytes in hex, and not a key.
    if (code === Char.Colon) colons++;
    if (colons > MAX_KEY_COLONS) break;
    if (code === Char.Equals || (code === Char.Colon && codeAt(text, at + 1) <= Char.Space)) return at;
    if (code === Char.Bar && text[at - 1] === ' ') return at;
  }
  return -1;
}

function addWords(entry: TreeEntry, from: number, to: number): void {
  for (let start = from, end; start < to; start = end) {
    end = entry.text.indexOf(' ', start + 1);
    if (end < 0) end = to;
    entry.addField(start, end);
  }
}

export const readKeyed: Syntax = (entry, text) => {
  let at = entry.reset(text);
  const first = codeAt(text, at);
  const isItem = first === Char.Minus && codeAt(text, at + 1) <= Char.Space;
  const isCloser = first === Char.CloseBrace || first === Char.CloseBracket || first === Char.CloseParenthesis;
  const mayDivide = at === 0 && !isItem && (first === Char.Minus || first === Char.Star);
  const isHashComment = first === Char.Hash && !HASHES_AS_KEY.test(text);
  if (isHashComment || first === Char.Semicolon || (first === Char.Slash && codeAt(text, at + 1) === Char.Slash))
    entry.type = EntryType.Comment;
  else if (isCloser && text.length <= at + 2) entry.type = EntryType.Closer;
  else if (first === Char.OpenBrace && text.length === at + 1) entry.type = EntryType.Item;
  else if (mayDivide && DIVIDER.test(text)) entry.type = EntryType.Divider;
  else if (first === Char.OpenBracket && SECTION.test(text.slice(at))) {
    entry.type = EntryType.Section;
    entry.keyEnd = text.indexOf(']');
  }
  if (entry.type !== EntryType.Member) return;
  if (isItem) {
    // A list may have the same indent as its key, and an item's further lines are children of its first line.
    entry.type = EntryType.Item;
    entry.indent++;
    entry.keyStart = entry.keyEnd = at = Math.min(at + 2, text.length);
  }
  const separator = findSeparator(text, at);
  // As in `2: eth0: mtu 1500 state UP`, where the words say more than the key.
  if (at === 0 && separator > 0 && NUMBERED_HEADING.test(text)) return addWords(entry, 0, text.length);
  if (separator >= 0) {
    entry.isKeyed = true;
    for (entry.keyEnd = separator; entry.keyEnd > 0 && text.charCodeAt(entry.keyEnd - 1) <= Char.Space;) entry.keyEnd--;
    return entry.addField(separator + 1, text.length);
  }
  const space = text.indexOf(' ', at);
  if (space < 0 || entry.type === EntryType.Item || !/^[a-z][\w./-]*$/i.test(text.slice(at, space)))
    return entry.addField(at, text.length);
  // As in `listen 80;` and `inet 10.0.0.1 scope global`.
  entry.keyEnd = space;
  const opensBlock = text.endsWith('{');
  if (opensBlock) entry.type = EntryType.Item;
  addWords(entry, space, text.length - Number(opensBlock));
};

/** SQL shells align a record's keys to the right, so that an indent means nothing. */
export const readFlat: Syntax = (entry, text) => {
  readKeyed(entry, text);
  if (entry.isKeyed) entry.indent = 0;
};
