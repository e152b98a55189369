// `weir tail`: follows files or standard input, and prints updates or waits for a line.
import { setMaxListeners } from 'node:events';
import { isatty } from 'node:tty';
import { oneLineLabel } from '../../digest/markers.js';
import { startsWithCutMarker, startsWithWeirLine } from '../../digest/parse-markers.js';
import { Wait, type WaitEnd } from '../../engine/live/wait.js';
import type { Update } from '../../engine/live/updates.js';
import { EXIT, exitCodeOf } from '../../live/exit-codes.js';
import { Feed } from '../../live/feed.js';
import { Follower } from '../../live/follow.js';
import { OUTPUT_SETTINGS, READING_SETTINGS } from '../../settings/engine.js';
import { TAIL_SETTINGS } from '../../settings/live.js';
import type { Values } from '../../settings/setting.js';
import type { KeptLine } from '../../signals/findings.js';
import { defineCommand } from '../command.js';
import { limitHeapGrowth } from '../v8-flags.js';
import { openInput } from '../io/input.js';
import { cannot, isBackedUp, print } from '../io/output.js';
import { Screen } from '../io/screen.js';
import { onStopSignal, keepStoppable } from '../stop.js';
import { endLineOnInterrupt, printDigest } from '../io/digest.js';
import { charsPerFile, sharedDigest } from './tail-share.js';

// Without `kind`, since live output is always read as a log.
const { budget, focus, intent, keepPatterns, dropPatterns, encoding } = READING_SETTINGS;
const SETTINGS = { ...TAIL_SETTINGS, budget, focus, intent, keepPatterns, dropPatterns, encoding, ...OUTPUT_SETTINGS };
type TailOptions = Values<typeof SETTINGS>;

const STATUS_SECONDS = 0.2;
const NAME_CHARS = 40;

/** What the files of one command share. */
interface SharedState {
  options: TailOptions;
  stop: AbortController;
  wait: Wait;
  /** Whether there is one digest at the end, and no updates. */
  isWaiting: boolean;
  screen: Screen | undefined;
  files: number;
}

/** One file, and what is printed of it. */
class Tail {
  readonly name: string;
  private readonly feed: Feed;
  private readonly follower: Follower;
  /** Starts each line if there are several files. */
  private readonly prefix: string;
  private match: KeptLine | undefined;

  constructor(
    private readonly path: string | undefined,
    private readonly shared: SharedState,
  ) {
    const { options, stop, wait, isWaiting, screen, files } = shared;
    const interval = screen ? Math.min(options.interval, STATUS_SECONDS) : options.interval;
    this.feed = new Feed({ ...options, interval }, () => {
      if (isWaiting) return false;
      // The first update waits until the existing content is read. Later ones wait while stdout is full.
      if (this.follower.backlog <= 0 && !isBackedUp()) return this.publish();
      this.feed.requestEarlyUpdate();
      return false;
    });
    this.feed.onBytes = () => wait.resetQuietTimer();
    this.follower = new Follower(this.feed, stop.signal);
    this.name = oneLineLabel((path ?? 'stdin').slice(-NAME_CHARS), NAME_CHARS);
    this.prefix = files > 1 ? `${this.name} | ` : '';
    if (wait.needsLines)
      this.feed.updates.listen((line) => {
        const hasMatched = wait.checkLine(line);
        if (hasMatched) this.match = wait.outcome!.line;
      });
  }

  async follow(): Promise<void> {
    const { path } = this;
    if (path === undefined) openInput(undefined);
    await this.follower.follow(path, this.shared.options.fromEnd).catch((error: unknown) => {
      throw path === undefined ? error : cannot(`read ${path}`, error);
    });
  }

  endInput(): void {
    this.feed.end();
  }

  get hasMatch(): boolean {
    return this.match !== undefined;
  }

  get hasFailure(): boolean {
    return this.feed.updates.live.cycles.findings.size > 0;
  }

