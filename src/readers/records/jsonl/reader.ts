import { invalidAt, RecordTokenizer } from '../../../input/json.js';
import type { Line } from '../../../input/line.js';
import { lineOf } from '../../../input/lines.js';
import { detach } from '../../../input/text.js';
import { type AnswerDraft, AnswerReader } from '../../answer.js';
import { JsonTreeBuilder } from '../json/builder.js';
import { reportOf } from '../json/findings.js';
import { JsonPool } from '../json/pool.js';
import { NestedReaders } from '../json/long-text.js';
import type { Branch } from '../json/nodes.js';
import type { Hints, Reader, RenderRequest } from '../../reader.js';
import { LineCounter } from '../../line-counter.js';
import { carriedBy, cutTo } from './carried.js';
import { Departures } from './departures.js';
import { answerOf } from './records.js';

/** A record that fits is quoted as it stands, so lines up to this length are held. */
const MAX_QUOTED_CHARS = 1200;
/** A record may be broken, or stand behind other text. */
const MAY_BE_RECORD = /^\s{0,80}(?:\{|\[[\d"[{])|\{"/;

/** Reads JSON Lines: records are judged as those of a JSON array are, and other lines as a log's. */
export class JsonLinesReader extends AnswerReader {
  private readonly tokenizer = new RecordTokenizer();
  private readonly nester: NestedReaders;
  private readonly builder: JsonTreeBuilder;
  /** Records by what they report. */
  private readonly reports = new LineCounter();
  private readonly departures = new Departures();
  private carrierKey: string | undefined;
  private fault: string | undefined;
  /** Unset once a line that may be a record has gone uncounted. */
  private isExact = true;

  constructor(hints: Hints, nest: (hints: Hints) => Reader) {
    super(hints);
    this.nester = new NestedReaders(hints, nest);
    this.builder = new JsonTreeBuilder(new JsonPool(hints), this.nester);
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
      const { mended } = this.tokenizer;
      if (mended) this.fault ??= invalidAt(line.number, mended.at + 1, mended.slip);
      const carried = carriedBy(tokens);
      if (carried) {
        this.carrierKey = carried.key;
        this.isExact = false;
        return super.push(lineOf(line.number, carried.text, carried.stderr));
      }
      this.builder.take(tokens);
    }
    const { members, endsWithSpare } = this.builder.root;
    const record = members.at(-1) as Branch;
    if (text.length <= MAX_QUOTED_CHARS) record.source = endsWithSpare ? text : detach(text);
    if (record.lead) this.departures.add(this.reports.add(reportOf(record), line.number), record, line);
    if (keep?.some(matches)) super.push(line);
    else this.log.skip(line);
  }

  private pushUncounted(line: Line): void {
    this.isExact &&= !MAY_BE_RECORD.test(line.text);
    super.push(line);
  }

  /** Only lines that are no records come this far. */
  protected take(): boolean {
    return false;
  }

  protected answer(view: RenderRequest): AnswerDraft {
    const { builder, nester, reports, departures, carrierKey, isExact, fault } = this;
    const isAside = carrierKey !== undefined;
    const answer = answerOf({ list: builder.root, nester, reports, departures, isExact, isAside }, view);
    const remarks = [fault, carrierKey && cutTo(carrierKey), ...(answer.remarks ?? [])];
    return { ...answer, remarks: remarks.filter((remark) => remark !== undefined) };
  }
}
