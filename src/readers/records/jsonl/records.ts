// Makes the pieces for a digest of JSON Lines.
import type { Quote } from '../../../digest/lines.js';
import { clip, counted, repeatMarker, totalsLine } from '../../../digest/markers.js';
import { cleanLine } from '../../../input/terminal.js';
import { ANSWER, RUN } from '../../../select/tiers.js';
import type { Features } from '../../../select/weights.js';
import { KeyRole } from '../../../signals/keys.js';
import type { AnswerDraft } from '../../answer.js';
import { type LinePiece, linePiece } from '../../draft.js';
import { fitFacts } from '../column-summary.js';
import { countColumns, countsText } from '../json/counts.js';
import { renderJson, isFailure } from '../json/digest.js';
import { worthOf } from '../json/features.js';
import { type JsonFinding, collectFindings, withRepeats, recordTemplate, topLevelNode } from '../json/findings.js';
import type { NestedReaders } from '../json/long-text.js';
import { type Branch, type TreeValue, quoteMarkerLines } from '../json/nodes.js';
import type { RenderRequest } from '../../reader.js';
import type { LineCounter } from '../../line-counter.js';
import { unwrappedRemark, RENDERED_KEY, findRendered } from './wrapped-output.js';
import type { MessageDeviations } from './deviations.js';

interface ParsedRecords {
  /** The records, each with its line number as its `place`. */
  list: Branch;
  readers: NestedReaders;
  templates: LineCounter;
  deviations: MessageDeviations;
  /** Whether every record was counted. */
  isExact: boolean;
  /** Set if some records wrap a program's output. Of the other records, only failures and matches then matter. */
  wrapsLog: boolean;
}

/**
 * The characters that a record is first offered at. Each longer version grows by this factor, up to a share of the
 * budget.
 */
const FIRST_WIDTH = 260;
const WIDTH_GROWTH = 1.4;
const MAX_RECORD_SHARE = 0.7;
/** The totals line takes at most this share of the budget. */
const SUMMARY_SHARE = 0.14;
/** In a log, records with the same failure are each worth showing up to this count. More are a flood. */
const MAX_LISTED_REPEATS = 12;

/** Such as `[JSON Lines: 1,400 records; status: "ok" ×1398, "failed" ×2]`. Constants are left to the first record. */
function totalsPiece({ list, isExact }: ParsedRecords, { chars, isPart }: RenderRequest): LinePiece {
  const count = `${isExact ? '' : 'at least '}${counted(list.count, 'record')}`;
  const facts = (isExact ? countColumns(list.members[0]!.field) : [])
    .filter(({ name, features }) => name && !(features.plainKey && features.incidental))
    .map((column) => ({ text: countsText(column), priority: worthOf({ plain: 1, ...column.features }) }));
  const text = totalsLine('JSON Lines', [count, ...fitFacts(facts, chars * SUMMARY_SHARE - count.length)], isPart);
  return { place: 0, features: { header: 1 }, quotes: [{ line: 0, text, isMarker: true }] };
}

function renderRecord(record: Branch, readers: NestedReaders, chars: number): string {
  const rendered = findRendered(record);
  if (!rendered)
    return record.source && record.source.length <= chars ? record.source : renderJson(record, readers, { chars }).text;
  const text = rendered.text.trimEnd().split('\n').map(cleanLine).join('\n');
  return clip({ text: rendered.overflow ? text : quoteMarkerLines(text), cuts: rendered.overflow?.cuts }, chars);
}

/**
 * Returns a function that makes a record's piece for given features. The text is rendered lazily, once for each width.
 */
