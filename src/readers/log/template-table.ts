// The log reader's index of the lines that it has seen. A fingerprint is the scanner's cheap hash of a line without its
// numbers and paths. It leads to a template, which stands for all lines that are the same but for numbers, ids and
// paths.
import { Sketch } from '../../bounded/sketch.js';
import { HashTable } from '../../bounded/table.js';
import { blobKind } from '../../digest/markers.js';
import type { Line } from '../../input/line.js';
import { ScanField } from '../../input/scan.js';
import type { ScannedLines } from '../../input/scanned-lines.js';
import { importantRanges } from '../../input/text.js';
import { codesOf, codesOfBytes } from '../../signals/codes.js';
import { classifySeverity, PLAIN } from '../../signals/failure.js';
import { PatternGroup } from '../../signals/pattern-groups.js';
import { outcomeOf, verdictOf } from '../../signals/patterns.js';
import { withoutTag, withoutTimes } from '../../signals/prefix.js';
import { hasMark, prefilter, type PrefilterResult } from '../../signals/prefilter.js';
import { headingOf } from './roles.js';
import {
  type SimilarityKey,
  SMALL_GROUP_SIZE,
  LineFingerprint,
  type Classification,
  type NonText,
  LineTemplate,
} from './template.js';
import { WordHasher } from './words.js';

/** When a table is full, what was seen once is forgotten, and counts say "at least" from then on. */
const MAX_FINGERPRINTS = 1 << 15;
const MAX_TEMPLATES = 1 << 14;
const MAX_SIBLING_KEYS = 1 << 12;
const SKETCH_SLOTS = 1 << 16;
/** Once this many templates differ in the same word, that word counts as a variable, such as a user's or a package's name. */
export const MIN_SIBLINGS = 4;
/** This many characters of a long line are classified: its ends, and the text around its first error word. */
const CLASSIFIED_CHARS = 400;
/** A word that this many templates have had counts as half common. */
const COMMON_WORD_COUNT = 8;
const VERDICTS = [undefined, 'passed', 'skipped', 'started'];
const HEADINGS = [undefined, 'path', 'title', 'section'];
const SALTS = { stderr: 0x5bd1e995, key: 0x1b873593, codes: 0x2545f491 };
/** In place of the prefilter's result, this has every pattern tried. */
const UNFILTERED: PrefilterResult = { keywordHash: 1, groups: PatternGroup.All };

/** Derives another hash from `hash` and `salt`. */
export const salted = (hash: number, salt: number): number => (hash + Math.imul(salt + 1, 0x9e3779b1)) | 0;

/** Finds each line's fingerprint and template, and does the costly work only for a new fingerprint. */
export class TemplateTable {
  /** Set once some lines have gone uncounted. */
  isPartial = false;
  /** The keys that enough templates share to make a group: see `LineTemplate.siblingKeys`. */
  readonly siblingKeys = new Set<number>();
  private readonly fingerprints = new HashTable<LineFingerprint>(MAX_FINGERPRINTS);
  private readonly templates = new HashTable<LineTemplate>(MAX_TEMPLATES);
  private readonly wordCounts = new Sketch(SKETCH_SLOTS);
  private readonly siblingCounts = new Sketch(SKETCH_SLOTS);
  private readonly words = new WordHasher();
  /** Reused for each new template, which takes a copy of just the right size. */
  private readonly siblingKeysOfLine: number[] = [];

  /** `beforeEviction` must bring the counts up to date, since they decide which templates stay. */
  constructor(private readonly beforeEviction: () => void) {}

  all(): LineTemplate[] {
    return this.templates.values();
  }

  /** Whether a fingerprint has been seen. `high` must not have the hash of the focus and intent words mixed in. */
  knows(low: number, high: number): boolean {
    return this.fingerprints.get(low, high) !== undefined;
  }

  fingerprintOf(line: Line): LineFingerprint {
    const { fingerprints } = this;
    const { fingerprintLow: low, namesHash } = line;
    let high = highKeyOf(line);
    let fingerprint = fingerprints.get(low, high);
    if (!fingerprint) {
      // Focus and intent terms do not change how a line is classified.
      const bare = high ^ line.terms;
      const like = (bare !== high && fingerprints.get(low, bare)) || this.add(this.analyse(low, bare, line));
      fingerprint = bare === high ? like : this.add(like.copy(high, namesHash));
    }
    if (fingerprint.hasCodes) {
      high = salted(high, codesSaltOf(line));
      fingerprint = fingerprints.get(low, high) ?? this.add(this.analyse(low, high, line));
    }
    if (fingerprint.coversAnyNames || fingerprint.namesHash === namesHash) return fingerprint;
    // Lines with one fingerprint are split further by their paths and names: failures always, and others while they are
    // few.
    high = salted(high, namesHash);
    const known = fingerprints.get(low, high);
    if (known) return known;
    if (fingerprint.hasMaskedKey) return this.add(this.analyse(low, high, line));
    fingerprint.variants++;
    fingerprint.coversAnyNames = fingerprint.variants >= SMALL_GROUP_SIZE && fingerprint.template.severity === PLAIN;
    return this.add(fingerprint.copy(high, namesHash));
  }

  /** A template for an unfinished line, which is not added to the tables. */
  preview(line: Line): LineTemplate {
    const template = new LineTemplate(classify(line, textToClassify(line), UNFILTERED), 0, 0, [], 0);
    return Object.assign(template, { count: 1, fingerprints: 1, lastLine: line.number });
  }

  /** Counts start again with each update. */
  restart(): void {
    for (const fingerprint of this.fingerprints.values()) fingerprint.seen = 0;
    for (const template of this.all()) {
      template.count = template.fingerprints = template.linesCheckedForFiles = 0;
      template.values = template.files = undefined;
    }
    this.isPartial = false;
  }

