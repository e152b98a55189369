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

/** Gives the tokens of the next piece of a series of JSON values. For bad syntax it gives nothing, and is spent. */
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

/** What Python and JavaScript write for numbers that JSON lacks, and a comma with nothing after it. */
const SLIP = /-?Infinity|NaN|,(?=\s{0,200}[\]}])|\\.|"/g;

export const TRAILING_COMMA = 'a trailing comma';

/** A text that has been made into JSON, with the offset and the name of its first slip. */
export interface RepairedJson {
  text: string;
  at: number;
  slip: string;
}

/** Mends a text's common slips, if it has any. Those numbers become strings. */
export function repairJson(text: string, startsInString: boolean): RepairedJson | undefined {
  let inString = startsInString;
  let first: Omit<RepairedJson, 'text'> | undefined;
  const result = text.replace(SLIP, (found, at: number) => {
    if (found === '"') inString = !inString;
    if (inString || found === '"' || found.startsWith('\\')) return found;
    // A comma is wrong only once its bracket has come.
    first ??= found === ',' ? { at: at + text.slice(at).search(/[\]}]/), slip: TRAILING_COMMA } : { at, slip: found };
    return found === ',' ? '' : `"${found}"`;
  });
  return first && { text: result, ...first };
}

export const invalidAt = (line: number, column: number, slip?: string): string =>
  `JSON invalid at line ${line} column ${column}${slip ? ` (${slip})` : ''}`;

/** Reads texts that may each be one JSON object or array, such as the lines of JSON Lines. */
export class RecordTokenizer {
  /** Set if the last record was whole only once it had been mended. */
  mended: RepairedJson | undefined;
  private tokenize = tokenizer();

  /** Its tokens, if the text is one whole record. */
  read(text: string, mayMend = true): Token[] | undefined {
    if (!/^\s{0,8}(?:\{\s{0,8}["}]|\[)/.test(text) || !/[}\]]/.test(text.trimEnd().slice(-1))) return undefined;
    if (mayMend) this.mended = undefined;
    const tokens = this.tokenize(text);
    let depth = 0;
    const end = tokens?.findIndex((token) => (depth += depthChange(token)) === 0) ?? -1;
    // What follows the record's last token shows at once, unless it is too short to be judged: spaces bring that out.
    if (end >= 0 && end === tokens!.length - 1 && this.tokenize(PADDING)?.length === 0) return tokens;
    this.tokenize = tokenizer();
    this.mended = mayMend ? repairJson(text, false) : undefined;
    return this.mended && this.read(this.mended.text, false);
  }
}

/** More than the tokenizer looks ahead. A line feed is also an error inside a string. */
export const PADDING = '\n'.repeat(18);
