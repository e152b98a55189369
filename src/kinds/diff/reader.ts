import { counted, grouped } from '../../digest/markers.js';
import type { Line } from '../../input/line.js';
import type { View } from '../reader.js';
import { isGenerated } from '../text/file-names.js';
import { type Labels, writeFolders } from '../text/folders.js';
import { type Draft, MixedReader } from '../text/mixed.js';
import { addSums, type PathNode, PathTree } from '../text/path-tree.js';
import { focusWorth, type Quote, Quotes, widthIn } from '../text/quotes.js';
import { Tally } from '../text/tally.js';
import { type Change, changesIn, contextOf, type Judge, type Run, settled, type Sort } from './changes.js';
import { CommitMessage } from './message.js';
import { DiffParser, type Part, pathInHeading, pathInName } from './parser.js';

const WORTH = { change: 50, rename: 30 };
/** Each new edit in a file is worth less than the one before, and this one half of the first. */
const HALF_WORTH_EDIT = 6;
/** A deleted file's lines are no longer anybody's concern. */
const DELETED_SHARE = 0.1;
/** A longer run of changes is judged in parts. */
const MAX_RUN_LINES = 200;
const NOTES: [RegExp, string][] = [
  [/^new file|^--- \/dev\/null/, 'new'],
  [/^deleted file|^\+\+\+ \/dev\/null/, 'deleted'],
  [/^rename to/, 'renamed'],
  [/^Binary files|^GIT binary/, 'binary'],
  [/^new mode/, 'new mode'],
];

/** How many new changes of each sort a file has had. */
type News = Partial<Record<Sort, number>>;

interface File {
  /** The line that names it above its hunks. */
  heading: Quote;
  node: PathNode;
  share: number;
  hasHunks: boolean;
}

const sums = ({ plus, minus }: PathNode): string => (plus + minus > 0 ? `+${grouped(plus)} -${grouped(minus)}` : '');
const joined = (parts: (string | undefined)[], separator: string): string => parts.filter(Boolean).join(separator);
const LABELS: Labels = {
  file: (node) => joined([node.note, sums(node)], ', '),
  folder: (node, count) => joined([counted(count, 'file'), sums(node)], ', '),
};

/** Reduces a diff to its files with their counts, and then the changes that differ most. */
export class DiffReader extends MixedReader {
  private readonly parser = new DiffParser(/ --word-diff(?!=porcelain)/.test(this.hints.command ?? ''));
  private readonly tree = new PathTree();
  private readonly quotes = new Quotes<Change>(this.hints);
  private readonly edits = new Tally();
  private readonly message = new CommitMessage(this.quotes);
  private file: File | undefined;
  private news: News = {};
  private oldName: Line | undefined;
  private hunk: Quote | undefined;
  private run: Run | undefined;
  private context: Line | undefined;

  protected take(line: Line): boolean {
    const part = this.parser.read(line.text);
    if (part === 'note') return true;
    if (part === 'added' || part === 'removed') return this.takeChange(line, part);
    const best = this.endRun();
    if (part === 'context' && best) this.quotes.offer(contextOf(line, best));
    this.context = part === 'context' && !best ? line : undefined;
    if (part === 'other') return this.message.take(line);
    if (part === 'hunk') {
      this.hunk = { line, score: 0, why: 'hunk', needs: this.file?.heading };
      if (this.file) this.file.hasHunks = true;
    } else if (part !== 'context') this.takeHeader(line, part);
    return true;
  }

  protected draft({ chars }: View): Draft {
    const { run, tree } = this;
    const news = { ...this.news };
    const preview = {
      ...this.judge,
      count: () => ({ count: 1, lastLine: 0 }),
      worth: (sort: Sort) => this.worthOf(news, sort),
    };
    const quotes = [...this.quotes.toArray(), ...(run ? changesIn(run, preview) : [])];
    const totals = joined([tree.root.count > 0 ? counted(tree.root.count, 'file') : '', sums(tree.root)], ' ');
    return {
      candidates: this.quotes.candidates(quotes, widthIn(chars, 20), settled),
      remarks: totals ? [totals] : [],
      overview: { write: (room) => writeFolders(tree, room, LABELS), share: 0.5 },
    };
  }

  private readonly judge: Judge = {
    count: (edit, line) => this.edits.add(edit, line),
    worth: (sort) => this.worthOf(this.news, sort),
    focus: (text) => focusWorth(this.hints, text),
  };

  private worthOf(news: News, sort: Sort): number {
    const edits = news[sort] ?? 0;
    news[sort] = edits + 1;
    return (WORTH.change * (this.file?.share ?? 1) * this.message.recency) / (1 + edits / HALF_WORTH_EDIT);
  }

  private takeHeader(line: Line, part: Part): void {
    const { text } = line;
    if (part === 'old name') this.oldName = line;
    const hasHeading = this.file !== undefined && !this.file.hasHunks;
    if (part === 'file') this.enter(pathInHeading(text), line);
    else if (part === 'new name' && !hasHeading) {
      this.enter(pathInName(text.includes('/dev/null') ? this.oldName!.text : text), line);
    } else if (part === 'new name' && !text.includes('/dev/null')) this.file!.heading = this.headingAt(line);
    const { file } = this;
    const note = NOTES.find(([pattern]) => pattern.test(text))?.[1];
    if (!file || file.hasHunks || !note) return;
    if (!file.node.children) file.node.note ??= note;
    if (note === 'deleted') file.share = Math.min(file.share, DELETED_SHARE);
    if (note === 'renamed')
      this.quotes.offer(Object.assign(file.heading, { score: WORTH.rename * this.message.recency }));
  }

  private headingAt(line: Line): Quote {
    return { line, score: 0, why: 'file', needs: this.message.subject };
  }

  private enter(path: string, line: Line): void {
    const share =
      isGenerated(path) && !this.hints.focus?.test(path) ? 0 : 1 + focusWorth(this.hints, path) / WORTH.change;
    const node = this.tree.add(path);
    this.file = { heading: this.headingAt(line), node, share, hasHunks: false };
    this.news = {};
    this.message.end();
  }

  private takeChange(line: Line, part: 'added' | 'removed'): true {
    if (this.parser.columns > 0)
      addSums(this.file?.node ?? this.tree.root, part === 'added' ? 1 : 0, part === 'added' ? 0 : 1);
    if (this.file?.share === 0) return true;
    const { run } = this;
    const isRest = run?.[part].length === MAX_RUN_LINES;
    if (isRest || (part === 'removed' && run?.added.length)) this.endRun();
    this.run ??= {
      removed: [],
      added: [],
      before: this.context,
      columns: this.parser.columns,
      isRest,
      needs: this.hunk,
    };
    this.run[part].push(line);
    this.context = undefined;
    return true;
  }

  /** Returns the best change of the run that ends here. */
  private endRun(): Change | undefined {
    if (!this.run) return undefined;
    const changes = changesIn(this.run, this.judge);
    this.run = undefined;
    for (const change of changes) this.quotes.offer(change);
    return changes.reduce<Change | undefined>((a, b) => (a && a.score >= b.score ? a : b), undefined);
  }
}
