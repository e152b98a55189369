// The base of the readers for source code, prose and web pages.
import { Ring } from '../../bounded/ring.js';
import { lengthOf } from '../../digest/measure.js';
import type { Line } from '../../input/line.js';
import { DOCUMENT_PLAN } from '../../select/tiers.js';
import type { Features } from '../../select/weights.js';
import { mayBeFailure } from '../../signals/prefilter.js';
import { type AnswerDraft, AnswerReader } from '../answer.js';
import type { LinePiece } from '../draft.js';
import { type Hints, isFileRead, type RenderRequest } from '../reader.js';
import { PassageStore } from './store.js';
import { NamesOverview } from './names.js';
import { FileLineNumbers } from './numbering.js';
import { type Head, listedNameFeatures, type TextPassage, withOwners } from './passage.js';
import { PieceFactory } from './pieces.js';
import { Skimmer } from './skimming.js';
import { isToolOutput } from './tool-output.js';

/** After a line that only a running program prints, this many more lines count as that program's output too. */
const OUTPUT_LINES = 24;
/** This many of the last lines are kept, because a later command may have printed its failure there. */
const LAST_LINES = 4;
const MAX_BLANK_LINES = 3;
/** While skimming, a line counts as a program's output only if it has an error word within this many characters. */
const ERROR_SEARCH_CHARS = 100;
const SPACE = 0x20;

/** A reader of a file's content, which it cuts into heads and passages. Its markers give the file's own line numbers. */
export abstract class FileReader extends AnswerReader {
  protected readonly store: PassageStore;
  /** The blank lines that came just before the line that is being taken. */
  protected blanks: Line[] = [];
  private readonly numbering: FileLineNumbers;
  /** Whether the hints say that stdout is one file and nothing else. */
  private readonly isOnlyFile: boolean;
  /** Whether the file is a saved web page, which may hold errors that the server printed. */
  private readonly isPage: boolean;
  private readonly isChained: boolean;
  private readonly isFirstLineUnknown: boolean;
  private readonly skimmer = new Skimmer();
  private outputLinesLeft = 0;
  private lastLines = new Ring<Line>(LAST_LINES);

  constructor(hints: Hints) {
    super(hints);
    const { read, isChained } = hints.command;
    this.store = new PassageStore(hints);
    this.numbering = new FileLineNumbers(hints.firstLine ?? read?.firstLine);
    this.isChained = isChained;
    this.isOnlyFile = isFileRead(hints);
    this.isPage = [hints.path, read?.file].some((name) => /\.html?$/i.test(name ?? ''));
    this.isFirstLineUnknown = read !== undefined && (hints.firstLine ?? read.firstLine) === undefined;
  }

  /** Takes a line of the file that is not blank. `text` is without the gutter. */
  protected abstract takeText(line: Line, text: string): void;

  /** Whether the file is quoting something here, such as a traceback in a fenced block. */
  protected abstract get isInQuotedText(): boolean;

  /** The initial width of a line in characters, and the longest gap in lines that is shown in place of a marker. */
  protected abstract lineLayoutFor(budget: number): { width: number; fillsUpTo: number };

  /** For skimming: a cheap estimate of a line's nesting depth, or Infinity if it cannot own other lines. */
  protected abstract depthOf(text: string): number;

  /** For skimming: a cheap test of whether a line is worth reading even if it matches no term. */
  protected abstract isImportant(text: string, depth: number): boolean;

  protected take(line: Line): boolean {
    const text = this.numbering.read(line);
    if (this.isProgramOutput(line, text)) {
      this.lastLines = new Ring(LAST_LINES);
      return false;
    }
    // Checking the last character first saves a call of trim() on most lines.
    if (!(text.charCodeAt(text.length - 1) > SPACE) && text.trim() === '') {
      if (this.blanks.length < MAX_BLANK_LINES) this.blanks.push(line);
      return true;
    }
    this.lastLines.push(line);
    if (this.store.isFull) this.skim(line, text);
    else this.takeText(line, text);
    if (this.blanks.length > 0) this.blanks = [];
    return true;
  }

