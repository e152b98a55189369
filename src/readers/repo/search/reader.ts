import { counted, marker, sameHitsMarker } from '../../../digest/markers.js';
import { lengthOf } from '../../../digest/measure.js';
import { fileCountText, type PathLabel, type PathNode, pathOf, PathsWriter } from '../../../digest/paths.js';
import type { Line } from '../../../input/line.js';
import { detach } from '../../../input/text.js';
import { SEARCH_PLAN } from '../../../select/tiers.js';
import type { Features } from '../../../select/weights.js';
import { endOfTime } from '../../../signals/prefix.js';
import type { TermHits } from '../../../signals/term-finder.js';
import { type AnswerDraft, AnswerReader, lineWidthFor } from '../../answer.js';
import { linePiece } from '../../draft.js';
import { commonFolder, pathPieces } from '../paths/pieces.js';
import { addSums, PathTree } from '../paths/tree.js';
import type { Hints, RenderRequest } from '../../reader.js';
import { definedIn, type Definition, definitionWithoutContext } from '../../document/source/syntax.js';
import { isGenerated } from '../../file-names.js';
import { type LineGroup, LineGroupPool } from '../line-groups.js';
import { type AlikeLines, codeTemplate, LineCounter } from '../../line-counter.js';
import { RepeatedContext } from './context.js';
import {
  BARE_HIT,
  BINARY_HIT,
  HEADED_ROW,
  HEADING,
  isContextRow,
  isDiagnostic,
  NUMBERED_HIT,
  searchedTextPattern,
  SEARCHERS,
} from './syntax.js';

/** A shorter folder is not worth cutting from every line. */
const MIN_FOLDER_CHARS = 24;
/** A folder that takes more of the budget than this is too long to name in the header. */
const MAX_FOLDER_SHARE = 1 / 8;
/** Only this much of a hit is searched for a definition and for words. */
const EXAMINED_CHARS = 300;
const LINES_PER_BUDGET = 24;
/** A longer hit may be cut, and then keeps what was searched for. */
const MIN_CUT_HIT_CHARS = 160;
/** A hit is shown with a count once this many have the same text. */
const MIN_COUNTED_COPIES = 3;
/** How many punctuation marks a skeleton keeps. */
const SKELETON_MARKS = 12;

interface Hit extends LineGroup {
  /** The offset of the matched line's text, after the path and the line number. */
  start?: number;
  /** On the first hit with a given text: the count of hits with exactly that text. */
  alike?: AlikeLines | undefined;
}

interface SearchedFile {
  path: string;
  node: PathNode;
  hits: number;
  isGenerated: boolean;
  heading: LineGroup | undefined;
}

const countLabel =
  (unit: 'hit' | 'line', prefix: string): PathLabel =>
  (node) =>
    prefix + counted(node.plus, unit) + (node.children ? ` in ${fileCountText(node, 'file')}` : '');

/**
 * Whether each line that looks like a hit is one. Other tools print context, and matches of several lines, in the same
 * format.
 */
function printsHits({ command, tool = '' }: Hints, distinguishesContext: boolean): boolean {
  const steps = command.pipelines.flat();
  const spansLines = steps.some(({ args }) => args.some((arg) => /^(?:-[a-zA-Z]{0,8}[Uz]|--multiline)/.test(arg)));
  const isKnown = [tool, ...steps.map(({ program }) => program)].some((name) => SEARCHERS.includes(name));
  return !spansLines && (isKnown || distinguishesContext);
}

/** Gives a count, since a range would be mistaken for line numbers in the searched files. */
const gap = (first: number, last: number): string => marker(counted(last - first + 1, 'line'));

/** A line's punctuation with its first word: `x = f(y)` and `x = g(z)` have the same. */
const skeletonOf = (template: string): string =>
  /^\w{0,20}/.exec(template)![0] + template.replace(/[\w ]+/g, '').slice(0, SKELETON_MARKS);

/** What a line at the margin defines. An indented assignment is a local variable or an argument. */
const constantIn = (text: string): Definition | undefined => (/^\w/.test(text) ? definedIn(text, '') : undefined);

