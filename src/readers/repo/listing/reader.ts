import { Reservoir } from '../../../bounded/reservoir.js';
import { Ring } from '../../../bounded/ring.js';
import { counted, gapMarker } from '../../../digest/markers.js';
import { lengthOf } from '../../../digest/measure.js';
import { fileCountText, type PathLabel, PathsWriter } from '../../../digest/paths.js';
import type { Line } from '../../../input/line.js';
import { ALARM_WORDS, detach } from '../../../input/text.js';
import { Pool } from '../../../select/pool.js';
import { ANSWER } from '../../../select/tiers.js';
import type { TermHits } from '../../../signals/terms.js';
import { type AnswerDraft, AnswerReader, lineWidthFor } from '../../answer.js';
import type { ParsedCommand } from '../../command-line.js';
import { linePiece } from '../../draft.js';
import { STAT_TOTAL } from '../git/syntax.js';
import { pathPiece, pathPieces } from '../paths/pieces.js';
import { PathTree } from '../paths/tree.js';
import type { RenderRequest } from '../../reader.js';
import { type LineGroup, LineGroupPool } from '../line-groups.js';
import { isToolOutput } from '../../document/tool-output.js';
import {
  bytesOf,
  figureIn,
  FOLDER_HEADING,
  isSpacedPath,
  LONG_ROW,
  PLAIN_PATH,
  STAT_ROW,
  TREE_ROOT,
  TREE_ROW,
  TREE_TOTAL,
} from './syntax.js';

/** Rows with sizes and dates may be sorted by them, so a few at each end and the largest are shown. */
const SAMPLE_ROWS = 3;
/** Where a row has nothing but its figure, that is what was asked for, and so many of the largest come first. */
const LARGEST_FIGURES = 20;
/** The share of the room that names take ahead of those rows. */
const NAMES_SHARES = { paths: 1, rows: 0.7, figures: 0.4 };
const SHORT_PATH_CHARS = 20;
const DRAW_FILES = new Set(['tree', 'eza', 'lsd']);
const LIST_NAMES = new Set(['ls', 'find', 'fd', 'fdfind', 'locate', 'git ls-files']);
const FILTERS = new Set(['head', 'tail', 'sort']);

function listsNames({ pipelines, program, isChained }: ParsedCommand): boolean {
  if (!LIST_NAMES.has(program) || isChained) return false;
  const [lister, ...filters] = pipelines[0]!;
  const printsMore = lister!.args.some((arg) => /^(?:-exec|-execdir|--exec|-[xX]|-printf)$/.test(arg));
  return !printsMore && filters.every((step) => FILTERS.has(step.program));
}

const asFolder = (path: string): string => (path.endsWith('/') ? path : `${path}/`);

const labelWith =
  (hasUncounted: boolean): PathLabel =>
  (node) => {
    const count =
      node.children && fileCountText({ ...node, isExact: node.isExact && !hasUncounted }, 'entry', 'entries');
    return [node.note, count].filter(Boolean).join(', ');
  };

/** Folds the output of `find`, `ls`, `tree` and their like by folder. */
export class ListingReader extends AnswerReader {
  private readonly tree = new PathTree();
  /** Rows that say more than a name, and the largest of them. */
  private readonly entries = new LineGroupPool(this.hints);
  private readonly largest = new Reservoir<LineGroup & { size: number }>(LARGEST_FIGURES);
  private readonly lastRows = new Ring<LineGroup>(SAMPLE_ROWS);
  /** Paths that hold a term. They are named even if the tree has let them go. */
  private readonly sought = new Pool<string>(this.hints.budget, SHORT_PATH_CHARS);
  /** What goes before a name: the last heading of `ls -R`, or the names above it in a tree. */
  private folder = '';
  private readonly branch: string[] = [];
  private readonly command = this.hints.command;
  private readonly drawsFiles = this.command.pipelines.some(([first]) => DRAW_FILES.has(first!.program));
  private readonly listsNames = listsNames(this.command);
  private form: 'rows' | 'figures' | 'paths' | undefined;
  private heading: LineGroup | undefined;
  private rows = 0;
  private hasUncounted = false;
  private last: Line | undefined;
  /** The lines that were taken one after another, most recently. */
  private readonly run = { first: 1, last: 0 };

  protected take(line: Line): boolean {
    const { text, number } = line;
    const isFiller = text.trim() === '' || /^(?:total|insgesamt) \d[\d.,]{0,20}[BKMGT]?$/.test(text);
    if (!isFiller && !this.takeRow(line) && !this.takeFigure(line) && !this.takePath(line)) {
      // A name may have spaces and colons, as a message does.
      this.hasUncounted ||= !isToolOutput(text) && !TREE_TOTAL.test(text) && !STAT_TOTAL.test(text);
      return false;
    }
    if (!isFiller) this.last = line;
    if (number > this.run.last + 1) this.run.first = number;
    this.run.last = number;
    return true;
  }

