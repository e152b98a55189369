// Keeps the log reader fast in a flood: output in which nearly every line has a new fingerprint (the scanner's hash of
// a line without its numbers and paths). Such lines are then sorted by their error keywords alone.
import type { ScannedLines } from '../../input/scanned-lines.js';
import type { Line } from '../../input/line.js';
import { ScanField } from '../../input/scan.js';
import { PLAIN } from '../../signals/failure.js';
import { keywordHashOfBytes, keywordHashOfLine } from '../../signals/prefilter.js';
import { salted } from './template-table.js';
import { LINES_BEFORE } from './store.js';
import type { LineTemplate } from './template.js';

/** Skip classification after 20,000 distinct fingerprints, once 1,000 more share the same error keywords. */
const FINGERPRINTS_BEFORE_FLOOD = 20_000;
const FLOOD_FINGERPRINTS = 1000;
const MAX_KEYWORD_SETS = 4096;
const MAX_SKIPPED_LINE_CHARS = 400;

interface KeywordStats {
  fingerprints: number;
  /** The template of the first such line that is no heading, or undefined if the lines differed in severity. */
  template: LineTemplate | undefined;
}

/**
 * The template that a flood's lines may be given unclassified. Lines that have error keywords but were harmless so far
 * get none, since the next one may be a real failure.
 */
const floodTemplateOf = ({ fingerprints, template }: KeywordStats, keywordHash: number): LineTemplate | undefined =>
  fingerprints >= FLOOD_FINGERPRINTS && (keywordHash === 0 || template?.severity !== PLAIN) ? template : undefined;

/**
 * Classifying a new fingerprint is costly. In a flood of them, a line with the flood's keywords cannot outrank those
 * stored.
 */
export class FloodDetector {
  /** Set once a line has gone unclassified. */
  hasBegun = false;
  private readonly statsByKeywords = new Map<number, KeywordStats>();
  private fingerprints = 0;
  private last: KeywordStats | undefined = undefined;

  /**
   * For a line with a new fingerprint, returns a template to use in place of classifying it. If there is none, call
   * `learn` next.
   */
  templateFor(line: Line): LineTemplate | undefined {
    this.last = undefined;
    this.fingerprints++;
    if (this.fingerprints <= FINGERPRINTS_BEFORE_FLOOD || line.stderr || line.text.length > MAX_SKIPPED_LINE_CHARS)
      return undefined;
    const keywordHash = keywordHashOfLine(line.text);
    const key = salted(keywordHash, line.terms);
    const stats = this.statsByKeywords.get(key) ?? { fingerprints: 0, template: undefined };
    if (stats.fingerprints === 0 && this.statsByKeywords.size < MAX_KEYWORD_SETS) this.statsByKeywords.set(key, stats);
    this.last = stats;
    const template = floodTemplateOf(stats, keywordHash);
    this.hasBegun ||= template !== undefined;
    return template;
  }

  /** What `templateFor` would return for an undecoded line, if its bytes are enough to decide. */
  templateForBytes(batch: ScannedLines, index: number): LineTemplate | undefined {
    const record = index * ScanField.Stride;
    const isLong = batch.start(index + 1) - batch.start(index) > MAX_SKIPPED_LINE_CHARS;
    const keywordHash =
      isLong || batch.records[record + ScanField.Controls] !== 0 ? undefined : keywordHashOfBytes(batch, index);
    if (keywordHash === undefined) return undefined;
    const stats = this.statsByKeywords.get(salted(keywordHash, batch.records[record + ScanField.Terms]!));
    return stats && floodTemplateOf(stats, keywordHash);
  }

  /** Records how the line that was last given to `templateFor` was classified. */
  learn(template: LineTemplate): void {
    const { last } = this;
    if (!last) return;
    if (last.fingerprints === 0) last.template = template;
    else if (last.template?.severity !== template.severity) last.template = undefined;
    last.fingerprints++;
    if (last.template?.classification.heading) last.template = template;
  }
}

/** The templates of the latest lines that were skipped undecoded, which may yet be needed as context. */
export class RecentTemplates {
  private readonly numbers = new Float64Array(2 * LINES_BEFORE);
  private readonly templates = new Array<LineTemplate | undefined>(2 * LINES_BEFORE).fill(undefined);

  add(number: number, template: LineTemplate): void {
    const slot = number % this.numbers.length;
    this.numbers[slot] = number;
    this.templates[slot] = template;
  }

  templateOf(number: number): LineTemplate | undefined {
    const slot = number % this.numbers.length;
    return this.numbers[slot] === number ? this.templates[slot] : undefined;
  }
}
