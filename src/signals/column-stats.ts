import { detach } from '../input/text.js';
import { PLAIN, type Severity, severityOfState } from './failure.js';
import { smallHash } from './numbers.js';
import { KeyRole, keyRoleOf, severityOfValue } from './keys.js';
import { Notation } from './notation.js';
import { Rarity } from './rare.js';
import { Distribution } from './distribution.js';
import { parseIsoDays, NUMBER_SHAPE, extractNumber, hasSlash, shapeOf, pathRootHash } from './values.js';

/** A longer value is a message, and no state. */
const MAX_STATE_CHARS = 40;
/** So many of a slot's values are known by name. */
const MAX_NAMED = 24;
/** Figures with no more values than this are codes or small counts, and one may be odd only by being rare. */
const MAX_CODES = 8;
/** An extreme stands out if it lies so many spreads from the median, and no more than this share of values equal it. */
const NEARLY_FAR = 0.75;
const MAX_TIES = 0.05;
/** `1.234` and `1,234` each read two ways, so the other figures of the output decide. */
const THREE_AFTER_MARK = /^\D{0,2}\d{1,20}([.,])\d{3}(?![\d.,])/;

/** How a value differs from the others of its slot. Each measure runs from 0 to 1. */
export interface AnomalyScores {
  outlier: number;
  rareValue: number;
  rareShape: number;
}

/** A place where values recur, such as a column or a key. It learns what is usual there, in constant memory. */
export class ColumnStats {
  count = 0;
  /** Of the value that was added last: its figure or NaN, and what it says as a state. */
  lastNumber = NaN;
  lastSeverity = PLAIN;
  private readonly spread = new Distribution();
  private readonly values = new Rarity();
  private readonly shapes = new Rarity();
  private readonly stems = new Rarity();
  private readonly named = new Map<number, string>();
  /** Those of the named values that report trouble. */
  private readonly states = new Map<number, Severity>();
  private readonly role: KeyRole;
  private readonly notation: Notation;

  constructor(
    readonly name = '',
    private readonly hasDecimalComma = false,
  ) {
    this.role = keyRoleOf(name);
    this.notation = new Notation(hasDecimalComma);
  }

  /** Whether it has a few values that recur, as a state or a country does. */
  get isCategory(): boolean {
    return this.named.size < MAX_NAMED && this.named.size <= this.count / 3;
  }

  /** Whether nearly every value is new, as names are. */
  get isDistinct(): boolean {
    return this.named.size >= Math.min(MAX_NAMED, 0.9 * this.count);
  }

  get isNumeric(): boolean {
    return this.spread.count > this.count / 2;
  }

  /** Whether its figures measure something, and do not name their rows. */
  get isMeasure(): boolean {
    return this.isNumeric && this.role !== KeyRole.Identity;
  }

  /** Whether every value was understood, so that its greatest and least figures are known. */
  get isComparable(): boolean {
    return this.notation.isComparable;
  }

  has(value: string): boolean {
    return this.values.countOf(smallHash(value)) > 0;
  }

  /** Returns how odd the value is so far, in any way. This runs for every cell, so it makes no string for most. */
  add(text: string, from: number, to: number): number {
    this.count++;
    this.lastNumber = this.figureIn(text, from, to);
    this.notation.add(text, from, to, this.lastNumber);
    this.lastSeverity = PLAIN;
    const isFigure = !Number.isNaN(this.lastNumber);
    const shape = isFigure ? NUMBER_SHAPE : shapeOf(text, from, to);
    let oddness = Math.max(isFigure ? this.spread.add(this.lastNumber) : 0, this.shapes.add(shape));
    if (hasSlash(shape) && !this.stems.isVaried)
      oddness = Math.max(oddness, this.stems.add(pathRootHash(text, from, to)));
    if (this.values.isVaried) return oddness;
    const hash = smallHash(text, from, to);
    const rarity = this.values.add(hash);
    if (this.values.isLastNew && this.named.size < MAX_NAMED)
      this.learn(hash, detach(text.slice(from, Math.min(to, from + MAX_STATE_CHARS + 1))));
    if (this.states.size > 0) this.lastSeverity = this.states.get(hash) ?? PLAIN;
    return Math.max(oddness, rarity);
  }

  /** The final word on a value that was added. */
  anomalyScores(value: string): AnomalyScores {
    const figure = this.numberOf(value);
    const isFigure = this.isNumeric && !Number.isNaN(figure);
    const shape = shapeOf(value, 0, value.length);
    const rareStem = hasSlash(shape) ? this.stems.rarityOf(pathRootHash(value, 0, value.length)) : 0;
    return {
      outlier: isFigure ? this.spread.outlierScore(figure) : 0,
      rareValue: isFigure && this.named.size > MAX_CODES ? 0 : this.values.rarityOf(smallHash(value)),
      rareShape: Number.isNaN(figure) ? Math.max(this.shapes.rarityOf(shape), rareStem) : 0,
    };
  }

  /** What a value says as a state. A name may be anything, and what most values of a setting are is no trouble. */
  severityAsState(value: string): Severity {
    const mayBeState = this.isCategory && this.values.countOf(smallHash(value)) < this.count / 2;
    return this.severityOf(value, mayBeState);
  }

  /** For one of the greatest or least figures: how far it stands out, from 0 to 1. The greatest always does a little. */
  extremeScore(value: string): number {
    const figure = this.numberOf(value);
    if (!this.isNumeric || this.values.countOf(smallHash(value)) > this.count * MAX_TIES) return 0;
    const distance = Math.min(1, this.spread.distanceOf(figure));
    return distance > NEARLY_FAR || figure === this.spread.max ? distance ** 2 : 0;
  }

  numberOf(value: string): number {
    return this.figureIn(value, 0, value.length);
  }

  /** How many spreads a figure lies from the median. */
  distanceOf(figure: number): number {
    return this.spread.distanceOf(figure);
  }

  /** Each value with its count, most frequent first, if all are known. */
  tally(): [value: string, count: number][] | undefined {
    const counts = [...this.named].map(([hash, text]): [string, number] => [text, this.values.countOf(hash)]);
    const isWhole = this.isCategory && counts.every(([text]) => text.length <= MAX_STATE_CHARS);
    return isWhole ? counts.sort((a, b) => b[1] - a[1]) : undefined;
  }

  private figureIn(text: string, from: number, to: number): number {
    const figure = extractNumber(text, from, to);
    if (Number.isNaN(figure)) return parseIsoDays(text, from, to);
    const mark = this.hasDecimalComma && THREE_AFTER_MARK.exec(text.slice(from, to))?.[1];
    return mark ? figure * (mark === '.' ? 1000 : 0.001) : figure;
  }

  private learn(hash: number, value: string): void {
    this.named.set(hash, value);
    const state = this.severityOf(value, true);
    if (state !== PLAIN) this.states.set(hash, state);
  }

  private severityOf(value: string, mayBeState: boolean): Severity {
    // A path is where errors go, and is none.
    if (value === '' || /^[./~]\S*$/.test(value)) return PLAIN;
    const isState =
      mayBeState && this.role !== KeyRole.Identity && value.length <= MAX_STATE_CHARS && !value.includes('/');
    return severityOfValue(this.name, this.role, value) ?? (isState ? severityOfState(value) : PLAIN);
  }
}
