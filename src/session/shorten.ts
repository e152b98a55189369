import { compactToReport, type Options } from '../engine/compact.js';
import type { Report } from '../digest/digest.js';
import { grouped } from '../digest/markers.js';
import type { ReportOptions } from '../engine/engine.js';
import { escapedLength, lengthOf, type Measure } from '../digest/measure.js';
import { LLM_SETTINGS } from '../settings/llm.js';
import type { Range } from './call.js';
import { failureLine, NOTICE_KEY, verdictOf } from './envelope.js';
import { cutAtEnd } from './exact.js';
import { fit, type Shorteners } from './fit.js';
import { hintsOf, kindOf } from './hints.js';
import { shortenHistory } from './history.js';
import { type Fields, type Json, Literal, stringify, stringifyWithin } from './json.js';
import type { Keeper } from './keep.js';
import { outline, unseenRanges } from './outline.js';
import type { Plan } from './plan.js';
import { LEAST_BUDGET } from './policy.js';
import { SCANNED_CHARS, withSameSigns } from './signs.js';
import { shortenSnapshot } from './snapshot.js';

type Shortened = Pick<Report, 'text' | 'mode' | 'kind' | 'reason' | 'shown'>;

interface Means extends Pick<Options, 'llm' | 'keepPatterns' | 'dropPatterns' | 'signal'> {
  keeper: Keeper | undefined;
}

