// Matches text against what the caller asked for: the keep and drop patterns, the focus and the intent.
import type { ShownLine } from '../digest/digest.js';
import { counted } from '../digest/markers.js';
import type { Features } from '../select/weights.js';
import type { LinePiece } from './draft.js';
import type { Hints } from './reader.js';

/** Whether the user's patterns leave a text out. */
export const isDropped = ({ drop, keep }: Hints, text: string): boolean =>
  drop !== undefined && drop.some((pattern) => pattern.test(text)) && !keep?.some((pattern) => pattern.test(text));

/**
 * The features of a text that the caller asked for. Pass `isNew` once for each text, while reading, to count its terms.
 */
export function requestedFeatures({ keep, terms }: Hints, text: string, isNew = false): Features | undefined {
  const match = terms?.match(isNew ? terms.read(text) : text);
  return keep?.some((pattern) => pattern.test(text)) ? { ...match, keepPattern: 1 } : match;
}

/** Matches that take less of the budget than this have room, so they need no remark. */
const FITTING_SHARE = 0.4;
const MAX_WORD_CHARS = 20;

/** A remark on matches that did not fit, without which those shown would seem to be all. */
export interface UnshownMatches {
  /** No remark is longer than this one. */
  longest: string;
  remarkFor: (shown: ShownLine[]) => string | undefined;
}

const remarkOf = (count: number, word: string): string => `at least ${counted(count, 'more line')} with "${word}"`;

/** Counts the lines with the word that most matches are named by. The word is quoted from the output. */
export function unshownMatches({ terms }: Hints, pieces: LinePiece[], budget: number): UnshownMatches | undefined {
  if (!terms) return undefined;
  const quotes = pieces.flatMap(({ features, quotes }) => (features.intent || features.focus ? quotes : []));
  if (quotes.reduce((chars, { text }) => chars + text.length, 0) < FITTING_SHARE * budget) return undefined;
  const linesByWord = new Map<string, Set<number>>();
  for (const { line, text, isMarker, lastLine } of quotes) {
    const at = isMarker || lastLine ? -1 : text.search(terms.around(text) ?? /(?!)/);
    const word = at < 0 ? undefined : /^\p{L}{3,}/u.exec(text.slice(at, at + MAX_WORD_CHARS))?.[0];
    if (word) linesByWord.set(word, (linesByWord.get(word) ?? new Set<number>()).add(line));
  }
  const [commonest] = [...linesByWord].sort((a, b) => b[1].size - a[1].size);
  if (!commonest) return undefined;
  const [word, lines] = commonest;
  return {
    longest: remarkOf(lines.size, word),
    remarkFor(shown) {
      const count = lines.size - new Set(shown.map(({ line }) => line).filter((line) => lines.has(line))).size;
      return count > 0 ? remarkOf(count, word) : undefined;
    },
  };
}
