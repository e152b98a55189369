// Takes each part of a result through the engine. A part is the text of a plain result, or one field of an envelope.
import type { Kind, Report } from '../../digest/digest.js';
import { counted } from '../../digest/markers.js';
import { escapedLength, lengthOf, type Measure } from '../../digest/measure.js';
import { renumberMarkers } from '../../digest/parse-markers.js';
import { finish, type Options } from '../../engine/compact.js';
import { Engine, type ReportOptions } from '../../engine/engine.js';
import type { EngineOptions } from '../../engine/options.js';
import { readSource } from '../../engine/source.js';
import { LLM_SETTINGS } from '../../settings/llm.js';
import type { LineNumberRange } from '../call.js';
import { truncateLines, truncateText } from '../cut.js';
import { type Json, JsonLiteral, type JsonObject, stringify } from '../json.js';
import { countLines } from '../lines.js';
import type { Setup } from '../options.js';
import { NOTICE_KEY, statusFields } from '../plan/envelope.js';
import { detectKind, isPartial, payloadHints, sharedHints } from '../plan/hints.js';
import type { CallPlan } from '../plan/plan.js';
import type { CommandRun } from '../repeats/reruns.js';
import { hiddenRanges, mapHook, outlineInput } from './outline.js';
import type { SavedCopies } from './saved-copies.js';

export type PartDigest = Pick<Report, 'text' | 'mode' | 'kind' | 'reason' | 'shown'>;

/** Wraps the engine's rendering of a body, so that a change to the body is paid for within the budget. */
type RenderHook = ReportOptions['render'];

interface DigestRequest {
  text: string;
  hints: EngineOptions;
  budget: number;
  measure: Measure;
  /** Extra facts for the header. */
  notes: string[];
  hook: RenderHook;
}

/** Only these readers find failures. With another, all failures of the command's last run would seem to be gone. */
const COMPARABLE_KINDS: Kind[] = ['log', 'mixed'];

function isComparable(engine: Engine): boolean {
  engine.end();
  // A report with an empty body costs nothing to make, and names the kind.
  const { kind } = engine.report({ render: () => ({ text: '', shown: [], remarks: [], failures: 0 }) });
  return COMPARABLE_KINDS.includes(kind);
}

/** Makes the markers give the line numbers by which the model can ask for the lines. */
function renumberHook(shift: number, lastValidLine: number | undefined, measure: Measure): RenderHook {
  if (shift === 0 && lastValidLine === undefined) return undefined;
  const renumber = (text: string): string => renumberMarkers(text, shift, lastValidLine);
  return (request, render) => {
    const body = render({ ...request, measure: (text) => measure(renumber(text)) });
    return { ...body, text: renumber(body.text) };
  };
}

/** Puts `fields` at the start of the digest of a JSON object, ahead of all that the engine chooses. */
function leadingFieldsHook(fields: JsonObject): RenderHook {
  if (fields.size === 0) return undefined;
  const start = stringify(fields).slice(0, -1);
  return (request, render) => {
    const body = render({ ...request, chars: Math.max(0, request.chars - start.length) });
    return { ...body, text: `${start}${body.text === '{}' ? '' : ','}${body.text.slice(1)}` };
  };
}

/** Tells the reader that its totals cover only a part of the real output. */
const partialHook: RenderHook = (request, render) => render({ ...request, isPart: true });

function nestHooks(outer: RenderHook, inner: RenderHook): RenderHook {
  if (!outer || !inner) return outer ?? inner;
  return (request, render) => outer(request, (changed) => inner(changed, render));
}

/** Shortens the parts of one result, each within its own budget. `key` is always the nearest JSON key above the part. */
export class PartShortener {
  /** For the read of a file: the lines that are not shown. */
  hiddenRanges: LineNumberRange[] = [];
  /** The digests so far. The largest part comes last. */
  digests: PartDigest[] = [];
  private firstLlmRequestAt: number | undefined;

  constructor(
    private readonly plan: CallPlan,
    private readonly setup: Setup,
    readonly copies: SavedCopies,
    /** Compares the payload with the command's last run. */
    private readonly run: CommandRun | undefined,
  ) {}

  /** Keeps only the start of a text, for a budget in which a digest would be all header. */
  truncate(text: string, budget: number): string {
    this.copies.noteCutWithoutCopy();
    return truncateText(text, budget, escapedLength);
  }

  /** By default, the budget counts characters as they will stand inside a JSON string. */
  async shortenText(text: string, budget: number, key: string, measure: Measure = escapedLength): Promise<string> {
    const { plan } = this;
    const isPayload = text === plan.text;
    const firstLine = isPayload ? plan.read?.firstLine : undefined;
    const digest =
      isPayload && plan.isVerbatim
        ? this.firstPage(budget, measure, firstLine)
        : await this.digestText(text, budget, key, measure, firstLine);
    this.digests.push(digest);
    if (firstLine !== undefined) this.hiddenRanges = hiddenRanges(plan, firstLine, digest.shown, digest.text);
    return digest.text;
  }

