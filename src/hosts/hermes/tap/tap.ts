import { type Compactor, createCompactor, type Status } from '../../../engine/compactor.js';
import { counted } from '../../../digest/markers.js';
import { budgetOf, type EngineOptions } from '../../../engine/options.js';
import { escapedLength } from '../../../digest/measure.js';
import { LEAST_BUDGET } from '../../../session/policy.js';

export interface Look {
  /** Whether to cover the whole run, and not only what came since the last look. */
  whole?: boolean | undefined;
  exitCode?: number | undefined;
  /** How many characters the host has taken from the process, and how many of them are still on their way. */
  total?: number | undefined;
  waiting?: number | undefined;
  /** What the rest of the tool's result takes of the budget. */
  frame?: number | undefined;
  /** A larger budget than the default. */
  budget?: number | undefined;
}

interface View {
  text: string;
  /** What the text itself has no header for. */
  note?: string;
  /** The size of the tool's result with these two in it. */
  chars: number;
}

/** One process's output. Each piece says where in the stream it starts, which reveals what never arrived. */
export class Tap {
  private readonly compactor: Compactor;
  private position = 0;
  private missed = 0;
  private missedAtLastLook = 0;
  /** What came since the last look, while that is short enough to show as it is. */
  private fresh: string | undefined = '';

  constructor(private readonly options: EngineOptions) {
    this.compactor = createCompactor(options);
  }

  /** `chars` is the piece's length as the host counts it, before redaction. */
  write(text: string, at: number, chars: number): void {
    this.missed += Math.max(0, at - this.position);
    this.position = at + chars;
    this.compactor.write(text);
    const fits = this.fresh !== undefined && this.fresh.length + text.length <= budgetOf(this.options);
    // A carriage return of its own redraws a line, and an update shows only the last drawing.
    this.fresh = fits && !/\r(?!\n)/.test(text) ? this.fresh + text : undefined;
  }

  look({ whole, exitCode, total = this.position, waiting = 0, frame = 0, budget = 0 }: Look): View {
    const missed = this.missed + (waiting > 0 ? 0 : Math.max(0, total - this.position));
    const lost = whole ? missed : missed - this.missedAtLastLook;
    this.missedAtLastLook = missed;
    const notes = [
      ...(lost > 0 ? [`${counted(lost, 'char')} missed`] : []),
      ...(waiting > 0 ? [`${counted(waiting, 'char')} not read yet`] : []),
    ];
    const taken = (): number => frame + (notes.length > 0 ? `, "_weir": "${notes.join(', ')}"`.length : 0);
    const room = Math.max(LEAST_BUDGET, Math.max(budget, budgetOf(this.options)) - taken());
    const text = this.render(whole, { budget: room, measure: escapedLength, exitCode });
    if (text === '') notes.push(whole ? 'no output' : 'no new output since the last look');
    return { text, ...(notes.length > 0 && { note: notes.join(', ') }), chars: taken() + escapedLength(text) };
  }

  private render(whole: boolean | undefined, status: Status & { budget: number }): string {
    if (whole) return this.compactor.snapshot(status).text;
    const { fresh } = this;
    const update = this.compactor.update(status).text;
    this.fresh = '';
    return fresh !== undefined && escapedLength(fresh) <= status.budget ? fresh : update;
  }
}
