// The view of `weir tail` on a terminal: new kinds of line scroll by, and routine lines share one status line.
import { Recent } from '../../bounded/recent.js';
import { oneLineLabel, counted } from '../../digest/markers.js';
import { findComparisons, startsWithCutMarker } from '../../digest/parse-markers.js';
import type { Update } from '../../engine/live/updates.js';
import { severityOf } from '../../signals/failure.js';
import { partsOf, withoutVolatileParts } from '../../signals/identity.js';
import { bodyOf } from '../../signals/prefix.js';
import { CLEAR_LINE, print } from './output.js';

const COLOURS = { failure: 31, warning: 33, weir: 36, faint: 2 };
/** A recurring failure is printed again after this long. Until then only the status line shows it. */
const REPEAT_MS = 10_000;
const MAX_TEMPLATES = 1000;
/** Lines count as alike if they share this many leading words and their word count, ignoring names and numbers. */
const LEADING_WORDS = 3;
/** Room for the `^C` that a terminal echoes. */
const SPARE_COLUMNS = 3;
const DEFAULT_COLUMNS = 80;

/** Turns off line wrapping: wide characters may pass the edge, and only a single row can be redrawn. */
const unwrapped = (text: string): string => `\x1b[?7l${text}\x1b[?7h`;

function roughTemplate(body: string): string {
  const words = body.split(' ');
  return [words.length, ...words.filter((word) => !/[\d/@=]/.test(word)).slice(0, LEADING_WORDS)].join(' ');
}

function paint(text: string, colour: keyof typeof COLOURS | undefined): string {
  const plain = text.replace(/[^\P{Cc}\t]/gu, ' ');
  return colour && plain !== '' && !process.env.NO_COLOR ? `\x1b[${COLOURS[colour]}m${plain}\x1b[0m` : plain;
}

export class Screen {
  /** When each template was last printed. */
  private readonly printed = new Recent<string, number>(MAX_TEMPLATES);
  /** How many lines each source has had. */
  private readonly lines = new Map<string, number>();
  /** The part of the status line that gives the time of the last failure that was not printed. */
  private repeatNote = '';
  private status = '';

  /** Lines from number `firstUnfinished` on may still grow. Returns false if the terminal has gone. */
  show({ text, shown }: Update, source: string, firstUnfinished: number, note: string): boolean {
    const changes = findComparisons(text);
    if (changes.length > 0) this.printed.clear();
    const quoted = shown.filter((line) => line.text.trim() !== '' && !startsWithCutMarker(line.text));
    const finished = quoted.filter(({ line }) => line < firstUnfinished).map((line) => line.text);
    const rows = [...this.linesToKeep(finished, source), ...changes.map((change) => paint(change, 'weir'))];
    const marked = [...(note ? [paint(note, 'weir')] : []), ...rows.map((row) => paint(source, 'faint') + row)];
    const last = quoted.at(-1);
    if (last) this.setStatus(source, last.line, last.text);
    return print(`${CLEAR_LINE}${marked.map((row) => `${row}\n`).join('')}${unwrapped(this.status)}`);
  }

  end(): void {
    print(CLEAR_LINE + (this.status && `${unwrapped(this.status)}\n`));
  }

  /** The lines that stay on the screen: each template once, and a failure with the indented lines below it. */
  private linesToKeep(lines: string[], source: string): string[] {
    let isInFailure = false;
    return lines.flatMap((text) => {
      const { level } = severityOf(bodyOf(text));
      const { body } = partsOf(text);
      const template = source + (level ? withoutVolatileParts(body) : roughTemplate(body));
      const last = this.printed.get(template);
      const isNew = last === undefined || (level !== undefined && Date.now() - last >= REPEAT_MS);
      const isPart = isInFailure && !level && /^\s/.test(bodyOf(text));
      this.printed.set(template, isNew ? Date.now() : last);
      isInFailure = isPart || (isNew && level !== undefined);
      if (level === 'failure')
        this.repeatNote = isNew ? '' : `last failure ${new Date().toTimeString().slice(0, 8)} · `;
      return isNew || isPart ? [paint(text, level)] : [];
    });
  }

  private setStatus(source: string, line: number, text: string): void {
    this.lines.set(source, line);
    const total = [...this.lines.values()].reduce((sum, count) => sum + count);
    const count = `${counted(total, 'line')} · `;
    const width = (process.stdout.columns || DEFAULT_COLUMNS) - SPARE_COLUMNS - count.length - this.repeatNote.length;
    const latest = paint(oneLineLabel(source + text, Math.max(1, width)), severityOf(bodyOf(text)).level ?? 'faint');
    this.status = paint(count, 'faint') + paint(this.repeatNote, 'failure') + latest;
  }
}
