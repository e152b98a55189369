// Hermes takes a result for a failure if `"error"` or `"failed"` stands in its first 500 characters, unless it is a
// terminal's. Shortening moves text into that stretch and out of it, which must not change the verdict.
import { FAILURE_WORD } from './envelope.js';
import type { Plan } from './plan.js';

/** Also the most that `withSameSigns` adds. */
export const SCANNED_CHARS = 500;

const SIGN = /"(?:error|failed)"/i;
/** The verdict is not worth keeping where the host is wrong, as it is about `"error": null`. */
const TRUE_SIGN = /"(?:error|failed)"(?!: ?(?:null|false|0\b|""|\[\]|\{\}))/i;
const VALUE_CHARS = ': false'.length;

/** The first sign that the host would see, and how much further on it would have to stand not to be seen. */
function signIn(text: string, pattern = SIGN): { word: string; index: number; shift: number } | undefined {
  const found = pattern.exec(text.slice(0, 2 * SCANNED_CHARS + VALUE_CHARS));
  if (!found) return undefined;
  // Python counts code points.
  const shift = SCANNED_CHARS + 1 - [...text.slice(0, found.index)].length - found[0].length;
  return shift > 0 ? { word: found[0], index: found.index, shift } : undefined;
}

const isScanned = ({ role, call }: Plan): boolean => role !== 'shell' && !call.result.startsWith(FAILURE_WORD);

/** The word by which the host knows that this call failed, if it does. */
export const signOf = (plan: Plan): string | undefined =>
  isScanned(plan) ? signIn(plan.call.result, TRUE_SIGN)?.word : undefined;

/** Whether `text` would turn a success into a failure. */
export const misleads = (plan: Plan, text: string): boolean =>
  isScanned(plan) && !plan.failed && signIn(text) !== undefined && !signIn(plan.call.result);

/** `text` with `sign` at its start, unless one is there. */
export function signed(text: string, sign: string | undefined): string {
  if (!sign || signIn(text)) return text;
  return text.startsWith('{') ? `{"_weir_saw":${sign},${text.slice(1)}` : `[weir: the result says ${sign}]\n${text}`;
}

/** A digest that the host judges as it would the result. Spaces push a false sign out of its sight. */
export function withSameSigns(plan: Plan, digest: string): string {
  if (!misleads(plan, digest)) return signed(digest, signOf(plan));
  const { index, shift } = signIn(digest)!;
  const at = digest.startsWith('{') ? 1 : Math.min(index, `${digest}\n`.indexOf('\n'));
  return digest.slice(0, at) + ' '.repeat(shift) + digest.slice(at);
}
