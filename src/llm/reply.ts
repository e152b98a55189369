// Cleans up the model's reply, and rejects it if it is not a usable summary.
import { quoteImitation } from '../digest/markers.js';
import type { Reply } from './completion.js';
import { findInvention } from './grounding.js';
import { NoSummary } from './no-summary.js';

/** Some chat templates open the reasoning tag in the prompt, so a reply may have only the closing tag. */
const THOUGHT_END = /<\/think(?:ing)?>|\[\/THINK\]/;
const THOUGHT_START = /<think(?:ing)?>|\[THINK\]/;
/** gpt-oss writes in channels, which some servers pass on as they are. */
const CHANNEL = '<|channel|>';
const FINAL_MESSAGE = /^final[^<]*(?:<\|constrain\|>[^<]*)?<\|message\|>(.*)/s;
const MESSAGE_END = /<\|(?:end|return|start)\|>/;

const MAX_SENTENCE_REPEATS = 2;
/** Shorter sentences, such as "Done.", may repeat in a normal reply. */
const MIN_SENTENCE_CHARS = 12;
/** In a looping reply, most substrings of this length are repeats. This also works for scripts without spaces. */
const NGRAM_CHARS = 24;

function isLooping(text: string): boolean {
  const counts = new Map<string, number>();
  for (const sentence of text.split(/[.!?]\s|[。\n]|[.!?]$/).map((part) => part.trim())) {
    if (sentence.length >= MIN_SENTENCE_CHARS) counts.set(sentence, (counts.get(sentence) ?? 0) + 1);
  }
  const ngrams = Array.from({ length: text.length - NGRAM_CHARS }, (_, start) =>
    text.slice(start, start + NGRAM_CHARS),
  );
  return [...counts.values()].some((count) => count > MAX_SENTENCE_REPEATS) || new Set(ngrams).size < ngrams.length / 2;
}

/** Removes control characters and blank lines, and quotes any line that could be mistaken for Weir's own. */
function sanitize(text: string): string {
  const lines = text.toWellFormed().split(/[\r\n\u2028\u2029]/);
  return lines
    .map((line) => quoteImitation(line.replace(/\t/g, ' ').replace(/[\p{Cc}\u200b\u2060\ufeff]/gu, '')).trimEnd())
    .filter(Boolean)
    .join('\n')
    .trimStart();
}

function withoutReasoning(content: string): string {
  if (!content.includes(CHANNEL)) return content.split(THOUGHT_END).at(-1)!;
  const message = FINAL_MESSAGE.exec(content.split(CHANNEL).at(-1)!)?.[1];
  if (message === undefined) throw new NoSummary('the reply has no final channel');
  return message.split(MESSAGE_END)[0]!;
}

/** The summary in a reply, if it passes every check. `digest` is what the model was sent. */
export function summaryOf({ content, isCutOff }: Reply, digest: string, fits: (text: string) => boolean): string {
  const rejection = (reason: string): NoSummary => new NoSummary(`the reply ${reason}`);
  const text = sanitize(withoutReasoning(content));
  if (isCutOff || THOUGHT_START.test(text)) throw rejection('was cut off');
  if (!/[\p{L}\p{N}]/u.test(text)) throw rejection('was empty');
  if (!fits(text)) throw rejection('was too long');
  if (isLooping(text)) throw rejection('repeats itself');
  const invented = findInvention(text, digest);
  if (invented) throw rejection(`names ${invented} that the model was not sent`);
  return text;
}
