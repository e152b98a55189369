// Checks whether the numbers of a column can be compared. A guess at a number is enough to pick a row for a digest. To
// call a number the highest, every value must have been parsed correctly and on the same scale.
import { detach } from '../input/text.js';
import { dimensionOf, isDigit, parseInteger } from './numbers.js';

/** What tools print where there is no value. */
export const NO_VALUE = /^(?:[-–—?]{0,3}|null|nil|none|<none>|n\/?a|nan|\\N)$/i;
const DATE = /^\d{4}-\d\d-\d\d(?:[ T]\d\d:|$)/;
const CLOCK = /^(?:\d{1,9}-)?\d{1,9}(?::\d\d){1,2}(?:\.\d{1,9})?$/;
/** Captures the text before a number, the number, and the text after it. */
const PARTS = /^(\D*)(\d(?:[\d.,'’ \xa0\u202f]{0,40}\d)?(?:e[+-]?\d{1,3})?)(\D.*)?$/i;
const WITH_DECIMAL_POINT = /^(?:\d+|[1-9]\d{0,2}(?:[,'’ \xa0\u202f]\d{3})+)(?:\.\d+)?(?:e[+-]?\d+)?$/i;
const WITH_DECIMAL_COMMA = /^(?:\d+|[1-9]\d{0,2}(?:[.'’ \xa0\u202f]\d{3})+)(?:,\d+)?$/;
/** `12.500` is twelve and a half, or twelve thousand five hundred. */
const AMBIGUOUS = /^[1-9]\d{0,2}\.\d{3}$/;
/** Formats distinguish runs of digits up to this length, which is one more than a group of thousands has. */
const MAX_DIGIT_RUN = 4;
/** The most formats that are cached. A value with another format is checked every time. */
const MAX_FORMATS = 64;
const PERCENT = '%'.charCodeAt(0);
const ZERO = '0'.charCodeAt(0);
const ONE = '1'.charCodeAt(0);

/**
 * A hash of a value's format, shared by values that differ only in their digits. A leading zero counts as a difference.
 */
function formatHash(text: string, from: number, to: number): number {
  let hash = 0;
  let run = 0;
  let hasDigits = false;
  for (let at = from; at < to; at++) {
    let code = text.charCodeAt(at);
    run = isDigit(code) ? run + 1 : 0;
    if (run > MAX_DIGIT_RUN) continue;
    if (run > 0 && (hasDigits || code !== ZERO)) code = ONE;
    hasDigits ||= run > 0;
    hash = (Math.imul(hash, 131) + code) | 0;
  }
  return hash & 0x3fffffff;
}

/** The scale of a unit: `3h20m` and `5s` have the same scale. Undefined if more numbers follow, as in `1G / 2G`. */
function scaleOf(unit: string): string | undefined {
  const [scale, ...others] = unit.split(/[\d.]+/).map((part) => dimensionOf(part) ?? part);
  return others.every((other) => other === 'time' && scale === 'time') ? scale : undefined;
}

/** How the values of one column or field are written. */
export class Notation {
  private readonly formats = new Set<number>();
  private isUnderstood = true;
  private scale: string | undefined = undefined;
  /** Set once a value was an integer alone, or an integer with a percent sign. */
  private integerStyle: 'bare' | 'percent' | undefined = undefined;
  private readonly seen = { whole: false, ambiguous: false, decimal: false };

  constructor(private readonly hasDecimalComma = false) {}

  /** Whether each value is blank or a number, and the numbers share one scale and one decimal mark. */
  get isComparable(): boolean {
    const { whole, ambiguous, decimal } = this.seen;
    return this.isUnderstood && (this.hasDecimalComma || decimal || !(whole && ambiguous));
  }

  /** A fast path: the number in a value that is an integer, written as an earlier one was. Otherwise -1. */
  familiarInteger(text: string, from: number, to: number): number {
    const { integerStyle } = this;
    if (integerStyle === undefined || from === to) return -1;
    if (integerStyle === 'bare') return parseInteger(text, from, to);
    return text.charCodeAt(to - 1) === PERCENT ? parseInteger(text, from, to - 1) : -1;
  }

  /** `parsed` is the value's number, or NaN. This runs for every cell, so only a new format is checked in full. */
  add(text: string, from: number, to: number, parsed: number): void {
    if (!this.isUnderstood || from === to) return;
    if (Number.isNaN(parsed)) {
      this.isUnderstood = NO_VALUE.test(text.slice(from, to));
      return;
    }
    const format = formatHash(text, from, to);
    if (this.formats.has(format)) return;
    // Zero is zero on any scale.
    if (parsed === 0 && to === from + 1) return;
    if (this.formats.size < MAX_FORMATS) this.formats.add(format);
    const value = text.slice(from, to);
    if (/^[1-9]\d{0,8}%?$/.test(value)) this.integerStyle = value.endsWith('%') ? 'percent' : 'bare';
    const scale = this.parseScale(value);
    this.scale ??= scale === undefined ? undefined : detach(scale);
    this.isUnderstood = scale !== undefined && scale === this.scale;
  }

  /** Records how a value uses the decimal point, and returns the value's scale if that is certain. */
  private parseScale(value: string): string | undefined {
    if (DATE.test(value)) return 'date';
    if (CLOCK.test(value)) return 'clock';
    // A note may follow, as in `412 (6m ago)`.
    const [, before = '', number = '', after = ''] = PARTS.exec(value.split(' (')[0]!) ?? [];
    if (!(this.hasDecimalComma ? WITH_DECIMAL_COMMA : WITH_DECIMAL_POINT).test(number)) return undefined;
    if (AMBIGUOUS.test(number)) this.seen.ambiguous = true;
    else this.seen[number.includes('.') ? 'decimal' : 'whole'] = true;
    const scale = scaleOf(after.replace(/[)-]$/, '').trim());
    return scale === undefined ? undefined : `${before.replace(/[(+−~-]/g, '').trim()} ${scale}`;
  }
}
