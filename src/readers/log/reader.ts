import type { DigestBody } from '../../digest/digest.js';
import { counted } from '../../digest/markers.js';
import { FAILED_RUN, MIN_TIER_SCORE, PASSED_RUN, RUN, type SelectionPlan, TEST_RUN } from '../../select/tiers.js';
import { importantWordsPattern } from '../line-feeder.js';
import { type Draft, OWNER_CHARS, renderDraft } from '../draft.js';
import type { LineReader, RenderRequest } from '../reader.js';
import { atOnce, type Steps } from '../steps.js';
import { unshownMatches } from '../unshown-matches.js';
import { LogBlocks } from './blocks.js';
import { Collector } from './collector.js';
import { notablePieces } from './notable-lines.js';
import { LogPieces } from './pieces.js';
import { hasTimeToCut, quoteOf, type QuoteStyle } from './quotes.js';
import { type LogRow, rowsOf } from './rows.js';
import type { StoredLine } from './store.js';
import { nonTextKindOf } from './template-table.js';
import { listedTests, listPieces } from './test-names.js';
import { RunOutcome } from './outcome.js';

/** Omitted lines are shown after all if they are at most this much longer than their marker. */
const SLACK_CHARS = 8;

interface StoredRows {
  rows: LogRow[];
  blocks: LogBlocks;
}

type LineFormat = Pick<QuoteStyle, 'cutsTimes' | 'isTight'>;

/** Timestamps are kept only while nothing else needs the space. Those of failures are the last to go. */
const FULL_FORMAT: LineFormat = { cutsTimes: 'none', isTight: false };
const COMPACT_FORMAT: LineFormat = { cutsTimes: 'routine', isTight: false };
const TIGHT_FORMAT: LineFormat = { cutsTimes: 'all', isTight: true };
/** Leaving out a line with no more than this score is no reason for the tight format. */
const NEGLIGIBLE_SCORE = MIN_TIER_SCORE / 4;
/** Another format is tried only if more than this share of the rows have a timestamp to remove. */
const MIN_TIMED_SHARE = 1 / 3;
/** The header counts passing lines and repeated lines only if there are more than this. */
const MAX_UNREMARKED_LINES = 3;

/** The characters of a line that are shown at first. The bounds keep a message readable, and leave space for others. */
const LINE_WIDTH = { tightMin: 160, min: 240, max: 600, tightShare: 1 / 24, share: 1 / 12, maxShare: 1 / 4 };

function lineWidthOf(budget: number, isTight: boolean): number {
  const { tightMin, min, max, tightShare, share, maxShare } = LINE_WIDTH;
  if (isTight) return Math.max(budget * tightShare, tightMin);
  return Math.min(Math.max(budget * share, Math.min(budget * maxShare, min)), max);
}

function planFor({ isTestRun, hasFailed, hasPassed, showsCause }: RunOutcome, failures: number): SelectionPlan {
  if (isTestRun && (!hasFailed || failures > 0)) return TEST_RUN;
  if (hasFailed && showsCause) return FAILED_RUN;
  return hasPassed ? PASSED_RUN : RUN;
}

/** Reads logs and terminal output. The other readers hand it the lines that they do not recognise. */
export class LogReader extends Collector implements LineReader {
  draft(request: RenderRequest): Draft {
    return atOnce(this.draftOf(atOnce(this.rows(request)), request, FULL_FORMAT));
  }

  render(request: RenderRequest): DigestBody {
    return atOnce(this.renderInSteps(request));
  }

  *renderInSteps(request: RenderRequest): Steps<DigestBody> {
    const stored = yield* this.rows(request);
    const { rows } = stored;
    if (rows.filter(hasTimeToCut).length <= rows.length * MIN_TIMED_SHARE)
      return yield* this.renderIn(stored, request, FULL_FORMAT);
    // The tight format is tried first, since what does not fit in it fits in no other.
    const tight = yield* this.renderIn(stored, request, TIGHT_FORMAT);
    if (tight.bestLeftOut > NEGLIGIBLE_SCORE) return tight;
    const full = yield* this.renderIn(stored, request, FULL_FORMAT);
    if (full.bestLeftOut === 0) return full;
    const compact = yield* this.renderIn(stored, request, COMPACT_FORMAT);
    return compact.bestLeftOut <= NEGLIGIBLE_SCORE ? compact : tight;
  }

  private *renderIn(
    stored: StoredRows,
    request: RenderRequest,
    layout: LineFormat,
  ): Steps<ReturnType<typeof renderDraft>> {
    yield;
    const draft = yield* this.draftOf(stored, request, layout);
    yield;
    return renderDraft(draft, request);
  }

