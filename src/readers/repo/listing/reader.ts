import { Reservoir } from '../../../bounded/reservoir.js';
import { Ring } from '../../../bounded/ring.js';
import { counted, gapMarker } from '../../../digest/markers.js';
import { lengthOf } from '../../../digest/measure.js';
import { fileCountText, type PathLabel, PathsWriter } from '../../../digest/paths.js';
import type { Line } from '../../../input/line.js';
import { ALARM_WORDS, detach } from '../../../input/text.js';
import { Pool } from '../../../select/pool.js';
import { LISTING_PLANS } from '../../../select/tiers.js';
import type { TermHits } from '../../../signals/term-finder.js';
import { type AnswerDraft, AnswerReader, lineWidthFor } from '../../answer.js';
import type { ParsedCommand } from '../../command-line.js';
import { linePiece } from '../../draft.js';
import { STAT_TOTAL } from '../git/syntax.js';
import { pathPiece, pathPieces } from '../paths/pieces.js';
import { PathTree } from '../paths/tree.js';
import type { Hints, RenderRequest } from '../../reader.js';
import { type LineGroup, LineGroupPool } from '../line-groups.js';
import { isToolOutput } from '../../document/tool-output.js';
import { pathAfter } from './label.js';
import {
  bytesOf,
  parseAmountRow,
  FOLDER_HEADING,
  isSpacedPath,
  LONG_ROW,
  PLAIN_PATH,
  STAT_ROW,
  TREE_DETAILS,
  TREE_ROOT,
  TREE_ROW,
  TREE_TOTAL,
} from './syntax.js';

/** Rows with sizes and dates may be sorted by them, so a few at each end and the largest are shown. */
const SAMPLE_ROWS = 3;
/**
 * If rows have only a path and a number, as with `du`, the numbers are what was asked for. This many of the largest
 * rank first.
 */
const LARGEST_ROWS = 20;
/** Rows are of one kind if they have the same mode and owner, and are empty or not. The first of each kind is shown. */
const MAX_ROW_KINDS = 12;
const MODE_AND_OWNER = /([-a-z][-rwxsStT]{9})[.+@]? {1,9}(?:\d{1,9} {1,9})?(\S{1,40})/;
const SHORT_PATH_CHARS = 20;
const TREE_INDENT_CHARS = 4;
const TREE_PROGRAMS = new Set(['tree', 'eza', 'lsd']);
const NAME_LISTERS = new Set(['ls', 'find', 'fd', 'fdfind', 'locate', 'git ls-files']);
const FILTERS = new Set(['head', 'tail', 'sort']);

/** Whether a command prints nothing but names of files. */
function listsNames({ pipelines, program, isChained }: ParsedCommand): boolean {
  if (!NAME_LISTERS.has(program) || isChained) return false;
  const [lister, ...filters] = pipelines[0]!;
  const printsMore = lister!.args.some((arg) => /^(?:-exec|-execdir|--exec|-[xX]|-printf)$/.test(arg));
  return !printsMore && filters.every((step) => FILTERS.has(step.program));
}

const asFolder = (path: string): string => (path.endsWith('/') ? path : `${path}/`);

