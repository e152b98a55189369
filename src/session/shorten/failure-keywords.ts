// Some hosts take a result for a failure if a certain word stands near its start. Shortening moves text into that
// stretch and out of it, which must not change the verdict.
import { hasErrorPrefix } from '../plan/envelope.js';
import type { CallPlan } from '../plan/plan.js';
import { MIN_BUDGET } from '../policy.js';

/** A sign is judged with the value that follows it. */
const VALUE_CHARS = ': false'.length;

interface Sign {
  word: string;
  index: number;
  /** How much further on it would have to stand not to be seen. */
  shift: number;
}

/** The first sign that the host would see in `text`. */
function signIn({ profile }: CallPlan, text: string, which: 'any' | 'real' = 'any'): Sign | undefined {
  const signs = profile.failureRules?.keywords;
  const found = signs?.[which].exec(text.slice(0, 2 * signs.within + VALUE_CHARS));
  if (!signs || !found) return undefined;
  // The host may count code points.
  const shift = signs.within + 1 - [...text.slice(0, found.index)].length - found[0].length;
  return shift > 0 ? { word: found[0], index: found.index, shift } : undefined;
}

const isScanned = ({ role, call, profile }: CallPlan): boolean =>
  role !== 'shell' && !hasErrorPrefix(call.result, profile);

/** The word by which the host knows that this call failed, if it does. */
export const failureKeyword = (plan: CallPlan, text = plan.call.result): string | undefined =>
  isScanned(plan) ? signIn(plan, text, 'real')?.word : undefined;

/** Whether `text` would turn a success into a failure. */
export const looksFalselyFailed = (plan: CallPlan, text: string): boolean =>
  isScanned(plan) && !plan.failed && signIn(plan, text) !== undefined && !signIn(plan, plan.call.result);

/** `text` with `sign` at its start, unless one is there. */
export function withKeyword(plan: CallPlan, text: string, sign: string | undefined): string {
  if (!sign || signIn(plan, text)) return text;
  return text.startsWith('{') ? `{"_weir_saw":${sign},${text.slice(1)}` : `[weir: the result says ${sign}]\n${text}`;
}

/** Spaces push a false sign out of the host's sight. */
function mended(plan: CallPlan, digest: string): string {
  if (!looksFalselyFailed(plan, digest)) return withKeyword(plan, digest, failureKeyword(plan));
  const { index, shift } = signIn(plan, digest)!;
  const at = digest.startsWith('{') ? 1 : Math.min(index, `${digest}\n`.indexOf('\n'));
  return digest.slice(0, at) + ' '.repeat(shift) + digest.slice(at);
}

/** A digest that the host judges as it would the result, if the budget has room for that. */
export async function preserveFailureStatus(
  plan: CallPlan,
  digestIn: (room: number) => Promise<string>,
): Promise<string> {
  const { budget, profile } = plan;
  let digest = await digestIn(budget);
  const smaller = budget - (profile.failureRules?.keywords?.within ?? 0);
  if (mended(plan, digest).length > budget && smaller >= MIN_BUDGET) digest = await digestIn(smaller);
  const text = mended(plan, digest);
  return text.length > budget ? digest : text;
}
