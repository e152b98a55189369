// Turns bytes into a report: passes them to the reader for their kind, and puts a header on what the reader renders.
import { isUtf8 } from 'node:buffer';
import type { Report } from '../digest/digest.js';
import { type HeaderFacts, headerText, MAX_COMMAND_CHARS, withOwnLength } from '../digest/header.js';
import { oneLineLabel, withCommas } from '../digest/markers.js';
import { ChunkEncoder } from '../input/chunks.js';
import { countChars } from '../input/scan.js';
import { ShortText } from '../input/short-text.js';
import { LineEnds } from '../input/line-ends.js';
import { COLOURS_WORDS, WordColours } from '../input/word-colours.js';
import { budgetOf, type EngineOptions, hintsFrom } from './options.js';
import { AutoReader } from '../detect/auto.js';
import { isFullOfNul } from '../readers/binary.js';
import { sizeOf, lengthOf } from '../digest/measure.js';
import type { DigestBody } from '../digest/digest.js';
import { LineFeeder } from '../readers/line-feeder.js';
import { LogReader } from '../readers/log/reader.js';
import { type Detection, type Hints, type Reader, renderInSteps, type RenderRequest } from '../readers/reader.js';
import { atOnce, oneStep, type Steps } from '../readers/steps.js';

/** What may differ from one report to the next. */
export interface ReportOptions {
  /** Another budget than the engine's own. */
  budget?: number | undefined;
  exitCode?: number | undefined;
  /** More facts for the header, such as "still running". Text that fits has no header. */
  notes?: readonly string[] | undefined;
  /** The size of a text, if that is not its length. Inside a JSON string, for example, escapes count. */
  measure?: ((text: string) => number) | undefined;
  /** Replaces the rendering of the body, as for a model's summary. `renderDefault` is the reader's own rendering. */
  render?: ((request: RenderRequest, renderDefault: (request: RenderRequest) => DigestBody) => DigestBody) | undefined;
}

/** A UTF-16 code unit takes three bytes of UTF-8 at most. */
export const MAX_BYTES_PER_CHAR = 3;

const withHeader = (header: string, { text, isJson }: Pick<DigestBody, 'text' | 'isJson'>): string =>
  isJson
    ? `{"_weir":${JSON.stringify(header)}${text === '{}' ? '' : ','}${text.slice(1)}\n`
    : `[weir: ${header}]\n${text}`;

/** A header without sizes, for a text that leaves nothing out. `title` comes first in it. */
export function briefHeader(options: ReportOptions & { command?: string | undefined }, title = ''): string {
  const { exitCode, notes = [], command, budget = Infinity } = options;
  const exit = exitCode === undefined ? '' : `exit ${exitCode}`;
  const facts = [title, exit, ...notes, command ? `$ ${oneLineLabel(command, MAX_COMMAND_CHARS)}` : ''].filter(Boolean);
  return `[weir: ${oneLineLabel(facts.join(' · '), budget - '[weir: ]\n'.length)}]\n`;
}

type Limits = Pick<ReportOptions, 'measure'> & { budget: number };

/** Has `render` fill the room that the header leaves, and puts the header on top. */
export function compose(
  render: (request: RenderRequest) => DigestBody,
  facts: HeaderFacts,
  limits: Limits,
): DigestBody {
  return atOnce(composeInSteps((request) => oneStep(() => render(request)), facts, limits));
}

function* composeInSteps(
  render: (request: RenderRequest) => Steps<DigestBody>,
  facts: HeaderFacts,
  { budget, measure }: Limits,
): Steps<DigestBody> {
  const cost = measure ?? lengthOf;
  let chars = budget - cost(withHeader(headerText(facts, budget, budget), { text: '' }));
  for (;;) {
    const body = yield* render({ chars, measure, exitCode: facts.exitCode });
    const text = withOwnLength(budget, (length) => withHeader(headerText(facts, budget, length, body.remarks), body));
    const excess = cost(text) - budget;
    if (excess <= 0) return { ...body, text };
    // A header is longer inside JSON, and only the rendered body says whether it is JSON. Try again with less room.
    if (chars <= 0) return { ...body, shown: [], text: '' };
    chars = Math.max(0, chars - excess);
  }
}