  private add(fingerprint: LineFingerprint): LineFingerprint {
    if (this.fingerprints.isFull) this.fingerprints.clear();
    this.fingerprints.set(fingerprint.low, fingerprint.high, fingerprint);
    return fingerprint;
  }

  private analyse(low: number, high: number, line: Line): LineFingerprint {
    const data = nonTextKindOf(line);
    const text = textToClassify(line, data);
    const { hash, count, hasMaskedKey } = this.words.read(text);
    const prefiltered = prefilter(text);
    const { keywordHash, groups } = prefiltered;
    const codes = keywordHash === 0 ? 0 : codesOf(text, groups);
    const classification = classify(line, text, prefiltered);
    const outcome = classification.verdict && outcomeOf(withoutTag(text), classification.verdict);
    const category = salted(Math.imul(codes, 257), classification.key);
    let template = this.templates.get(hash, category ^ count);
    if (!template) {
      if (this.templates.isFull) this.evictTemplates();
      template = this.newTemplate(classification, category, salted(keywordHash ^ (count << 24), classification.key));
      template.outcome = outcome;
      template.hasCodes = codes !== 0;
      this.templates.set(hash, category ^ count, template);
    }
    return new LineFingerprint(low, high, line.namesHash, template, line.repaints > 0, data, codes !== 0, hasMaskedKey);
  }

  private newTemplate(classification: Classification, category: number, similarityKey: SimilarityKey): LineTemplate {
    const { hash, words, contributions, count, keys } = this.words;
    const { siblingKeysOfLine } = this;
    let keyCount = 0;
    let rarity = 0;
    let siblings = 0;
    let siblingKey = 0;
    for (let word = 0; word < count; word++) {
      rarity += COMMON_WORD_COUNT / (COMMON_WORD_COUNT + this.wordCounts.add(words[word]!));
      const others = (hash - contributions[word]!) | 0;
      // Lines of one bare word have nothing in common.
      if (others === 0) continue;
      // Settings with different keys are not alike.
      if (keys & (1 << word)) continue;
      const key = (others + category) | 0;
      const before = this.siblingCounts.add(key);
      siblingKeysOfLine[keyCount++] = key;
      if (before > siblings) siblingKey = key;
      siblings = Math.max(siblings, before);
    }
    if (siblings >= MIN_SIBLINGS - 1 && this.siblingKeys.size < MAX_SIBLING_KEYS) this.siblingKeys.add(siblingKey);
    const template = new LineTemplate(
      classification,
      count === 0 ? 0.5 : 1 - rarity / count,
      siblings,
      siblingKeysOfLine.slice(0, keyCount),
      similarityKey,
    );
    template.isSetting = (keys & 1) !== 0;
    if (this.siblingKeys.has(siblingKey)) template.siblingKey = siblingKey;
    return template;
  }

  private evictTemplates(): void {
    this.beforeEviction();
    let kept = 0;
    this.templates.retain(({ count, wasShown }) => (count > 1 || wasShown) && ++kept < MAX_TEMPLATES / 2);
    this.fingerprints.clear();
    this.isPartial = true;
  }
}

/** The second half of a fingerprint's key. It also covers the line's stream and the terms that it may contain. */
export function highKeyOf({ fingerprintHigh, terms, stderr, isKey }: Line): number {
  return fingerprintHigh ^ terms ^ (stderr ? SALTS.stderr : 0) ^ (isKey ? SALTS.key : 0);
}

/** What tells a line from others with its fingerprint and other codes. */
export function codesSaltOf(line: Line): number {
  return codesOf(line.text.length <= CLASSIFIED_CHARS ? line.text : textToClassify(line)) ^ SALTS.codes;
}

/** The same for an undecoded line, if its bytes are enough to decide. */
export function codesSaltOfBytes(batch: ScannedLines, index: number): number | undefined {
  const isLong = batch.start(index + 1) - batch.start(index) > CLASSIFIED_CHARS;
  const hasControls = batch.records[index * ScanField.Stride + ScanField.Controls] !== 0;
  const codes = isLong || hasControls ? undefined : codesOfBytes(batch, index);
  return codes === undefined ? undefined : codes ^ SALTS.codes;
}

/** What a line is if it is not text. Tools wrap base64 at 64 or 76 characters. */
export function nonTextKindOf({ text, data }: Line): NonText | undefined {
  const isWrapped = (text.length === 64 || text.length === 76) && !/[ .]/.test(text);
  return data ?? (isWrapped && blobKind(text) === 'base64' ? 'base64' : undefined);
}

function textToClassify(line: Line, data = nonTextKindOf(line)): string {
  const text = data ? '' : line.text;
  if (text.length <= CLASSIFIED_CHARS) return withoutTimes(text);
  return withoutTimes(importantRanges(text, CLASSIFIED_CHARS).reduce((part, range) => part + text.slice(...range), ''));
}

/** There are few classifications, so templates share the objects. */
const classifications = new Map<number, Classification>();

function classify({ stderr }: Line, text: string, { keywordHash, groups }: PrefilterResult): Classification {
  const body = withoutTag(text);
  const severity = keywordHash !== 0 || (body !== text && hasMark(body)) ? classifySeverity(body, groups) : PLAIN;
  const verdict = severity === PLAIN ? verdictOf(body, groups) : undefined;
  const heading = headingOf(body);
  const key = ((severity.id * 4 + VERDICTS.indexOf(verdict)) * 4 + HEADINGS.indexOf(heading)) * 2 + Number(stderr);
  let classification = classifications.get(key);
  if (!classification) classifications.set(key, (classification = { severity, verdict, heading, key }));
  return classification;
}
