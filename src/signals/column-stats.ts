// What is usual in one column of a table, under one key of a tree or a log, or at one path of JSON.
import { detach } from '../input/text.js';
import { Distribution } from './distribution.js';
import { PLAIN, type Severity, severityOfState } from './failure.js';
import { KeyRole, keyRoleOf, MAX_STATE_CHARS, severityOfValue } from './keys.js';
import { Notation } from './notation.js';
import { smallHash } from './numbers.js';
import { Rarity } from './rare.js';
import { extractNumber, hasSlash, NUMBER_SHAPE, parseIsoDays, pathRootHash, shapeOf } from './values.js';

/** How many distinct values of a column are kept with their text, and how long each may be. */
const MAX_KNOWN_VALUES = 32;
const MAX_KNOWN_CHARS = 120;
/** A category has fewer distinct values than this. */
const MAX_CATEGORIES = 24;
/** Numbers with at most this many distinct values are codes or small counts, so a rare one is notable. */
const MAX_CODES = 8;
/** An extreme is notable if it lies this many spreads from the median, and at most this share of the values equal it. */
const MIN_EXTREME_SPREADS = 0.75;
const MAX_TIED_SHARE = 0.05;
/** `1.234` and `1,234` each have two readings, so the other numbers of the output decide. */
const THREE_DIGITS_AFTER_MARK = /^\D{0,2}\d{1,20}([.,])\d{3}(?![\d.,])/;
const PATH = /^[./~]\S*$/;

/** How much a value differs from the others of its column. Each score runs from 0 to 1. */
export interface AnomalyScores {
  outlier: number;
  rareValue: number;
  rareShape: number;
}

/** One of a column's first distinct values. Its count is exact, and what is derived from its text is cached. */
export interface KnownValue {
  readonly text: string;
  /** Set for JSON's numbers, booleans and null, which are not counted with strings of the same text. */
  readonly isLiteral: boolean;
  /** Its key in the counts. It is negative, so it cannot collide with the hash of another value. */
  readonly id: number;
  readonly number: number;
  readonly shape: number;
  /** These two are filled in on first use. The template is the text without ids. */
  severity: Severity | undefined;
  template: string | undefined;
}

/** Returns the number in a range of a text, or NaN. */
type NumberParser = (text: string, from: number, to: number) => number;

interface ColumnOptions {
  /** By default the role is derived from the column's name. */
  role?: KeyRole | undefined;
  hasDecimalComma?: boolean | undefined;
  /** By default a number may have a key before it or a note after it, and a date counts as a number. */
  parse?: NumberParser | undefined;
}

function parseCell(text: string, from: number, to: number): number {
  const number = extractNumber(text, from, to);
  return Number.isNaN(number) ? parseIsoDays(text, from, to) : number;
}

function parseDecimalCommaCell(text: string, from: number, to: number): number {
  const number = parseCell(text, from, to);
  const mark = !Number.isNaN(number) && THREE_DIGITS_AFTER_MARK.exec(text.slice(from, to))?.[1];
  return mark ? number * (mark === '.' ? 1000 : 0.001) : number;
}

const hashOf = (text: string, from = 0, to = text.length): number =>
  smallHash(text, from, Math.min(to, from + MAX_KNOWN_CHARS));

/** Compares without making a string of the range. */
function matches(
  { text: own, isLiteral }: KnownValue,
  text: string,
  from: number,
  to: number,
  asLiteral: boolean,
): boolean {
  if (own.length !== to - from || isLiteral !== asLiteral) return false;
  if (own.length === text.length) return own === text;
  for (let at = from; at < to; at++) if (text.charCodeAt(at) !== own.charCodeAt(at - from)) return false;
  return true;
}