  /** Adds a line to the open passage, or starts one with it. */
  protected append(line: Line, owner: Head | undefined, features: Features = { plain: 1 }): TextPassage {
    const passage = (this.store.open ??= { lines: [], blanks: [], chars: 0, owner, features });
    passage.lines.push(line);
    passage.blanks.push(...this.blanks);
    passage.chars += line.text.length + 1;
    this.store.chars += line.text.length + 1;
    return passage;
  }

  protected answer({ chars: budget, exitCode, measure = lengthOf }: RenderRequest): AnswerDraft {
    const { numbering, hints } = this;
    const { heads, passages } = this.store.contents();
    const { width, fillsUpTo } = this.lineLayoutFor(budget);
    const factory = new PieceFactory({ budget, width, hasGutter: numbering.hasGutter === true, terms: hints.terms });
    const lastLines = this.isChained || exitCode ? this.lastLines.toArray().reverse() : [];
    const pieces: LinePiece[] = [
      ...lastLines.map((line, linesFromEnd) => factory.fromLines([line], { lastLine: 1 / (1 + linesFromEnd) ** 2 })),
      ...heads.map((head) => factory.fromHead(head)),
      ...factory.fromPassages(passages),
    ];
    const labels = new Map<number, string>();
    for (const head of heads) {
      const { name, lines } = head;
      if (name === undefined) continue;
      const place = lines[0]!.number;
      labels.set(place, `${name} ${numbering.ownNumber(place) ?? ''}`.trim());
      pieces.push({ place, quotes: [], features: listedNameFeatures(head, hints.terms) });
    }
    const storedLines = [...withOwners([...heads, ...passages])].flatMap(({ lines, blanks = [] }) => [
      ...lines,
      ...blanks,
    ]);
    const fillers = new Map([...storedLines, ...this.blanks].map((line) => [line.number, line]));
    const total = { count: this.store.nameCount, isPartial: this.skimmer.hasSkipped };
    return {
      pieces,
      plan: DOCUMENT_PLAN,
      overview: new NamesOverview(labels, total, measure),
      remarks:
        this.isFirstLineUnknown && !numbering.hasGutter ? ['line numbers count from the start of this output'] : [],
      gap: numbering.gap,
      filler: (number) => (fillers.has(number) ? factory.quote(fillers.get(number)!) : undefined),
      fillsUpTo,
    };
  }

  /** Takes a line once the store is full. Only important lines are parsed, with their owners. */
  private skim(line: Line, text: string): void {
    const { store, skimmer } = this;
    const depth = this.depthOf(text);
    const matchesTerms = store.matchesTerms(text);
    const isSkipped = skimmer.advance(line, text, depth, matchesTerms || this.isImportant(text, depth));
    if (isSkipped) return store.endPassage();
    for (const owner of skimmer.takeOwners()) {
      this.takeText(owner.line, owner.text);
      store.endPassage();
    }
    this.takeText(line, text);
  }

  /** Whether a line was printed by a program and is not part of the file. Call it once for each line. */
  private isProgramOutput(line: Line, text: string): boolean {
    const { hasGutter } = this.numbering;
    if (hasGutter && text === line.text) return true;
    if ((hasGutter || this.isOnlyFile) && !this.isPage) return false;
    const shouldCheck =
      !this.isInQuotedText &&
      (!this.store.isFull || (text.charCodeAt(0) > SPACE && mayBeFailure(text.slice(0, ERROR_SEARCH_CHARS))));
    if (shouldCheck && isToolOutput(text)) this.outputLinesLeft = this.isChained ? Infinity : OUTPUT_LINES;
    this.outputLinesLeft--;
    return this.outputLinesLeft >= 0;
  }
}
