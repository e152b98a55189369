import { literally } from '../signals/terms.js';

const MAX_FOCUS_WORDS = 16;
const MAX_WORD_CHARS = 200;
/** Words that say nothing about what a query looks for. */
const STOP_WORDS = new Set(
  'a an and are do does for how in is it of on or the to what when where which why with'.split(' '),
);

export { literally };

/** A pattern for any of the words of a focus, in any case. Each word is a group of its own. */
export function focusPattern(focus: string): RegExp | undefined {
  const words = focus.split(/\s+/).filter((word) => word !== '');
  const telling = words.filter((word) => !STOP_WORDS.has(word.toLowerCase()));
  const groups = (telling.length > 0 ? telling : words)
    .slice(0, MAX_FOCUS_WORDS)
    .map((word) => `(${literally(word.slice(0, MAX_WORD_CHARS))})`);
  return groups.length > 0 ? new RegExp(groups.join('|'), 'i') : undefined;
}

/** The share of the focus's words that a text holds, from 0 to 1. */
export function focusShare(focus: RegExp | undefined, text: string): number {
  const matches = focus?.test(text) ? [...text.matchAll(new RegExp(focus, 'gi'))] : [];
  const words = new Set(matches.map((match) => match.findLastIndex(Boolean)));
  return matches[0] ? words.size / (matches[0].length - 1) : 0;
}