  /** Returns whether there was anything to print. */
  publish(endNotes: string[] = []): boolean {
    const { options, stop, wait, isWaiting, screen, files } = this.shared;
    const { update, eventNotes } = this.next(
      isWaiting ? charsPerFile(options.budget, files) : options.budget,
      endNotes,
    );
    if (update.text === '') return false;
    const facts = { ...(this.prefix && { file: this.path ?? '-' }), ...(isWaiting && { until: wait.outcome?.reason }) };
    const hasReader = screen
      ? screen.show(update, this.prefix, this.feed.updates.live.firstLine, eventNotes.join(' · '))
      : printDigest(this.withPrefix(update), options.json, facts);
    if (!hasReader) stop.abort();
    return true;
  }

  /** Notes on how the wait ended. Empty if a line of another file ended it. */
  get endNotes(): string[] {
    const { wait, isWaiting } = this.shared;
    const isOtherFilesMatch = wait.outcome?.reason === 'matched' && !this.match;
    return isOtherFilesMatch || (!isWaiting && wait.outcome?.reason !== 'timeout') ? [] : wait.notes;
  }

  /** This file's part of the single digest that ends a wait. */
  render(budget: number): string {
    return this.withPrefix(this.next(budget, this.endNotes).update).text;
  }

  private next(budget: number, endNotes: string[]): { update: Update; eventNotes: string[] } {
    const { feed, follower, prefix, match } = this;
    const { note } = follower;
    follower.note = undefined;
    const eventNotes = [...(note ? [note] : []), ...endNotes];
    const status = {
      budget,
      notes: [...(prefix && !note ? [this.name] : []), ...eventNotes],
      measure: prefix ? (text: string) => text.length + prefix.length * (text.split('\n').length - 1) : undefined,
      awaited: match,
    };
    const needsHeader = eventNotes.length > 0 || this.shared.isWaiting;
    return { update: needsHeader ? feed.updates.nextOrHeader(status) : feed.updates.next(status), eventNotes };
  }

  private withPrefix(update: Update): Update {
    const text = update.text.replace(/^.+/gm, (line) =>
      startsWithWeirLine(line) || startsWithCutMarker(line) ? line : this.prefix + line,
    );
    return { ...update, text, outputChars: text.length };
  }
}

export const command = defineCommand({
  settings: SETTINGS,
  maxOperands: Infinity,
  async run(options, operands) {
    const names = operands.length > 0 ? operands : ['-'];
    const paths = [...new Set(names.map((name) => (name === '-' || name === '/dev/stdin' ? undefined : name)))];
    const { until, untilQuiet, timeout, json } = options;
    const isWaiting = until !== undefined || untilQuiet !== undefined;
    const screen = isatty(1) && !json && !isWaiting && process.env.TERM !== 'dumb' ? new Screen() : undefined;
    await limitHeapGrowth();
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    const wait = new Wait({ patterns: until, quiet: untilQuiet, timeout });
    const tails = paths.map((path) => new Tail(path, { options, stop, wait, isWaiting, screen, files: paths.length }));
    let signalled: number | undefined;
    keepStoppable(timeout);
    if (!screen) endLineOnInterrupt();
    onStopSignal((signal) => {
      signalled = exitCodeOf(signal);
      stop.abort();
    });
    void wait.done.then(() => stop.abort());
    const followed = await Promise.allSettled(
      tails.map((tail) =>
        tail.follow().catch((error: unknown) => {
          stop.abort();
          throw error;
        }),
      ),
    );
    for (const tail of tails) tail.endInput();
    wait.end('ended');
    const rejection = followed.find((result) => result.status === 'rejected');
    if (rejection && isWaiting) throw rejection.reason;
    // In JSON, each file has a record of its own.
    if (isWaiting && !json) print(sharedDigest(tails, options.budget));
    else for (const tail of tails) tail.publish(tail.endNotes);
    screen?.end();
    if (rejection) throw rejection.reason;
    const exitCodes: Record<WaitEnd, number> = { matched: 0, quiet: 0, timeout: EXIT.timedOut, ended: until ? 1 : 0 };
    return signalled ?? exitCodes[wait.outcome!.reason];
  },
});
