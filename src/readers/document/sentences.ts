import { type Excerpt, keepRanges } from '../../input/text.js';
import type { Terms } from '../../signals/terms.js';

const SENTENCE_END = /(?<=[!.?] |[。！？])/;
/** A paragraph's first words always stay, since a line that starts with a marker reads as an imitation of one. */
const OPENING_CHARS = 30;

/** The sentences of a long paragraph that match best, and then those nearest to them, in `width` characters. */
export function askedSentences(paragraph: Excerpt, width: number, terms: Terms): Excerpt | undefined {
  let end = 0;
  const sentences = paragraph.text.split(SENTENCE_END).map((text) => {
    return { start: end, end: (end += text.length), match: terms.strength(text), nearness: 0 };
  });
  // A sentence often says "it" for what the one before has named, so a match counts for its neighbours too.
  for (const step of [sentences, sentences.toReversed()]) {
    let carried = 0;
    for (const sentence of step) sentence.nearness += carried = carried / 4 + sentence.match;
  }
  const ranked = sentences.toSorted((a, b) => b.nearness - a.nearness);
  let left = width;
  const chosen = ranked.filter(({ start, end }) => (left -= end - start) >= 0).sort((a, b) => a.start - b.start);
  if (!ranked[0]?.match || chosen.length === 0) return undefined;
  return keepRanges(paragraph, [[0, OPENING_CHARS], ...chosen.map(({ start, end }): [number, number] => [start, end])]);
}
