import {
  depthChange,
  invalidAt,
  repairJson,
  middleOfString,
  PADDING,
  type Token,
  type Tokenizer,
  tokenizer,
  TRAILING_COMMA,
} from './json.js';

/** The tokenizer takes this much at a time. More would hold more tokens at once, and gain no speed. */
const SLICE_BYTES = 8 << 10;
/** The longest escape, `\u0000`. */
const ESCAPE_BYTES = 6;
/** After so many records in a row of another layout, the rest of a slice goes to the tokenizer in one piece. */
const MAX_TRIES = 4;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
/** The last bytes of values other than `true`, `false` and `null`, which the tokenizer judges late. */
const VALUE_ENDS = Buffer.from('"}]0123456789');

/** A line that starts an object or an array, and not one that starts with `[INFO]` or `[1/3]`. */
export const JSON_START =
  /^[ \t]{0,40}(?:\{\s{0,200}["}]|\[\s{0,200}(?:["[\]{]|(?:-?\d[\d.eE+-]{0,40}|true|false|null)\s{0,200},))/m;
const VALUE_START = /^\s*(?:["[{]|(?:-?\d[\d.eE+-]*|true|false|null)\s*$)/;

interface JsonSink {
  take(tokens: Token[]): void;
  /** The open objects and arrays, outermost first, each as `{` or `[`. */
  readonly brackets: string;
  readonly inString: boolean;
  /** A faster way for records of a list. From the offset that the first gives, if the second holds, the third reads on. */
  recordStart(text: string, from: number): number;
  readonly isBetweenRecords: boolean;
  takeRecords(text: string, from: number): number;
}

/** Takes text that is not JSON, ahead of it or after it. */
export type TextSink = (text: string, isAfter: boolean) => void;

function endsInString(tokens: Token[], startsInString: boolean): boolean {
  const last = tokens.findLast(({ name }) => name !== 'stringChunk');
  return last ? last.name === 'startString' : startsInString;
}

/** Where a full slice ends: at a point where a new tokenizer could take over. */
function sliceEnd(bytes: Buffer): number {
  for (let at = bytes.length - 1; at > bytes.length / 2; at--) {
    if (bytes[at] === COMMA && VALUE_ENDS.includes(bytes[at - 1]!)) return at + 1;
  }
  // Most likely this is inside a string, so split no character and no escape.
  let end = bytes.length - 1;
  for (let back = 0; back < 3 && (bytes[end]! & 0xc0) === 0x80; back++) end--;
  const escape = bytes.lastIndexOf(BACKSLASH, end - 1);
  if (escape < end - ESCAPE_BYTES) return end;
  let run = escape;
  while (bytes[run - 1] === BACKSLASH) run--;
  return escape - ((escape - run) % 2);
}

/**
 * Bytes to JSON tokens, and to text where they are not JSON. The input is sliced at offsets of its own, so the sink
 * sees the same whatever the size of the writes.
 */
export class JsonSplitter {
  /** Set once the syntax has failed inside a value. */
  isInvalid = false;
  /** Where the first slip was mended, and where the syntax failed. */
  faults: readonly string[] = [];
  /** The slice that is being read, and where it starts. */
  private slice = { text: '', line: 1, column: 1 };
  private readonly held = Buffer.allocUnsafe(SLICE_BYTES);
  private heldBytes = 0;
  private stage: 'start' | 'json' | 'text' = 'start';
  private tokenize: Tokenizer | undefined;
  /** The last character given to the tokenizer that is not a space. */
  private lastChar = '';

  constructor(
    private readonly sink: JsonSink,
    private readonly takeText: TextSink,
  ) {}

  write(bytes: Buffer): void {
    for (let at = 0; at < bytes.length;) {
      const copied = bytes.copy(this.held, this.heldBytes, at);
      at += copied;
      if ((this.heldBytes += copied) < SLICE_BYTES) return;
      const end = sliceEnd(this.held);
      this.readSlice(end, false);
      this.heldBytes = this.held.copy(this.held, 0, end);
    }
  }

  end(): void {
    this.readSlice(this.heldBytes, true);
    this.heldBytes = 0;
  }

  /** A reader that goes on from here into another sink, which must be in the same state as this one's. */
  fork(sink: JsonSink, takeText: TextSink): JsonSplitter {
    const { heldBytes, stage, lastChar, isInvalid, faults, slice } = this;
    const reader = new JsonSplitter(sink, takeText);
    Object.assign(reader, { heldBytes, stage, lastChar, isInvalid, faults, slice });
    this.held.copy(reader.held);
    return reader;
  }

  private readSlice(end: number, isLast: boolean): void {
    this.slice = { ...this.placeOf(0), text: this.held.toString('utf8', 0, end) };
    this.read(this.slice.text, isLast);
  }

  /** The place that lies so many characters before the end of the slice. */
  private placeOf(charsLeft: number): { line: number; column: number } {
    const { text, column } = this.slice;
    const end = Math.max(0, text.length - charsLeft);
    let { line } = this.slice;
    let start = 1 - column;
    for (let at = -1; (at = text.indexOf('\n', at + 1)) >= 0 && at < end; line++) start = at + 1;
    return { line, column: end - start + 1 };
  }

  private noteFault(charsLeft: number, slip?: string): void {
    if (slip && this.faults.length > 0) return;
    const { line, column } = this.placeOf(charsLeft);
    this.faults = [...this.faults, invalidAt(line, column, slip)];
  }

  private read(text: string, isLast: boolean): void {
    if (this.stage === 'text') return this.takeText(text, true);
    if (this.stage === 'start') return this.start(text, isLast);
    const { sink } = this;

    for (let at = 0, tries = 0; at < text.length;) {
      const end = tries++ < MAX_TRIES ? sink.recordStart(text, at) : text.length;
      const piece = text.slice(at, end);
      const tokens = this.tokensOf(piece, text.length - at);
      if (!tokens) return this.salvage(text.slice(at));
      // The tokenizer judges a word only once it has seen what follows, and nothing will.
      if (isLast && end === text.length && !endsInString(tokens, sink.inString)) {
        const last = this.tokenize!(PADDING);
        if (!last) return this.salvage(piece, true);
        tokens.push(...last);
      }
      sink.take(tokens);
      this.lastChar = piece.trimEnd().slice(-1) || this.lastChar;
      at = end < text.length && sink.isBetweenRecords ? sink.takeRecords(text, end) : end;
      if (at > end) tries = 0;
    }
  }

  private tokensOf(text: string, charsLeft: number): Token[] | undefined {
    const tokens = (this.sink.inString && middleOfString(text)) || (this.tokenize ??= this.resume())(text);
    if (tokens) return tokens;
    // A last comma that ended the piece before is taken back by going on as if after a value.
    const endsList = this.lastChar === ',' && !this.sink.inString && /^\s*[\]}]/.test(text);
    if (endsList) this.lastChar = ']';
    const found = repairJson(text, this.sink.inString);
    const again = endsList ? { text: found?.text ?? text, at: text.search(/\S/), slip: TRAILING_COMMA } : found;
    const whole = again && (this.tokenize = this.resume())(again.text);
    if (whole) this.noteFault(charsLeft - again.at, again.slip);
    return whole;
  }

  private start(text: string, isLast: boolean): void {
    const found = text.search(JSON_START);
    const isValue = VALUE_START.test(text) && (found < 0 || tokenizer()(text.slice(0, found) + PADDING));
    const at = isValue ? 0 : found;
    if (at > 0) this.takeText(text.slice(0, at), false);
    this.stage = at < 0 ? 'text' : 'json';
    this.read(text.slice(Math.max(at, 0)), isLast);
  }

  /** A new tokenizer in the state that the last slice left. */
  private resume(): Tokenizer {
    const { brackets, inString } = this.sink;
    const opened = brackets.replaceAll('{', '{"":');
    const tokenize = tokenizer();
    if (inString) tokenize(`${opened}"`);
    else if (this.lastChar === '{') tokenize(opened.slice(0, -3));
    else if (this.lastChar === ',') tokenize(`${opened}0,`);
    else tokenize(brackets === '' || '[:'.includes(this.lastChar) ? opened : `${opened}[]`);
    return tokenize;
  }

  /** The tokenizer drops the tokens of a slice with an error, so read it again, a character at a time, up to there. */
  private salvage(text: string, isAtEnd = false): void {
    const tokenize = this.resume();
    const tokens: Token[] = [];
    let depth = this.sink.brackets.length;
    let read = { chars: 0, tokens: 0 };
    /** The end of the last whole object or array. What only starts like another, as `[Hint` does, is text. */
    let whole = depth === 0 && !this.sink.inString && this.lastChar !== '' ? read : undefined;
    for (let at = 0, next; at < text.length && (next = tokenize(text[at]!)); at++) {
      for (const token of next) {
        tokens.push(token);
        depth += depthChange(token);
        // A number or a literal is known only by the character after it.
        read = {
          chars: token.name.endsWith('Value') && token.name !== 'keyValue' ? at : at + 1,
          tokens: tokens.length,
        };
        if (depth === 0 && depthChange(token) < 0) whole = read;
      }
    }
    const hasValue = ({ name }: Token): boolean => name.endsWith('Value') || name === 'endString';
    const isFalseStart = this.lastChar === '' && !(depth > 0 && tokens.filter(hasValue).length > 1);
    const end = whole ?? (isFalseStart ? { chars: 0, tokens: 0 } : read);
    this.isInvalid = end === read && !whole && !isAtEnd;
    if (this.isInvalid) this.noteFault(text.slice(end.chars).replace(/^[\s,:]+/, '').length);
    this.stage = 'text';
    this.sink.take(tokens.slice(0, end.tokens));
    this.takeText(text.slice(end.chars).replace(/^[ \t]*\r?\n/, ''), true);
  }
}
