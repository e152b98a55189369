import { silenceNote } from './live/state.js';
import { hintsFrom } from './options.js';
import type { UpdateOptions } from './small-update.js';
import { Updates } from './updates.js';

/**
 * A look at a process of which only some text is at hand: `seen` is what earlier looks showed, and `fresh` what has
 * come since. It gives what is new, and what still stands.
 */
export function lookAt(
  seen: string,
  fresh: string,
  { silentSeconds, ...status }: UpdateOptions & { silentSeconds?: number | undefined } = {},
): string {
  const options = { budget: status.budget };
  const updates = new Updates(hintsFrom(options), options);
  updates.live.cycles.isJoinedLate = true;
  updates.write(Buffer.from(seen), false);
  updates.next();
  updates.write(Buffer.from(fresh), false);
  const notes = [...(status.notes ?? []), ...silenceNote(silentSeconds)];
  return updates.next({ ...status, notes, standsAlone: true }).text;
}
