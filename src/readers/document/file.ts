import { Ring } from '../../bounded/ring.js';
import { lengthOf } from '../../digest/measure.js';
import type { Line } from '../../input/line.js';
import { ANSWER, type SelectionPlan } from '../../select/tiers.js';
import type { Features } from '../../select/weights.js';
import { mayAlarm } from '../../signals/sieve.js';
import { type AnswerDraft, AnswerReader } from '../answer.js';
import type { LinePiece } from '../draft.js';
import type { Hints, RenderRequest } from '../reader.js';
import { PassageStore } from './store.js';
import { NamesOverview } from './names.js';
import { FileLineNumbers } from './numbering.js';
import type { Head, Passage } from './passage.js';
import { Pieces } from './pieces.js';
import { Skimming } from './skimming.js';
import { isToolOutput } from './tool-output.js';

/** After a line that only a running program prints, so many more are taken for that program's too. */
const OUTPUT_LINES = 24;
/** So many of the last lines may be where a later command failed. */
const CLOSING_LINES = 4;
const MAX_BLANKS = 3;
/** Far into a file, a program's line is known only by a sign of trouble within so many characters. */
const LABEL_CHARS = 100;
const SPACE = 0x20;
/** An outline that would fill the room leaves some of it to the text. */
const OUTLINE_SHARE = 0.6;
const PLAN: SelectionPlan = { ...ANSWER, shares: { ...ANSWER.shares, outline: OUTLINE_SHARE } };

/** A reader of a file's content, which it cuts into heads and passages. Its markers give the file's own line numbers. */
export abstract class FileReader extends AnswerReader {
  protected readonly held: PassageStore;
  /** The blank lines that came just before the line that is being taken. */
  protected blanks: Line[] = [];
  private readonly numbering: FileLineNumbers;
  /** Whether the hints say that stdout is one file and nothing else. */
  private readonly isRead: boolean;
  /** A saved page is what a server printed, with any errors in it. */
  private readonly isPage: boolean;
  private readonly isChained: boolean;
  private readonly startsAnywhere: boolean;
  private readonly skimming = new Skimming();
  private outputLines = 0;
  private closing = new Ring<Line>(CLOSING_LINES);

  constructor(hints: Hints) {
    super(hints);
    const { read, isChained } = hints.command;
    this.held = new PassageStore(hints);
    this.numbering = new FileLineNumbers(hints.firstLine ?? read?.firstLine);
    this.isChained = isChained;
    this.isRead = !isChained && (hints.tool === 'read_file' || read !== undefined);
    this.isPage = /\.html?$/i.test(hints.path ?? read?.file ?? '');
    this.startsAnywhere = read !== undefined && (hints.firstLine ?? read.firstLine) === undefined;
  }

  /** Takes a line of the file that is not blank. `text` is without the gutter. */
  protected abstract takeText(line: Line, text: string): void;

  /** Whether the file is quoting something here, such as a traceback in a fenced block. */
  protected abstract get isQuoting(): boolean;

  /** How much of a line is shown at first, and how many lines between two shown ones are too few to leave out. */
  protected abstract styleIn(room: number): { width: number; fillsUpTo: number };

  /** A cheap look at a line far into the file: how deeply it is nested, if it can own others. */
  protected abstract depthOf(text: string): number;

  /** The same for whether it is worth reading, whatever the terms. */
  protected abstract matters(text: string, depth: number): boolean;

  protected take(line: Line): boolean {
    const text = this.numbering.read(line);
    if (this.isOutput(line, text)) {
      this.closing = new Ring(CLOSING_LINES);
      return false;
    }
    if (!(text.charCodeAt(text.length - 1) > SPACE) && text.trim() === '') {
      if (this.blanks.length < MAX_BLANKS) this.blanks.push(line);
      return true;
    }
    this.closing.push(line);
    if (this.held.isFull) this.skim(line, text);
    else this.takeText(line, text);
    if (this.blanks.length > 0) this.blanks = [];
    return true;
  }

  /** Adds a line to the open passage, or starts one with it. */
  protected append(line: Line, owner: Head | undefined, features: Features = { plain: 1 }): Passage {
    const passage = (this.held.open ??= { lines: [], blanks: [], chars: 0, owner, features });
    passage.lines.push(line);
    passage.blanks.push(...this.blanks);
    passage.chars += line.text.length + 1;
    this.held.chars += line.text.length + 1;
    return passage;
  }

  protected answer({ chars: room, exitCode, measure = lengthOf }: RenderRequest): AnswerDraft {
    const { numbering, hints } = this;
    const { heads, passages } = this.held.contents();
    const { width, fillsUpTo } = this.styleIn(room);
    const make = new Pieces({ room, width, hasGutter: numbering.hasGutter === true, terms: hints.terms });
    const closing = this.isChained || exitCode ? this.closing.toArray().reverse() : [];
    const pieces: LinePiece[] = [
      ...closing.map((line, back) => make.ofLines([line], { lastLine: 1 / (1 + back) ** 2 })),
      ...heads.map((head) => make.ofHead(head)),
      ...make.ofPassages(passages),
    ];
    const labels = new Map<number, string>();
    for (const { name, lines, features } of heads) {
      if (name === undefined) continue;
      const place = lines[0]!.number;
      labels.set(place, `${name} ${numbering.ownNumber(place) ?? ''}`.trim());
      pieces.push({ place, quotes: [], features: { definedName: 1, depth: features?.depth } });
    }
    const atHand = [...heads, ...passages].flatMap(({ lines, blanks = [] }) => [...lines, ...blanks]);
    const fillers = new Map([...atHand, ...this.blanks].map((line) => [line.number, line]));
    const total = { count: this.held.names, isPartial: this.skimming.hasSkipped };
    return {
      pieces,
      plan: PLAN,
      overview: new NamesOverview(labels, total, measure),
      remarks: this.startsAnywhere && !numbering.hasGutter ? ['numbered from the first line read'] : [],
      gap: numbering.gap,
      filler: (number) => (fillers.has(number) ? make.quote(fillers.get(number)!) : undefined),
      fillsUpTo,
    };
  }

  private skim(line: Line, text: string): void {
    const { held, skimming } = this;
    const depth = this.depthOf(text);
    if (skimming.skips(line, text, depth, held.isAskedFor(text) || this.matters(text, depth))) return held.endPassage();
    for (const owner of skimming.takeOwners()) {
      this.takeText(owner.line, owner.text);
      held.endPassage();
    }
    this.takeText(line, text);
  }

  private isOutput(line: Line, text: string): boolean {
    const { hasGutter } = this.numbering;
    if (hasGutter && text === line.text) return true;
    if ((hasGutter || this.isRead) && !this.isPage) return false;
    const isJudged =
      !this.isQuoting && (!this.held.isFull || (text.charCodeAt(0) > SPACE && mayAlarm(text.slice(0, LABEL_CHARS))));
    if (isJudged && isToolOutput(text)) this.outputLines = this.isChained ? Infinity : OUTPUT_LINES;
    return this.outputLines-- > 0;
  }
}
