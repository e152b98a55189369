import { tryParseJson } from '../../../session/json.js';
import { Recent } from '../../../bounded/recent.js';
import type { HermesMessage } from './conversation.js';

const MAX_RESULTS = 50_000;
/** Some servers restart their call ids in each turn (`call_0`), so an id shorter than this is not taken as unique. */
const MIN_UNIQUE_ID_CHARS = 10;
/** Only this much of the arguments is compared, since a compaction may shorten long ones. */
const ARGUMENT_CHARS = 100;
/** A compaction gives its rows timestamps a microsecond apart, which is less than any real call takes. */
const SAME_WRITE_SECONDS = 1e-5;

/**
 * Detects results that are in the database twice. Hermes' compaction archives all rows, and writes those it keeps
 * again.
 */
export class Archive {
  private readonly keys = new Recent<string, true>(MAX_RESULTS);

  /**
   * Records a result, and returns whether it is a second copy of an archived one. `previous` is the message before it.
   */
  isCopy({ tool_call_id: id, timestamp, compacted }: HermesMessage, args: unknown, previous: HermesMessage): boolean {
    const isUnique = typeof id === 'string' && id.length >= MIN_UNIQUE_ID_CHARS;
    const callKey = isUnique ? id : `${id} ${JSON.stringify(tryParseJson(args))?.slice(0, ARGUMENT_CHARS)}`;
    // A copy has its original's timestamp if Hermes knew it, and otherwise the time of the compaction.
    const timestampedKey = `${timestamp} ${callKey}`;
    const gapSeconds = Number(timestamp) - Number(previous.timestamp);
    const isCopy = this.keys.has(
      isUnique || (gapSeconds > 0 && gapSeconds < SAME_WRITE_SECONDS) ? callKey : timestampedKey,
    );
    if (compacted === 1) this.keys.set(callKey, true);
    if (compacted === 1 && !isUnique && timestamp) this.keys.set(timestampedKey, true);
    return isCopy;
  }
}