/** The statistics of one column, in constant memory. */
export class ColumnStats {
  count = 0;
  /** The number in the value that was added last, or NaN. */
  lastNumber = NaN;
  readonly numbers = new Distribution();
  private readonly values = new Rarity();
  private readonly shapes = new Rarity();
  private readonly pathRoots = new Rarity();
  /** By hash. It is dropped once most values differ. */
  private known: Map<number, KnownValue> | undefined = new Map();
  private lastKnown: KnownValue | undefined = undefined;
  private readonly role: KeyRole;
  private readonly notation: Notation;
  private readonly parse: NumberParser;

  constructor(
    readonly name = '',
    { role = keyRoleOf(name), hasDecimalComma, parse }: ColumnOptions = {},
  ) {
    this.role = role;
    this.notation = new Notation(hasDecimalComma);
    this.parse = parse ?? (hasDecimalComma ? parseDecimalCommaCell : parseCell);
  }

  /** Whether the column has a few values that recur, such as states or countries. */
  get isCategory(): boolean {
    return this.values.size < MAX_CATEGORIES && this.values.size <= this.count / 3;
  }

  /** Whether nearly every value is new, as names are. */
  get isDistinct(): boolean {
    return this.values.size >= Math.min(MAX_CATEGORIES, 0.9 * this.count);
  }

  /** Whether every value is the same short text. */
  get isConstant(): boolean {
    return this.values.size === 1 && this.known?.size === 1;
  }

  get isNumeric(): boolean {
    return this.numbers.count > this.count / 2;
  }

  /** Whether the numbers are measurements, and not ids. */
  get isMeasure(): boolean {
    return this.isNumeric && this.role !== KeyRole.Identity;
  }

  /** Whether every value was parsed on one scale, so that the highest and the lowest are certain. */
  get isComparable(): boolean {
    return this.notation.isComparable;
  }

  /** The severity of the value that was added last, if that is read as a state. */
  get lastSeverity(): Severity {
    const value = this.lastKnown;
    return value ? (value.severity ??= this.severityOf(value.text, true)) : PLAIN;
  }

  /** Counts the value in a range of a text, and returns its highest anomaly score so far. This runs for every cell. */
  add(text: string, from: number, to: number, isLiteral = false): number {
    this.count++;
    const integer = this.known || isLiteral ? -1 : this.notation.familiarInteger(text, from, to);
    if (integer >= 0) return this.addNumber(integer);
    let anomaly = this.known ? this.countValue(text, from, to, isLiteral) : 0;
    const known = this.lastKnown;
    // A column of names or times that has had no number in all its first values is not parsed further.
    const isFreeText = !this.known && this.numbers.count === 0;
    const number = known ? known.number : isFreeText ? NaN : this.parse(text, from, to);
    this.lastNumber = number;
    if (!known && !isLiteral) this.notation.add(text, from, to, number);
    if (!Number.isNaN(number)) return Math.max(anomaly, this.addNumber(number));
    if (this.shapes.isVaried) return anomaly;
    const shape = known ? known.shape : shapeOf(text, from, to);
    anomaly = Math.max(anomaly, this.shapes.add(shape));
    if (!hasSlash(shape) || this.pathRoots.isVaried) return anomaly;
    return Math.max(anomaly, this.pathRoots.add(pathRootHash(text, from, to)));
  }

  findKnown(value: string, isLiteral = false): KnownValue | undefined {
    const { lastKnown } = this;
    if (lastKnown && matches(lastKnown, value, 0, value.length, isLiteral)) return lastKnown;
    const known = this.known?.get(hashOf(value));
    return known && matches(known, value, 0, value.length, isLiteral) ? known : undefined;
  }

  /** How often a value was seen, or 0 if it came too late to be counted by itself. */
  countOf(value: string, isLiteral = false): number {
    return this.values.countOf(this.idOf(value, isLiteral));
  }

  /** The known values with their counts, the most frequent first. */
  valueCounts(): (KnownValue & { count: number })[] {
    return [...(this.known?.values() ?? [])]
      .map((value) => ({ ...value, count: this.values.countOf(value.id) }))
      .filter(({ count }) => count > 0)
      .sort((a, b) => b.count - a.count);
  }

