import { withCommas, repeatMarker } from '../../../digest/markers.js';
import { lengthOf, MARKER_CHARS } from '../../../digest/measure.js';
import { fileCountText, type PathLabel, type PathNode, PathsWriter } from '../../../digest/paths.js';
import type { Line } from '../../../input/line.js';
import { ANSWER, type SelectionPlan } from '../../../select/tiers.js';
import type { TermHits } from '../../../signals/terms.js';
import { type AnswerDraft, AnswerReader, lineWidthFor } from '../../answer.js';
import type { LinePiece } from '../../draft.js';
import { pathPieces } from '../paths/pieces.js';
import { addSums, PathTree } from '../paths/tree.js';
import type { RenderRequest } from '../../reader.js';
import { isGenerated } from '../../file-names.js';
import { type LineGroup, LineGroupPool } from '../line-groups.js';
import { type AlikeLines, LineCounter } from '../../line-counter.js';
import { type Change, changesIn, type Run } from './changes.js';
import { CommitMessage } from './message.js';
import { DiffParser, type Part, pathInHeading, pathInNames } from './parser.js';

/** The list of files leaves the rest of the room to the changes. */
const FILES_SHARE = 0.5;
const PLAN: SelectionPlan = { ...ANSWER, shares: { ...ANSWER.shares, outline: FILES_SHARE } };
/** An edit that is made more often than this is mechanical: one example and a count describe it. */
const FEW_EDITS = 4;
/** A longer run of changes is judged in parts. */
const MAX_RUN_LINES = 200;
const NOTES: [RegExp, string][] = [
  [/^new file|^--- \/dev\/null/, 'new'],
  [/^deleted file|^\+\+\+ \/dev\/null/, 'deleted'],
  [/^rename to/, 'renamed'],
  [/^Binary files|^GIT binary/, 'binary'],
  [/^new mode/, 'new mode'],
];

interface File {
  /** The line that names it above its hunks. */
  heading: LineGroup;
  node: PathNode;
  /** The terms in its path. */
  hits: TermHits | undefined;
  isGenerated: boolean;
  isDeleted: boolean;
  hasHunks: boolean;
  /** How many new changes it has had: those that are not telling, and those that are. */
  news: [number, number];
}

const sums = ({ plus, minus }: PathNode): string =>
  plus + minus > 0 ? `+${withCommas(plus)} -${withCommas(minus)}` : '';
const label: PathLabel = (node) =>
  [node.children ? fileCountText(node, 'file') : node.note, sums(node)].filter(Boolean).join(', ');

/** What the final counts change: the first of a mechanical edit has the count, and the others wait. */
function settle({ alike, features }: Change, piece: LinePiece): void {
  if (!alike || alike.count <= FEW_EDITS) return;
  piece.features = {
    ...piece.features,
    [features.copies ? 'copies' : 'commonTemplate']: features.copies ? alike.count : 1,
  };
  if (!features.copies) piece.quotes.at(-1)!.suffix = repeatMarker(alike.count, alike.lastLine);
}

/** Reads a diff: its files with their counts, then the changes that differ most, and then their context. */
export class DiffReader extends AnswerReader {
  private readonly parser = new DiffParser(/ --word-diff(?!=porcelain)/.test(this.hints.command.text));
  private readonly tree = new PathTree();
  private readonly entries = new LineGroupPool<Change>(this.hints);
  private readonly edits = new LineCounter();
  private readonly message = new CommitMessage(this.entries, this.hints.terms);
  private file: File | undefined;
  private oldName = '';
  private hunk: LineGroup | undefined;
  private run: Run | undefined;

  protected take(line: Line): boolean {
    const part = this.parser.read(line.text);
    if (part === 'note') return true;
    if (part === 'added' || part === 'removed') return this.takeChange(line, part);
    this.endRun();
    if (part === 'context') this.entries.offerContext(line);
    else this.entries.surround();
    if (part === 'other') return this.message.take(line);
    if (part === 'hunk') {
      this.hunk = { lines: [line], features: {}, owner: this.file?.heading };
      if (this.file) this.file.hasHunks = true;
    } else if (part !== 'context') this.takeHeader(line, part);
    return true;
  }

