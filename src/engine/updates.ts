import type { Body, Digest } from '../digest/digest.js';
import { clip, quoteImitation } from '../digest/markers.js';
import { costIn, type Room } from '../digest/measure.js';
import { countChars } from '../input/scan.js';
import { BYTE_ORDER_MARK } from '../kinds/auto.js';
import { ByLine } from '../kinds/by-line.js';
import type { Draft } from '../kinds/draft.js';
import type { Hints, View } from '../kinds/reader.js';
import { type FoundLine, leading } from '../signals/findings.js';
import { below, leadOf, lifted, pieceOf } from './against.js';
import { compose } from './engine.js';
import { LiveReader } from './live/reader.js';
import { addressLine, changeLines, standingLines, type Told } from './live/state.js';
import { budgetOf, type EngineOptions } from './options.js';
import { briefHeader, type Rendering, showable, smallUpdate, type UpdateOptions } from './small-update.js';

/** New lines that fit are shown as they are, unless folding halves them and saves this many characters. */
const WORTHWHILE_SAVING = 100;
/** It has to save more where they are news: in the first update, and with a failure that the reader does not know. */
const NEWS_WORTHWHILE_SAVING = 1000;
/** The room for a cycle that only repeats failures which the reader knows: so much, and so much more for each. */
const REPEAT_CHARS = 600;
const REPEAT_CHARS_EACH = 120;

const NOTHING: Rendering = { text: '', shown: [] };

export interface Update extends Digest, Pick<Body, 'shown'> {}

type Request = UpdateOptions & {
  /** Adds what the reader was told before and still holds: the address, and the failures that are not over. */
  standsAlone?: boolean | undefined;
  /** A line that must be shown. */
  awaited?: FoundLine | undefined;
};
type Budgeted = Request & { budget: number };

/** Digests of a running stream, each of what came since the one before. Live output is always read as a log. */
export class Updates {
  readonly live: LiveReader;
  private readonly reader: ByLine;
  private told: Told = { count: 1, findings: undefined };
  private lastShown: Rendering['shown'][number] | undefined;
  private newChars = 0;
  private isAtStart = true;
  /** How many of the lines counted so far belong to a file that has since been replaced. */
  private formerLines = 0;

  /** `keepsCycle` is for a caller that will ask for `wholeCycle`. */
  constructor(
    private readonly hints: Hints,
    private readonly options: EngineOptions,
    keepsCycle = false,
  ) {
    this.live = new LiveReader(hints, keepsCycle);
    this.reader = new ByLine(this.live, hints);
  }

