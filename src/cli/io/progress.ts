import { fstatSync } from 'node:fs';
import { CLEAR_LINE, printError } from './output.js';

const DELAY_MS = 1000;
const REDRAW_MS = 250;

/** A line on a terminal's stderr that says how much has been read, once reading has taken over a second. */
export class Progress {
  private bytes = 0;
  private readonly started = Date.now();
  private nextDraw = this.started + DELAY_MS;
  private drawn = false;
  private readonly timer = fstatSync(2).isCharacterDevice()
    ? setInterval(() => this.add(0), REDRAW_MS).unref()
    : undefined;

  add(bytes: number): void {
    this.bytes += bytes;
    if (!this.timer || Date.now() < this.nextDraw || !process.stderr.isTTY) return;
    this.nextDraw = Date.now() + REDRAW_MS / 2;
    this.drawn = true;
    const seconds = Math.floor((Date.now() - this.started) / 1000);
    printError(`${CLEAR_LINE}weir: read ${(this.bytes / 1e6).toFixed(1)} MB in ${seconds} s`);
  }

  end(): void {
    clearInterval(this.timer);
    if (this.drawn) printError(CLEAR_LINE);
  }
}
