import { quoteImitation } from '../digest/markers.js';
import type { Reply } from './completion.js';
import { invention } from './grounding.js';
import { NoSummary } from './no-summary.js';

/** Some templates open the thought in the prompt, so its end may come without its start. */
const THOUGHT_END = /<\/think(?:ing)?>|\[\/THINK\]/;
const THOUGHT_START = /<think(?:ing)?>|\[THINK\]/;
/** gpt-oss writes in channels, which some servers pass on as they are. */
const CHANNEL = '<|channel|>';
const FINAL_MESSAGE = /^final[^<]*(?:<\|constrain\|>[^<]*)?<\|message\|>(.*)/s;
const MESSAGE_END = /<\|(?:end|return|start)\|>/;

const MAX_SENTENCE_REPEATS = 2;
/** Shorter sentences, such as "Done.", may come back without a loop. */
const LEAST_SENTENCE_CHARS = 12;
/** In a loop, most stretches of this length have come before. That holds in scripts without spaces too. */
const STRETCH_CHARS = 24;

function isLooping(text: string): boolean {
  const counts = new Map<string, number>();
  for (const sentence of text.split(/[.!?]\s|[。\n]|[.!?]$/).map((part) => part.trim())) {
    if (sentence.length >= LEAST_SENTENCE_CHARS) counts.set(sentence, (counts.get(sentence) ?? 0) + 1);
  }
  const stretches = Array.from({ length: text.length - STRETCH_CHARS }, (_, at) => text.slice(at, at + STRETCH_CHARS));
  return (
    [...counts.values()].some((count) => count > MAX_SENTENCE_REPEATS) || new Set(stretches).size < stretches.length / 2
  );
}

/** Without control characters or blank lines, and with no line that could pass for Weir's own. */
function tidied(text: string): string {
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
  const refusal = (fault: string): NoSummary => new NoSummary(`the reply ${fault}`);
  const text = tidied(withoutReasoning(content));
  if (isCutOff || THOUGHT_START.test(text)) throw refusal('was cut off');
  if (!/[\p{L}\p{N}]/u.test(text)) throw refusal('was empty');
  if (!fits(text)) throw refusal('was too long');
  if (isLooping(text)) throw refusal('repeats itself');
  const invented = invention(text, digest);
  if (invented) throw refusal(`names ${invented} that the model was not sent`);
  return text;
}