const countLabel =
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
  private readonly pool = new LineGroupPool(this.hints);
  private readonly largest = new Reservoir<LineGroup & { size: number }>(LARGEST_ROWS);
  private readonly lastRows = new Ring<LineGroup>(SAMPLE_ROWS);
  /** Paths that match a term. They are shown even if the tree has dropped their names. */
  private readonly matchingPaths = new Pool<string>(this.hints.budget, SHORT_PATH_CHARS);
  private readonly firstByKind = new Map<string, LineGroup>();
  /** What goes before a name: the last heading of `ls -R`, or the names above it in a tree. */
  private folder = '';
  private readonly branch: string[] = [];
  private readonly isTreeCommand = this.hints.command.pipelines.some(([first]) => TREE_PROGRAMS.has(first!.program));
  private readonly listsNames = listsNames(this.hints.command);
  private format: 'rows' | 'amounts' | 'paths' | undefined;
  private heading: LineGroup | undefined;
  private rows = 0;
  private hasUncounted = false;
  private readonly label: string | undefined;
  private lastPath = '';
  private lastLine: Line | undefined;
  /** The latest range of consecutive lines that this reader took. */
  private readonly takenRange = { first: 1, last: 0 };

  /** `label` is what seems to stand before each path. If the command prints only names, it is a part of them. */
  constructor(hints: Hints, label: string | undefined) {
    super(hints);
    this.label = this.listsNames ? undefined : label;
  }

  protected take(line: Line): boolean {
    const { text, number } = line;
    const isFiller = text.trim() === '' || /^(?:total|insgesamt) \d[\d.,]{0,20}[BKMGT]?$/.test(text);
    const isTaken =
      isFiller || this.takeRow(line) || this.takeAmountRow(line) || this.takeLabelledPath(line) || this.takePath(line);
    if (!isTaken) {
      // The line may still have been a name, since a name can have spaces and colons as a message does.
      this.hasUncounted ||= !isToolOutput(text) && !TREE_TOTAL.test(text) && !STAT_TOTAL.test(text);
      return false;
    }
    if (!isFiller) this.lastLine = line;
    if (number > this.takenRange.last + 1) this.takenRange.first = number;
    this.takenRange.last = number;
    return true;
  }

  protected answer(request: RenderRequest): AnswerDraft {
    const { tree, pool, rows, takenRange, lastLine } = this;
    const width = lineWidthFor(request.chars);
    const label = countLabel(this.hasUncounted);
    const largest = this.largest.toArray().sort((a, b) => b.size - a.size);
    const largestRows = largest
      .slice(0, this.format === 'amounts' ? LARGEST_ROWS : SAMPLE_ROWS)
      .map((row, at): LineGroup => ({ ...row, features: { notableEntry: 1, earlierInGroup: at } }));
    const kinds = [...this.firstByKind.values()].map((row): LineGroup => ({ ...row, features: { notableEntry: 1 } }));
    const latest = this.lastRows.toArray().map((row): LineGroup => ({ ...row, features: { entry: 1 } }));
    const { pieces, filler } = pool.toPieces([...largestRows, ...kinds, ...latest, ...pool.toArray()], width);
    const nodes = new Map(this.matchingPaths.toArray().map((path) => [path, tree.find(path)]));
    for (const [path, node] of nodes) pieces.push(pathPiece(node, { ...this.hints.terms!.match(path) }, true));
    // The last line of a failed command may be a word such as "Killed", which looks like a name.
    if (request.exitCode && lastLine) pieces.push(linePiece(lastLine, { lastLine: 1 }, width));
    const plan = LISTING_PLANS[this.format === 'amounts' ? 'amounts' : rows > 0 ? 'rows' : 'paths'];
    return {
      pieces: [...pathPieces(tree, label, request, plan.shares.outline), ...pieces],
      plan,
      totals: tree.root.count > 0 ? `${label(tree.root)} by folder` : undefined,
      remarks: this.label === undefined ? [] : [`each path came after "${this.label.trimEnd()}"`],
      overview: new PathsWriter([tree.root], label, request.measure ?? lengthOf),
      // The folded view accounts for rows that are only names.
      gap: (from, to) =>
        rows === 0 && tree.root.count > 0 && from >= takenRange.first && to <= takenRange.last
          ? ''
          : gapMarker(from, to),
      filler,
    };
  }

  private takeRow(line: Line): boolean {
    const { text } = line;
    const branch = TREE_ROW.exec(text);
    const long = branch ? null : LONG_ROW.exec(text);
    const stat = branch || long ? null : STAT_ROW.exec(text);
    if (branch) {
      const isUnderFolder = this.branch.length > 0 || (this.format === 'paths' && TREE_ROOT.test(this.lastPath));
      if (!this.isTreeCommand && !isUnderFolder) return false;
      if (branch[2]!.includes(' ') && ALARM_WORDS.test(branch[2]!)) return false;
      // The line above a tree names where it starts.
      if (this.format === 'paths') this.folder = this.lastPath === '.' ? '' : asFolder(this.lastPath);
      this.branch.length = Math.min(this.branch.length, branch[1]!.length / TREE_INDENT_CHARS);
      const [name = ''] = branch[2]!.split(' -> ');
      this.addName(this.folder + [...this.branch, name].join('/'));
      this.branch.push(name.replace(/\/$/, ''));
    } else if (long) {
      const [, type, size = '', name = ''] = long;
      if (name === '.' || name === '..') return true;
      const path = this.folder + name.split(' -> ')[0]!;
      const row = this.addRow(line, type === 'd' ? asFolder(path) : path, type === 'd' ? 0 : bytesOf(size));
      const [, mode, owner] = (this.firstByKind.size < MAX_ROW_KINDS && MODE_AND_OWNER.exec(text)) || [];
      const kind = `${mode} ${owner} ${size === '0'}`;
      if (mode && !this.firstByKind.has(kind)) this.firstByKind.set(kind, this.pool.keep(row));
    } else if (stat) {
      const changed = Number(stat[2] ?? 0);
      this.addRow(line, stat[1]!, changed, changed > 0 ? counted(changed, 'line') : undefined);
    } else return false;
    this.format = 'rows';
    return true;
  }

  private takeAmountRow(line: Line): boolean {
    const row = this.format === undefined || this.format === 'amounts' ? parseAmountRow(line.text) : undefined;
    if (!row || this.isName(line.text)) return false;
    this.addRow(line, row.path, row.size, row.amount);
    this.format = 'amounts';
    return true;
  }

  private takeLabelledPath(line: Line): boolean {
    const path = this.label && pathAfter(this.label, line.text);
    if (!path) return false;
    this.addName(path);
    this.format = 'paths';
    return true;
  }

  private takePath(line: Line): boolean {
    const text = (this.isTreeCommand ? line.text.replace(TREE_DETAILS, '') : line.text).trimEnd();
    if (FOLDER_HEADING.test(text)) {
      this.folder = asFolder(text.slice(0, -1));
      this.heading = { lines: [line], features: {} };
      return true;
    }
    // Among rows, a bare path can only be the start of another tree.
    if ((this.format === 'rows' && this.branch.length === 0) || isToolOutput(text)) return false;
    if (!this.isName(text) && !PLAIN_PATH.test(text) && !isSpacedPath(text)) return false;
    if (this.format === 'rows') this.folder = '';
    if (text !== '.') this.addName(this.folder + text);
    this.lastPath = text;
    this.format = 'paths';
    return true;
  }

  /** If the command prints only names, any line is a name unless it has columns or looks like a message. */
  private isName(text: string): boolean {
    return this.listsNames && !/^\s|: |\t| {2}/.test(text);
  }

  private addName(path: string): void {
    this.tree.add(path);
    this.offerIfMatching(path, path);
  }

  private offerIfMatching(path: string, row: string): TermHits | undefined {
    const { terms } = this.hints;
    const hits = terms?.read(row);
    const match = terms?.match(hits);
    if (match && this.matchingPaths.admits(match)) this.matchingPaths.offer(detach(path), match);
    return hits;
  }

  private addRow(line: Line, path: string, size: number, note?: string): LineGroup {
    const { pool, largest } = this;
    const node = this.tree.add(path);
    // If the tree had no room for this path, `node` is a folder above it and must not get the note.
    if (note && path.endsWith(node.name) && node.listed > 0) node.note ??= detach(note);
    const features = this.rows < SAMPLE_ROWS ? { entry: 1 } : { plain: 1, namedElsewhere: 1 };
    this.rows++;
    const row: LineGroup = { lines: [line], features, owner: this.heading };
    pool.offer(row);
    this.lastRows.push(row);
    // A matching row ranks below its name, which takes less room.
    pool.offer({ ...row, features: { contextLine: 1 } }, this.offerIfMatching(path, line.text));
    if (size > 0 && largest.admits(size)) largest.offer(pool.keep({ ...row, size }), size);
    return row;
  }
}
