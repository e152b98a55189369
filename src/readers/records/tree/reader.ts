import { Ring } from '../../../bounded/ring.js';
import { counted, marker } from '../../../digest/markers.js';
import { lengthOf } from '../../../digest/measure.js';
import { Char } from '../../../input/codes.js';
import type { Line } from '../../../input/line.js';
import { Pool } from '../../../select/pool.js';
import { TREE_PLAN } from '../../../select/tiers.js';
import type { Features } from '../../../select/weights.js';
import { PLAIN, severityOf } from '../../../signals/failure.js';
import { mayBeFailure } from '../../../signals/prefilter.js';
import { type AnswerDraft, AnswerReader, lineWidthFor } from '../../answer.js';
import { requestedFeatures, isDropped } from '../../requested.js';
import { linePiece, quoteLine } from '../../draft.js';
import { type Hints, isFileRead, type RenderRequest } from '../../reader.js';
import { NamesOverview } from '../../document/names.js';
import { GUTTER, FileLineNumbers } from '../../document/numbering.js';
import { isToolOutput } from '../../document/tool-output.js';
import { OpenComments } from './comments.js';
import { TreeEntry, EntryType, type Syntax } from './entry.js';
import { severityOfEntry } from './features.js';
import { FoldedRecords } from './folding.js';
import { TreeBuilder, type TreeNode } from './nodes.js';
import { outlineOf } from './outline.js';
import { TreePieces } from './pieces.js';
import { featureOfRole, readSnapshot } from './snapshot.js';
import { nestingByTags, readXml } from './xml.js';

const MAX_LINE_CHARS = 4000;
/**
 * The first lines are all kept and scored at the end: up to this many lines or characters, but at least enough to fill
 * the budget.
 */
const FIRST_LINES = 3000;
const FIRST_CHARS = 200_000;
const MIN_LINE_CHARS = 10;
/** After the first lines, this many children of an unusual line are kept with it. */
const KEPT_CHILD_LINES = 30;
const MIN_ANOMALY_FOR_CHILDREN = 0.5;
/**
 * After a line that only a running program prints, this many more go to the log reader, unless the tree clearly
 * resumes.
 */
const OUTPUT_LINES = 24;
/** A last line with fewer words is just another key and value, and not a summary. */
const SENTENCE_WORDS = 4;

/** On a short value, this takes less time than a call of `indexOf`. */
function hasSpace(text: string, from: number): boolean {
  for (let at = from; at < text.length; at++) if (text.charCodeAt(at) === Char.Space) return true;
  return false;
}

/**
 * Reads YAML, XML and similar formats line by line. A line's owner follows from its indent, and each key has
 * statistics. Markers give the file's own line numbers.
 */
export class TreeReader extends AnswerReader {
  protected override readonly hasBlocks: boolean;
  private readonly entry = new TreeEntry();
  private readonly tree = new TreeBuilder();
  private readonly setXmlIndent: ((entry: TreeEntry) => void) | undefined;
  private readonly comments: OpenComments;
  private readonly unmarkedComments = new Set<number>();
  private readonly numbering: FileLineNumbers;
  private readonly isFileRead: boolean;
  private readonly isStartUnknown: boolean;
  private readonly first: TreeNode[] = [];
  private readonly blanks: Line[] = [];
  private firstChars = 0;
  private isPastFirst = false;
  private readonly pool: Pool<TreeNode>;
  /** The last unindented lines, where a command prints its summary. */
  private readonly lastUnindented = new Ring<Line>(2);
  private outputLines = 0;
  private hasProgramOutput = false;

  constructor(
    hints: Hints,
    private readonly syntax: Syntax,
    /** False if the lines are not the input's own, so that markers can only count them. */
    private readonly isNumbered = true,
  ) {
    super(hints);
    // A snapshot's wrappers, such as a bare `listitem`, say nothing and would take the room of its controls.
    this.hasBlocks = syntax !== readSnapshot;
    const { read } = hints.command;
    this.numbering = new FileLineNumbers(hints.firstLine ?? read?.firstLine);
    this.isFileRead = isFileRead(hints);
    this.isStartUnknown = read !== undefined && (hints.firstLine ?? read.firstLine) === undefined;
    this.setXmlIndent = syntax === readXml ? nestingByTags() : undefined;
    this.comments = new OpenComments(syntax === readXml);
    this.pool = new Pool(hints.budget, MIN_LINE_CHARS);
  }

  protected take(line: Line): boolean {
    const { entry, hints } = this;
    const text = this.numbering.read(line);
    if (this.numbering.hasGutter && text === line.text) return false;
    this.syntax(entry, text);
    if (entry.indent === text.length && text.trim() === '') {
      if (!this.isPastFirst && this.blanks.length < FIRST_LINES) this.blanks.push(line.keep(MAX_LINE_CHARS));
      return true;
    }
    // A value of one word is at most a state, which its column's statistics detect.
    const isOneWord = entry.isKeyed && entry.indent > 0 && !this.setXmlIndent && !hasSpace(text, entry.keyEnd + 3);
    const isAlarming = !isOneWord && mayBeFailure(text);
    // In a command's output, a description may report a failure, and so may a line in the middle of a comment.
    const isInComment = this.comments.take(entry) && (this.isFileRead || severityOf(text.trim()).level !== 'failure');
    if (isInComment) entry.type = EntryType.Comment;
    if (isInComment && !this.isPastFirst) this.unmarkedComments.add(line.number);
    this.setXmlIndent?.(entry);
    if (this.isProgramOutput(text, isAlarming)) return false;
    if (entry.type === EntryType.Label && !isDropped(hints, text)) {
      this.tree.addLabel(line, entry);
      return true;
    }
    const node = this.tree.add(line, entry);
    if (isDropped(hints, text)) return true;
    if (entry.indent === 0 && entry.fieldCount > 0 && !this.isFileRead) this.lastUnindented.push(line);
    const requested = requestedFeatures(hints, node.label ? node.label.line.text + text : text, true);
    if (this.isPastFirst) {
      if (!this.offer(node, requested, isAlarming)) return true;
    } else {
      this.firstChars += text.length + 1;
      this.first.push(node);
      const isFull = this.first.length >= FIRST_LINES || this.firstChars >= FIRST_CHARS;
      this.isPastFirst = isFull && this.firstChars >= hints.budget;
    }
    for (let owner: TreeNode | undefined = node; owner; owner = owner.parent) {
      for (const kept of [owner, owner.firstValue, ...(owner.names ?? [])]) {
        kept?.label?.line.keep(MAX_LINE_CHARS);
        kept?.line?.keep(MAX_LINE_CHARS);
      }
    }
    return true;
  }

