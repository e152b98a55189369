import { tryParseJson } from '../../../session/json.js';
import { Recent } from '../../../bounded/recent.js';
import type { Message } from './conversation.js';

const MAX_RESULTS = 50_000;
/** Some servers number their calls anew in each turn (`call_0`), so a shorter id alone identifies nothing. */
const MIN_UNIQUE_ID_CHARS = 10;
/** A compaction may shorten long arguments, but not their start. */
const ARGUMENT_CHARS = 100;
/** A compaction dates its rows a microsecond apart, which is less than any call takes. */
const SAME_WRITE_SECONDS = 1e-5;

/** The results that Hermes' compaction has archived. It stores those that survive a second time. */
export class Archive {
  private readonly keys = new Recent<string, true>(MAX_RESULTS);

  /** Notes a result, and says whether it is such a second copy. `before` is the message above it. */
  isCopy({ tool_call_id: id, timestamp, compacted }: Message, args: unknown, before: Message): boolean {
    const isUnique = typeof id === 'string' && id.length >= MIN_UNIQUE_ID_CHARS;
    const call = isUnique ? id : `${id} ${JSON.stringify(tryParseJson(args))?.slice(0, ARGUMENT_CHARS)}`;
    // A copy has the time of its original where Hermes knew that, and otherwise the time of the compaction.
    const dated = `${timestamp} ${call}`;
    const gap = Number(timestamp) - Number(before.timestamp);
    const isCopy = this.keys.has(isUnique || (gap > 0 && gap < SAME_WRITE_SECONDS) ? call : dated);
    if (compacted === 1) this.keys.set(call, true);
    if (compacted === 1 && !isUnique && timestamp) this.keys.set(dated, true);
    return isCopy;
  }
}
