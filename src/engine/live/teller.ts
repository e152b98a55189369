import type { Body } from '../../digest/digest.js';
import { clip, quoteImitation } from '../../digest/markers.js';
import { costIn, type Room } from '../../digest/measure.js';
import type { ByLine } from '../../kinds/by-line.js';
import type { Draft } from '../../kinds/draft.js';
import type { Hints, View } from '../../kinds/reader.js';
import { type FoundLine, leading } from '../../signals/findings.js';
import { below, leadOf, lifted, pieceOf } from '../against.js';
import { compose } from '../engine.js';
import { briefHeader, type Rendering, showable, smallUpdate, type UpdateOptions } from '../small-update.js';
import type { LiveReader } from './reader.js';
import { addressLine, changeLines, standingLines, type Told } from './state.js';

/** New lines that fit are shown as they are, unless folding halves them and saves this many characters. */
const WORTHWHILE_SAVING = 100;
/** It has to save more where they are news: in the first update, and with a failure that the reader does not know. */
const NEWS_WORTHWHILE_SAVING = 1000;
/** The room for a cycle that only repeats failures which the reader knows: so much, and so much more for each. */
const REPEAT_CHARS = 600;
const REPEAT_CHARS_EACH = 120;

export const NOTHING: Rendering = { text: '', shown: [] };

export type Request = UpdateOptions & {
  /** Adds what the reader was told before and still holds: the address, and the failures that are not over. */
  standsAlone?: boolean | undefined;
  /** A line that must be shown. */
  awaited?: FoundLine | undefined;
};
export type Budgeted = Request & { budget: number };

/** Writes what a live reader holds, for someone who knows what they were told before. */
export class Teller {
  private told: Told = { count: 1, findings: undefined };
  private lastShown: Rendering['shown'][number] | undefined;

  constructor(
    private readonly live: LiveReader,
    private readonly reader: ByLine,
    private readonly hints: Hints,
  ) {}

  /** The latest cycle as a run, and the failures of earlier ones by name. */
  wholeCycle(request: Budgeted, inputChars: number): Body {
    const { live, reader } = this;
    const facts = { ...request, notes: this.notesFor(request, 1), inputChars, inputLines: reader.lines };
    const render = (view: View): Body => {
      const lines = [...changeLines(live.cycles, { count: 1, findings: undefined }, 1, view)];
      lines.push(addressLine(live.cycles, live.cycleStart!));
      const revise = (draft: Draft): Draft => this.revised(draft, 1, request);
      return below(lines, { ...view, revise, unfinished: reader.unfinished() }, (rest) => live.renderCycle(rest));
    };
    return compose(render, facts, request);
  }

  /** What came since the last update. */
  news(request: Budgeted, inputChars: number): Rendering {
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
      inputChars,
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

  /** For a look that finds nothing new. */
  standingState(request: Budgeted): string {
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

  hasTold(shown: Rendering['shown']): void {
    const { count, findings } = this.live.cycles;
    this.told = { count, findings };
    this.lastShown = shown.findLast(({ text }) => /[\p{L}\p{N}]/u.test(text)) ?? this.lastShown;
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
}
