import { counted, marker, quoteImitation, repeatMarker } from '../../digest/markers.js';
import { type Candidate, pack } from '../../digest/pack.js';
import type { Keeper } from '../json/keeper.js';
import type { Branch } from '../json/nodes.js';
import { noveltiesOf } from '../json/repeats.js';
import { EVENT, refresh } from '../json/signal.js';
import { talliesOf, tallyText } from '../json/table.js';
import { LEAST_FAILURE, worstTrouble } from '../json/trouble.js';
import type { LogReader } from '../log/reader.js';
import { costIn } from '../../digest/measure.js';
import { type Body, remarksCost } from '../../digest/digest.js';
import type { View } from '../reader.js';

/** Records that each have a line, and the plain lines among them. */
interface RecordLines {
  /** Its members are the records, each placed at its line. */
  list: Branch;
  keeper: Keeper;
  focus: RegExp | undefined;
  log: LogReader;
  noun: string;
  lastLine: number;
  /** A record as one candidate of about this width. */
  show(record: Branch, width: number): Pick<Candidate, 'text' | 'lastLine'>;
  more?: Candidate[];
  /** Read after `show`, which may add to them. */
  remarks?: Set<string>;
  /** Set if the plain lines are the story, so that only a failure among the records matters much. */
  isBookkeeping?: boolean;
}

const WORTH = { first: 40, last: 40, nextToFirst: 6, listed: 2, least: 1, leastEvent: 5 };
const FIRST_RECORDS = 3;
/** In a longer input, ordinary records after the first few say nothing more. */
const MAX_LISTED = 300;
const WIDTH = { ordinary: 260, least: 240, most: 1200 };
/** The counts take at most this share of the room. */
const SUMMARY_SHARE = 0.14;
/** This leaves out what is the same in every record, which the first one shows. */
const LEAST_TALLY_WORTH = 0.2;
/** No record is shown in less, so no more than the room over this need be looked at. */
const LEAST_COST = 20;

/** Such as `[… 1,400 rows in all; status: "ok" ×1398, "failed" ×2]`. */
function summaryOf({ list, noun }: RecordLines, view: View): string {
  if (list.count === 0) return '';
  let summary = `${counted(list.count, noun)} in all`;
  for (const tally of talliesOf(list.members[0]!.field).filter(
    ({ worth, name }) => worth > LEAST_TALLY_WORTH && name !== '',
  )) {
    const longer = `${summary}; ${tally.name.replace(/\s/g, ' ')}: ${tallyText(tally)}`;
    if (longer.length <= view.chars * SUMMARY_SHARE) summary = longer;
  }
  return `${marker(summary)}\n`;
}

interface Scored {
  record: Branch;
  score: number;
  why: string;
  isFirstOfKind: boolean;
}

function scored({ list, focus, isBookkeeping }: RecordLines): Scored[] {
  const records = list.members as Branch[];
  for (const record of records) refresh(record, focus);
  const novelties = noveltiesOf(records);
  // Where records tell of a few kinds of event, one of each says all. Where they are data, the first are a sample.
  const isLog =
    records.filter((record) => record.signal >= EVENT && novelties.get(record)! < 1).length > records.length / 2;
  const isSample = !isLog && !isBookkeeping;
  return records.map((record, at) => {
    const novelty = novelties.get(record)!;
    const unusual = record.signal * novelty * (isBookkeeping && record.signal < LEAST_FAILURE ? 0.1 : 1);
    const least = isSample || record.signal >= LEAST_FAILURE ? WORTH.least : WORTH.leastEvent;
    const reasons: [number, string][] = [
      [unusual >= least ? unusual : 0, 'unusual record'],
      [at === 0 && !isBookkeeping ? WORTH.first : 0, 'first record'],
      [at === records.length - 1 && !isBookkeeping ? WORTH.last : 0, 'last record'],
      [isSample && at < FIRST_RECORDS ? WORTH.nextToFirst : 0, 'early record'],
      [isSample && list.count <= MAX_LISTED ? WORTH.listed / (1 + at / 100) : 0, 'record'],
    ];
    const [score, why] = reasons.reduce((best, reason) => (reason[0] > best[0] ? reason : best));
    return { record, score, why, isFirstOfKind: record.signal > 0 && novelty === 1 };
  });
}

export function renderRecords(lines: RecordLines, view: View): Body {
  const { keeper, log, lastLine, more = [] } = lines;
  const plain = log.candidates(view);
  const best = scored(lines)
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, view.chars / LEAST_COST + 2);
  // Many failures each get a line before one gets its whole stack.
  const share = view.chars / (1.5 + best.filter(({ score }) => score >= LEAST_FAILURE).length);
  let failures = plain.failures;
  const candidates = best.map(({ record, score, why, isFirstOfKind }): Candidate => {
    const isFailure = worstTrouble(record) >= LEAST_FAILURE;
    if (isFailure) failures++;
    const width = score >= LEAST_FAILURE ? Math.min(Math.max(share, WIDTH.least), WIDTH.most) : WIDTH.ordinary;
    const alike = isFirstOfKind ? keeper.repeats.alike(record) : undefined;
    const { text, lastLine } = lines.show(record, Math.floor(Math.min(width, 0.7 * view.chars)));
    return {
      text: text.split('\n').map(quoteImitation).join('\n'),
      lastLine,
      line: record.place,
      score,
      why: isFailure ? 'failure' : why,
      level: isFailure ? 'failure' : undefined,
      suffix: alike && alike.count > 2 ? repeatMarker(alike.count, alike.lastLine) : undefined,
    };
  });
  const remarks = [...(lines.remarks ?? []), ...plain.remarks];
  const summary = summaryOf(lines, view);
  const chars = view.chars - remarksCost(remarks) - costIn(view, summary);
  const { text, shown } = pack([...more, ...candidates, ...plain.candidates], { ...view, chars }, { lastLine });
  return { text: chars < 0 ? '' : summary + text, shown, remarks, failures };
}