/** Reads the output of grep and ripgrep: the files with their counts, the hits that differ most, and their context. */
export class SearchReader extends AnswerReader {
  private readonly tree = new PathTree();
  private readonly pool = new LineGroupPool<Hit>(this.hints);
  private readonly texts = new LineCounter();
  private readonly matches = new LineCounter();
  private readonly skeletons = new LineCounter();
  /** The words in the command's arguments, which include the search pattern. */
  private readonly searchedWords = new Set(
    this.hints.command.pipelines[0]?.[0]?.args.join(' ').replace(/\\\w/g, ' ').match(/\w+/g),
  );
  private readonly searchedText = searchedTextPattern(this.hints.command);
  private readonly mayPrintContextAsHits = !printsHits(this.hints, false);
  private readonly context = new RepeatedContext();
  private file: SearchedFile | undefined;
  /** A line with a file's name, until the first row under it comes. */
  private heading: Line | undefined;
  private lastHit: Hit | undefined;
  private hits = 0;
  private hasUncounted = false;
  /** Set once the output shows that it formats context differently from hits. */
  private distinguishesContext = false;
  /** How many fields the first hit has before its text. `path:12:5:` has one more than `path:12:`. */
  private prefixFields: number | undefined;

  protected take(line: Line): boolean {
    const isTaken = this.read(line);
    // What goes to the log reader may still be a hit, in a file with an odd name or in a log.
    if (!isTaken && line.text.includes(':') && !SEARCHERS.includes(line.text.split(':', 1)[0]!))
      this.hasUncounted = true;
    return isTaken;
  }

  protected answer(request: RenderRequest): AnswerDraft {
    const { tree, pool, hits } = this;
    const folder = this.prefixFields === undefined ? '' : pathOf(commonFolder(tree.root));
    const removedFolder =
      folder.length >= MIN_FOLDER_CHARS && folder.length < request.chars * MAX_FOLDER_SHARE ? folder : '';
    const width = lineWidthFor(request.chars, LINES_PER_BUDGET) + removedFolder.length;
    const { pieces, filler } = pool.toPieces(pool.toArray(), width, ({ lines, start, alike }, piece) => {
      const quote = piece.quotes[0]!;
      if (quote.text.startsWith(removedFolder)) quote.text = quote.text.slice(removedFolder.length);
      if (alike && alike.count >= MIN_COUNTED_COPIES) quote.suffix = sameHitsMarker(alike.count);
      // A longer cut has the hit's words too, so it waits for the hits that are not shown at all.
      if (start !== undefined && !piece.features.intent && !piece.features.spelledOut)
        piece.words = () => lines[0]!.text.slice(start, start + EXAMINED_CHARS).match(/\p{L}{3,}/gu) ?? [];
    });
    // No hit followed this line, so it may be another program's message and not a file's name.
    if (this.heading) pieces.push(linePiece(this.heading, { lastLine: 1 }, width));
    const label = countLabel(
      printsHits(this.hints, this.distinguishesContext) ? 'hit' : 'line',
      this.hasUncounted ? 'at least ' : '',
    );
    return {
      pieces: [...pathPieces(tree, label, request, SEARCH_PLAN.shares.outline), ...pieces],
      totals: hits > 0 ? label(tree.root) : undefined,
      remarks: removedFolder ? [`${removedFolder} removed from the paths of hits`] : [],
      overview: new PathsWriter([tree.root], label, request.measure ?? lengthOf),
      plan: SEARCH_PLAN,
      gap,
      filler,
    };
  }

