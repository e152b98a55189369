// The results that are in the model's context. The guard works out from them which lines of a file the model has seen.

import type { Edit } from './actions.js';
import type { WordPairSet } from './words.js';

/** A result that is a known range of one file. */
export interface FilePage {
  firstLine: number;
  /** Whether the file ends with it. */
  isLast: boolean;
  /** Whether its file was not on this machine when it was read. */
  isRemote: boolean;
}

/** What is known of the text that a shortened result came from. */
export interface OriginalText {
  wordPairs: WordPairSet;
  /** False if only the digest is left, as in a resumed session. `wordPairs` are then the digest's. */
  isKnown: boolean;
  lineCount: number;
  /** Whether it is a log, which may quote a file without being a view of it. */
  isLog: boolean;
  /** On another machine: the files that the call mentions, which is the only evidence of where the text came from. */
  mentionedPaths: string[];
  /** Whether the text must not be saved to disk. */
  isPrivate: boolean;
}

/** A call and its result, as the model has them. */
export interface ShownResult {
  id: string | undefined;
  /**
   * The hash of the whole text that the model got. The id is not enough, since some servers give every call the same
   * id.
   */
  hash: string;
  /** The request to the model whose reply made the call. The result is in the prompt of the next. */
  request: string | undefined;
  /** The payload, without the host's wrapping. */
  text: string;
  /** The files that the call read by name. */
  paths: string[];
  page: FilePage | undefined;
  /** What the call changed, by full paths. */
  edits: Edit[];
  hasFailed: boolean;
  /** Whether its tool only searches, talks or plans. */
  storesNothing: boolean;
  /** Set if Weir shortened it. */
  original: OriginalText | undefined;
}

/** Far more than any model's window holds. */
const MAX_BYTES = 8e6;
/** For the objects and ids of one result. */
const RESULT_OVERHEAD_BYTES = 500;

const editChars = ({ content = '', replacements }: Edit): number =>
  replacements.reduce((sum, { oldText, newText }) => sum + oldText.length + newText.length, content.length);

const bytesOf = ({ text, edits, original }: ShownResult): number =>
  edits.reduce((sum, edit) => sum + editChars(edit), text.length) +
  (original?.wordPairs.byteLength ?? 0) +
  RESULT_OVERHEAD_BYTES;

export class ShownResults {
  bytes = 0;
  /** The oldest first. */
  private results: ShownResult[] = [];
  /**
   * Shortened results that the host has dropped. A later `recall` may bring one back, and its `original` is known only
   * here.
   */
  private forgotten: ShownResult[] = [];

  get all(): readonly ShownResult[] {
    return this.results;
  }

  add(result: ShownResult): void {
    this.results.push(result);
    this.bytes += bytesOf(result);
    this.trim();
  }

  forget(isGone: (id: string | undefined) => boolean): void {
    const gone = this.results.filter(({ id }) => isGone(id));
    this.results = this.results.filter(({ id }) => !isGone(id));
    this.forgotten.push(...gone.filter(({ original }) => original));
    for (const result of gone) if (!result.original) this.bytes -= bytesOf(result);
  }

  /** Reorders the results to match the host's history. `describe` is called for each call that is not yet known. */
  recall<HistoryCall extends Pick<ShownResult, 'id' | 'hash'>>(
    calls: HistoryCall[],
    describe: (call: HistoryCall) => ShownResult,
  ): void {
    const keyOf = ({ id, hash }: Pick<ShownResult, 'id' | 'hash'>): string => `${id} ${hash}`;
    const byText = new Map([...this.forgotten, ...this.results].map((result) => [keyOf(result), result]));
    const byId = new Map(this.results.map((result) => [result.id, result]));
    const hasUniqueIds = new Set(calls.map(({ id }) => id)).size === calls.length;
    const recalled = new Set<ShownResult>();
    for (const call of calls) {
      // A host may put text of its own around a result.
      const known = byText.get(keyOf(call)) ?? (hasUniqueIds && call.id ? byId.get(call.id) : undefined);
      recalled.add(known ?? describe(call));
    }
    this.results = [...recalled, ...this.results.filter((result) => !recalled.has(result))];
    this.forgotten = [];
    this.bytes = this.results.reduce((sum, result) => sum + bytesOf(result), 0);
    this.trim();
  }

  /** Drops whole results before shortened ones: forgetting a whole result costs the model a read, but loses no data. */
  private trim(): void {
    while (this.bytes > MAX_BYTES) {
      const oldestWhole = this.results.findIndex(({ original }, index) => !original && index < this.results.length - 1);
      this.bytes -= bytesOf(this.forgotten.shift() ?? this.results.splice(Math.max(0, oldestWhole), 1)[0]!);
    }
  }
}
