// The digest of a large source file: a map of all its definitions, and then whole definitions.
import type { DigestBody } from '../../digest/digest.js';
import { oneLineLabel } from '../../digest/markers.js';
import type { Measure } from '../../digest/measure.js';
import { type DefinitionSpan, findDefinitions } from '../../readers/document/source/definitions.js';
import { IMPORT } from '../../readers/document/source/syntax.js';
import { Terms } from '../../signals/terms.js';
import { Excerpts, type Unit } from './excerpts.js';
import type { SourcePage } from './source-page.js';

/** Shares of the budget: the most for what the intent names, the map, the imports, and a sample if nothing matches. */
const SHARES = { named: 0.75, map: 0.6, imports: 0.25, sample: 0.25 };
/** A file with a smaller share of its lines in functions and types is data or a script, of which a map says little. */
const MIN_DEFINED_SHARE = 0.4;
/** In a resumed session, the guard knows a digest's file only by the lines that it shows. */
const MIN_SHOWN_LINES = 3;
const MAX_NAME_CHARS = 80;
const IDENTIFIER = /^[\p{L}\d_$.:#~!?@%\\]+$/u;
const WORD = /[\p{L}\d_$]+/gu;

interface SourceUnit extends Unit {
  definition?: DefinitionSpan;
}

const lengthOfSpan = ({ first, last }: DefinitionSpan): number => last - first + 1;
const withInner = (spans: DefinitionSpan[]): DefinitionSpan[] =>
  spans.flatMap((span) => [span, ...withInner(span.inner)]);
/** `Cart::total` is asked for as `total`. */
const shortName = ({ name }: DefinitionSpan): string => (IDENTIFIER.test(name) && name.match(WORD)?.at(-1)) || name;

class FileMap {
  private readonly definitions: DefinitionSpan[];
  /** The definitions that the intent names, the most certain first. */
  private readonly named: DefinitionSpan[];

  constructor(
    private readonly page: SourcePage,
    private readonly intent: string,
    private readonly budget: number,
    private readonly measure: Measure,
  ) {
    this.definitions = findDefinitions(page.code);
    const words = new Set(intent.match(WORD));
    // A plain word such as `run` may be in the intent by chance, unless it is written as code.
    const isCode = (name: string): boolean =>
      /.[A-Z_\d]/.test(name) ||
      ['`', '.', '::'].some((mark) => intent.includes(mark + name)) ||
      intent.includes(`${name}(`);
    const certainty = (span: DefinitionSpan): number =>
      2 * Number(isCode(shortName(span))) + Number(this.pathTo(span).every((outer) => words.has(shortName(outer))));
    const mentioned = withInner(this.definitions).filter((span) => words.has(shortName(span)));
    this.named = mentioned
      .map((span) => ({ span, score: certainty(span) }))
      .sort((a, b) => b.score - a.score || lengthOfSpan(a.span) - lengthOfSpan(b.span))
      .map(({ span }) => span);
  }

  render(): DigestBody | undefined {
    const { page, budget, measure } = this;
    const definedLines = this.definitions.reduce((sum, span) => sum + (span.isValue ? 0 : lengthOfSpan(span)), 0);
    if (definedLines < page.code.length * MIN_DEFINED_SHARE) return undefined;
    const excerpts = new Excerpts(page.rows, page.firstLine, measure, (index) => page.code[index]!.trim() === '');
    for (const span of this.named) {
      const unit = this.unitOf(span);
      if (this.isComplete(span)) excerpts.add(unit, budget * SHARES.named, 'named by the intent');
    }
    const map = this.mostDetailedMap(Math.min(budget * SHARES.map, budget - excerpts.cost));
    if (map === undefined) return undefined;
    const room = budget - measure(map);
    const units = this.unitsIn(this.definitions, 0, page.rows.length - 1, []).filter(
      ({ definition }) => !definition || this.isComplete(definition),
    );
    const importsRoom = Math.min(room, excerpts.cost + budget * SHARES.imports);
    const hasImport = ({ first, last }: Unit): boolean =>
      page.code.slice(first, last + 1).some((line) => IMPORT.test(line));
    for (const unit of units.filter(hasImport)) excerpts.add(unit, importsRoom, 'imports');
    for (const unit of this.relevantUnits(units)) excerpts.add(unit, room, 'matches the intent');
    // With nothing to go by, the file's two ends at least show how it is written.
    const sampleRoom = this.intent === '' ? room : Math.min(room, budget * SHARES.sample);
    if (this.intent === '' || excerpts.lineCount < MIN_SHOWN_LINES)
      for (const unit of [...units.slice(0, 1), ...units.slice(-1), ...units]) excerpts.add(unit, sampleRoom, 'fits');
    return excerpts.lineCount < MIN_SHOWN_LINES ? undefined : excerpts.toBody(map);
  }

  /** The definitions around one, outermost first, and then itself. */
  private pathTo(span: DefinitionSpan, among = this.definitions): DefinitionSpan[] {
    const outer = among.find(({ first, last }) => first <= span.first && span.first <= last);
    return !outer || outer === span ? [span] : [outer, ...this.pathTo(span, outer.inner)];
  }

  /** Whether the end of a definition is known. The last one on a page may go on after it. */
  private isComplete({ last }: DefinitionSpan): boolean {
    return last < this.page.completeLines;
  }

  /** A function counts as its inner definitions if it could never be shown whole. */
  private isOpened(span: DefinitionSpan): boolean {
    if (span.hasMembers) return span.inner.length > 0;
    return span.inner.length > 0 && this.page.code.slice(span.first, span.last + 1).join('\n').length > this.budget;
  }

  /** A definition with its comment, and with the blank lines after it. */
  private unitOf(definition: DefinitionSpan): SourceUnit {
    const { code, rows } = this.page;
    let { last } = definition;
    while (last + 1 < rows.length && code[last + 1]!.trim() === '') last++;
    const outer = this.pathTo(definition).slice(0, -1);
    return { first: definition.preface, last, owners: outer.map(({ first }) => first), definition };
  }

  /** Splits lines into definitions, and the paragraphs between those. */
  private unitsIn(spans: DefinitionSpan[], first: number, last: number, owners: number[]): SourceUnit[] {
    const { code } = this.page;
    const units: SourceUnit[] = [];
    const addParagraphs = (end: number): void => {
      for (let index = first; index <= end; index++) {
        if (index < end && !(code[index]!.trim() === '' && /^\S/.test(code[index + 1]!))) continue;
        if (code.slice(first, index + 1).some((line) => /\w/.test(line))) units.push({ first, last: index, owners });
        first = index + 1;
      }
    };
    for (const span of spans.filter((candidate) => candidate.first <= last)) {
      addParagraphs(span.preface - 1);
      const unit = this.unitOf(span);
      const end = Math.min(unit.last, last);
      const inner = this.isOpened(span) ? this.unitsIn(span.inner, span.preface, end, [...owners, span.first]) : [unit];
      // The statements between a function's inner definitions are part of its body.
      for (const part of inner) if (span.hasMembers || part.definition) units.push(part);
      first = unit.last + 1;
    }
    addParagraphs(last);
    return units;
  }

  /** The members of a class that the intent names come first, and then what shares the most words with the intent. */
  private relevantUnits(units: SourceUnit[]): SourceUnit[] {
    const terms = new Terms({ intent: this.intent });
    const namedLines = new Set(this.named.map(({ first }) => first));
    return units
      .map((unit) => ({ unit, hits: terms.read(this.page.code.slice(unit.first, unit.last + 1).join('\n')) }))
      .map(({ unit, hits }) => ({
        unit,
        score: (terms.match(hits)?.intent ?? 0) + Number(unit.owners.some((line) => namedLines.has(line))),
      }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .map(({ unit }) => unit);
  }

  private rangeOf(from: DefinitionSpan, to = from): string {
    const { firstLine } = this.page;
    if (!this.isComplete(to)) return `from ${firstLine + from.first}`;
    return from.first === to.last ? `${firstLine + to.last}` : `${firstLine + from.first}-${firstLine + to.last}`;
  }

  /** A name that is free text, such as a test's title, is given only if the host has shown it. */
  private nameOf({ name, first }: DefinitionSpan): string {
    if (IDENTIFIER.test(name)) return oneLineLabel(name, MAX_NAME_CHARS);
    return first < this.page.rows.length ? JSON.stringify(oneLineLabel(name, MAX_NAME_CHARS)) : '(unnamed)';
  }

  /** Lists definitions, `perRange` at a time. Those in `alone` get their own entry, and those that `opens` their members. */
  private list(
    spans: DefinitionSpan[],
    opens: (span: DefinitionSpan) => boolean,
    perRange: number,
    alone: Set<DefinitionSpan>,
  ): string {
    const groups: DefinitionSpan[][] = [];
    for (const span of spans) {
      const group = groups.at(-1);
      if (group && group.length < perRange && !alone.has(span) && !alone.has(group[0]!)) group.push(span);
      else groups.push([span]);
    }
    const entryOf = (group: DefinitionSpan[]): string => {
      const [from, to] = [group[0]!, group.at(-1)!];
      if (from !== to) return `${this.nameOf(from)} to ${this.nameOf(to)} ${this.rangeOf(from, to)}`;
      const members = from.inner.length > 0 && opens(from) ? ` (${this.list(from.inner, opens, perRange, alone)})` : '';
      return `${this.nameOf(from)} ${this.rangeOf(from)}${members}`;
    };
    return groups.map(entryOf).join(', ');
  }

  /** Every definition if they fit, else the top-level ones, else ranges of those. What the intent names always stays. */
  private mostDetailedMap(room: number): string | undefined {
    const { page, definitions } = this;
    const wanted = new Set(this.named.flatMap((span) => this.pathTo(span)));
    const isWanted = (span: DefinitionSpan): boolean => wanted.has(span);
    const scope = `lines ${page.firstLine}-${page.firstLine + page.code.length - 1}`;
    const fitting = (what: string, opens: (span: DefinitionSpan) => boolean, perRange = 1): string | undefined => {
      const map = `[weir: map of ${scope}, ${what}: ${this.list(definitions, opens, perRange, wanted)}]\n`;
      return this.measure(map) <= room ? map : undefined;
    };
    let map =
      fitting(
        'definitions and their lines',
        (span) => this.isOpened(span) || (isWanted(span) && span.inner.some(isWanted)),
      ) ?? fitting('top-level definitions and their lines', isWanted);
    const count = withInner(definitions).length;
    for (let perRange = 4; map === undefined && perRange < count * 2; perRange *= 2)
      map = fitting(
        'ranges of definitions',
        (span) => isWanted(span) || lengthOfSpan(span) * 4 > page.code.length,
        perRange,
      );
    return map;
  }
}

/** Undefined for a file of which a map would say too little. */
export const mapFile = (page: SourcePage, intent: string, budget: number, measure: Measure): DigestBody | undefined =>
  new FileMap(page, intent, budget, measure).render();
