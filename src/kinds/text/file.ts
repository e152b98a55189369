import type { Candidate } from '../../digest/pack.js';
import type { Line } from '../../input/line.js';
import { readCommandLine } from '../command-line.js';
import type { Hints, View } from '../reader.js';
import { type Draft, MixedReader } from './mixed.js';
import { Numbering } from './numbering.js';
import { type Quote, Quotes, widthIn } from './quotes.js';
import { isToolOutput } from './tool-output.js';

/** After a line that only a running program prints, so many more are taken for that program's too. */
const OUTPUT_LINES = 24;
/** What the last lines are worth, from the end backwards, when a later command may have printed them. */
const CLOSING_WORTH = [300, 120, 60, 30, 15];
const MAX_FILLERS = 3;

/** A reader of a file's content. Its markers give the file's own line numbers. */
export abstract class FileReader<Q extends Quote> extends MixedReader {
  protected readonly quotes: Quotes<Q>;
  protected readonly numbering: Numbering;
  /** Whether the hints say that stdout is one file and nothing else. */
  private readonly isRead: boolean;
  /** A saved page is what a server printed, with any errors in it. */
  private readonly isPage: boolean;
  private readonly isChained: boolean;
  private readonly startsAnywhere: boolean;
  private outputLines = 0;
  private blanks: Line[] | undefined;
  private readonly closing: Line[] = [];

  constructor(hints: Hints) {
    super(hints);
    const { read, isChained } = readCommandLine(hints.command);
    this.quotes = new Quotes(hints);
    this.numbering = new Numbering(hints.firstLine ?? read?.firstLine);
    this.isChained = isChained;
    this.isRead = !isChained && (hints.tool === 'read_file' || read !== undefined);
    this.isPage = /\.html?$/i.test(hints.path ?? read?.file ?? '');
    this.startsAnywhere = read !== undefined && (hints.firstLine ?? read.firstLine) === undefined;
  }

  /** Takes a line of the file that is not blank. `text` is without the gutter, and `blanks` came just before it. */
  protected abstract takeText(line: Line, text: string, blanks: Line[] | undefined): void;

  /** Whether the file is quoting something here, such as a traceback in a fenced block. */
  protected abstract get isQuoting(): boolean;

  protected take(line: Line): boolean {
    const text = this.numbering.read(line);
    if (this.isOutput(line, text)) {
      this.closing.length = 0;
      return false;
    }
    if (text.trim() === '') {
      if ((this.blanks ??= []).length < MAX_FILLERS) this.blanks.push(line);
      return true;
    }
    if (this.closing.push(line) > CLOSING_WORTH.length) this.closing.shift();
    this.takeText(line, text, this.blanks);
    this.blanks = undefined;
    return true;
  }

  /** A draft of these candidates, with the end of the output if that may be where a command failed. */
  protected draftOf(candidates: Candidate[], { chars, exitCode }: View): Draft {
    const closing = this.isChained || exitCode ? this.closing.toReversed() : [];
    const ends = closing.map((line, back) => ({ line, score: CLOSING_WORTH[back]!, why: 'near the end' }));
    for (const end of new Quotes(this.hints).candidates(ends, widthIn(chars))) {
      const known = candidates.find(({ line }) => line === end.line);
      if (known) known.score = Math.max(known.score, end.score);
      else candidates.push(end);
    }
    const isRelative = this.startsAnywhere && !this.numbering.hasGutter;
    return { candidates, gap: this.numbering.gap, remarks: isRelative ? ['numbered from the first line read'] : [] };
  }

  private isOutput(line: Line, text: string): boolean {
    const { hasGutter } = this.numbering;
    if (hasGutter && text === line.text) return true;
    if ((hasGutter || this.isRead) && !this.isPage) return false;
    if (!this.isQuoting && isToolOutput(text)) this.outputLines = this.isChained ? Infinity : OUTPUT_LINES;
    return this.outputLines-- > 0;
  }
}