  write(bytes: Buffer, stderr: boolean): void {
    this.newChars += countChars(bytes);
    const isMarked = this.isAtStart && !stderr && bytes.subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK);
    this.isAtStart &&= stderr;
    this.reader.write(isMarked ? bytes.subarray(BYTE_ORDER_MARK.length) : bytes, stderr);
    this.listen(this.live.onLine);
  }

  /** Has `onLine` get every line from now on, and unfinished ones as they grow. */
  listen(onLine: LiveReader['onLine']): void {
    this.live.onLine = onLine;
    if (onLine) this.reader.unfinished().forEach(onLine);
  }

  end(): void {
    this.reader.end();
  }

  /** So many lines have been passed over, unread. */
  skip(lines: number): void {
    this.live.startUpdate((this.reader.counter.lines += lines) + 1);
  }

  /**
   * What follows is a new file, with line numbers of its own. An update that holds lines of both counts on through
   * them: this then returns the number of the old file's last line.
   */
  startFile(): number | undefined {
    this.reader.end();
    this.isAtStart = true;
    this.formerLines = this.reader.lines;
    if (this.newChars > 0) return this.formerLines;
    this.start([]);
    return undefined;
  }

  /** Its text is empty if nothing has come, or only blank lines, unless it is to stand alone. */
  next(changes: Request = {}): Update {
    const { budget = budgetOf(this.options), exitCode = this.options.exitCode } = changes;
    const request = { ...changes, budget, exitCode };
    const inputChars = this.newChars;
    const { text, shown } = inputChars === 0 ? NOTHING : this.render(request);
    if (inputChars > 0) this.start(shown);
    this.lastShown = shown.findLast((line) => /[\p{L}\p{N}]/u.test(line.text)) ?? this.lastShown;
    const common = { kind: 'log', inputChars, shown } as const;
    if (text !== '')
      return { text, mode: 'compacted', reason: 'new since the last update', outputChars: text.length, ...common };
    const state = request.standsAlone ? this.standingState(request) : '';
    const mode = state === '' ? 'unchanged' : 'compacted';
    return { text: state, mode, reason: 'nothing new', outputChars: state.length, ...common };
  }

  /** Moves past what is new, for a reader that is told of everything instead and knows nothing else. */
  startAfresh(): void {
    this.next();
    this.live.startUpdate(this.live.firstLine);
  }

  /** The latest cycle as a run, and the failures of earlier ones by name. */
  wholeCycle(request: Budgeted, inputChars: number): Body {
    const { live, reader } = this;
    const command = this.options.label ?? this.options.command;
    const facts = { ...request, notes: this.notesFor(request, 1), command, inputChars, inputLines: reader.lines };
    const render = (view: View): Body => {
      const lines = [...changeLines(live.cycles, { count: 1, findings: undefined }, 1, view)];
      lines.push(addressLine(live.cycles, live.cycleStart!));
      const revise = (draft: Draft): Draft => this.revised(draft, 1, request);
      return below(lines, { ...view, revise, unfinished: reader.unfinished() }, (rest) => live.renderCycle(rest));
    };
    return compose(render, facts, request);
  }

  private render(request: Budgeted): Rendering {
    const { live, reader, told } = this;
    const { firstLine, cycleStart = 0, cycles } = live;
    const lines = live.lines && showable([...live.lines, ...reader.unfinished()], this.hints);
    if (lines?.length === 0) return NOTHING;
    const options = { ...request, notes: this.notesFor(request, firstLine) };
    const failures = leading(cycles.findings.values());
    const isNewCycle = cycles.count > told.count;
    const fresh = failures.filter(
      ({ key, line }) => line.number >= firstLine && !(isNewCycle && told.findings?.has(key)),
    );
    const isRepeat = isNewCycle && failures.length > 0 && fresh.length === 0;
    const budget = Math.min(request.budget, isRepeat ? REPEAT_CHARS + REPEAT_CHARS_EACH * failures.length : Infinity);

    const own = (room: Room): string[] => [
      ...changeLines(cycles, told, firstLine, room),
      ...(request.standsAlone ? this.knownLines(room) : []),
    ];
    const revise = (draft: Draft): Draft => this.revised(draft, firstLine, request);
    const facts = {
      ...options,
      title: 'new output',
      inputChars: this.newChars,
      inputLines: reader.lines - firstLine + 1,
    };
    const fold = (view: View): Body => below(own(view), { ...view, revise }, (rest) => reader.render(rest));
    const folded = compose(fold, facts, { ...request, budget });
    // The awaited line, or another program's failure, may be from before the cycle and so before the lines at hand.
    const needed = [request.awaited, ...fresh.map(({ line }) => line)];
    if (!lines || needed.some((line) => line && line.number < cycleStart)) return folded;

    const room = { chars: budget, measure: request.measure };
    const whole = smallUpdate(lines, leadOf(own(room), room), options, cycleStart > firstLine ? firstLine : undefined);
    if (costIn(request, whole.text) > budget) return folded;
    const [before, after] = [whole, folded].map(({ text }) => text.length - text.indexOf('\n')) as [number, number];
    const isNews = !this.lastShown || (!isRepeat && (isNewCycle || fresh.length > 0));
    return before - after >= Math.max(after, isNews ? NEWS_WORTHWHILE_SAVING : WORTHWHILE_SAVING) ? folded : whole;
  }

  private notesFor({ notes = [] }: Request, firstLine: number): readonly string[] {
    const { cycleStart = 0 } = this.live;
    return cycleStart > firstLine ? [...notes, `latest cycle from line ${cycleStart}`] : notes;
  }

  private revised(draft: Draft, firstLine: number, { awaited }: Request): Draft {
    const { findings, previous } = this.live.cycles;
    const pieces = awaited && awaited.number >= firstLine ? [pieceOf(awaited, { awaited: 1 })] : [];
    const widened = { ...draft, pieces: [...draft.pieces, ...pieces], layout: { ...draft.layout, firstLine } };
    if (!previous) return widened;
    const shown = [...findings.values()].filter(({ line }) => line.number >= firstLine);
    const fresh = shown.filter(({ key, rank }) => rank !== 'total' && !previous.has(key));
    return lifted(widened, fresh, leading(shown));
  }

  private knownLines(room: Room): string[] {
    const { cycles, firstLine, cycleStart = 0 } = this.live;
    return [...standingLines(cycles, firstLine, room), addressLine(cycles, Math.max(firstLine, cycleStart))];
  }

  /** For a look that finds nothing new. */
  private standingState(request: Budgeted): string {
    const { lastShown } = this;
    const { budget, measure } = request;
    const header = briefHeader({ ...request, budget: budget / 3 }, lastShown ? 'no new output' : 'no output yet');
    const last =
      lastShown &&
      `[weir: its last line was line ${lastShown.line}]\n${quoteImitation(clip(lastShown, budget / 20 + 60))}\n`;
    const lines = [...this.knownLines({ chars: budget }), last ?? ''];
    // A lead takes half of the room that it is given.
    return header + leadOf(lines, { chars: 2 * (budget - costIn(request, header)), measure });
  }

  private start(shown: Rendering['shown']): void {
    const { live, reader, formerLines } = this;
    if (formerLines > 0) live.forgetCycles();
    live.startUpdate((reader.counter.lines -= formerLines) + 1, formerLines > 0 ? undefined : shown);
    this.told = { count: live.cycles.count, findings: live.cycles.findings };
    this.newChars = this.formerLines = 0;
  }
}
