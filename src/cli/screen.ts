import { Recent } from '../bounded/recent.js';
import { counted } from '../digest/markers.js';
import type { Update } from '../engine/updates.js';
import { severityOf } from '../signals/failure.js';
import { partsOf, withoutMovingParts } from '../signals/identity.js';
import { bodyOf } from '../signals/prefix.js';
import { print } from './output.js';

const CLEAR_LINE = '\r\x1b[K';
const COLOURS = { failure: 31, warning: 33, weir: 36, faint: 2 };
/** A failure that keeps coming is printed again after so long, and counted until then. */
const REPEAT_MS = 10_000;
const MAX_WORDINGS = 1000;
const OWN_LINE = /^\[weir: (.{1,2000})\]$/;
/** Lines of routine traffic start alike and are of one length, whatever names and numbers they hold. */
const LEADING_WORDS = 3;

function wordingOf(body: string): string {
  const words = body.split(' ').map((word) => (/[\d/@=]/.test(word) ? '#' : word));
  return `${words.length} ${words
    .filter((word) => word !== '#')
    .slice(0, LEADING_WORDS)
    .join(' ')}`;
}

/** Live output for a person: what is news scrolls by, and routine traffic is one line that is drawn again and again. */
export class Screen {
  /** When each wording was last printed. */
  private readonly printed = new Recent<string, number>(MAX_WORDINGS);
  private readonly lines = new Map<string, number>();
  private repeats = 0;
  private status = '';

  constructor(private readonly hasColour = !process.env.NO_COLOR) {}

  /** Lines from `unfinished` on may yet grow. Returns false if the terminal has gone. */
  show({ text, shown }: Update, source: string, unfinished: number, note?: string): boolean {
    const own = text
      .split('\n')
      .slice(1)
      .flatMap((line) => OWN_LINE.exec(line)?.[1] ?? []);
    const changes = own.filter((line) => line.startsWith('against'));
    if (changes.length > 0) this.printed.clear();
    const rows = note ? [this.paint(note, 'weir')] : [];
    const quoted = shown.filter((line) => line.text.trim() !== '' && !line.text.startsWith('[…'));
    let isInFailure = false;
    for (const line of quoted.filter(({ line }) => line < unfinished)) {
      const { level } = severityOf(bodyOf(line.text));
      const { body } = partsOf(line.text);
      const isPart: boolean = isInFailure && !level && /^\s/.test(bodyOf(line.text));
      const isNews = this.isNews(source + (level ? withoutMovingParts(body) : wordingOf(body)), level !== undefined);
      isInFailure = isPart || (isNews && level !== undefined);
      if (isNews || isPart) rows.push(this.paint(source, 'faint') + this.paint(line.text, level));
      else if (level === 'failure') this.repeats++;
    }
    rows.push(...changes.map((line) => this.paint(source, 'faint') + this.paint(line, 'weir')));
    const last = quoted.at(-1);
    if (last) this.setStatus(source, last.line, last.text);
    // Without wrapping, the status takes one row at any width.
    return print(`${CLEAR_LINE}${rows.map((row) => `${row}\n`).join('')}\x1b[?7l${this.status}\x1b[?7h`);
  }

  end(): void {
    print(`${CLEAR_LINE}${this.status && `\x1b[?7l${this.status}\x1b[?7h\n`}`);
  }

  private isNews(wording: string, isAlarm: boolean): boolean {
    const last = this.printed.get(wording);
    const isNews = last === undefined || (isAlarm && Date.now() - last >= REPEAT_MS);
    this.printed.set(wording, isNews ? Date.now() : last);
    if (isNews && isAlarm) this.repeats = 0;
    return isNews;
  }

  private setStatus(source: string, line: number, text: string): void {
    this.lines.set(source, line);
    const total = [...this.lines.values()].reduce((sum, count) => sum + count);
    const { level } = severityOf(bodyOf(text));
    const again = this.repeats > 0 ? this.paint('failed again · ', 'failure') : '';
    this.status =
      this.paint(`${counted(total, 'line')} · `, 'faint') + again + this.paint(source + text, level ?? 'faint');
  }

  private paint(text: string, colour: keyof typeof COLOURS | undefined): string {
    const plain = text.replace(/[^\P{Cc}\t]/gu, ' ');
    return colour && this.hasColour && plain !== '' ? `\x1b[${COLOURS[colour]}m${plain}\x1b[0m` : plain;
  }
}
