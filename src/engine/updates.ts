import type { DigestBody, Digest } from '../digest/digest.js';
import { countChars } from '../input/scan.js';
import { BYTE_ORDER_MARK } from '../detect/auto.js';
import { LineFeeder } from '../readers/line-feeder.js';
import type { Hints } from '../readers/reader.js';
import { LiveReader } from './live/reader.js';
import { type Budgeted, NOTHING, type Request, UpdateWriter } from './live/update-writer.js';
import { budgetOf, type EngineOptions } from './options.js';
import type { Rendering } from './small-update.js';

export interface Update extends Digest, Pick<DigestBody, 'shown'> {}

/** Digests of a running stream, each of what came since the one before. Live output is always read as a log. */
export class Updates {
  readonly live: LiveReader;
  private readonly reader: LineFeeder;
  private readonly teller: UpdateWriter;
  private newChars = 0;
  private isAtStart = true;
  /** How many of the lines counted so far belong to a file that has since been replaced. */
  private formerLines = 0;

  /** `keepsCycle` is for a caller that will ask for `wholeCycle`. */
  constructor(
    hints: Hints,
    private readonly options: EngineOptions,
    keepsCycle = false,
  ) {
    this.live = new LiveReader(hints, keepsCycle);
    this.reader = new LineFeeder(this.live, hints);
    this.teller = new UpdateWriter(this.live, this.reader, hints);
  }

  write(bytes: Buffer, stderr: boolean): void {
    this.newChars += countChars(bytes);
    const isMarked = this.isAtStart && !stderr && bytes.subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK);
    this.isAtStart &&= stderr;
    this.reader.write(isMarked ? bytes.subarray(BYTE_ORDER_MARK.length) : bytes, stderr);
    this.listen(this.live.onLine);
  }

  /** Has `onLine` get every line from now on, and unfinished ones as they grow. */
  listen(onLine: LiveReader['onLine']): void {
    this.live.onLine = onLine;
    if (onLine) this.reader.unfinished().forEach(onLine);
  }

  end(): void {
    this.reader.end();
  }

  /** So many lines have been passed over, unread. */
  skip(lines: number): void {
    this.live.cycles.isJoinedLate ||= lines > 0;
    this.live.startUpdate((this.reader.counter.lines += lines) + 1);
  }

  /**
   * What follows is a new file, with line numbers of its own. An update that holds lines of both counts on through
   * them: this then returns the number of the old file's last line.
   */
  startFile(): number | undefined {
    this.reader.end();
    this.isAtStart = true;
    this.formerLines = this.reader.lines;
    if (this.newChars > 0) return this.formerLines;
    this.start([]);
    return undefined;
  }

  /** Its text is empty if nothing has come, or only blank lines, unless it is to stand alone. */
  next(changes: Request = {}): Update {
    const { budget = budgetOf(this.options), exitCode = this.options.exitCode } = changes;
    const request = { ...changes, budget, exitCode };
    const inputChars = this.newChars;
    const { text, shown } = inputChars === 0 ? NOTHING : this.teller.news(request, inputChars);
    if (inputChars > 0) this.start(shown);
    const common = { kind: 'log', inputChars, shown } as const;
    if (text !== '')
      return { text, mode: 'compacted', reason: 'new since the last update', outputChars: text.length, ...common };
    const state = request.standsAlone ? this.teller.standingState(request) : '';
    const mode = state === '' ? 'unchanged' : 'compacted';
    return { text: state, mode, reason: 'nothing new', outputChars: state.length, ...common };
  }

  /** Moves past what is new, for a reader that is told of everything instead and knows nothing else. */
  startAfresh(): void {
    this.next();
    this.live.startUpdate(this.live.firstLine);
  }

  wholeCycle(request: Budgeted, inputChars: number): DigestBody {
    const command = this.options.label ?? this.options.command;
    return this.teller.wholeCycle({ ...request, command }, inputChars);
  }

  private start(shown: Rendering['shown']): void {
    const { live, reader, formerLines } = this;
    if (formerLines > 0) live.forgetCycles();
    live.startUpdate((reader.counter.lines -= formerLines) + 1, formerLines > 0 ? undefined : shown);
    this.teller.hasTold(shown);
    this.newChars = this.formerLines = 0;
  }
}
