import { invalidAt, RecordTokenizer } from '../../../input/json.js';
import type { Line } from '../../../input/line.js';
import { lineOf } from '../../../input/lines.js';
import { detach } from '../../../input/text.js';
import { type AnswerDraft, AnswerReader } from '../../answer.js';
import { JsonTreeBuilder } from '../json/builder.js';
import { recordTemplate } from '../json/findings.js';
import { JsonPool } from '../json/pool.js';
import { NestedReaders } from '../json/long-text.js';
import type { Branch } from '../json/nodes.js';
import type { Hints, Reader, RenderRequest } from '../../reader.js';
import { LineCounter } from '../../line-counter.js';
import { unwrapOutput, unwrappedRemark } from './wrapped-output.js';
import { MessageDeviations } from './deviations.js';
import { draftRecords } from './records.js';

/** A record that fits is quoted verbatim, so the text of lines up to this length is kept. */
const MAX_QUOTED_CHARS = 1200;
/** Matches a line that may be a broken record, or a record after other text. */
const MAY_BE_RECORD = /^\s{0,80}(?:\{|\[[\d"[{])|\{"/;

/** Reads JSON Lines. Records are scored like those of a JSON array, and other lines go to the log reader. */
export class JsonLinesReader extends AnswerReader {
  private readonly tokenizer = new RecordTokenizer();
  private readonly readers: NestedReaders;
  private readonly builder: JsonTreeBuilder;
  /** Counts the records by their template. */
  private readonly templates = new LineCounter();
  private readonly deviations = new MessageDeviations();
  private wrapperKey: string | undefined;
  private syntaxError: string | undefined;
  /** False once a line that may be a record was not counted. */
  private isExact = true;

  constructor(hints: Hints, nest: (hints: Hints) => Reader) {
    super(hints);
    this.readers = new NestedReaders(hints, nest);
    this.builder = new JsonTreeBuilder(new JsonPool(hints), this.readers);
  }

  override push(line: Line): void {
    const { keep, drop } = this.hints;
    const { text } = line;
    const matches = (pattern: RegExp): boolean => pattern.test(text);
    if (line.stderr || line.binary) return super.push(line);
    if (line.cuts || drop?.some(matches)) return this.pushUncounted(line);
    this.builder.line = line.number;
    if (!this.builder.takeLine(text)) {
      const tokens = this.tokenizer.read(text);
      if (!tokens) return this.pushUncounted(line);
      const { repaired } = this.tokenizer;
      if (repaired) this.syntaxError ??= invalidAt(line.number, repaired.at + 1, repaired.syntaxError);
      const wrapped = unwrapOutput(tokens);
      if (wrapped) {
        this.wrapperKey = wrapped.key;
        this.isExact = false;
        return super.push(lineOf(line.number, wrapped.text, wrapped.stderr));
      }
      this.builder.take(tokens);
    }
    const { members, isLastProvisional } = this.builder.root;
    const record = members.at(-1) as Branch;
    if (text.length <= MAX_QUOTED_CHARS) record.source = isLastProvisional ? text : detach(text);
    if (record.best) this.deviations.add(this.templates.add(recordTemplate(record), line.number), record, line);
    if (keep?.some(matches)) super.push(line);
    else this.log.skip(line);
  }

  private pushUncounted(line: Line): void {
    this.isExact &&= !MAY_BE_RECORD.test(line.text);
    super.push(line);
  }

  /** `push` has already taken the records, so every line that gets here is for the log reader. */
  protected take(): boolean {
    return false;
  }

  protected answer(request: RenderRequest): AnswerDraft {
    const { builder, readers, templates, deviations, wrapperKey, isExact, syntaxError } = this;
    const wrapsLog = wrapperKey !== undefined;
    const answer = draftRecords({ list: builder.root, readers, templates, deviations, isExact, wrapsLog }, request);
    const remarks = [syntaxError, wrapperKey && unwrappedRemark(wrapperKey), ...(answer.remarks ?? [])];
    return { ...answer, remarks: remarks.filter((remark) => remark !== undefined) };
  }
}
