// Compares the context of a search's hits, so that one block stands for those like it and a line that differs is shown.
import type { Features } from '../../../select/weights.js';
import { codeTemplate, LineCounter } from '../../line-counter.js';
import { CONTEXT_ROW, HEADED_ROW } from './syntax.js';

/** A new line is rare once there have been this many, of which no more than this share were new. */
const MIN_LINES = 16;
const MAX_NEW_SHARE = 1 / 4;

export class RepeatedContext {
  private readonly templates = new LineCounter();
  private lines = 0;
  private newLines = 0;
  private rareLines = 0;

  /** Counts a row of context, and says how it compares with those before it. */
  featuresOf(row: string): Features {
    const [prefix = ''] = HEADED_ROW.exec(row) ?? CONTEXT_ROW.exec(row) ?? [];
    const isNew = this.templates.add(codeTemplate(row.slice(prefix.length).trim()), 0).count === 1;
    const isUniform = this.lines >= MIN_LINES && this.newLines <= MAX_NEW_SHARE * this.lines;
    this.lines++;
    this.newLines += Number(isNew);
    if (!isUniform) return {};
    this.rareLines += Number(isNew);
    return isNew ? { rareValue: 1, laterException: this.rareLines - 1 } : { repeatedBlock: 1 };
  }
}
