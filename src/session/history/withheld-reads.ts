// An agent may answer a repeated read with "unchanged", since its own history has the text. If Weir has pruned that
// text, the model has not. So the earlier read's text takes the place of the notice.
import { Args } from '../call.js';
import type { Profile } from '../profile.js';
import type { ResultEntry } from './history.js';
import { argumentText } from './pruning.js';

const MAX_NOTICE_CHARS = 1000;

export const isWithheld = ({ tool, args, text }: ResultEntry, profile: Profile): boolean =>
  text.length <= MAX_NOTICE_CHARS && Boolean(profile.guess?.(tool, new Args(args))?.withheldNotice?.test(text));

/** The result that a notice stands for: the latest about the same file, if its call was the same. */
export function withheldResult<Result extends ResultEntry>(notice: Result, earlier: Result[]): Result | undefined {
  const { path } = new Args(notice.args);
  const latest = earlier.findLast(({ args }) => new Args(args).path === path);
  const isSameCall = latest?.tool === notice.tool && argumentText(latest.args) === argumentText(notice.args);
  return isSameCall && !latest.failed ? latest : undefined;
}