/** Hermes' mark for the middle of long output, which it drops before any plugin sees it. */
const HOST_CUT = /\[OUTPUT TRUNCATED - ([\d,]{1,20} (?:chars|bytes)) omitted/;
/** A header has about half of the room, and its sizes take this much of that. */
const HEADER_SIZES = 100;

/** Brings one result within its budget. */
export class Shortener implements Shorteners {
  /** The lines of a file that was read which are not shown. */
  unseen: Range[] = [];
  /** The files in which shortened text was saved. */
  readonly kept: string[] = [];
  /** The shortened parts, the largest last. */
  private parts: Shortened[] = [];
  /** When a summary was first asked for. */
  private askedAt: number | undefined;

  constructor(
    private readonly plan: Plan,
    private readonly means: Means,
  ) {}

  async run(): Promise<Shortened> {
    const { plan } = this;
    const { budget } = plan;
    let plain = await this.within(budget);
    let text = withSameSigns(plan, plain);
    if (text.length > budget && budget - SCANNED_CHARS >= LEAST_BUDGET)
      text = withSameSigns(plan, (plain = await this.within(budget - SCANNED_CHARS)));
    if (text.length > budget) text = plain;
    const main = this.parts.findLast(({ mode }) => mode === 'summarized') ?? this.parts.at(-1);
    const ownReason = `over the budget of ${grouped(budget)}`;
    // The engine names the room of a field, where the reader wants the budget of the call.
    const reason = main?.reason.replace(/over the budget of [\d,]*\d|fits the budget/, ownReason) ?? ownReason;
    const mode = main?.mode === 'summarized' ? 'summarized' : 'compacted';
    return { text, mode, kind: main?.kind ?? 'json', reason, shown: main?.shown ?? [] };
  }

  async text(text: string, room: number, key: string, measure: Measure = escapedLength): Promise<string> {
    const { plan } = this;
    const isPayload = text === plan.text;
    const kind = plan.payload && Object.hasOwn(plan.payload, key) ? plan.payload[key] : undefined;
    const firstLine = plan.reading?.firstLine;
    let part: Shortened;
    if (isPayload && plan.exact) {
      const cut = cutAtEnd(text, firstLine ?? 1, room, measure);
      part = { ...cut, mode: 'compacted', kind: kindOf(plan), reason: 'a range that is cut at its end' };
    } else if (kind === 'snapshot') {
      const body = shortenSnapshot(text, this.notes(text, room), room, measure);
      part = { ...body, mode: 'compacted', kind: 'listing', reason: 'a page, with its refs first' };
    } else if (isPayload && firstLine !== undefined) {
      part = await outline(plan, firstLine, measure, (lines, options, render) =>
        this.digest(lines, room, options, measure, render),
      );
    } else {
      const hints = isPayload ? hintsOf(plan) : { tool: plan.tool, focus: hintsOf(plan).focus };
      part = await this.digest(text, room, { ...hints, kind, llm: this.llm() }, measure);
    }
    this.parts.push(part);
    if (isPayload && firstLine !== undefined) this.unseen = unseenRanges(text, firstLine, part.shown, part.text);
    return part.text;
  }

  async data(value: Json[] | Fields, room: number, key: string): Promise<string> {
    if (
      this.plan.payload?.[key] === 'listing' &&
      Array.isArray(value) &&
      value.every((item) => typeof item === 'string')
    ) {
      return stringify([await this.text(value.join('\n'), room - 4, key)]);
    }
    // The host reads how the call went from these, and may look only at the start. So the engine cannot drop them.
    const verdict: Fields = value instanceof Map ? verdictOf(value, room / 3) : new Map();
    const rest = value instanceof Map ? new Map([...value].filter(([name]) => !verdict.has(name))) : value;
    const start = verdict.size > 0 ? `${stringify(verdict).slice(0, -1)}${[...rest].length > 0 ? ',' : ''}` : '{';
    const options = { kind: 'json', focus: hintsOf(this.plan).focus } as const;
    const { envelope, call } = this.plan;
    const isWhole = value === envelope?.fields && verdict.size === 0 && envelope.trailer === '';
    const part = await this.digest(isWhole ? call.result : stringify(rest), room - start.length + 1, options, lengthOf);
    this.parts.push(part);
    return part.text.trimEnd().replace(/^\{/, () => start);
  }

  private async within(room: number): Promise<string> {
    const { envelope } = this.plan;
    this.parts = [];
    if (!envelope || envelope.trailer.length > room / 2) return this.plain(room);
    return (await this.wrapped(envelope.fields, room - envelope.trailer.length)) + envelope.trailer;
  }

  /** A result without an envelope. If its first word says that it failed, the header comes second. */
  private async plain(room: number): Promise<string> {
    const { call, exact } = this.plan;
    const lead = exact ? '' : failureLine(call.result, room);
    const digest = await this.text(call.result, room - lead.length, '', lengthOf);
    const body = digest.indexOf('\n') + 1;
    return lead + (digest.startsWith(lead, body) ? digest.slice(0, body) + digest.slice(body + lead.length) : digest);
  }

  private async wrapped(fields: Fields, room: number): Promise<string> {
    const { role, payload = {}, call, reading } = this.plan;
    // Without its indentation and needless escapes, it may fit as it is.
    const whole = stringifyWithin(fields, room);
    if (whole) return whole;
    if (role === 'read' || reading?.paths.length) fields = new Map(fields).set('truncated', new Literal('true'));
    if (role === 'history') {
      const notice = [`shortened view of ${grouped(call.result.length)} chars`, ...this.notes(call.result, room)];
      fields = shortenHistory(new Map([[NOTICE_KEY, notice.join(' · ')], ...fields]), room);
      const chosen = stringifyWithin(fields, room);
      if (chosen) return chosen;
    }
    const hasPayload = Object.keys(payload).some((key) => fields.has(key));
    return fit(fields, room, '', this, hasPayload);
  }

  private digest(
    text: string,
    room: number,
    options: Options,
    measure: Measure,
    render?: ReportOptions['render'],
  ): Promise<Report> {
    const { keepPatterns, dropPatterns, signal } = this.means;
    const changes = {
      budget: room,
      render,
      notes: this.notes(text, room),
      measure: measure === lengthOf ? undefined : measure,
    };
    return compactToReport(text, { ...options, budget: this.plan.budget, keepPatterns, dropPatterns, signal }, changes);
  }

  /** What the header says besides. A text is saved only if the header has room for the file's whole name. */
  private notes(text: string, room: number): string[] {
    const { reading, call } = this.plan;
    const { keeper } = this.means;
    const lost = reading?.paths.length ? undefined : HOST_CUT.exec(text)?.[1];
    const notes = lost ? [`${lost} of the middle were cut before Weir saw it`] : [];
    const hasRoom = keeper && keeper.pathChars + notes.join().length + HEADER_SIZES <= room / 2;
    const file = hasRoom && !call.private && !reading?.paths.length ? keeper.save(text) : undefined;
    if (file) this.kept.push(file);
    return file ? [...notes, `saved as ${file}`] : notes;
  }

  /** The summarizer, where it may be used. All fields of a result share one deadline. */
  private llm(): Options['llm'] {
    const { llm } = this.means;
    const { reading, failed, call } = this.plan;
    if (!llm || reading || failed || call.private) return undefined;
    const now = performance.now();
    const { deadlineSeconds = LLM_SETTINGS.llmDeadlineSeconds.default } = llm;
    const left = deadlineSeconds - (now - (this.askedAt ??= now)) / 1000;
    return { ...llm, deadlineSeconds: Math.max(0, left) };
  }
}