  /** Digests an array or an object as data, and returns JSON text. */
  async shortenData(value: Json[] | JsonObject, budget: number, key: string): Promise<string> {
    const { call, payload, profile, envelope } = this.plan;
    if (payload?.[key] === 'listing' && Array.isArray(value) && value.every((item) => typeof item === 'string')) {
      return stringify([await this.shortenText(value.join('\n'), budget - '[""]'.length, key)]);
    }
    const whole = key === '' ? call.result : stringify(value);
    const { notes } = this.copies.prepare(whole, budget);
    const fields: JsonObject = value instanceof Map ? value : new Map();
    // The header goes under the same key as Weir's notice, so the notice becomes a note in the header.
    const notice = fields.get(NOTICE_KEY);
    if (notice instanceof JsonLiteral) notes.push(JSON.parse(notice.text) as string);
    // The host may look for the call's status only at the start, so the engine must not drop or move these fields.
    const status = statusFields(fields, budget, profile);
    const rest = new Map([...fields].filter(([name]) => !status.has(name) && name !== NOTICE_KEY));
    const isUnchanged = rest.size === fields.size && !(key === '' && envelope?.trailer);
    // Spaces stand for what was taken out, so that the header gives the size of the whole.
    const text = isUnchanged ? whole : stringify(rest).padEnd(whole.length);
    const hints = { ...sharedHints(this.plan), kind: 'json' } as const;
    const hook = leadingFieldsHook(status);
    const digest = await this.runEngine({ text, hints, budget, notes, measure: lengthOf, hook });
    this.digests.push(digest);
    return digest.text.trimEnd();
  }

  /** The payload's first lines, verbatim. The model can ask for the rest of a range, but other text needs a copy. */
  private firstPage(budget: number, measure: Measure, firstLine = 1): PartDigest {
    const { plan } = this;
    const notes = plan.read?.askedLines === undefined ? this.copies.prepare(plan.text, budget).notes : [];
    // The guard reads the count of lines, as it does from a header.
    if (notes.length > 0 && plan.read?.paths.length)
      notes.unshift(`the first page, ${counted(countLines(plan.text), 'line')} in all`);
    const footer = notes.length > 0 ? `\n[weir: ${notes.join(' · ')}]` : '';
    const { text, shown } = truncateLines(plan.text, firstLine, budget - measure(footer), measure);
    const reason = 'a range that is cut at its end';
    return { text: text + footer, shown, mode: 'compacted', kind: detectKind(plan), reason };
  }

  private async digestText(
    given: string,
    budget: number,
    key: string,
    measure: Measure,
    firstLine?: number,
  ): Promise<PartDigest> {
    const { plan } = this;
    const { text, notes, lastValidLine } = this.copies.prepare(given, budget);
    if (firstLine === undefined || plan.call.streamed) {
      const kind = plan.payload && Object.hasOwn(plan.payload, key) ? plan.payload[key] : undefined;
      const hints = { ...(given === plan.text ? payloadHints(plan) : sharedHints(plan)), kind };
      const hook =
        renumberHook((firstLine ?? 1) - 1, lastValidLine, measure) ?? mapHook(plan, this.setup, text, measure);
      return this.runEngine({ text, hints, budget, notes, measure, hook });
    }
    const { shift, ...input } = outlineInput(plan, firstLine);
    const hook =
      renumberHook(shift, lastValidLine, measure) ?? mapHook(plan, this.setup, given, measure, input.hints.kind);
    const outline = await this.runEngine({ ...input, budget, notes, measure, hook });
    if (outline.mode !== 'unchanged') return outline;
    // Without its line numbers the text fitted whole, so no line is hidden.
    const shown = input.text.split('\n').map((line, index) => ({ line: index + 1, text: line, why: 'fits' }));
    return { ...outline, shown };
  }

  private async runEngine({ text, hints, budget, measure, notes, hook }: DigestRequest): Promise<Report> {
    const run = text === this.plan.text ? this.run : undefined;
    const engine = this.plan.call.streamed?.engine ?? (await this.feedEngine(text, hints, run));
    const options = { ...hints, llm: hints.kind === 'json' ? undefined : this.llmOptions(), signal: this.setup.signal };
    const compareHook = run && isComparable(engine) ? run.render : undefined;
    return finish(engine, options, {
      budget,
      notes,
      exitCode: hints.exitCode,
      render: nestHooks(compareHook, nestHooks(hook, isPartial(this.plan) ? partialHook : undefined)),
      measure: measure === lengthOf ? undefined : measure,
    });
  }

  private async feedEngine(text: string, hints: EngineOptions, run: CommandRun | undefined): Promise<Engine> {
    const { keepPatterns, dropPatterns, signal } = this.setup;
    const engine = new Engine({ ...hints, budget: this.plan.budget, keepPatterns, dropPatterns });
    run?.attach(engine);
    const write = (chunk: string | Uint8Array): void => engine.write(chunk);
    await readSource(text, write, (cause) => cause as Error, signal);
    return engine;
  }

  /** The summarizer's options, if this result may go to it. All parts of a result share one deadline. */
  private llmOptions(): Options['llm'] {
    const { llm } = this.setup;
    const { read, failed, call } = this.plan;
    if (!llm || read || failed || call.private) return undefined;
    const now = performance.now();
    this.firstLlmRequestAt ??= now;
    const { deadlineSeconds = LLM_SETTINGS.llmDeadlineSeconds.default } = llm;
    return { ...llm, deadlineSeconds: Math.max(0, deadlineSeconds - (now - this.firstLlmRequestAt) / 1000) };
  }
}
