import type { Line } from '../../input/line.js';
import { compilePattern } from '../../settings/patterns.js';
import { timerMs } from '../../settings/setting.js';
import { type KeptLine, keptLine } from '../../signals/findings.js';

interface WaitOptions {
  patterns?: (string | RegExp)[] | undefined;
  /** In seconds, as is the timeout. */
  quiet?: number | undefined;
  timeout?: number | undefined;
}

export type WaitEnd = 'matched' | 'quiet' | 'timeout' | 'ended';

/** A wait for a line or for silence. The caller passes it the lines, and ends it when the input ends. */
export class Wait {
  /** What ended the wait, and the line that matched. */
  outcome: { reason: WaitEnd; line?: KeptLine } | undefined;
  readonly done: Promise<void>;
  private resolve!: () => void;
  private readonly patterns: RegExp[];
  private readonly quietTimer: NodeJS.Timeout | undefined;
  private readonly timeoutTimer: NodeJS.Timeout | undefined;

  constructor(private readonly options: WaitOptions) {
    const { patterns = [], quiet, timeout } = options;
    this.patterns = patterns.map(compilePattern);
    this.done = new Promise((resolve) => (this.resolve = resolve));
    this.quietTimer = quiet === undefined ? undefined : setTimeout(() => this.end('quiet'), timerMs(quiet));
    this.timeoutTimer = timeout ? setTimeout(() => this.end('timeout'), timerMs(timeout)) : undefined;
  }

  get needsLines(): boolean {
    return this.patterns.length > 0 && !this.outcome;
  }

  /** For a header. */
  get notes(): string[] {
    const { quiet, timeout } = this.options;
    const { reason, line } = this.outcome ?? {};
    if (reason === 'matched') return [`line ${line!.number} matched`];
    const unmet = this.patterns.length > 0 ? ['no line matched'] : [];
    if (reason === 'quiet') return [`silent for ${quiet} s`, ...unmet];
    return reason === 'timeout' ? [`timed out after ${timeout} s`, ...unmet] : unmet;
  }

  /** Returns whether the line ended the wait. */
  checkLine(line: Line): boolean {
    if (!this.needsLines || !this.patterns.some((pattern) => pattern.test(line.text))) return false;
    this.end('matched', keptLine(line));
    return true;
  }

  /** Call this whenever output arrives. */
  resetQuietTimer(): void {
    if (!this.outcome) this.quietTimer?.refresh();
  }

  end(reason: WaitEnd, line?: KeptLine): void {
    this.outcome ??= { reason, ...(line && { line }) };
    clearTimeout(this.quietTimer);
    clearTimeout(this.timeoutTimer);
    this.resolve();
  }
}
