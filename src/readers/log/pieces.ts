// Cuts the rows of a log into pieces. A row makes one piece for each reason to show it.
import type { Quote } from '../../digest/lines.js';
import type { Features } from '../../select/weights.js';
import { PLAIN } from '../../signals/failure.js';
import type { LinePiece } from '../draft.js';
import { mapInSteps, type Steps } from '../steps.js';
import { blockOf, fileAbove, keyAbove, type Member } from './blocks.js';
import { alikeMarker } from './count.js';
import type { Group } from './groups.js';
import type { LogRow } from './rows.js';
import type { RunOutcome } from './outcome.js';
import { DOZEN } from './tallies.js';

export interface Setting {
  story: RunOutcome;
  quote: (row: LogRow, width: number) => Quote;
  /** How much of a line is shown at first. */
  width: number;
  /** Whether some lines went uncounted. */
  isPartial: boolean;
  /** Set when room is short, so that a count does not say where its last line is. */
  isTight: boolean;
  isUpdate: boolean;
}

const WORD = /[\w\u0080-\uffff]+/g;
const ECHO_CHARS = 300;
/** A line that is no failure is shown in this share of the width at first. */
const MINOR_WIDTH = 0.65;
const WIDTH_GROWTH = 3;
/** These mean something only beside a failure, or in their count. */
const SILENT_ROLES = new Set(['blank', 'passed', 'started', 'skipped', 'code', 'libraryFrame', 'framePart']);

export class Pieces {
  private readonly byNumber: Map<number, LogRow>;
  /** The row of each group that stands for it, and carries its count. */
  private readonly leaders = new Map<Group, LogRow>();
  /** The same for each set of lines that depart from a constant. */
  private readonly departing = new Map<number, LogRow>();

  constructor(
    rows: LogRow[],
    private readonly setting: Setting,
  ) {
    const { story } = setting;
    this.byNumber = new Map(rows.map((row) => [row.number, row]));
    for (const row of rows) {
      const leader = this.leaders.get(row.group);
      const isBetter = !leader || (story.isCentral(row) && (!story.isCentral(leader) || row.group.wasShown));
      const isUsual = leader?.alike.departs && !row.alike.departs && story.isCentral(row) === story.isCentral(leader);
      if (isBetter || isUsual) this.leaders.set(row.group, row);
      if (row.alike.departs && !this.departing.has(row.alike.lastLine)) this.departing.set(row.alike.lastLine, row);
    }
  }

  /** Whether a row stands for the lines that are alike to it, and carries their count. */
  leads(row: LogRow): boolean {
    return row === (row.alike.departs ? this.departing.get(row.alike.lastLine) : this.leaders.get(row.group));
  }

  /** A piece of one row. A frame's two lines go together. */
  of(row: LogRow, features: Features, width = this.widthOf(row)): LinePiece {
    const { quote } = this.setting;
    const { above, below } = row;
    const isFrame = row.role === 'frame' || row.role === 'libraryFrame';
    const other = !isFrame ? undefined : row.body.startsWith('\t/') ? above : below;
    const rows = other?.role === 'framePart' ? [row, other] : [row];
    const size = rows.reduce((sum, { body }) => sum + Math.min(body.length, width), 0);
    const piece = lazily(
      () => rows.map((each) => this.counted(each, quote(each, width), features)),
      row.number,
      size,
      features,
    );
    const owner = fileAbove(row, this.byNumber) ?? keyAbove(row);
    if (owner) piece.owner = this.of(owner, {});
    // The cause may be anywhere in a long message, and a URL is of use only whole.
    const isTelling =
      row.severity.level !== undefined || row.role === 'detail' || row.body.includes('://') || !features.plain;
    if (row.line.text.length - row.start > width && isTelling) piece.parts = () => [this.fuller(row, piece, width)];
    return piece;
  }

  /** A piece for each group, by what its lines say themselves. Its further lines compete once the first has had its turn. */
  *ofGroups(rows: LogRow[]): Steps<LinePiece[]> {
    const followers = new Map<Group, LogRow[]>();
    for (const row of rows) {
      if (this.leaders.get(row.group) !== row && this.isNamed(row))
        followers
          .set(row.group, followers.get(row.group) ?? [])
          .get(row.group)!
          .push(row);
    }
    const pieces = yield* mapInSteps(rows, (row) => {
      const piece = this.leaders.get(row.group) === row && this.own(row);
      if (!piece) return [];
      const { parts } = piece;
      const others = followers.get(row.group);
      if (others) piece.parts = () => [...(parts?.() ?? []), ...others.flatMap((other) => this.own(other) ?? [])];
      return piece;
    });
    return pieces.flat();
  }

