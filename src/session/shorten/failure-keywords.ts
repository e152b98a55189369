// Some hosts count a result as failed if a keyword, such as "error", is near its start. Shortening moves text into that
// range and out of it, which must not change what the host concludes.
import { hasErrorPrefix } from '../plan/envelope.js';
import type { CallPlan } from '../plan/plan.js';
import { MIN_BUDGET } from '../policy.js';

/** The host's pattern also looks at the value after a keyword. */
const VALUE_CHARS = ': false'.length;

interface KeywordMatch {
  word: string;
  index: number;
  /** How many characters must be inserted before the keyword to move it out of the host's range. */
  padding: number;
}

/** The first keyword that the host would see in `text`. */
function findKeyword({ profile }: CallPlan, text: string, which: 'any' | 'real' = 'any'): KeywordMatch | undefined {
  const keywords = profile.failureRules?.keywords;
  // A code point takes up to two UTF-16 units.
  const found = keywords?.[which].exec(text.slice(0, 2 * keywords.within + VALUE_CHARS));
  if (!keywords || !found) return undefined;
  // The host may count code points and not UTF-16 units.
  const padding = keywords.within + 1 - [...text.slice(0, found.index)].length - found[0].length;
  return padding > 0 ? { word: found[0], index: found.index, padding } : undefined;
}

const hostScansKeywords = ({ role, call, profile }: CallPlan): boolean =>
  role !== 'shell' && !hasErrorPrefix(call.result, profile);

/** The keyword from which the host rightly concludes that this call failed, if there is one. */
export const failureKeyword = (plan: CallPlan, text = plan.call.result): string | undefined =>
  hostScansKeywords(plan) ? findKeyword(plan, text, 'real')?.word : undefined;

/** Whether `text` would turn a success into a failure. */
export const looksFalselyFailed = (plan: CallPlan, text: string): boolean =>
  hostScansKeywords(plan) &&
  !plan.failed &&
  findKeyword(plan, text) !== undefined &&
  !findKeyword(plan, plan.call.result);

/** Puts `keyword` at the start of `text`, unless the host would already see a keyword there. */
export function withKeyword(plan: CallPlan, text: string, keyword: string | undefined): string {
  if (!keyword || findKeyword(plan, text)) return text;
  return text.startsWith('{')
    ? `{"_weir_saw":${keyword},${text.slice(1)}`
    : `[weir: the result says ${keyword}]\n${text}`;
}

/** Restores a real keyword that the digest lost, or inserts spaces to push a false keyword out of the host's range. */
function correctKeywords(plan: CallPlan, digest: string): string {
  if (!looksFalselyFailed(plan, digest)) return withKeyword(plan, digest, failureKeyword(plan));
  const { index, padding } = findKeyword(plan, digest)!;
  const at = digest.startsWith('{') ? 1 : Math.min(index, `${digest}\n`.indexOf('\n'));
  return digest.slice(0, at) + ' '.repeat(padding) + digest.slice(at);
}

/** A digest that the host judges as it would the result, if the budget has room for that. */
export async function preserveFailureStatus(
  plan: CallPlan,
  digestWithin: (chars: number) => Promise<string>,
): Promise<string> {
  const { budget, profile } = plan;
  let digest = await digestWithin(budget);
  const smallerBudget = budget - (profile.failureRules?.keywords?.within ?? 0);
  if (correctKeywords(plan, digest).length > budget && smallerBudget >= MIN_BUDGET)
    digest = await digestWithin(smallerBudget);
  const text = correctKeywords(plan, digest);
  return text.length > budget ? digest : text;
}