  protected answer(view: RenderRequest): AnswerDraft {
    const { run, tree, entries } = this;
    // More lines may come, so the last run is counted on a copy.
    const withLast = new Map<AlikeLines | undefined, AlikeLines>();
    const countLast = (edit: string, lastLine: number): AlikeLines => {
      const known = this.edits.get(edit);
      if (known) withLast.set(known, { count: (withLast.get(known) ?? known).count + 1, lastLine });
      return { count: 1, lastLine };
    };
    const open = run ? changesIn(run, countLast) : [];
    const last = this.placed(open, [...(this.file?.news ?? [0, 0])]);
    const matches = last.map((change) => ({ ...change, features: {}, hits: this.hitsIn(change, 'find') }));
    const all = [...entries.toArray(), ...last, ...matches];
    const { pieces, filler } = entries.answer(all, lineWidthFor(view.chars, 20), (change, piece) =>
      settle({ ...change, alike: withLast.get(change.alike) ?? change.alike }, piece),
    );
    const totals = [tree.root.count > 0 && fileCountText(tree.root, 'file'), sums(tree.root)].filter(Boolean).join(' ');
    return {
      pieces: [...pathPieces(tree, label, view, FILES_SHARE), ...pieces],
      totals,
      overview: new PathsWriter([tree.root], label, view.measure ?? lengthOf),
      plan: PLAN,
      filler,
      slack: MARKER_CHARS,
    };
  }

  private takeHeader(line: Line, part: Part): void {
    const { text } = line;
    const heading: LineGroup = { lines: [line], features: {}, owner: this.message.subject };
    if (part === 'old name') this.oldName = text;
    if (part === 'file') this.enter(pathInHeading(text), heading);
    else if (part === 'new name' && this.file?.hasHunks !== false) this.enter(pathInNames(this.oldName, text), heading);
    else if (part === 'new name' && !text.includes('/dev/null')) this.file!.heading = heading;
    const { file } = this;
    const note = NOTES.find(([pattern]) => pattern.test(text))?.[1];
    if (!file || file.hasHunks || !note) return;
    if (!file.node.children) file.node.note ??= note;
    file.isDeleted ||= note === 'deleted';
    if (note === 'renamed') this.entries.offer({ ...file.heading, features: { entry: 1 } });
  }

  private enter(path: string, heading: LineGroup): void {
    const hits = this.hints.terms?.read(path);
    const node = this.tree.addOnce(path);
    this.file = {
      heading,
      node,
      hits,
      isGenerated: isGenerated(path),
      isDeleted: false,
      hasHunks: false,
      news: [0, 0],
    };
    this.message.end();
  }

  private takeChange(line: Line, part: 'added' | 'removed'): true {
    const { run, parser } = this;
    if (parser.columns > 0)
      addSums(this.file?.node ?? this.tree.root, Number(part === 'added'), Number(part !== 'added'));
    const isRest = run?.[part].length === MAX_RUN_LINES;
    if (isRest || (part === 'removed' && run?.added.length)) this.endRun();
    this.run ??= { removed: [], added: [], columns: parser.columns, isRest };
    this.run[part].push(line);
    return true;
  }

  private endRun(): void {
    if (!this.run) return;
    const changes = changesIn(this.run, (edit, line) => this.edits.add(edit, line));
    this.run = undefined;
    let hits: TermHits | undefined;
    for (const change of this.placed(changes, this.file?.news ?? [0, 0]))
      this.entries.offer(change, (hits = this.hitsIn(change)));
    this.entries.surround(changes[0], changes.at(-1), hits);
  }

  /** A change has the terms of its file's path too. */
  private hitsIn({ lines }: Change, look: 'read' | 'find' = 'read'): TermHits | undefined {
    const own = this.hints.terms?.[look](lines.map(({ text }) => text).join('\n'));
    const named = this.file?.hits;
    return own && named ? [...new Set([...own, ...named])] : (own ?? named);
  }

  /** Adds what changes have from their file and their commit. */
  private placed(changes: Change[], news: File['news']): Change[] {
    const { file } = this;
    for (const change of changes) {
      const { features } = change;
      const sort = features.notableEntry ? 1 : 0;
      features.earlierInGroup = features.copies ? news[sort] : news[sort]++;
      features.generated = Number(file?.isGenerated ?? 0);
      if (file?.isDeleted) features.incidental! += 2;
      change.owner = this.hunk;
    }
    return changes;
  }
}