  private *rows(request: RenderRequest): Steps<StoredRows> {
    // Amid binary data, a line with an undecodable character is binary data too.
    const hasBinary = this.totals.data['binary data'] > 0;
    const { entries, groups } = this.contents(request.unfinished ?? [], request.chars);
    const isText = ({ line, template }: StoredLine): boolean =>
      !line.erased && !nonTextKindOf(line) && !(hasBinary && !template.severity.level && line.text.includes('\ufffd'));
    yield;
    const rows = yield* rowsOf(entries.filter(isText), groups);
    const opening = this.opening.items;
    const later = entries.filter(({ line }) => line.number > (opening.at(-1)?.line.number ?? 0));
    yield;
    const byNumber = new Map(rows.map((row) => [row.number, row]));
    return { rows, blocks: new LogBlocks([...opening, ...later].filter(isText), byNumber, groups) };
  }

  private *draftOf(
    { rows: all, blocks }: StoredRows,
    request: RenderRequest,
    { cutsTimes, isTight }: LineFormat,
  ): Steps<Draft> {
    const { hints, isUpdate, trends, targets } = this;
    const { chars, exitCode, unfinished } = request;
    const usual = importantWordsPattern(hints);
    const style: QuoteStyle = {
      hints,
      cutsTimes,
      isTight,
      wanted: (text) => (usual.test(text) ? usual : (hints.terms?.around(text) ?? usual)),
    };
    const quote = (row: LogRow, width: number): ReturnType<typeof quoteOf> => quoteOf(row, width, style);
    const width = lineWidthOf(chars, isTight);
    const layout: Draft['layout'] = {
      firstLine: this.firstLine,
      lastLine: unfinished?.at(-1)?.number ?? this.lastLine,
      filler: (number) => {
        const row = blocks.rowAt(number);
        return row && !blocks.isRepeatedBody(row) ? quote(row, width) : undefined;
      },
      slack: SLACK_CHARS,
    };
    const failures = this.totals.failures + all.filter((row) => row.isFailure && row.number > this.lastLine).length;
    const visible = all.filter(({ body }) => body !== '');
    const nonBlank = visible.filter(({ role }) => role !== 'blank');
    const rows = nonBlank.length > 0 ? nonBlank : visible;
    if (rows.length === 0) return { pieces: [], layout, plan: RUN, remarks: this.remarks(rows), failures };

    const outcome = new RunOutcome(rows, exitCode);
    layout.ownersOf = (number) => blocks.ownersOf(number, outcome.hasFailed).map((row) => quote(row, OWNER_CHARS));
    const logPieces = new LogPieces(all, {
      outcome,
      blocks,
      quote,
      width,
      isPartial: this.templates.isPartial,
      isTight,
      isUpdate,
    });
    yield;
    const listed = listedTests(rows, blocks);
    const isNamedInList = (row: LogRow): boolean =>
      listed.has(row) || (row.severity.name === 'failedTest' && blocks.isRepeat(row));
    const pieces = [
      ...(yield* logPieces.ofGroups(listed.size > 0 ? rows.filter((row) => !isNamedInList(row)) : rows)),
      ...listPieces(listed, logPieces),
      ...blocks.examples(outcome, (row) => quote(row, width)),
      ...notablePieces(rows, logPieces, { outcome, blocks, hints, trends, targets }),
    ];
    // A failure may take all the room, so even a few matches may not fit.
    const unshown = isUpdate
      ? undefined
      : unshownMatches(
          hints,
          pieces.filter(({ features }) => !features.besideFailure),
          0,
        );
    return { pieces, layout, plan: planFor(outcome, failures), remarks: this.remarks(rows), unshown, failures };
  }

  private remarks(rows: LogRow[]): string[] {
    const { alreadyShown, data } = this.totals;
    const prefix = this.templates.isPartial ? 'at least ' : '';
    const passed = rows.find(({ entry }) => entry.template.outcome === 'passed')?.group.count ?? 0;
    return [
      passed > MAX_UNREMARKED_LINES ? prefix + counted(passed, 'passing line') : '',
      alreadyShown > MAX_UNREMARKED_LINES ? `${prefix}${counted(alreadyShown, 'line')} like earlier ones` : '',
      ...Object.entries(data).map(([what, chars]) => (chars > 0 ? `${counted(chars, 'char')} of ${what}` : '')),
    ].filter(Boolean);
  }
}
