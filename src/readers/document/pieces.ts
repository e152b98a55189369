// Makes the selector's pieces from a file's heads and passages.
import type { Quote } from '../../digest/lines.js';
import { clip } from '../../digest/markers.js';
import type { Line } from '../../input/line.js';
import { type Excerpt, keepRanges, shiftCuts } from '../../input/text.js';
import type { Feature, Features } from '../../select/weights.js';
import { MIN_MATCH, type Terms } from '../../signals/terms.js';
import { type CutGrowth, growingPiece, type LinePiece, LONGER_CUT } from '../draft.js';
import { type Head, type TextPassage, textOf, type PassageGroup } from './passage.js';

/** A path, a dotted name, or a name of several parts. */
const COMPOUND_NAME = /(?<![\w./-])(?=[\w./-]{0,80}?(?:[a-z][A-Z]|\w[_./]\w))[\w./-]{6,200}/g;
/** A passage has the feature `names` in full once this share of its characters is such names. */
const FULL_NAMES_SHARE = 0.5;
const WORD = /[\p{L}\d_]{3,80}/gu;
/** A letter or two numbers. A passage with neither is only punctuation. */
const CONTENT = /\p{L}|\d\D{1,20}\d/u;
/**
 * A group of passages is one piece up to this share of the budget. A larger one competes passage by passage, so that it
 * cannot take all the room.
 */
const MAX_GROUP_SHARE = { named: 0.5, other: 0.3 };
/**
 * A clipped paragraph grows in small steps. A longer cut scores higher if the paragraph matches the focus or the
 * intent.
 */
const PLAIN_GROWTH: CutGrowth = { ...LONGER_CUT, factor: 1.5 };
const MATCHED_GROWTH: CutGrowth = { ...PLAIN_GROWTH, features: { partOfWhole: 1 } };

const SENTENCE_END = /(?<=[!.?] (?!\p{Ll})|[。！？])/u;
/** A paragraph's first words always stay, since a line that starts with a marker reads as an imitation of one. */
const OPENING_CHARS = 30;
/** The share of a sentence's match that each next sentence inherits. */
const NEIGHBOUR_SHARE = 1 / 4;

/** Cuts a long paragraph to `width` characters: the sentences that match the terms best, and then their neighbours. */
function matchingSentences(paragraph: Excerpt, width: number, terms: Terms): Excerpt | undefined {
  let offset = 0;
  const sentences = paragraph.text.split(SENTENCE_END).map((text) => {
    const start = offset;
    offset += text.length;
    return { start, end: offset, match: terms.strength(text), relevance: 0 };
  });
  // A sentence often says "it" for what the one before has named, so a match counts for its neighbours too.
  for (const direction of [sentences, sentences.toReversed()]) {
    let inherited = 0;
    for (const sentence of direction) {
      inherited = inherited * NEIGHBOUR_SHARE + sentence.match;
      sentence.relevance += inherited;
    }
  }
  const ranked = sentences.toSorted((a, b) => b.relevance - a.relevance);
  const ranges: [number, number][] = [];
  let budget = width;
  for (const { start, end } of ranked) {
    budget -= end - start;
    if (budget < 0) break;
    ranges.push([start, end]);
  }
  if (!ranked[0]?.match || ranges.length === 0) return undefined;
  return keepRanges(paragraph, [[0, OPENING_CHARS], ...ranges.sort((a, b) => a[0] - b[0])]);
}

/**
 * Matches of the same terms are one family, so that each part of an intent gets its turn. All weak matches are one too,
 * since most are chance.
 */
function familyOf(run: TextPassage[], { intent }: Features): string | undefined {
  if (!intent) return undefined;
  return intent < MIN_MATCH.intent ? 'weak matches' : String([...new Set(run.flatMap(({ hits = [] }) => hits))].sort());
}

export interface PieceOptions {
  budget: number;
  /** The initial width of a line, in characters. */
  width: number;
  hasGutter: boolean;
  terms: Terms | undefined;
}

export class PieceFactory {
  private readonly heads = new Map<Head, LinePiece>();

  constructor(private readonly options: PieceOptions) {}