/** The synchronous core. A report can be made at any time, and does not affect later reports. */
export class Engine {
  readonly hints: Hints;
  inputChars = 0;
  /** Also receives every chunk of the input, as UTF-8. */
  onBytes: ((bytes: Buffer, stderr: boolean) => void) | undefined;
  /**
   * For a caller that reads `onBytes` as a log itself. Once the input is known to be one log, this is given the engine's
   * reader, and returns what replaces it. The input is then read only once.
   */
  takeOverLog: ((log: LogReader) => Reader) | undefined;
  private writes = 0;
  private readonly lineEnds = new LineEnds((bytes) => this.passToReader(bytes, false));
  private readonly shortText: ShortText;
  private readonly wordColours: WordColours | undefined;
  private reader: AutoReader | (Reader & { detection: Detection });
  private readonly stdout: ChunkEncoder;
  private readonly stderr: ChunkEncoder;

  constructor(private readonly options: EngineOptions = {}) {
    this.hints = hintsFrom(options);
    this.shortText = new ShortText(this.hints.budget * MAX_BYTES_PER_CHAR);
    this.wordColours = COLOURS_WORDS.test(this.hints.command.text) ? new WordColours() : undefined;
    this.reader = new AutoReader(this.hints);
    this.stdout = new ChunkEncoder((bytes) => this.writeBytes(bytes, false), options.encoding);
    this.stderr = new ChunkEncoder((bytes) => this.writeBytes(bytes, true), options.encoding);
  }

  /** Holds no reference to the chunk afterwards. */
  write(chunk: string | Uint8Array, stderr = false): void {
    this.writes++;
    (stderr ? this.stderr : this.stdout).write(chunk);
  }

  end(): void {
    this.stdout.end();
    this.stderr.end();
    this.lineEnds.end();
    this.reader.end();
  }

  report(changes: ReportOptions = {}): Report {
    return atOnce(this.makeReport(changes));
  }

  /** If more input arrives between steps, the report is redone without pauses, so that its lines and counts agree. */
  *reportInSteps(changes: ReportOptions = {}): Steps<Report> {
    const { writes } = this;
    const steps = this.makeReport(changes);
    while (this.writes === writes) {
      const { done, value } = steps.next();
      if (done) return value;
      yield;
    }
    return this.report(changes);
  }

  private *makeReport(changes: ReportOptions): Steps<Report> {
    const { budget = budgetOf(this.options), exitCode = this.options.exitCode, notes = [], measure } = changes;
    const { kind, reason: kindReason } = this.reader.detection;
    const common = { kind, kindReason, inputChars: this.inputChars, inputLines: this.reader.lines };
    const whole = this.wholeText(kind === 'binary');
    if (whole !== undefined && sizeOf(changes, whole) <= budget) {
      const sizes = { inputChars: whole.length, outputChars: whole.length };
      return { ...common, ...sizes, text: whole, mode: 'unchanged', reason: 'fits the budget', failures: 0, shown: [] };
    }
    const facts = {
      ...common,
      exitCode,
      notes,
      command: this.options.label ?? this.options.command,
    };
    const renderDefault = (request: RenderRequest): DigestBody => this.reader.render(request);
    const { render: customRender } = changes;
    const render = (request: RenderRequest): Steps<DigestBody> =>
      customRender ? oneStep(() => customRender(request, renderDefault)) : renderInSteps(this.reader, request);
    const { text, failures, shown } = yield* composeInSteps(render, facts, { budget, measure });
    const reason = this.inputChars > budget ? `over the budget of ${withCommas(budget)}` : 'cannot be shown as it is';
    return { ...common, text, mode: 'compacted', reason, outputChars: text.length, failures, shown };
  }

  /** All of the input, if it is short and is text. */
  private wholeText(looksBinary: boolean): string | undefined {
    const bytes = this.shortText.get();
    return bytes && !(looksBinary && (isFullOfNul(bytes) || !isUtf8(bytes))) ? bytes.toString() : undefined;
  }

  private writeBytes(bytes: Buffer, stderr: boolean): void {
    this.inputChars += countChars(bytes);
    this.shortText.write(bytes, stderr);
    if (stderr) this.passToReader(bytes, true);
    else this.lineEnds.write(bytes);
  }

  private passToReader(bytes: Buffer, stderr: boolean): void {
    const { reader, takeOverLog } = this;
    reader.write(this.wordColours && !stderr ? this.wordColours.toMarks(bytes) : bytes, stderr);
    this.onBytes?.(bytes, stderr);
    if (!takeOverLog || !(reader instanceof AutoReader)) return;
    const { finalReader: feeder, detection } = reader;
    if (feeder instanceof LineFeeder && feeder.reader instanceof LogReader)
      this.reader = Object.assign(takeOverLog(feeder.reader), { detection });
  }
}
