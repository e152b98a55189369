// Wraps stream-json's tokenizer, and repairs the commonest errors in JSON.
import type { Token } from 'stream-json/core/parser.js';
import { load } from '../packages/load.js';

export type { Token };

/** Keys and numbers are held whole, so they need a limit. Past it, and past this depth, the input goes on as text. */
const MAX_LEXEME_CHARS = 64 << 10;
const MAX_PARSED_DEPTH = 100_000;

/** Strings come in pieces, so that one of any length takes no memory. Numbers stay text. */
const OPTIONS = {
  packStrings: false,
  streamKeys: false,
  streamNumbers: false,
  jsonStreaming: true,
  maxDepth: MAX_PARSED_DEPTH,
  maxPackedLength: MAX_LEXEME_CHARS,
};

/**
 * Returns the tokens of the next text in a series of JSON values. After bad syntax it returns undefined, and is
 * unusable.
 */
export type Tokenizer = (text: string) => Token[] | undefined;

export function tokenizer(): Tokenizer {
  const parse = load('stream-json/core/parser.js').jsonParser(OPTIONS);
  return (text) => {
    try {
      const result = parse(text);
      return typeof result === 'symbol' ? [] : result.values;
    } catch {
      return undefined;
    }
  };
}

/** The token for a piece that lies wholly inside a string. The tokenizer would make one for each escape in it. */
export function middleOfString(piece: string): Token[] | undefined {
  try {
    return [{ name: 'stringChunk', value: JSON.parse(`"${piece}"`) as string }];
  } catch {
    return undefined;
  }
}

const DEPTH_CHANGES: Partial<Record<Token['name'], number>> = {
  startObject: 1,
  startArray: 1,
  endObject: -1,
  endArray: -1,
};

export const depthChange = ({ name }: Token): number => DEPTH_CHANGES[name] ?? 0;

/**
 * `NaN` and `Infinity`, as Python and JavaScript write them, and a trailing comma. Escapes and quotes match too, to
 * track strings.
 */
const REPAIRABLE = /-?Infinity|NaN|,(?=\s{0,200}[\]}])|\\.|"/g;

export const TRAILING_COMMA = 'a trailing comma';

/** A text that has been repaired, with the offset and the name of its first error. */
export interface RepairedJson {
  text: string;
  at: number;
  syntaxError: string;
}

/** Removes trailing commas, and quotes `NaN` and `Infinity`. Undefined if there is nothing to repair. */
export function repairJson(text: string, startsInString: boolean): RepairedJson | undefined {
  let inString = startsInString;
  let first: Omit<RepairedJson, 'text'> | undefined;
  const result = text.replace(REPAIRABLE, (found, at: number) => {
    if (found === '"') inString = !inString;
    if (inString || found === '"' || found.startsWith('\\')) return found;
    // The error is at the closing bracket, and not at the comma.
    first ??=
      found === ','
        ? { at: at + text.slice(at).search(/[\]}]/), syntaxError: TRAILING_COMMA }
        : { at, syntaxError: found };
    return found === ',' ? '' : `"${found}"`;
  });
  return first && { text: result, ...first };
}

export const invalidAt = (line: number, column: number, syntaxError?: string): string =>
  `JSON invalid at line ${line} column ${column}${syntaxError ? ` (${syntaxError})` : ''}`;

/** The index of the token that closes the first object or array, or -1. */
function endOfFirstValue(tokens: Token[]): number {
  let depth = 0;
  for (let at = 0; at < tokens.length; at++) {
    depth += depthChange(tokens[at]!);
    if (depth === 0) return at;
  }
  return -1;
}

/** Reads texts that may each be one JSON object or array, such as the lines of JSON Lines. */
export class RecordTokenizer {
  /** Set if the last record had to be repaired. */
  repaired: RepairedJson | undefined;
  private tokenize = tokenizer();

  /** The text's tokens, if it is exactly one record. */
  read(text: string, mayRepair = true): Token[] | undefined {
    if (!/^\s{0,8}(?:\{\s{0,8}["}]|\[)/.test(text) || !/[}\]]/.test(text.trimEnd().slice(-1))) return undefined;
    if (mayRepair) this.repaired = undefined;
    const tokens = this.tokenize(text);
    const end = tokens ? endOfFirstValue(tokens) : -1;
    // Padding makes the tokenizer emit or reject any short text that follows the record.
    if (end >= 0 && end === tokens!.length - 1 && this.tokenize(PADDING)?.length === 0) return tokens;
    this.tokenize = tokenizer();
    this.repaired = mayRepair ? repairJson(text, false) : undefined;
    return this.repaired && this.read(this.repaired.text, false);
  }
}

/** More than the tokenizer looks ahead. A line feed is also an error inside a string. */
export const PADDING = '\n'.repeat(18);
