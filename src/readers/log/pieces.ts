// Turns the rows of a log into pieces. A row makes one piece for each reason to show it.
import type { Quote } from '../../digest/lines.js';
import type { Features } from '../../select/weights.js';
import { PLAIN } from '../../signals/failure.js';
import { isHex } from '../blocks/blocks.js';
import type { LinePiece } from '../draft.js';
import { mapInSteps, type Steps } from '../steps.js';
import { companionOf, relatedLinesOf, type RelatedLine } from './related-lines.js';
import { alikeMarker } from './alike-marker.js';
import type { LogBlocks } from './blocks.js';
import type { Group } from './groups.js';
import type { LogRow } from './rows.js';
import type { RunOutcome } from './outcome.js';
import { RARE_GROUP_SIZE, SMALL_GROUP_SIZE } from './template.js';

export interface LogPieceOptions {
  outcome: RunOutcome;
  blocks: LogBlocks;
  quote: (row: LogRow, width: number) => Quote;
  /** How many characters of a line are shown at first. */
  width: number;
  /** Whether some lines went uncounted. */
  isPartial: boolean;
  /** Set when the budget is tight, so that a count does not say where its last line is. */
  isTight: boolean;
  isUpdate: boolean;
}

const WORD = /[\w\u0080-\uffff]+/g;
/** Shared folders would make errors in different files look like copies. */
const FOLDER = /[\w.@-]{1,80}\//g;
const COMPARED_CHARS = 300;
/** A line that is no failure, warning or detail is first shown in this share of the width. */
const MINOR_WIDTH_SHARE = 0.65;
/** Each longer cut of a clipped line is this many times as wide. */
const WIDTH_GROWTH = 3;
/** Names that recur more often than this are routine, and no data. */
const MAX_LINES_PER_VARIANT = 3;
/** Lines with these roles are useful only beside a failure, or as a count. */
const CONTEXT_ONLY_ROLES = new Set([
  'blank',
  'passed',
  'started',
  'skipped',
  'code',
  'faultyCode',
  'libraryFrame',
  'framePart',
]);

export class LogPieces {
  private readonly byNumber: Map<number, LogRow>;
  /** The row that represents each group, and carries its count. */
  private readonly representatives = new Map<Group, LogRow>();
  /** The same for each set of lines that deviate from a constant, by the set's last line. */
  private readonly deviating = new Map<number, LogRow>();

  constructor(
    rows: LogRow[],
    private readonly options: LogPieceOptions,
  ) {
    const { outcome } = options;
    this.byNumber = new Map(rows.map((row) => [row.number, row]));
    for (const row of rows) {
      const representative = this.representatives.get(row.group);
      const isBetter =
        !representative ||
        (outcome.isInRelevantStep(row) && (!outcome.isInRelevantStep(representative) || row.group.wasShown));
      const isUsual =
        representative?.alike.deviates &&
        !row.alike.deviates &&
        outcome.isInRelevantStep(row) === outcome.isInRelevantStep(representative);
      if (isBetter || isUsual) this.representatives.set(row.group, row);
      if (row.alike.deviates && !this.deviating.has(row.alike.lastLine)) this.deviating.set(row.alike.lastLine, row);
    }
  }

  /** Whether a row represents the lines that are alike to it, and so carries their count. */
  represents(row: LogRow): boolean {
    return row === (row.alike.deviates ? this.deviating.get(row.alike.lastLine) : this.representatives.get(row.group));
  }

  /** A piece of one row, and of the row that it is never shown without. */
  of(row: LogRow, features: Features, width = this.widthOf(row)): LinePiece {
    const { quote, blocks } = this.options;
    // A flat heading without a line of its own would seem to head whatever follows the gap.
    const other = companionOf(row) ?? (blocks.isFlatHeading(row) ? blocks.rowAt(row.number + 1) : undefined);
    const rows = other ? [row, other] : [row];
    // Both values of a comparison say twice as much as one, so they rank by the size of one.
    const size = (features.comparison ? [row] : rows).reduce((sum, { body }) => sum + Math.min(body.length, width), 0);
    const piece = new LazyPiece(
      () => rows.map((each) => this.withCount(each, quote(each, width), features)),
      row.number,
      size,
      features,
    );
    // The cause may be anywhere in a long message, and a URL is of use only whole.
    const isInformative =
      row.severity.level !== undefined || row.role === 'detail' || row.body.includes('://') || !features.plain;
    if (row.line.text.length - row.start > width && isInformative)
      piece.parts = () => [this.longerCutOf(row, piece, width)];
    return piece;
  }

  /** A piece for each group, scored by its severity. The group's other lines are parts of that piece. */
  *ofGroups(rows: LogRow[]): Steps<LinePiece[]> {
    const otherRows = new Map<Group, LogRow[]>();
    for (const row of rows) {
      if (this.representatives.get(row.group) === row || !this.isShownSeparately(row)) continue;
      const others = otherRows.get(row.group) ?? [];
      others.push(row);
      otherRows.set(row.group, others);
    }
    const pieces = yield* mapInSteps(rows, (row) => {
      const piece = this.representatives.get(row.group) === row && this.severityPiece(row);
      if (!piece) return [];
      const { parts } = piece;
      const others = otherRows.get(row.group);
      if (others)
        piece.parts = () => [...(parts?.() ?? []), ...others.flatMap((other) => this.severityPiece(other) ?? [])];
      return piece;
    });
    return pieces.flat();
  }

