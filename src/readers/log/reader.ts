import type { DigestBody } from '../../digest/digest.js';
import { counted } from '../../digest/markers.js';
import { FAILED_RUN, MIN_TIER_WORTH, RUN, TEST_RUN } from '../../select/tiers.js';
import { importantWordsPattern } from '../line-feeder.js';
import { type Draft, renderDraft } from '../draft.js';
import type { LineReader, RenderRequest } from '../reader.js';
import { atOnce, type Steps } from '../steps.js';
import { Collector } from './collector.js';
import { landmarksOf } from './landmarks.js';
import { Pieces } from './pieces.js';
import { hasTimeToCut, quoteOf, type Style } from './quotes.js';
import { type LogRow, rowsOf } from './rows.js';
import { dataIn } from './templates.js';
import { RunOutcome } from './outcome.js';

/** A gap of lines that are barely longer than its marker reads better filled. */
const SLACK_CHARS = 8;

type Layout = Pick<Style, 'cutsTimes' | 'isTight'>;

/** Times are worth their room only while nothing else needs it. Those of failures go last. */
const ROOMY: Layout = { cutsTimes: 'none', isTight: false };
const SNUG: Layout = { cutsTimes: 'routine', isTight: false };
const TIGHT: Layout = { cutsTimes: 'all', isTight: true };
/** A line that is worth less is no reason to be tight. */
const LEAST_MISSED = MIN_TIER_WORTH / 4;

/** Reads logs and terminal output. The other readers hand it the lines that they do not recognise. */
export class LogReader extends Collector implements LineReader {
  draft(view: RenderRequest): Draft {
    return atOnce(this.draftOf(atOnce(this.rows(view)), view, ROOMY));
  }

  render(view: RenderRequest): DigestBody {
    return atOnce(this.renderInSteps(view));
  }

  *renderInSteps(view: RenderRequest): Steps<DigestBody> {
    const rows = yield* this.rows(view);
    const roomy = yield* this.attempt(rows, view, ROOMY);
    if (roomy.bestLeftOut === 0 || rows.filter(hasTimeToCut).length <= rows.length / 3) return roomy;
    const snug = roomy.bestLeftOut < 4 * MIN_TIER_WORTH ? yield* this.attempt(rows, view, SNUG) : roomy;
    return snug.bestLeftOut <= LEAST_MISSED ? snug : yield* this.attempt(rows, view, TIGHT);
  }

  private *attempt(rows: LogRow[], view: RenderRequest, layout: Layout): Steps<ReturnType<typeof renderDraft>> {
    yield;
    const draft = yield* this.draftOf(rows, view, layout);
    yield;
    return renderDraft(draft, view);
  }

  private *rows(view: RenderRequest): Steps<LogRow[]> {
    // Amid binary data, a short line with a bad character in it is more of the same.
    const hasBinary = this.totals.data['binary data'] > 0;
    const { entries, groups } = this.contents(view.unfinished ?? []);
    const texts = entries.filter(
      ({ line, shape }) => !dataIn(line) && !(hasBinary && !shape.severity.level && line.text.includes('\ufffd')),
    );
    yield;
    return yield* rowsOf(texts, groups);
  }

  private *draftOf(all: LogRow[], view: RenderRequest, { cutsTimes, isTight }: Layout): Steps<Draft> {
    const { hints, isUpdate, trends, asked } = this;
    const { chars, exitCode, unfinished } = view;
    const usual = importantWordsPattern(hints);
    const style: Style = {
      hints,
      cutsTimes,
      isTight,
      wanted: (text) => (usual.test(text) ? usual : (hints.terms?.around(text) ?? usual)),
    };
    const quote = (row: LogRow, width: number): ReturnType<typeof quoteOf> => quoteOf(row, width, style);
    const width = isTight ? Math.max(chars / 24, 160) : Math.min(Math.max(chars / 12, Math.min(chars / 4, 240)), 600);
    const byNumber = new Map(all.map((row) => [row.number, row]));
    const layout: Draft['layout'] = {
      firstLine: this.firstLine,
      lastLine: unfinished?.at(-1)?.number ?? this.lastLine,
      filler: (number) => (byNumber.has(number) ? quote(byNumber.get(number)!, width) : undefined),
      slack: SLACK_CHARS,
    };
    const failures = this.totals.failures + all.filter((row) => row.isFailure && row.number > this.lastLine).length;
    const visible = all.filter(({ body }) => body !== '');
    const worded = visible.filter(({ role }) => role !== 'blank');
    const rows = worded.length > 0 ? worded : visible;
    if (rows.length === 0) return { pieces: [], layout, plan: RUN, remarks: this.remarks(rows), failures };

    const story = new RunOutcome(rows, exitCode);
    const maker = new Pieces(all, { story, quote, width, isPartial: this.shapes.isPartial, isTight, isUpdate });
    yield;
    const pieces = [...(yield* maker.ofGroups(rows)), ...landmarksOf(rows, maker, { story, hints, trends, asked })];
    const hasTestResults = story.isTestRun && (!story.hasFailed || failures > 0);
    const plan = hasTestResults ? TEST_RUN : story.hasFailed ? FAILED_RUN : RUN;
    return { pieces, layout, plan, remarks: this.remarks(rows), failures };
  }

  private remarks(rows: LogRow[]): string[] {
    const { familiar, data } = this.totals;
    const least = this.shapes.isPartial ? 'at least ' : '';
    const passed = rows.find(({ entry }) => entry.shape.outcome === 'passed')?.group.count ?? 0;
    return [
      passed > 3 ? least + counted(passed, 'passing line') : '',
      familiar > 3 ? `${least}${counted(familiar, 'line')} like earlier ones` : '',
      ...Object.entries(data).map(([what, chars]) => (chars > 0 ? `${counted(chars, 'char')} of ${what}` : '')),
    ].filter(Boolean);
  }
}