  protected answer({ chars, measure = lengthOf }: RenderRequest): AnswerDraft {
    const { hints, tree, numbering, syntax } = this;
    const kept = [...this.first, ...this.pool.toArray().sort((a, b) => a.line!.number - b.line!.number)];
    const width = lineWidthFor(chars);
    const textOf = ({ line }: TreeNode): string =>
      (numbering.hasGutter ? line?.text.replace(GUTTER, '') : line?.text) ?? '';
    const pieceMaker = new TreePieces({ hints, tree, syntax, textOf, width, budget: chars }, kept);
    const folded = new FoldedRecords(syntax === readSnapshot ? [] : this.first, this.isPastFirst, pieceMaker);
    const hasAllLines = !this.isPastFirst && !hints.drop && !this.hasProgramOutput;
    const { pieces: outline, labels } = outlineOf(syntax === readSnapshot ? [] : kept, pieceMaker, chars);
    if (this.isNumbered)
      for (const [place, label] of labels) labels.set(place, `${label} ${numbering.ownNumber(place) ?? ''}`.trim());
    const closing = this.lastUnindented
      .toArray()
      .filter(({ text }) => text.split(/ +/, SENTENCE_WORDS).length === SENTENCE_WORDS)
      .map((line) => linePiece(line, { endRow: 1 }, width));
    const keptLines = new Map(
      [...kept.flatMap(({ lines }) => lines), ...this.blanks].map((line) => [line.number, line]),
    );
    return {
      pieces: [...pieceMaker.linePieces(), ...pieceMaker.commentPieces(), ...folded.pieces(), ...outline, ...closing],
      totals: hasAllLines ? folded.totals() : undefined,
      plan: TREE_PLAN,
      unmarkedComments: this.unmarkedComments,
      overview: new NamesOverview(labels, { count: labels.size, isPartial: this.isPastFirst }, measure),
      remarks: this.isStartUnknown && !numbering.hasGutter ? ['line numbers count from the start of this output'] : [],
      gap: this.isNumbered ? numbering.gap : (first, last) => marker(counted(last - first + 1, 'line')),
      filler: (number) => (keptLines.has(number) ? quoteLine(keptLines.get(number)!, width) : undefined),
    };
  }

  /** Offers the pool a line that comes after the first lines, and returns whether it was kept. */
  private offer(node: TreeNode, requested: Features | undefined, isAlarming: boolean): boolean {
    const { entry } = this;
    const parent = node.parent!;
    const { lastAnomaly: anomaly } = this.tree.stats;
    const severity = isAlarming ? severityOfEntry(entry, this.syntax) : PLAIN;
    const role = this.syntax === readSnapshot ? featureOfRole(entry.key) : undefined;
    const state = node.keyStats?.columnOf(entry, 0)?.lastSeverity ?? PLAIN;
    if (anomaly === 0 && severity === PLAIN && state === PLAIN && !requested && !role && parent.childLinesToKeep === 0)
      return false;
    const features = {
      ...requested,
      outlier: anomaly,
      [state.name]: 1,
      [severity.name]: 1,
      ...(role && { [role]: 1 }),
    };
    const isKeptForParent = parent.childLinesToKeep > 0;
    if (isKeptForParent) {
      parent.childLinesToKeep--;
      node.childLinesToKeep = Math.floor(parent.childLinesToKeep / 2);
    } else if (
      severity !== PLAIN ||
      role === 'dialog' ||
      anomaly > MIN_ANOMALY_FOR_CHILDREN ||
      (requested && this.hints.terms?.spells(entry.key))
    )
      node.childLinesToKeep = KEPT_CHILD_LINES;
    return this.pool.offer(node, isKeptForParent ? { ...features, trace: 1 } : features);
  }

  private isProgramOutput(text: string, isAlarming: boolean): boolean {
    const { entry } = this;
    if (this.isFileRead || this.numbering.hasGutter) return false;
    const isTreeSyntax = entry.type !== EntryType.Member || (this.syntax === readXml && entry.isKeyed);
    if (isAlarming && entry.indent === 0 && !isTreeSyntax && isToolOutput(text)) this.outputLines = OUTPUT_LINES;
    else if (this.outputLines > 0 && (isTreeSyntax || (entry.isKeyed && entry.indent > 0 && !/\s/.test(entry.key))))
      this.outputLines = 0;
    if (this.outputLines === 0) return false;
    this.outputLines--;
    this.hasProgramOutput = true;
    return true;
  }
}
