import type { Report } from '../../digest/digest.js';
import { escapedLength, lengthOf, type Measure } from '../../digest/measure.js';
import type { EngineOptions } from '../../engine/options.js';
import type { LineRange } from '../call.js';
import { truncateLines, truncateText } from '../cut.js';
import { type JsonObject, type Json, JsonLiteral, stringify } from '../json.js';
import { NOTICE_KEY, statusFields } from '../plan/envelope.js';
import { payloadHints, detectKind, sharedHints } from '../plan/hints.js';
import type { CallPlan } from '../plan/plan.js';
import type { Copies } from './saved-copies.js';
import type { Digester } from './digester.js';
import type { Shorteners } from './fit-json.js';
import { outline, hiddenRanges } from './outline.js';
import { renumbering, startingWith } from './renders.js';

export type Part = Pick<Report, 'text' | 'mode' | 'kind' | 'reason' | 'shown'>;

/** Shortens the texts and the data of one result, each in the room that it is given. */
export class Parts implements Shorteners {
  /** The lines of a file that was read which are not shown. */
  unseen: LineRange[] = [];
  /** The largest last. */
  done: Part[] = [];

  constructor(
    private readonly plan: CallPlan,
    private readonly digester: Digester,
    readonly copies: Copies,
  ) {}

  cut(text: string, room: number): string {
    this.copies.noteBareCut();
    return truncateText(text, room, escapedLength);
  }

  async text(text: string, room: number, key: string, measure: Measure = escapedLength): Promise<string> {
    const { plan } = this;
    const firstLine = text === plan.text ? plan.read?.firstLine : undefined;
    const part = await this.partOf(text, room, key, measure, firstLine);
    this.done.push(part);
    if (firstLine !== undefined) this.unseen = hiddenRanges(plan, firstLine, part.shown, part.text);
    return part.text;
  }

  async data(value: Json[] | JsonObject, room: number, key: string): Promise<string> {
    const { call, payload, profile } = this.plan;
    if (payload?.[key] === 'listing' && Array.isArray(value) && value.every((item) => typeof item === 'string')) {
      return stringify([await this.text(value.join('\n'), room - 4, key)]);
    }
    const whole = key === '' ? call.result : stringify(value);
    const { notes } = this.copies.prepare(whole, room);
    const fields: JsonObject = value instanceof Map ? value : new Map();
    // An object has one notice, so Weir's joins the header.
    const notice = fields.get(NOTICE_KEY);
    if (notice instanceof JsonLiteral) notes.push(JSON.parse(notice.text) as string);
    // The host reads how the call went from these, and may look only at the start. So the engine cannot drop them.
    const verdict = statusFields(fields, room / 3, profile);
    const rest = new Map([...fields].filter(([name]) => !verdict.has(name) && name !== NOTICE_KEY));
    const isAsGiven = rest.size === fields.size && !(key === '' && this.plan.envelope?.trailer);
    // Spaces stand for what was taken out, so that the header gives the size of the whole.
    const text = isAsGiven ? whole : stringify(rest).padEnd(whole.length);
    const hints = { ...sharedHints(this.plan), kind: 'json' } as const;
    const render = startingWith(verdict);
    const part = await this.digester.digest({ text, hints, room, notes, measure: lengthOf, render });
    this.done.push(part);
    return part.text.trimEnd();
  }

  /** The payload, cut once at its end. The rest of a range can be asked for, and other text needs a copy. */
  private page(room: number, measure: Measure, firstLine = 1): Part {
    const { plan } = this;
    const notes = plan.read?.askedLines === undefined ? this.copies.prepare(plan.text, room).notes : [];
    const closing = notes.length > 0 ? `\n[weir: ${notes.join(' · ')}]` : '';
    const { text, shown } = truncateLines(plan.text, firstLine, room - measure(closing), measure);
    return {
      text: text + closing,
      shown,
      mode: 'compacted',
      kind: detectKind(plan),
      reason: 'a range that is cut at its end',
    };
  }

  private async partOf(given: string, room: number, key: string, measure: Measure, firstLine?: number): Promise<Part> {
    const { plan } = this;
    const isPayload = given === plan.text;
    if (isPayload && plan.isVerbatim) return this.page(room, measure, firstLine);
    const prepared = this.copies.prepare(given, room);
    const { notes, lastTrueLine } = prepared;
    const digest = (text: string, hints: EngineOptions, shift: number): Promise<Report> => {
      const render = renumbering({ shift, lastTrueLine }, measure);
      return this.digester.digest({ text, hints, room, notes, measure, render });
    };
    if (firstLine !== undefined && !plan.call.streamed) return outline(plan, firstLine, digest);
    const kind = plan.payload && Object.hasOwn(plan.payload, key) ? plan.payload[key] : undefined;
    return digest(
      prepared.text,
      { ...(isPayload ? payloadHints(plan) : sharedHints(plan)), kind },
      (firstLine ?? 1) - 1,
    );
  }
}
