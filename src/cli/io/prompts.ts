import { isatty } from 'node:tty';
import { oneLineLabel } from '../../digest/markers.js';
import { cleanLine } from '../../input/terminal.js';
import { CLEAR_LINE, printError } from './output.js';

const QUIET_MS = 300;
/** Enough for a question with its menu. */
const MAX_BYTES = 2000;
const MAX_LINES = 12;
const QUESTION_END = /[?:>)\]$#] *$/;
const QUESTION_LINE = /(?:[?:]|[[(]y(?:es)?\/no?[\])]) *$/i;

/** On a terminal, shows a command's last output if it goes silent after a question or in the middle of a line. */
export class PromptDisplay {
  /** The end of the output since the last question. */
  private recent = Buffer.alloc(0);
  private isDrawn = false;
  private readonly timer = isatty(0) && isatty(2) ? setTimeout(() => this.show(), QUIET_MS).unref() : undefined;

  /** `tryPrintAll` prints all of the output so far unchanged, or returns false if that is not allowed. */
  constructor(private readonly tryPrintAll: () => boolean) {}

  write(bytes: Buffer): void {
    if (!this.timer) return;
    this.recent = Buffer.concat([this.recent, bytes.subarray(-MAX_BYTES)]).subarray(-MAX_BYTES);
    this.timer.refresh();
  }

  end(): void {
    clearTimeout(this.timer);
    this.erase();
  }

  private erase(): void {
    if (this.isDrawn) printError(CLEAR_LINE);
    this.isDrawn = false;
  }

  private show(): void {
    const lines = this.recent.toString().split('\n').slice(-MAX_LINES).map(cleanLine);
    const unfinished = lines.at(-1)!;
    this.erase();
    if (unfinished.trim() ? QUESTION_END.test(unfinished) : QUESTION_LINE.test(lines.at(-2) ?? '')) {
      this.recent = Buffer.alloc(0);
      const wasPrinted = this.tryPrintAll();
      if (!wasPrinted) printError(lines.join('\n'));
    } else if (unfinished.trim()) {
      // This may be "Press any key" or only a progress bar, so it is kept to one row and erased later.
      printError(oneLineLabel(unfinished, (process.stderr.columns || Infinity) - 1));
      this.isDrawn = true;
    }
  }
}