  private read(line: Line): boolean {
    const { text } = line;
    const { file, pool } = this;
    if (text === '' || text === '--') {
      if (this.lastHit) this.lastHit.fillers = [line.keep(text.length)];
      pool.setAnchor();
      return true;
    }
    // A date would be mistaken for a path or for context. A time alone is let through, since it may be a line number
    // and text.
    if (endOfTime(text, 0) > 0 && !/^ *\d+:/.test(text)) return false;
    const headed = HEADED_ROW.exec(text);
    if (headed && (this.heading || !file || file.heading || !NUMBERED_HIT.test(text))) {
      if (this.heading) this.startFile(this.heading.text.replace(/:$/, ''), { lines: [this.heading], features: {} });
      return headed[1] === ':' ? this.takeHit(line, headed[0].length) : this.takeContext(line);
    }
    if (file && text.startsWith(`${file.path}-`) && !BARE_HIT.test(text)) return this.takeContext(line);
    const isLabel = this.prefixFields === undefined && text.endsWith(':') && HEADING.test(text.slice(0, -1));
    const hit = isLabel ? null : (NUMBERED_HIT.exec(text) ?? BARE_HIT.exec(text));
    if (isContextRow(text, hit?.[0])) return this.takeContext(line);
    const path = hit?.[1] ?? BINARY_HIT.exec(text)?.slice(1).find(Boolean);
    if (path !== undefined) {
      const prefixFields = hit?.[0].slice(path.length).split(':').length;
      this.prefixFields ??= prefixFields;
      if (hit && isDiagnostic(text, hit[0], prefixFields !== this.prefixFields)) return false;
      if (path !== file?.path) this.startFile(path, undefined);
      return this.takeHit(line, hit?.[0].length ?? 0);
    }
    if (this.heading || !(isLabel ? /[./]/.test(text) : HEADING.test(text))) return false;
    this.heading = line;
    return true;
  }

  private startFile(path: string, heading: LineGroup | undefined): void {
    this.file = { path: detach(path), node: this.tree.addOnce(path), hits: 0, isGenerated: isGenerated(path), heading };
    this.heading = undefined;
  }

  private takeHit(line: Line, start: number): true {
    const { file, pool } = this;
    const { terms } = this.hints;
    const code = line.text.slice(start).trim();
    const alike = this.texts.add(code, line.number);
    const isContext = this.mayPrintContextAsHits && this.searchedText?.test(code) === false;
    const definition =
      alike.count === 1 && !isContext ? definitionWithoutContext(code.slice(0, EXAMINED_CHARS)) : undefined;
    const isSearchedFor = definition !== undefined && this.searchedWords.has(definition.name);
    const features: Features = {
      entry: 1,
      notableEntry: Number(definition !== undefined && definition.category !== 'value'),
      searchedDefinition: Number(isSearchedFor),
      earlierInGroup: isSearchedFor || !file ? 0 : file.hits,
      copies: alike.count - 1,
      commonTemplate: isSearchedFor
        ? 0
        : Math.log2(this.skeletons.add(skeletonOf(codeTemplate(code)), line.number).count),
      generated: Number(file?.isGenerated ?? 0),
      contextLine: Number(isContext),
    };
    const hit: Hit = { lines: [line], features, owner: file?.heading, start };
    const hits = terms?.read(file?.heading ? `${file.path} ${line.text}` : line.text);
    if (alike.count === 1) hit.alike = alike;
    const mayBeCut = line.text.length > MIN_CUT_HIT_CHARS && !this.hints.terms?.focusPattern?.test(code);
    if (mayBeCut && this.searchedText?.test(code)) hit.wanted = this.searchedText;
    this.lastHit = hit;
    pool.offer(hit);
    if (hits)
      this.offerMatch(hit, hits, code, definition ?? constantIn(line.text.slice(start, start + EXAMINED_CHARS)));
    pool.setAnchor(hit, hit, hits);
    this.hits++;
    if (file) file.hits++;
    addSums(file?.node ?? this.tree.root, 1);
    return true;
  }

  private offerMatch(hit: Hit, hits: TermHits, code: string, definition: Definition | undefined): void {
    // The same text in a file that the intent names is no copy.
    const copies = this.matches.add(`${String(hits)} ${code}`, 0).count - 1;
    const spelledOut = definition && this.hints.terms!.spells(definition.name);
    this.pool.offerMatch({ ...hit, features: { copies, spelledOut }, hits });
  }

  private takeContext(line: Line): true {
    this.distinguishesContext = true;
    this.pool.offerContextLine(line, this.context.featuresOf(line.text));
    return true;
  }
}
