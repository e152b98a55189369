import type { Report } from '../../digest/digest.js';
import { escapedLength, lengthOf, type Measure } from '../../digest/measure.js';
import { finish, type Options } from '../../engine/compact.js';
import { Engine, type ReportOptions } from '../../engine/engine.js';
import { readSource } from '../../engine/source.js';
import { LLM_SETTINGS } from '../../settings/llm.js';
import type { Range } from '../call.js';
import { cutAtEnd, cutShort } from '../cut.js';
import { type Fields, type Json, Literal, sizeOf, stringify } from '../json.js';
import { NOTICE_KEY, verdictOf } from '../plan/envelope.js';
import { hintsOf, kindOf } from '../plan/hints.js';
import type { Plan } from '../plan/plan.js';
import type { Run } from '../repeats/reruns.js';
import type { Copies, Prepared } from './copies.js';
import type { Shorteners } from './fit.js';
import { renumbering } from './numbering.js';
import { outline, unseenRanges } from './outline.js';

export type Part = Pick<Report, 'text' | 'mode' | 'kind' | 'reason' | 'shown'>;
export interface Means extends Pick<Options, 'llm' | 'keepPatterns' | 'dropPatterns' | 'signal'> {
  /** Compares the payload with the command's last run. */
  run?: Run | undefined;
}

type Render = ReportOptions['render'];

const around = (outer: Render, inner: Render): Render =>
  outer && inner ? (view, reduce) => outer(view, (changed) => inner(changed, reduce)) : (outer ?? inner);

/** Has the digest of an object hold these fields, ahead of all that the engine chooses. */
function startingWith(fields: Fields): Render {
  if (fields.size === 0) return undefined;
  const start = stringify(fields).slice(0, -1);
  return (view, reduce) => {
    const body = reduce({ ...view, chars: Math.max(0, view.chars - start.length) });
    return { ...body, text: `${start}${body.text === '{}' ? '' : ','}${body.text.slice(1)}` };
  };
}

/** Shortens the texts and the data of one result, each in the room that it is given. */
export class Parts implements Shorteners {
  /** The lines of a file that was read which are not shown. */
  unseen: Range[] = [];
  /** The largest last. */
  done: Part[] = [];
  /** When a summary was first asked for. */
  private askedAt: number | undefined;

  constructor(
    private readonly plan: Plan,
    private readonly means: Means,
    readonly copies: Copies,
  ) {}

  cut(text: string, room: number): string {
    this.copies.noteBareCut();
    return cutShort(text, room, escapedLength);
  }

  async text(text: string, room: number, key: string, measure: Measure = escapedLength): Promise<string> {
    const { plan } = this;
    const firstLine = plan.reading?.firstLine;
    const part = await this.partOf(text, room, key, measure);
    this.done.push(part);
    if (text === plan.text && firstLine !== undefined)
      this.unseen = unseenRanges(plan, firstLine, part.shown, part.text);
    return part.text;
  }

  async data(value: Json[] | Fields, room: number, key: string): Promise<string> {
    const { envelope, call, payload, profile } = this.plan;
    if (payload?.[key] === 'listing' && Array.isArray(value) && value.every((item) => typeof item === 'string')) {
      return stringify([await this.text(value.join('\n'), room - 4, key)]);
    }
    // The host reads how the call went from these, and may look only at the start. So the engine cannot drop them.
    const verdict: Fields = value instanceof Map ? verdictOf(value, room / 3, profile) : new Map();
    const isRest = ([name]: [string, Json]): boolean => !verdict.has(name) && name !== NOTICE_KEY;
    const rest = value instanceof Map ? new Map([...value].filter(isRest)) : value;
    const isWhole = value === envelope?.fields && verdict.size === 0 && envelope.trailer === '';
    const prepared = this.copies.prepare(isWhole ? call.result : stringify(rest), room);
    // An object has one notice, so Weir's joins the header.
    const notice = value instanceof Map ? value.get(NOTICE_KEY) : undefined;
    if (notice instanceof Literal) prepared.notes.push(JSON.parse(notice.text) as string);
    // Spaces stand for the keys that were taken out, so that the header gives the size of the whole.
    const text = prepared.text.padEnd(key === '' ? call.result.length : sizeOf(value, escapedLength));
    const options = { ...this.interests(), kind: 'json' } as const;
    const part = await this.digest({ ...prepared, text }, room, options, lengthOf, startingWith(verdict));
    this.done.push(part);
    return part.text.trimEnd();
  }

  private async partOf(text: string, room: number, key: string, measure: Measure): Promise<Part> {
    const { plan } = this;
    const isPayload = text === plan.text;
    const kind = plan.payload && Object.hasOwn(plan.payload, key) ? plan.payload[key] : undefined;
    const firstLine = plan.reading?.firstLine;
    if (isPayload && plan.exact) {
      const cut = cutAtEnd(text, firstLine ?? 1, room, measure);
      return { ...cut, mode: 'compacted', kind: kindOf(plan), reason: 'a range that is cut at its end' };
    }
    const prepared = this.copies.prepare(text, room);
    const numbers = (shift = 0): Render => renumbering({ shift, lastTrueLine: prepared.lastTrueLine }, measure);
    if (isPayload && firstLine !== undefined && !plan.call.flow) {
      return outline(plan, firstLine, (lines, options, shift) =>
        this.digest({ ...prepared, text: lines }, room, options, measure, numbers(shift)),
      );
    }
    const hints = isPayload ? hintsOf(plan) : { ...this.interests(), tool: hintsOf(plan).tool };
    return this.digest(
      prepared,
      room,
      { ...hints, kind, llm: this.llm() },
      measure,
      numbers(isPayload ? (firstLine ?? 1) - 1 : 0),
    );
  }

  /** The hints that hold for every part of the result. */
  private interests(): Options {
    const { focus, intent } = hintsOf(this.plan);
    return { focus, intent };
  }

  private async digest(
    { text, notes }: Prepared,
    room: number,
    options: Options,
    measure: Measure,
    render: Render,
  ): Promise<Report> {
    const { keepPatterns, dropPatterns, signal } = this.means;
    const { budget, call } = this.plan;
    const run = text === this.plan.text ? this.means.run : undefined;
    const engine = call.flow?.engine ?? new Engine({ ...options, budget, keepPatterns, dropPatterns });
    if (!call.flow) {
      run?.follow(engine);
      await readSource(
        text,
        (chunk) => engine.write(chunk),
        (cause) => cause as Error,
        signal,
      );
    }
    const changes = {
      budget: room,
      notes,
      exitCode: options.exitCode,
      measure: measure === lengthOf ? undefined : measure,
    };
    return finish(engine, { ...options, signal }, { ...changes, render: around(run?.render, render) });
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