  private severityPiece(row: LogRow): LinePiece | undefined {
    const { outcome, blocks } = this.options;
    const { severity, group, entry, role } = row;
    const isRepresentative = this.representatives.get(group) === row;
    const isPlain = severity === PLAIN;
    const headsPassedTests =
      row.below?.role === 'passed' && (row.below.indent > row.indent || blocks.isFlatHeading(row));
    if (isPlain && (CONTEXT_ONLY_ROLES.has(role) || headsPassedTests)) return undefined;
    const features: Features = {
      ...outcome.positionFeatures(row, group.lastLine),
      commonWords: entry.template.commonness,
    };
    const isHarmless = outcome.isFromPassingTests(row) && severity.level !== 'warning';
    // In a run that succeeded, error words alone count for less than an explicit warning.
    const name = severity.name === 'errorWords' && outcome.hasPassed && !row.isTimed ? 'suspect' : severity.name;
    features[isHarmless ? 'plain' : name] = 1;
    const isTestOutput = outcome.isFromPassingTests(row) && blocks.isUnderTestTitle(row);
    if (!row.isFailure && role === 'text' && !row.isTimed && !isTestOutput && hasFewVariants(row))
      features.fewVariants = 1;
    if (isPlain && !features.fewVariants && blocks.isFileHeading(row)) return undefined;
    if (features.fewVariants && isPlain && outcome.hasFailed && outcome.showsCause) features.besideFailure = 1;
    if (features.fewVariants && continuesOtherVariant(row)) features.laterInBlock = 1;
    if (isPlain && role === 'finding' && outcome.hasFailed) features.diagnostic = 1;
    if (isPlain && isHex(row.body)) features.lowInformation = 1;
    if (severity.name === 'verdict' && blocks.isTestSource(row)) features.incidental = 1;
    if (severity.name === 'warning' && isRepresentative && blocks.isUnderTestTitle(row)) features.inFailedTest = 1;
    if (row.line.stderr) features.stderr = 1;
    if (isPlain && row.isTimed) features.event = 1;
    if (entry.template.wasShown || (group.wasShown && isPlain))
      features[isPlain ? 'shownBefore' : 'problemShownBefore'] = 1;
    // When a run failed, each failed test or file is work to do. Otherwise, a variety of events matters more.
    const isData =
      features.fewVariants ||
      (!isPlain && outcome.hasFailed && (row.isFailure || !outcome.showsCause)) ||
      (group.count <= SMALL_GROUP_SIZE && row.isFailure);
    if (!isRepresentative)
      Object.assign(features, isData ? { anotherCase: 1 } : { sameGroup: 1, variant: entry.variant });

    const isRepeat = blocks.isRepeat(row) && !(isRepresentative && !isPlain && blocks.isRepeatedBody(row));
    if (isRepeat && blocks.isRepeatedBody(row)) features.repeatedBlock = 1;
    const piece = this.withRelatedLines(
      row,
      features,
      !isPlain && !isHarmless && !entry.template.wasShown && !isRepeat,
    );
    // The titles of failed tests are one family, however their names differ, so that they leave room for details.
    const isTestTitle = severity.name === 'failedTest' && entry.template.classification.heading === 'title';
    const family = isTestTitle ? 'test title' : (group.widerGroup ?? group);
    piece.family = features.fewVariants ? undefined : family;
    piece.isEvidence = severity.level !== undefined && isRepresentative && !isHarmless;
    // A large group's count is worth showing even if a copy of its text is shown elsewhere.
    const representsMany = isRepresentative && group.count > SMALL_GROUP_SIZE;
    if (!representsMany) piece.key = keyOf(row);
    // Numbers count as words in a run that failed, where another number may be another fault.
    if (!features.fewVariants && !isTestTitle && !(representsMany && row.isFailure))
      piece.words = () => wordsOf(row, outcome.hasFailed);
    return piece;
  }

  /** A piece whose parts are the lines that belong to it, such as its trace. */
  withRelatedLines(row: LogRow, features: Features, hasRelatedLines = true): LinePiece {
    const piece = this.of(row, features);
    const { blocks } = this.options;
    const longerCuts = piece.parts;
    const members = (): LinePiece[] =>
      relatedLinesOf(row, this.byNumber)
        .filter((member) => !blocks.isInOtherRecord(member.row, row) && !blocks.isFlatHeading(member.row))
        .map((member) => this.relatedPiece(member, piece));
    if (hasRelatedLines) piece.parts = () => [...(longerCuts?.() ?? []), ...members()];
    return piece;
  }

  /** A piece whose part is the body under its line, or the small block around it. */
  withBlock(row: LogRow, features: Features): LinePiece {
    const { blocks, quote, width } = this.options;
    return blocks.withBlock(this.of(row, features), (each) => quote(each, width));
  }

