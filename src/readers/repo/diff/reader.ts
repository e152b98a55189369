import { withCommas, repeatMarker } from '../../../digest/markers.js';
import { lengthOf, MARKER_CHARS } from '../../../digest/measure.js';
import { fileCountText, type PathLabel, type PathNode, PathsWriter } from '../../../digest/paths.js';
import type { Line } from '../../../input/line.js';
import { DIFF_PLAN } from '../../../select/tiers.js';
import type { TermHits } from '../../../signals/term-finder.js';
import { type AnswerDraft, AnswerReader, lineWidthFor } from '../../answer.js';
import type { LinePiece } from '../../draft.js';
import { pathPieces } from '../paths/pieces.js';
import { addSums, PathTree } from '../paths/tree.js';
import type { RenderRequest } from '../../reader.js';
import { isGenerated } from '../../file-names.js';
import { type LineGroup, LineGroupPool } from '../line-groups.js';
import { type AlikeLines, LineCounter } from '../../line-counter.js';
import { type Change, changesIn, type ChangeRun } from './changes.js';
import { CommitMessage } from './message.js';
import { DiffParser, type DiffLineType, pathInHeading, pathInNames } from './parser.js';

/** An edit that is made more often than this is mechanical: one example and a count describe it. */
const MAX_MANUAL_REPEATS = 4;
/** A longer run of changed lines is split, and each part is scored alone. */
const MAX_RUN_LINES = 200;
const LINES_PER_BUDGET = 20;
/** What the list of files says of a file, by the header line that shows it. */
const NOTES: [RegExp, string][] = [
  [/^new file|^--- \/dev\/null/, 'new'],
  [/^deleted file|^\+\+\+ \/dev\/null/, 'deleted'],
  [/^rename to/, 'renamed'],
  [/^Binary files|^GIT binary/, 'binary'],
  [/^new mode/, 'new mode'],
];

/** How many changes of a file so far were no copy of an earlier change. */
interface ChangeCounts {
  ordinary: number;
  notable: number;
}

const NO_CHANGES: Readonly<ChangeCounts> = { ordinary: 0, notable: 0 };

interface DiffFile {
  /** The line that names the file above its hunks. */
  heading: LineGroup;
  node: PathNode;
  /** The terms in its path. */
  hits: TermHits | undefined;
  isGenerated: boolean;
  isDeleted: boolean;
  hasHunks: boolean;
  changeCounts: ChangeCounts;
}

const lineCountsText = ({ plus, minus }: PathNode): string =>
  plus + minus > 0 ? `+${withCommas(plus)} -${withCommas(minus)}` : '';
const label: PathLabel = (node) =>
  [node.children ? fileCountText(node, 'file') : node.note, lineCountsText(node)].filter(Boolean).join(', ');

/** For a mechanical edit, shows the count on its first change and lowers the score of the others. */
function applyFinalCount({ alike, features }: Change, piece: LinePiece): void {
  if (!alike || alike.count <= MAX_MANUAL_REPEATS) return;
  if (features.copies) piece.features = { ...piece.features, copies: alike.count };
  else {
    piece.features = { ...piece.features, commonTemplate: 1 };
    piece.quotes.at(-1)!.suffix = repeatMarker(alike.count, alike.lastLine, false, ' edits');
  }
}

/** Reads a diff: its files with their counts, then the changes that differ most, and then their context. */
export class DiffReader extends AnswerReader {
  private readonly parser = new DiffParser(/ --(?:word-diff(?!=porcelain)|color-words)/.test(this.hints.command.text));
  private readonly tree = new PathTree();
  private readonly pool = new LineGroupPool<Change>(this.hints);
  private readonly edits = new LineCounter();
  private readonly message = new CommitMessage(this.pool, this.hints.terms);
  /** How many diffs each file has. In a log of commits, a file may have many. */
  private readonly diffCounts = new WeakMap<PathNode, number>();
  private diffCount = 0;
  private file: DiffFile | undefined;
  private oldName = '';
  private hunk: LineGroup | undefined;
  private run: ChangeRun | undefined;

  protected take(line: Line): boolean {
    const type = this.parser.read(line.text);
    if (type === 'note') return true;
    if (type === 'added' || type === 'removed') return this.takeChange(line, type);
    this.endRun();
    if (type === 'context') this.pool.offerContextLine(line, { unchangedLine: 1 });
    else this.pool.setAnchor();
    if (type === 'other') return this.message.take(line);
    if (type === 'hunk') {
      this.hunk = { lines: [line], features: {}, owner: this.file?.heading };
      if (this.file) this.file.hasHunks = true;
    } else if (type !== 'context') this.takeHeader(line, type);
    return true;
  }