  protected answer(view: RenderRequest): AnswerDraft {
    const { tree, entries, rows, run, last } = this;
    const width = lineWidthFor(view.chars);
    const label = labelWith(this.hasUncounted);
    const largest = this.largest.toArray().sort((a, b) => b.size - a.size);
    const telling = largest
      .slice(0, this.form === 'figures' ? LARGEST_FIGURES : SAMPLE_ROWS)
      .map((row, at): LineGroup => ({ ...row, features: { notableEntry: 1, earlierInGroup: at } }));
    const latest = this.lastRows.toArray().map((row): LineGroup => ({ ...row, features: { entry: 1 } }));
    const { pieces, filler } = entries.answer([...telling, ...latest, ...entries.toArray()], width);
    const nodes = new Map(this.sought.toArray().map((path) => [path, tree.find(path)]));
    for (const [path, node] of nodes) pieces.push(pathPiece(node, { ...this.hints.terms!.match(path) }, true));
    // A word such as "Killed" looks like a name.
    if (view.exitCode && last) pieces.push(linePiece(last, { lastLine: 1 }, width));
    const share = NAMES_SHARES[this.form === 'figures' ? 'figures' : rows > 0 ? 'rows' : 'paths'];
    return {
      pieces: [...pathPieces(tree, label, view, share), ...pieces],
      plan: { ...ANSWER, shares: { ...ANSWER.shares, outline: share } },
      totals: tree.root.count > 0 ? `${label(tree.root)} by folder` : undefined,
      overview: new PathsWriter([tree.root], label, view.measure ?? lengthOf),
      // The folded view accounts for rows that are only names.
      gap: (from, to) =>
        rows === 0 && tree.root.count > 0 && from >= run.first && to <= run.last ? '' : gapMarker(from, to),
      filler,
    };
  }

  private takeRow(line: Line): boolean {
    const { text } = line;
    const branch = TREE_ROW.exec(text);
    const long = branch ? null : LONG_ROW.exec(text);
    const stat = branch || long ? null : STAT_ROW.exec(text);
    if (branch) {
      const isUnderFolder = this.branch.length > 0 || (this.form === 'paths' && TREE_ROOT.test(this.last!.text));
      if (!this.drawsFiles && !isUnderFolder) return false;
      if (branch[2]!.includes(' ') && ALARM_WORDS.test(branch[2]!)) return false;
      // The line above a tree names where it starts.
      if (this.form === 'paths') this.folder = this.last!.text === '.' ? '' : asFolder(this.last!.text);
      this.branch.length = Math.min(this.branch.length, branch[1]!.length / 4);
      const [name = ''] = branch[2]!.split(' -> ');
      this.addName(this.folder + [...this.branch, name].join('/'));
      this.branch.push(name.replace(/\/$/, ''));
    } else if (long) {
      const [, type, size = '', name = ''] = long;
      if (name === '.' || name === '..') return true;
      const path = this.folder + name.split(' -> ')[0]!;
      this.addRow(line, type === 'd' ? asFolder(path) : path, type === 'd' ? 0 : bytesOf(size));
    } else if (stat) {
      const changed = Number(stat[2] ?? 0);
      this.addRow(line, stat[1]!, changed, changed > 0 ? counted(changed, 'line') : undefined);
    } else return false;
    this.form = 'rows';
    return true;
  }

  private takeFigure(line: Line): boolean {
    const row = this.form === undefined || this.form === 'figures' ? figureIn(line.text) : undefined;
    if (!row || this.isName(line.text)) return false;
    this.addRow(line, row.path, row.size, row.figure);
    this.form = 'figures';
    return true;
  }

  private takePath(line: Line): boolean {
    const text = line.text.trimEnd();
    if (FOLDER_HEADING.test(text)) {
      this.folder = asFolder(text.slice(0, -1));
      this.heading = { lines: [line], features: {} };
      return true;
    }
    // Among rows, a bare path can only be the start of another tree.
    if ((this.form === 'rows' && this.branch.length === 0) || isToolOutput(text)) return false;
    if (!this.isName(text) && !PLAIN_PATH.test(text) && !isSpacedPath(text)) return false;
    if (this.form === 'rows') this.folder = '';
    if (text !== '.') this.addName(this.folder + text);
    this.form = 'paths';
    return true;
  }

  /** Where only a lister of names has printed, any words are a name, unless they stand in columns or read as a message. */
  private isName(text: string): boolean {
    return this.listsNames && !/^\s|: |\t| {2}/.test(text);
  }

  private addName(path: string): void {
    this.tree.add(path);
    this.seek(path, path);
  }

  private seek(path: string, row: string): TermHits | undefined {
    const { terms } = this.hints;
    const hits = terms?.read(row);
    const match = terms?.match(hits);
    if (match && this.sought.admits(match)) this.sought.offer(detach(path), match);
    return hits;
  }

  private addRow(line: Line, path: string, size: number, note?: string): void {
    const { entries, largest } = this;
    const node = this.tree.add(path);
    // Past a limit, the node is that of a folder above.
    if (note && path.endsWith(node.name) && node.listed > 0) node.note ??= detach(note);
    const features = this.rows++ < SAMPLE_ROWS ? { entry: 1 } : { plain: 1, namedElsewhere: 1 };
    const row: LineGroup = { lines: [line], features, owner: this.heading };
    entries.offer(row);
    this.lastRows.push(row);
    // A row that matches comes after its name, which takes less room.
    entries.offer({ ...row, features: { contextLine: 1 } }, this.seek(path, line.text));
    if (size > 0 && largest.admits(size)) largest.offer(entries.keep({ ...row, size }), size);
  }
}