  private relatedPiece({ row, features, owner }: RelatedLine, whole: LinePiece): LinePiece {
    const piece = this.of(row, features);
    piece.owner = owner ? Object.assign(this.of(owner, {}), { owner: whole }) : whole;
    piece.key = row.body.trim();
    // No duplicate penalty for details, as expected and received values differ very little, nor for the first frame, whose
    // line number is needed even if its file was named.
    if (!features.detail && !features.comparison && !(features.frame && features.laterInBlock === 0))
      piece.words = () => wordsOf(row, true);
    return piece;
  }

  private longerCutOf(row: LogRow, owner: LinePiece, width: number): LinePiece {
    const piece = this.of(row, { longerCut: 1 }, row.body.includes('://') ? Infinity : WIDTH_GROWTH * width);
    return Object.assign(piece, { owner, isEvidence: owner.isEvidence || row.body.includes('://') });
  }

  /** Whether a line may be shown in addition to its group's representative. */
  private isShownSeparately({ group, entry, severity, role }: LogRow): boolean {
    // Skip what an earlier update showed, unless it is a known failure about another file.
    if (
      group.wasShown &&
      entry.template.wasShown &&
      (severity === PLAIN ||
        entry.repeat > 0 ||
        entry.line.namesHash === this.representatives.get(group)!.line.namesHash)
    )
      return false;
    if (group.count <= SMALL_GROUP_SIZE && (severity !== PLAIN || role === 'summary' || group.count <= RARE_GROUP_SIZE))
      return true;
    return (
      entry.template.hasPlaceBelow || (entry.repeat === 0 && (severity !== PLAIN || group.names <= SMALL_GROUP_SIZE))
    );
  }

  private widthOf({ severity, role }: LogRow): number {
    return Math.floor(this.options.width * (severity.level || role === 'detail' ? 1 : MINOR_WIDTH_SHARE));
  }

  /** Adds the count of the lines that are alike, if the row represents them. */
  private withCount(row: LogRow, quote: Quote, features: Features): Quote {
    const { isPartial, isUpdate, isTight, outcome, blocks } = this.options;
    const { count, lastLine } = row.alike;
    if (outcome.isFromPassingTests(row) && row.isFailure) quote.level = undefined;
    const isCounted =
      features.distanceFromEnd !== undefined ||
      features.skippedAmongPassed ||
      features.changedConstant ||
      features.otherCode ||
      features.longerCut ||
      features.intent ||
      features.mention ||
      (features.lastLine && isUpdate);
    const minCount = isUpdate || row.isFailure ? 2 : 3;
    if (!isCounted || count < minCount || !this.represents(row) || row.role === 'frame') return quote;
    if (row.severity === PLAIN && !isUpdate && blocks.hasIdleCount(row)) return quote;
    if (blocks.isQuotedValue(row)) return quote;
    const showsLastLine = lastLine !== row.number && (!isTight || (row.isFailure && count <= SMALL_GROUP_SIZE));
    return { ...quote, suffix: alikeMarker(row, blocks.fileOf(row), showsLastLine, isPartial) };
  }
}

/** A few lines that differ in a name are data, such as the resources that a plan destroys or a list of benchmarks. */
function hasFewVariants({ group, entry }: LogRow): boolean {
  const { names, count } = group.widerGroup ?? group;
  // Among routine lines, one with a rare name or a new fingerprint is data all the same.
  const isOdd = group.count <= MAX_LINES_PER_VARIANT || (entry.variant > 0 && entry.repeat === 0);
  return names > 2 && names <= SMALL_GROUP_SIZE && (isOdd || count <= MAX_LINES_PER_VARIANT * names);
}

/** Where each of a few things takes two lines, the first says what happens to it. */
function continuesOtherVariant({ group, above }: LogRow): boolean {
  if (above?.role !== 'text' || !hasFewVariants(above)) return false;
  return (above.group.widerGroup ?? above.group) !== (group.widerGroup ?? group);
}

/** Rows with the same key are copies. It includes the place below a message, since another place is another error. */
const keyOf = ({ body, below, entry }: LogRow): string =>
  body.trim() + (entry.template.hasPlaceBelow ? (below?.body ?? '') : '');

function wordsOf(row: LogRow, withNumbers: boolean): string[] {
  const words = keyOf(row).slice(0, COMPARED_CHARS).replace(FOLDER, '').match(WORD) ?? [];
  return withNumbers ? words : words.filter((word) => !/\d/.test(word));
}

/** The selector tries only a few of the pieces, so their text is made on demand. */
class LazyPiece implements LinePiece {
  // Every field is set at once, so that all pieces share one hidden class in V8.
  owner: LinePiece['owner'] = undefined;
  parts: LinePiece['parts'] = undefined;
  family: LinePiece['family'] = undefined;
  key: LinePiece['key'] = undefined;
  words: LinePiece['words'] = undefined;
  isEvidence: LinePiece['isEvidence'] = undefined;
  private made: Quote[] | undefined = undefined;

  constructor(
    private readonly make: () => Quote[],
    readonly place: number,
    readonly size: number,
    public features: Features,
  ) {}

  get quotes(): Quote[] {
    return (this.made ??= this.make());
  }
}
