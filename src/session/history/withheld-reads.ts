// An agent may answer a repeated read with "unchanged", since its own history has the text. If Weir has pruned that
// text, the model has not. So the earlier read's text takes the place of the notice.
// This needs a history of original results. A plugin's holds digests, so repeats/withheld.ts keeps the text there.
import { Args } from '../call.js';
import type { Profile, Tool } from '../profile.js';
import type { ResultEntry } from './history.js';
import { argumentText } from './pruning.js';

const MAX_NOTICE_CHARS = 1000;

const toolOf = ({ tool, args }: ResultEntry, profile: Profile): Tool | undefined =>
  profile.guess?.(tool, new Args(args));

export const isWithheld = (result: ResultEntry, profile: Profile): boolean =>
  result.text.length <= MAX_NOTICE_CHARS && Boolean(toolOf(result, profile)?.withheldNotice?.test(result.text));

/** The result that a notice stands for: the latest about the same file, searches aside, if its call was the same. */
export function withheldResult<Result extends ResultEntry>(
  notice: Result,
  earlier: Result[],
  profile: Profile,
): Result | undefined {
  const { path } = new Args(notice.args);
  const latest = earlier.findLast(
    (result) => new Args(result.args).path === path && !toolOf(result, profile)?.similarProgram,
  );
  const isSameCall = latest?.tool === notice.tool && argumentText(latest.args) === argumentText(notice.args);
  return isSameCall && !latest.failed ? latest : undefined;
}