  /** Scores a value that was added against all values so far. */
  anomalyScores(value: string, isLiteral = false): AnomalyScores {
    const number = this.numberOf(value);
    const isNumber = this.isNumeric && !Number.isNaN(number);
    const isMeasurement = isNumber && this.values.size > MAX_CODES && this.role !== KeyRole.Status;
    return {
      outlier: isNumber ? this.numbers.outlierScore(number) : 0,
      rareValue: isMeasurement || !this.known ? 0 : this.values.rarityOf(this.idOf(value, isLiteral)),
      rareShape: Number.isNaN(number) ? this.shapeRarity(value) : 0,
    };
  }

  /** The severity of a value such as `Failed`. A value that most rows have is a setting, and no failure. */
  severityAsState(value: string): Severity {
    return this.severityOf(value, this.isCategory && this.countOf(value) < this.count / 2);
  }

  /** From 0 to 1: how notable one of the highest or lowest numbers is. The very highest always scores a little. */
  extremeScore(value: string): number {
    if (!this.isNumeric || this.countOf(value) > this.count * MAX_TIED_SHARE) return 0;
    const number = this.numberOf(value);
    const distance = Math.min(1, this.numbers.distanceOf(number));
    return distance > MIN_EXTREME_SPREADS || number === this.numbers.max ? distance ** 2 : 0;
  }

  numberOf(value: string): number {
    return this.parse(value, 0, value.length);
  }

  private addNumber(number: number): number {
    this.lastNumber = number;
    return Math.max(this.numbers.add(number), this.shapes.add(NUMBER_SHAPE));
  }

  /** Sets `lastKnown`, and returns the value's rarity so far. */
  private countValue(text: string, from: number, to: number, isLiteral: boolean): number {
    const { lastKnown, values } = this;
    if (lastKnown && matches(lastKnown, text, from, to, isLiteral)) return values.add(lastKnown.id);
    const hash = hashOf(text, from, to);
    const found = this.known!.get(hash) ?? this.addKnown(hash, text.slice(from, to), isLiteral);
    const known = found && matches(found, text, from, to, isLiteral) ? found : undefined;
    this.lastKnown = known;
    const rarity = values.add(known ? known.id : hash);
    if (!known && values.isVaried) this.known = undefined;
    return rarity;
  }

  private addKnown(hash: number, value: string, isLiteral: boolean): KnownValue | undefined {
    const all = this.known!;
    if (all.size === MAX_KNOWN_VALUES || value.length > MAX_KNOWN_CHARS) return undefined;
    const text = detach(value);
    const number = this.numberOf(text);
    const shape = shapeOf(text, 0, text.length);
    if (!isLiteral) this.notation.add(text, 0, text.length, number);
    const known = { text, isLiteral, id: -1 - all.size, number, shape, severity: undefined, template: undefined };
    all.set(hash, known);
    return known;
  }

  private idOf(value: string, isLiteral: boolean): number {
    return this.findKnown(value, isLiteral)?.id ?? hashOf(value);
  }

  private shapeRarity(value: string): number {
    const shape = shapeOf(value, 0, value.length);
    const rootRarity = hasSlash(shape) ? this.pathRoots.rarityOf(pathRootHash(value, 0, value.length)) : 0;
    return Math.max(this.shapes.rarityOf(shape), rootRarity);
  }

  private severityOf(value: string, mayBeState: boolean): Severity {
    // A path under a key such as `error_log` says where errors go. It reports none.
    if (value === '' || PATH.test(value)) return PLAIN;
    // A name can contain any word, so it is never read as a state.
    const isState =
      mayBeState && this.role !== KeyRole.Identity && value.length <= MAX_STATE_CHARS && !value.includes('/');
    return severityOfValue(this.name, this.role, value) ?? (isState ? severityOfState(value) : PLAIN);
  }
}
