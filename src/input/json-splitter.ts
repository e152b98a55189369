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
/** After this many records in a row miss the fast path, the rest of a slice goes to the tokenizer at once. */
const MAX_FAST_PATH_TRIES = 4;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
/** The last bytes of values, except `true`, `false` and `null`, which the tokenizer emits only after looking ahead. */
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
  /**
   * The fast path for the records of an array: `recordStart` finds where one may start. If `isBetweenRecords` is then
   * true, `takeRecords` reads from there without tokens, and returns where it stopped.
   */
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
  /** Messages that say where the first error was repaired, and where the syntax failed. */
  faults: readonly string[] = [];
  /** The slice that is being read, and where it starts. */
  private slice = { text: '', line: 1, column: 1 };
  private readonly buffer = Buffer.allocUnsafe(SLICE_BYTES);
  private bufferedBytes = 0;
  private stage: 'start' | 'json' | 'text' = 'start';
  private tokenize: Tokenizer | undefined;
  /** The last character given to the tokenizer that is not a space. */
  private lastChar = '';

  constructor(
    private readonly sink: JsonSink,
    private readonly writeText: TextSink,
  ) {}

  write(bytes: Buffer): void {
    for (let at = 0; at < bytes.length;) {
      const copied = bytes.copy(this.buffer, this.bufferedBytes, at);
      at += copied;
      this.bufferedBytes += copied;
      if (this.bufferedBytes < SLICE_BYTES) return;
      const end = sliceEnd(this.buffer);
      this.readSlice(end, false);
      this.bufferedBytes = this.buffer.copy(this.buffer, 0, end);
    }
  }

  end(): void {
    this.readSlice(this.bufferedBytes, true);
    this.bufferedBytes = 0;
  }

  /** A copy that continues into another sink, which must be in the same state as the current sink. */
  fork(sink: JsonSink, writeText: TextSink): JsonSplitter {
    const { bufferedBytes, stage, lastChar, isInvalid, faults, slice } = this;
    const reader = new JsonSplitter(sink, writeText);
    Object.assign(reader, { bufferedBytes, stage, lastChar, isInvalid, faults, slice });
    this.buffer.copy(reader.buffer);
    return reader;
  }

  private readSlice(end: number, isLast: boolean): void {
    this.slice = { ...this.positionOf(0), text: this.buffer.toString('utf8', 0, end) };
    this.read(this.slice.text, isLast);
  }

  /** The line and column that lie `charsLeft` characters before the end of the slice. */
  private positionOf(charsLeft: number): { line: number; column: number } {
    const { text, column } = this.slice;
    const end = Math.max(0, text.length - charsLeft);
    let { line } = this.slice;
    let start = 1 - column;
    for (let at = text.indexOf('\n'); at >= 0 && at < end; at = text.indexOf('\n', at + 1)) {
      start = at + 1;
      line++;
    }
    return { line, column: end - start + 1 };
  }

  private noteFault(charsLeft: number, syntaxError?: string): void {
    if (syntaxError && this.faults.length > 0) return;
    const { line, column } = this.positionOf(charsLeft);
    this.faults = [...this.faults, invalidAt(line, column, syntaxError)];
  }

  private read(text: string, isLast: boolean): void {
    if (this.stage === 'text') return this.writeText(text, true);
    if (this.stage === 'start') return this.start(text, isLast);
    const { sink } = this;

    for (let at = 0, tries = 0; at < text.length;) {
      const end = tries < MAX_FAST_PATH_TRIES ? sink.recordStart(text, at) : text.length;
      tries++;
      const segment = text.slice(at, end);
      const tokens = this.tokensOf(segment, text.length - at);
      if (!tokens) return this.recoverBeforeError(text.slice(at));
      // The tokenizer emits a literal only once it has seen what follows, so the end of the input needs padding.
      if (isLast && end === text.length && !endsInString(tokens, sink.inString)) {
        const last = this.tokenize!(PADDING);
        if (!last) return this.recoverBeforeError(segment, true);
        tokens.push(...last);
      }
      sink.take(tokens);
      this.lastChar = segment.trimEnd().slice(-1) || this.lastChar;
      at = end < text.length && sink.isBetweenRecords ? sink.takeRecords(text, end) : end;
      if (at > end) tries = 0;
    }
  }

  private tokensOf(text: string, charsLeft: number): Token[] | undefined {
    const tokens = (this.sink.inString && middleOfString(text)) || (this.tokenize ??= this.resume())(text);
    if (tokens) return tokens;
    // To undo a trailing comma at the end of the previous text, resume as if after a value.
    const endsList = this.lastChar === ',' && !this.sink.inString && /^\s*[\]}]/.test(text);
    if (endsList) this.lastChar = ']';
    const found = repairJson(text, this.sink.inString);
    const repaired = endsList
      ? { text: found?.text ?? text, at: text.search(/\S/), syntaxError: TRAILING_COMMA }
      : found;
    if (!repaired) return undefined;
    this.tokenize = this.resume();
    const retried = this.tokenize(repaired.text);
    if (retried) this.noteFault(charsLeft - repaired.at, repaired.syntaxError);
    return retried;
  }

  private start(text: string, isLast: boolean): void {
    const found = text.search(JSON_START);
    const isValue = VALUE_START.test(text) && (found < 0 || tokenizer()(text.slice(0, found) + PADDING));
    const at = isValue ? 0 : found;
    if (at > 0) this.writeText(text.slice(0, at), false);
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
  private recoverBeforeError(text: string, isAtEnd = false): void {
    const tokenize = this.resume();
    const tokens: Token[] = [];
    let depth = this.sink.brackets.length;
    let read = { chars: 0, tokens: 0 };
    /**
     * The end of the last complete object or array. What follows is text, even if it starts like JSON, as `[Hint` does.
     */
    let whole = depth === 0 && !this.sink.inString && this.lastChar !== '' ? read : undefined;
    for (let at = 0; at < text.length; at++) {
      const next = tokenize(text[at]!);
      if (!next) break;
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
    this.writeText(text.slice(end.chars).replace(/^[ \t]*\r?\n/, ''), true);
  }
}