function pieceFactory(
  record: Branch,
  quote: Partial<Quote>,
  readers: NestedReaders,
  budget: number,
): (features: Features) => LinePiece {
  const quotesByWidth = new Map<number, Quote[]>();
  const atWidth = (features: Features, width: number): LinePiece => {
    const isWhole = (record.source?.length ?? Infinity) <= width || width >= Math.min(budget, record.size);
    const longer = { longerString: 1, plainItem: Number(!quote.level) };
    const chars = Math.floor(Math.min(width, MAX_RECORD_SHARE * budget));
    return {
      place: record.place,
      features,
      parts: isWhole ? undefined : () => [atWidth(longer, WIDTH_GROWTH * width)],
      get quotes() {
        if (!quotesByWidth.has(chars))
          quotesByWidth.set(chars, [{ ...quote, line: record.place, text: renderRecord(record, readers, chars) }]);
        return quotesByWidth.get(chars)!;
      },
    };
  };
  return (features) => atWidth(features, FIRST_WIDTH);
}

/**
 * Records with a level are a log, where one record of each template is enough. Others are data, and fill the budget in
 * order.
 */
export function draftRecords(records: ParsedRecords, request: RenderRequest): AnswerDraft {
  const { chars } = request;
  const { list, readers, templates, deviations, wrapsLog } = records;
  if (list.count === 0) return { pieces: [], plan: RUN };
  const findings = collectFindings(list, readers.hints.terms);
  const fields = [...(list.members[0]!.field.keys?.values() ?? [])].filter(({ count }) => count > list.count / 2);
  const isLog = wrapsLog || fields.some(({ key, role }) => role === KeyRole.Status && /level|lvl|severity/i.test(key!));
  const failed = new Set(findings.filter(isFailure).map(({ path }) => topLevelNode(path)));
  const seenTemplates = new Set<string>();
  const factories = new Map<TreeValue, (features: Features) => LinePiece>();
  for (const record of list.members) {
    const template = recordTemplate(record);
    const showsRepeatCount =
      !seenTemplates.has(template) &&
      (failed.has(record) || record.members!.some(({ field }) => field.role === KeyRole.Message));
    const alike = showsRepeatCount && isLog ? templates.get(template) : undefined;
    seenTemplates.add(template);
    const suffix =
      alike && alike.count > 2 && deviations.isUniform(alike) ? repeatMarker(alike.count, alike.lastLine) : undefined;
    const level = failed.has(record) ? 'failure' : undefined;
    factories.set(record, pieceFactory(record as Branch, { suffix, level }, readers, chars));
  }
  const piece = (record: TreeValue, features: Features): LinePiece => factories.get(record)!(features);

  const piecesOfFinding = (finding: JsonFinding): LinePiece[] => {
    const { path, features, tier, repeats } = finding;
    const record = topLevelNode(path);
    const isFlood =
      isLog &&
      tier === 'failure' &&
      repeats > 0 &&
      (templates.get(recordTemplate(record))?.count ?? 0) > MAX_LISTED_REPEATS;
    if ((wrapsLog || (isLog && repeats > 0)) && tier !== 'failure' && tier !== 'intent') return [];
    const discounted =
      isFlood && isFailure(finding)
        ? { ...features, copies: repeats, floodRepeats: repeats }
        : withRepeats(features, tier, repeats);
    return [Object.assign(piece(record, discounted), { isEvidence: repeats === 0 && isFailure(finding) })];
  };
  const ends = wrapsLog
    ? []
    : [list.members[0]!, list.members.at(-1)!].map((record) => piece(record, { header: 1, plainKey: 1 }));
  const plain = isLog ? [] : list.members.map((record) => piece(record, { plain: 1 }));
  const deviating = wrapsLog ? [] : deviations.lines().map((line) => linePiece(line, { rareValue: 1 }, FIRST_WIDTH));
  return {
    pieces: [totalsPiece(records, request), ...ends, ...findings.flatMap(piecesOfFinding), ...deviating, ...plain],
    remarks: list.members.some((record) => findRendered(record as Branch)) ? [unwrappedRemark(RENDERED_KEY)] : [],
    failures: failed.size,
    plan: isLog ? RUN : ANSWER,
  };
}