  /** Quotes a line, without the padding before its number. */
  quote(line: Line, width = this.options.width): Quote {
    const padding = this.options.hasGutter ? Math.max(0, line.text.search(/\S/)) : 0;
    const source = { text: line.text.slice(padding), cuts: shiftCuts(line.cuts, padding) };
    const terms = source.text.length > this.options.width ? this.options.terms : undefined;
    const sentenceCut = terms && matchingSentences(source, width, terms);
    if (!sentenceCut) return { line: line.number, text: clip(source, width, terms?.around(source.text)), source };
    // The writer may cut `source` further and knows nothing of the terms, so `source` holds only the matching
    // sentences.
    return {
      line: line.number,
      text: clip(sentenceCut, Infinity),
      source: matchingSentences(source, this.options.width, terms) ?? source,
    };
  }

  fromHead(head: Head): LinePiece {
    const piece = this.heads.get(head) ?? this.fromLines(head.lines, head.features ?? {}, head.owner);
    this.heads.set(head, piece);
    return piece;
  }

  /** One piece for each small group, and one for each other passage. */
  fromPassages(passages: TextPassage[]): LinePiece[] {
    const groups = new Map<PassageGroup | TextPassage, TextPassage[]>();
    for (const passage of passages) {
      const { group } = passage;
      const maxChars = this.options.budget * MAX_GROUP_SHARE[this.nameMatch(group) ? 'named' : 'other'];
      const key = group && group.chars <= maxChars ? group : passage;
      groups.set(key, [...(groups.get(key) ?? []), passage]);
    }
    const started = new Set<PassageGroup | undefined>();
    return [...groups.values()].map((run) => {
      const { group } = run[0]!;
      const spelledOut = group?.name === undefined ? 0 : this.options.terms?.spells(group.name);
      // Of a definition that is too long to be one piece, a loose match of its name lifts only the start.
      const piece = this.fromRun(run, { ...this.featuresOf(run), spelledOut: started.has(group) ? 0 : spelledOut });
      started.add(group);
      if (!spelledOut) piece.family = familyOf(run, piece.features);
      if (run.length > 1) piece.parts = () => run.map((passage) => this.fromRun([passage], { partOfWhole: 1 }));
      return piece;
    });
  }

  fromLines(lines: Line[], features: Features, owner?: Head): LinePiece {
    const build = (cutFeatures: Features, width: number): LinePiece => ({
      place: lines[0]!.number,
      features: cutFeatures,
      quotes: lines.map((line) => this.quote(line, width)),
      owner: owner && this.fromHead(owner),
    });
    const isMatch = features.focus || features.intent || features.partOfWhole;
    return growingPiece(lines, features, this.options.width, build, isMatch ? MATCHED_GROWTH : PLAIN_GROWTH);
  }

  private fromRun(run: TextPassage[], features: Features): LinePiece {
    const lines = run.flatMap((passage) => passage.lines);
    const chars = lines.reduce((sum, { text }) => sum + Math.min(text.length, this.options.width), 0);
    let words: string[] | undefined;
    return {
      ...this.fromLines(lines, features, run[0]!.owner),
      // A long text has more of the intent's words by chance.
      size: features.intent || features.signature ? chars : undefined,
      words: () => (words ??= textOf(lines).match(WORD) ?? []),
    };
  }

  /** From 0 to 1: how well the terms match the name of the group's definition. */
  private nameMatch(group: PassageGroup | undefined): number {
    return group?.name === undefined ? 0 : (this.options.terms?.names(group.name) ?? 0);
  }

  /** A run of passages has the highest value of each feature among them. */
  private featuresOf(run: TextPassage[]): Features {
    const { terms } = this.options;
    const features: Features = {};
    for (const { features: passageFeatures, hits, lines, chars, group } of run) {
      const nameChars = [...new Set(textOf(lines).match(COMPOUND_NAME))].join('').length;
      const names = Math.min(1, nameChars / (chars * FULL_NAMES_SHARE));
      // Many passages fit in a digest, so even a weak match is the best way to choose among them.
      const match = terms && { ...terms.match(hits), mention: Math.sqrt(terms.strength(hits)) };
      const all = { ...passageFeatures, ...match, names, named: this.nameMatch(group) };
      for (const [name, value = 0] of Object.entries(all)) {
        features[name as Feature] = Math.max(features[name as Feature] ?? 0, value);
      }
    }
    if (!run.some(({ lines }) => lines.some(({ text }) => CONTENT.test(text)))) features.decoration = 1;
    return features;
  }
}
