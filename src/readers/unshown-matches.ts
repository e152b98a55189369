// Says in the header how many lines that match the focus or the intent did not fit.
import type { Quote } from '../digest/lines.js';
import { counted } from '../digest/markers.js';
import type { Terms } from '../signals/terms.js';
import type { LinePiece, UnshownMatches } from './draft.js';
import type { Hints } from './reader.js';

/** Matches that take less of the budget than this have room, so they need no remark. */
const FITTING_SHARE = 0.4;
const MAX_WORD_CHARS = 20;

export function unshownMatches({ terms }: Hints, pieces: LinePiece[], budget: number): UnshownMatches | undefined {
  if (!terms) return undefined;
  const quotes = pieces.flatMap(({ features, quotes }) => (features.intent || features.focus ? quotes : []));
  if (quotes.reduce((chars, { text }) => chars + text.length, 0) < FITTING_SHARE * budget) return undefined;
  return unshownAmong(terms, quotes, 'line');
}

/** Counts the unshown texts with the rarest word that is a match by itself. The word is quoted from the output. */
export function unshownAmong(terms: Terms, quotes: Quote[], unit: 'line' | 'value'): UnshownMatches | undefined {
  const remarkOf = (count: number, word: string): string => `at least ${counted(count, `more ${unit}`)} with "${word}"`;
  const linesByWord = new Map<string, Set<number>>();
  for (const { line, text, isMarker, lastLine } of quotes) {
    const match = isMarker || lastLine ? undefined : terms.around(text);
    const at = match ? text.search(match) : -1;
    const word = at < 0 ? undefined : /^\p{L}{3,}/u.exec(text.slice(at, at + MAX_WORD_CHARS))?.[0];
    if (word) linesByWord.set(word, (linesByWord.get(word) ?? new Set<number>()).add(line));
  }
  const named = [...linesByWord]
    .map(([word, lines]) => {
      const { focus = 0, intent = 0 } = terms.match(word) ?? {};
      return { word, lines, strength: Math.max(focus, intent) };
    })
    .filter(({ strength }) => strength > 0)
    .sort((a, b) => b.strength - a.strength);
  const [longest] = named.map(({ word, lines }) => remarkOf(lines.size, word)).sort((a, b) => b.length - a.length);
  if (longest === undefined) return undefined;
  return {
    longest,
    remarkFor(shown) {
      const shownLines = new Set(shown.map(({ line }) => line));
      for (const { word, lines } of named) {
        const count = [...lines].filter((line) => !shownLines.has(line)).length;
        if (count > 0) return remarkOf(count, word);
      }
      return undefined;
    },
  };
}
