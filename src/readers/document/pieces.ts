// Makes the selector's pieces from a file's heads and passages.
import type { Quote } from '../../digest/lines.js';
import { clip } from '../../digest/markers.js';
import type { Line } from '../../input/line.js';
import { shiftCuts } from '../../input/text.js';
import type { Feature, Features } from '../../select/weights.js';
import type { Terms } from '../../signals/terms.js';
import { type CutGrowth, growingPiece, type LinePiece, LONGER_CUT } from '../draft.js';
import { type Head, type Passage, textOf, type Whole } from './passage.js';
import { askedSentences } from './sentences.js';

/** A path, a dotted name, or a name of several parts. */
const NAME = /(?<![\w./-])(?=[\w./-]{0,80}?(?:[a-z][A-Z]|\w[_./]\w))[\w./-]{6,200}/g;
const WORD = /[\p{L}\d_]{3,80}/gu;
const LETTER = /\p{L}|\d\D{1,20}\d/u;
/** A larger body competes passage by passage, so that one does not take all the room. */
const WHOLE_SHARE = { named: 0.5, other: 0.3 };
/** A paragraph grows in small steps. More of one that the focus or the intent matches is worth nearly as much as its start. */
const PLAIN_GROWTH: CutGrowth = { ...LONGER_CUT, factor: 1.5 };
const MATCHED_GROWTH: CutGrowth = { ...PLAIN_GROWTH, features: { partOfWhole: 1 } };

export interface Style {
  room: number;
  /** How much of a line is shown at first. */
  width: number;
  hasGutter: boolean;
  terms: Terms | undefined;
}

export class Pieces {
  private readonly heads = new Map<Head, LinePiece>();

  constructor(private readonly style: Style) {}

  /** A line without the padding before its number. */
  quote(line: Line, width = this.style.width): Quote {
    const padding = this.style.hasGutter ? Math.max(0, line.text.search(/\S/)) : 0;
    const source = { text: line.text.slice(padding), cuts: shiftCuts(line.cuts, padding) };
    const terms = source.text.length > this.style.width ? this.style.terms : undefined;
    const asked = terms && askedSentences(source, width, terms);
    if (!asked) return { line: line.number, text: clip(source, width, terms?.around(source.text)), source };
    // A cut to fit knows nothing of the terms, so it is made from the sentences that must stay.
    return {
      line: line.number,
      text: clip(asked, Infinity),
      source: askedSentences(source, this.style.width, terms) ?? source,
    };
  }

  ofHead(head: Head): LinePiece {
    let piece = this.heads.get(head);
    if (!piece) this.heads.set(head, (piece = this.ofLines(head.lines, head.features ?? {}, head.owner)));
    return piece;
  }

  /** A piece for each small whole, and for each other passage. */
  ofPassages(passages: Passage[]): LinePiece[] {
    const groups = new Map<Whole | Passage, Passage[]>();
    for (const passage of passages) {
      const { whole } = passage;
      const key =
        whole && whole.chars <= this.style.room * WHOLE_SHARE[this.named(whole) ? 'named' : 'other'] ? whole : passage;
      groups.set(key, [...(groups.get(key) ?? []), passage]);
    }
    return [...groups.values()].map((group) => {
      const piece = this.ofRun(group, this.featuresOf(group));
      if (group.length > 1) piece.parts = () => group.map((passage) => this.ofRun([passage], { partOfWhole: 1 }));
      return piece;
    });
  }

  ofLines(lines: Line[], features: Features, owner?: Head): LinePiece {
    const build = (cutFeatures: Features, width: number): LinePiece => ({
      place: lines[0]!.number,
      features: cutFeatures,
      quotes: lines.map((line) => this.quote(line, width)),
      owner: owner && this.ofHead(owner),
    });
    const isMatch = features.focus || features.intent || features.partOfWhole;
    return growingPiece(lines, features, this.style.width, build, isMatch ? MATCHED_GROWTH : PLAIN_GROWTH);
  }

  private ofRun(run: Passage[], features: Features): LinePiece {
    const lines = run.flatMap((passage) => passage.lines);
    let words: string[] | undefined;
    return {
      ...this.ofLines(lines, features, run[0]!.owner),
      words: () => (words ??= textOf(lines).match(WORD) ?? []),
    };
  }

  private named(whole: Whole | undefined): number {
    return whole?.name === undefined ? 0 : (this.style.terms?.names(whole.name) ?? 0);
  }

  /** A run of passages has the most of each feature that any of them has. */
  private featuresOf(run: Passage[]): Features {
    const { terms } = this.style;
    const features: Features = {};
    for (const { features: own, hits, lines, chars, whole } of run) {
      const names = Math.min(1, (2 * [...new Set(textOf(lines).match(NAME))].join('').length) / chars);
      // There is room for many passages, so a weak match is still the best guide among them.
      const match = terms && { ...terms.match(hits), mention: Math.sqrt(terms.strength(hits)) };
      for (const [name, value = 0] of Object.entries({ ...own, ...match, names, named: this.named(whole) })) {
        features[name as Feature] = Math.max(features[name as Feature] ?? 0, value);
      }
    }
    if (!run.some(({ lines }) => lines.some(({ text }) => LETTER.test(text)))) features.decoration = 1;
    return features;
  }
}