  private own(row: LogRow): LinePiece | undefined {
    const { story } = this.setting;
    const { severity, group, entry, role } = row;
    const isLeader = this.leaders.get(group) === row;
    const isPlain = severity === PLAIN;
    if (isPlain && (SILENT_ROLES.has(role) || (row.below?.role === 'passed' && row.below.indent > row.indent)))
      return undefined;
    const features: Features = { ...story.placeOf(row, group.lastLine), commonWords: entry.shape.ordinary };
    const isOutlived = story.isGreen && severity.level !== 'warning';
    // In a run that succeeded, mere words of trouble count for less than a warning that is called one.
    const name = severity.name === 'errorWords' && story.hasPassed && !row.isTimed ? 'suspect' : severity.name;
    features[isOutlived ? 'plain' : name] = 1;
    if (!row.isFailure && role === 'text' && !row.isTimed && isFew(group)) features.fewVariants = 1;
    if (row.line.stderr) features.stderr = 1;
    if (isPlain && row.isTimed) features.event = 1;
    if (entry.shape.wasShown || (group.wasShown && isPlain))
      features[isPlain ? 'shownBefore' : 'problemShownBefore'] = 1;
    // When a run failed, each failed test or file is work to do. When it went on, the kinds of event matter more.
    const isData = features.fewVariants || (!isPlain && story.hasFailed) || (group.count <= DOZEN && row.isFailure);
    if (!isLeader) Object.assign(features, isData ? { anotherCase: 1 } : { sameGroup: 1, variant: entry.variant });

    const piece = this.withBlock(row, features, !isPlain && !isOutlived && !entry.shape.wasShown);
    // Failed tests are one family, however their names differ, so that a long list of them leaves room for details.
    const family = severity.name === 'failedTest' ? `failed test ${row.body.trimStart()[0]}` : (group.kin ?? group);
    piece.family = features.fewVariants ? undefined : family;
    piece.isEvidence = severity.level !== undefined && isLeader && !isOutlived;
    // Its count is news, even where a copy of its text is shown.
    const standsForMany = isLeader && group.count > DOZEN;
    if (!standsForMany) piece.key = row.body.trim();
    // In a run that failed, another number may be another fault.
    if (!features.fewVariants && !(standsForMany && row.isFailure)) piece.words = () => wordsOf(row, story.hasFailed);
    return piece;
  }

  withBlock(row: LogRow, features: Features, hasBlock = true): LinePiece {
    const piece = this.of(row, features);
    const sizes = piece.parts;
    const members = (): LinePiece[] => blockOf(row, this.byNumber).map((member) => this.part(member, piece));
    if (hasBlock) piece.parts = () => [...(sizes?.() ?? []), ...members()];
    return piece;
  }

  private part({ row, features, owner }: Member, whole: LinePiece): LinePiece {
    const piece = this.of(row, features);
    piece.owner = owner ? Object.assign(this.of(owner, {}), { owner: whole }) : (piece.owner ?? whole);
    piece.key = row.body.trim();
    // Expected and received values differ in very little, and a failure's place is needed though its file was named.
    if (!features.detail && !(features.frame && features.laterInBlock === 0)) piece.words = () => wordsOf(row, true);
    return piece;
  }

  private fuller(row: LogRow, owner: LinePiece, width: number): LinePiece {
    const piece = this.of(row, { longerCut: 1 }, row.body.includes('://') ? Infinity : WIDTH_GROWTH * width);
    return Object.assign(piece, { owner, isEvidence: owner.isEvidence || row.body.includes('://') });
  }

  /** Whether a line is worth a place beside the one that stands for its group. */
  private isNamed({ group, entry, severity, role }: LogRow): boolean {
    // A known failure about another file is news.
    if (
      group.wasShown &&
      entry.shape.wasShown &&
      (severity === PLAIN || entry.repeat > 0 || entry.line.detail === this.leaders.get(group)!.line.detail)
    )
      return false;
    if (group.count <= DOZEN && (severity !== PLAIN || role === 'summary' || group.count <= 3)) return true;
    return entry.repeat === 0 && (severity !== PLAIN || group.names <= DOZEN);
  }

  private widthOf({ severity, role }: LogRow): number {
    return Math.floor(this.setting.width * (severity.level || role === 'detail' ? 1 : MINOR_WIDTH));
  }

  /** With the count of the lines that are alike, if it stands for those. */
  private counted(row: LogRow, quote: Quote, features: Features): Quote {
    const { isPartial, isUpdate, isTight, story } = this.setting;
    const { count, lastLine } = row.alike;
    if (story.isGreen && row.isFailure) quote.level = undefined;
    const isCounted =
      features.distanceFromEnd !== undefined ||
      features.skippedAmongPassed ||
      features.changedConstant ||
      features.otherCode ||
      features.longerCut ||
      (features.lastLine && isUpdate);
    const least = isUpdate || row.isFailure ? 2 : 3;
    if (!isCounted || count < least || !this.leads(row) || row.role === 'frame') return quote;
    const isPlaced = lastLine !== row.number && (!isTight || (row.isFailure && count <= DOZEN));
    return { ...quote, suffix: alikeMarker(row, fileAbove(row, this.byNumber), isPlaced, isPartial) };
  }
}

/** A few lines that differ in a name are data, such as a plan's destroys or a list of benchmarks. */
function isFew(group: Group): boolean {
  const { names } = group.kin ?? group;
  return names > 2 && names <= DOZEN;
}

function wordsOf({ body, indent }: LogRow, withNumbers: boolean): string[] {
  const words = body.slice(indent, indent + ECHO_CHARS).match(WORD) ?? [];
  return withNumbers ? words : words.filter((word) => !/\d/.test(word));
}

/** Few pieces ever get their turn, so their text is made only then. */
function lazily(make: () => Quote[], place: number, size: number, features: Features): LinePiece {
  let quotes: Quote[] | undefined;
  return {
    place,
    size,
    features,
    get quotes() {
      return (quotes ??= make());
    },
  };
}
