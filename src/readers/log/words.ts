// Hashes a line's template: its words and punctuation, with numbers, ids and paths masked.
import { MAX_WORDS, Result, textScanner } from '../../input/scan.js';
import { smallHash } from '../../signals/numbers.js';

/** A first word that is a key although it has digits, as `net.ipv4.ip_forward` is. An id has no parts that are words. */
const KEY_WITH_DIGITS = /^[^\w/]{0,40}(?=[\w.-]{0,200}?[a-z]{3})[a-z][\w-]{0,80}[._][\w.-]{1,200}$/i;

/**
 * The words of the line that was last read. The arrays lie in the scanner's memory, and are valid until it reads
 * another line.
 */
export class WordHasher {
  private readonly scanner = textScanner();
  hash = 0;
  /** How many words are not masked. */
  count = 0;
  /** The hash of each such word. */
  readonly words = this.scanner.results.subarray(Result.Words);
  /** What each word adds to `hash`. Subtracting one gives the hash of all lines that differ only in that word. */
  readonly contributions = this.words.subarray(MAX_WORDS);
  /** A bit for each word that is the key of a setting. */
  keys = 0;
  /** Whether the first word is a key that the scanner masks. */
  hasMaskedKey = false;

  read(body: string): this {
    const { exports, results, setText } = this.scanner;
    const length = setText(body);
    this.hash = exports.hashWords(length, 0, 0);
    const key = body.slice(0, results[Result.MaskedKeyEnd]);
    this.hasMaskedKey = key !== '' && KEY_WITH_DIGITS.test(key);
    if (this.hasMaskedKey) this.hash = exports.hashWords(length, key.length, smallHash(key.replace(/[\d\s]/g, '')));
    this.count = results[Result.WordCount]!;
    this.keys = results[Result.Keys]!;
    return this;
  }
}
