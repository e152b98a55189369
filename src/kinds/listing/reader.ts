import { Reservoir } from '../../bounded/reservoir.js';
import { counted } from '../../digest/markers.js';
import type { Line } from '../../input/line.js';
import { ALARM, detach } from '../../input/text.js';
import type { View } from '../reader.js';
import { type Labels, writeFolders } from '../text/folders.js';
import { type Draft, MixedReader } from '../text/mixed.js';
import { PathTree } from '../text/path-tree.js';
import { focusWorth, type Quote, Quotes, widthIn } from '../text/quotes.js';
import { isToolOutput } from '../text/tool-output.js';
import { bytesOf, figureIn, FOLDER_HEADING, isSpacedPath, LONG_ROW, PLAIN_PATH, STAT_ROW, TREE_ROW } from './syntax.js';

/** Rows with sizes and dates may be sorted by them, so the first few and the largest are shown as they are. */
const SAMPLE_ROWS = 3;
/** Where a row has nothing but its figure, that is what was asked for, and so many of the largest are shown. */
const LARGEST_FIGURES = 20;
const WORTH = { first: 30, largest: 25, closing: 40 };

const asFolder = (path: string): string => (path.endsWith('/') ? path : `${path}/`);

const LABELS: Labels = {
  file: ({ note = '' }) => note,
  folder: ({ note }, count) => (note ? `${note}, ` : '') + counted(count, 'entry', 'entries'),
};

/** Folds the output of `find`, `ls`, `tree` and their like by folder. */
export class ListingReader extends MixedReader {
  private readonly tree = new PathTree();
  private readonly quotes = new Quotes(this.hints);
  private readonly largest = new Reservoir<Quote & { size: number }>(LARGEST_FIGURES);
  /** What goes before a name: the last heading of `ls -R`, or the names above it in a tree. */
  private folder = '';
  private readonly branch: string[] = [];
  private form: 'rows' | 'figures' | 'paths' | undefined;
  private heading: Quote | undefined;
  private rows = 0;
  private last: Line | undefined;

  protected take(line: Line): boolean {
    const { text } = line;
    if (text === '' || /^(?:total|insgesamt) \d[\d.,]{0,20}[BKMGT]?$/.test(text)) return true;
    if (!this.takeRow(line) && !this.takeFigure(line) && !this.takePath(line)) return false;
    this.last = line;
    const score = focusWorth(this.hints, text);
    if (score > 0) this.quotes.offer({ line, score, why: 'focus', needs: this.heading });
    return true;
  }

  protected draft({ chars, exitCode }: View): Draft {
    const hasFigures = this.form === 'figures';
    const largest = this.largest.toArray().sort((a, b) => b.size - a.size);
    const quotes = [
      ...largest
        .slice(0, hasFigures ? LARGEST_FIGURES : SAMPLE_ROWS)
        .map((quote, at): Quote => ({ ...quote, score: WORTH.largest / (1 + at / 50) })),
      ...this.quotes.toArray(),
    ];
    // A word such as "Killed" looks like a name.
    if (exitCode && this.last) quotes.push({ line: this.last, score: WORTH.closing, why: 'closing line' });
    const distinct = [...new Map(quotes.map((quote) => [quote.line, quote])).values()];
    const { count } = this.tree.root;
    return {
      candidates: this.quotes.candidates(distinct, widthIn(chars)),
      remarks: count > 0 ? [`${counted(count, 'entry', 'entries')} by folder`] : [],
      overview: {
        write: (room) => writeFolders(this.tree, room, LABELS),
        share: hasFigures ? 0.4 : 0.7,
        isComplete: true,
      },
    };
  }

  private takeRow(line: Line): boolean {
    const { text } = line;
    const branch = TREE_ROW.exec(text);
    const long = branch ? null : LONG_ROW.exec(text);
    const stat = branch || long ? null : STAT_ROW.exec(text);
    if (branch) {
      if (branch[2]!.includes(' ') && ALARM.test(branch[2]!)) return false;
      // The line above a tree names where it starts.
      if (this.form === 'paths') this.folder = this.last!.text === '.' ? '' : asFolder(this.last!.text);
      this.branch.length = Math.min(this.branch.length, branch[1]!.length / 4);
      const [name = ''] = branch[2]!.split(' -> ');
      this.tree.add(this.folder + [...this.branch, name].join('/'));
      this.branch.push(name.replace(/\/$/, ''));
    } else if (long) {
      const [, type, size = '', name = ''] = long;
      if (name === '.' || name === '..') return true;
      this.tree.add(this.folder + name.split(' -> ')[0] + (type === 'd' && !name.endsWith('/') ? '/' : ''));
      this.sample(line, type === 'd' ? 0 : bytesOf(size));
    } else if (stat) {
      const changed = Number(stat[2] ?? 0);
      this.add(stat[1]!, changed > 0 ? counted(changed, 'line') : '');
      this.sample(line, changed);
    } else return false;
    this.form = 'rows';
    return true;
  }

  private takeFigure(line: Line): boolean {
    const row = this.form === undefined || this.form === 'figures' ? figureIn(line.text) : undefined;
    if (!row) return false;
    this.add(row.path, row.figure);
    this.sample(line, row.size);
    this.form = 'figures';
    return true;
  }

  private add(path: string, note: string): void {
    const node = this.tree.add(path);
    // Past a limit, the node is that of a folder above.
    if (path.endsWith(node.name) && node.isListed) node.note ??= detach(note);
  }

  private takePath(line: Line): boolean {
    const { text } = line;
    if (FOLDER_HEADING.test(text)) {
      this.folder = asFolder(text.slice(0, -1));
      this.heading = { line, score: 0, why: 'folder' };
      return true;
    }
    // Among rows, a bare path can only be the start of another tree.
    if ((this.form === 'rows' && this.branch.length === 0) || isToolOutput(text)) return false;
    if (!PLAIN_PATH.test(text) && !isSpacedPath(text)) return false;
    if (this.form === 'rows') this.folder = '';
    if (text !== '.') this.tree.add(this.folder + text);
    this.form = 'paths';
    return true;
  }

  private sample(line: Line, size: number): void {
    if (this.rows++ < SAMPLE_ROWS)
      this.quotes.offer({ line, score: WORTH.first, why: 'first rows', needs: this.heading });
    if (size > 0 && this.largest.admits(size)) {
      this.largest.offer(this.quotes.hold({ line, score: 0, why: 'largest', needs: this.heading, size }), size);
    }
  }
}