  protected answer(request: RenderRequest): AnswerDraft {
    const { run, tree, pool } = this;
    // More lines may come, so the open run must not change the stored counts.
    const countsWithOpenRun = new Map<AlikeLines | undefined, AlikeLines>();
    const countOpenEdit = (edit: string, lastLine: number): AlikeLines => {
      const known = this.edits.get(edit);
      if (known) countsWithOpenRun.set(known, { count: (countsWithOpenRun.get(known) ?? known).count + 1, lastLine });
      return { count: 1, lastLine };
    };
    const open = run ? changesIn(run, countOpenEdit) : [];
    const last = this.withFileFeatures(open, { ...(this.file?.changeCounts ?? NO_CHANGES) });
    const matches = last.map((change) => ({ ...change, features: {}, hits: this.hitsIn(change, 'find') }));
    const all = [...pool.toArray(), ...last, ...matches];
    const { pieces, filler } = pool.toPieces(all, lineWidthFor(request.chars, LINES_PER_BUDGET), (change, piece) =>
      applyFinalCount({ ...change, alike: countsWithOpenRun.get(change.alike) ?? change.alike }, piece),
    );
    const sums = lineCountsText(tree.root);
    const totals = [
      tree.root.count > 0 && fileCountText(tree.root, 'file'),
      sums,
      sums && this.diffCount > tree.root.count && `summed over ${withCommas(this.diffCount)} diffs`,
    ]
      .filter(Boolean)
      .join(' ');
    return {
      pieces: [...pathPieces(tree, label, request, DIFF_PLAN.shares.outline), ...pieces],
      totals,
      overview: new PathsWriter([tree.root], label, request.measure ?? lengthOf),
      plan: DIFF_PLAN,
      filler,
      slack: MARKER_CHARS,
    };
  }

  private takeHeader(line: Line, type: DiffLineType): void {
    const { text } = line;
    const heading: LineGroup = { lines: [line], features: {}, owner: this.message.subject };
    if (type === 'old name') this.oldName = text;
    if (type === 'file') this.startFile(pathInHeading(text), heading);
    else if (type === 'new name' && this.file?.hasHunks !== false)
      this.startFile(pathInNames(this.oldName, text), heading);
    else if (type === 'new name' && !text.includes('/dev/null')) this.file!.heading = heading;
    const { file } = this;
    const note = NOTES.find(([pattern]) => pattern.test(text))?.[1];
    if (!file || file.hasHunks || !note) return;
    if (!file.node.children) file.node.note ??= note;
    file.isDeleted ||= note === 'deleted';
    if (note === 'renamed') this.pool.offer({ ...file.heading, features: { entry: 1 } });
  }

  private startFile(path: string, heading: LineGroup): void {
    const hits = this.hints.terms?.read(path);
    const node = this.tree.addOnce(path);
    const diffs = (this.diffCounts.get(node) ?? 0) + 1;
    this.diffCounts.set(node, diffs);
    this.diffCount++;
    // What one of several diffs says of a file, such as that it is new, does not hold for their sum.
    if (diffs > 1 && !node.children) node.note = `${withCommas(diffs)} diffs`;
    this.file = {
      heading,
      node,
      hits,
      isGenerated: isGenerated(path),
      isDeleted: false,
      hasHunks: false,
      changeCounts: { ...NO_CHANGES },
    };
    this.message.end();
  }

  private takeChange(line: Line, type: 'added' | 'removed'): true {
    const { run, parser } = this;
    if (parser.columns > 0)
      addSums(this.file?.node ?? this.tree.root, Number(type === 'added'), Number(type !== 'added'));
    const isContinuation = run?.[type].length === MAX_RUN_LINES;
    if (isContinuation || (type === 'removed' && run?.added.length)) this.endRun();
    this.run ??= { removed: [], added: [], columns: parser.columns, isContinuation };
    this.run[type].push(line);
    return true;
  }

  private endRun(): void {
    if (!this.run) return;
    const changes = changesIn(this.run, (edit, line) => this.edits.add(edit, line));
    this.run = undefined;
    let hits: TermHits | undefined;
    for (const change of this.withFileFeatures(changes, this.file?.changeCounts ?? { ...NO_CHANGES })) {
      hits = this.hitsIn(change);
      this.pool.offer(change, hits);
    }
    this.pool.setAnchor(changes[0], changes.at(-1), hits);
  }

  /** The terms in a change and in its file's path. `read` also counts the terms, and `find` does not. */
  private hitsIn({ lines }: Change, method: 'read' | 'find' = 'read'): TermHits | undefined {
    const own = this.hints.terms?.[method](lines.map(({ text }) => text).join('\n'));
    const pathHits = this.file?.hits;
    return own && pathHits ? [...new Set([...own, ...pathHits])] : (own ?? pathHits);
  }

  /** Gives changes their hunk as owner, and the features that come from their file. */
  private withFileFeatures(changes: Change[], changeCounts: ChangeCounts): Change[] {
    const { file } = this;
    for (const change of changes) {
      const { features } = change;
      const category = features.notableEntry ? 'notable' : 'ordinary';
      features.earlierInGroup = changeCounts[category];
      if (!features.copies) changeCounts[category]++;
      features.generated = Number(file?.isGenerated ?? 0);
      features.inDeletedFile = Number(file?.isDeleted ?? 0);
      change.owner = this.hunk;
    }
    return changes;
  }
}
