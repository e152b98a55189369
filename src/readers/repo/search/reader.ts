import { counted, marker, sameHitsMarker } from '../../../digest/markers.js';
import { lengthOf } from '../../../digest/measure.js';
import { fileCountText, type PathLabel, type PathNode, pathOf, PathsWriter } from '../../../digest/paths.js';
import type { Line } from '../../../input/line.js';
import { detach } from '../../../input/text.js';
import { ANSWER, type SelectionPlan } from '../../../select/tiers.js';
import type { Features } from '../../../select/weights.js';
import { endOfTime } from '../../../signals/prefix.js';
import { type AnswerDraft, AnswerReader, lineWidthFor } from '../../answer.js';
import { linePiece } from '../../draft.js';
import { commonFolder, pathPieces } from '../paths/pieces.js';
import { addSums, PathTree } from '../paths/tree.js';
import type { Hints, RenderRequest } from '../../reader.js';
import { definedAlone } from '../../document/source/syntax.js';
import { isGenerated } from '../../file-names.js';
import { type LineGroup, LineGroupPool } from '../line-groups.js';
import { type AlikeLines, codeTemplate, LineCounter } from '../../line-counter.js';
import {
  BARE_HIT,
  BINARY_HIT,
  HEADED_ROW,
  HEADING,
  isContextRow,
  isReport,
  NUMBERED_HIT,
  SEARCHERS,
} from './syntax.js';

/** The list of files leaves most of the room to the hits. */
const FILES_SHARE = 0.4;
const PLAN: SelectionPlan = { ...ANSWER, shares: { ...ANSWER.shares, outline: FILES_SHARE } };
/** A shorter folder is not worth cutting from every line. */
const LONG_FOLDER = 24;
const JUDGED_CHARS = 300;

interface Hit extends LineGroup {
  /** Where its text starts. */
  start?: number;
  /** Set on the first of the hits that have this very text. */
  alike?: AlikeLines | undefined;
}

interface File {
  path: string;
  node: PathNode;
  hits: number;
  isGenerated: boolean;
  heading: LineGroup | undefined;
}

const labelIn =
  (unit: 'hit' | 'line', bound: string): PathLabel =>
  (node) =>
    bound + counted(node.plus, unit) + (node.children ? ` in ${fileCountText(node, 'file')}` : '');

/** Whether each line in the form of a hit is one. Other tools print context, and a match of several lines, in that form too. */
function printsHits({ command, tool = '' }: Hints, marksHits: boolean): boolean {
  const steps = command.pipelines.flat();
  const spansLines = steps.some(({ args }) => args.some((arg) => /^(?:-[a-zA-Z]{0,8}[Uz]|--multiline)/.test(arg)));
  const isKnown = [tool, ...steps.map(({ program }) => program)].some((name) => SEARCHERS.includes(name));
  return !spansLines && (isKnown || marksHits);
}

/** Ranges would be taken for the files' own line numbers. */
const gap = (first: number, last: number): string => marker(counted(last - first + 1, 'line'));

/** A line's punctuation with its first word: `x = f(y)` and `x = g(z)` have the same. */
const skeletonOf = (form: string): string => /^\w{0,20}/.exec(form)![0] + form.replace(/[\w ]+/g, '').slice(0, 12);

/** Reads the output of grep and ripgrep: the files with their counts, the hits that differ most, and their context. */
export class SearchReader extends AnswerReader {
  private readonly tree = new PathTree();
  private readonly entries = new LineGroupPool<Hit>(this.hints);
  private readonly texts = new LineCounter();
  private readonly skeletons = new LineCounter();
  /** The words of the pattern, as far as the command tells. */
  private readonly sought = new Set(
    this.hints.command.pipelines[0]?.[0]?.args.join(' ').replace(/\\\w/g, ' ').match(/\w+/g),
  );
  private file: File | undefined;
  /** A file's name that no row has come under yet. */
  private heading: Line | undefined;
  private lastHit: Hit | undefined;
  private hits = 0;
  private hasUncounted = false;
  /** Set once the output itself shows that it has another form for context than for hits. */
  private marksHits = false;
  /** How many parts the place of the first hit has. */
  private form: number | undefined;

  protected take(line: Line): boolean {
    const isTaken = this.read(line);
    // What goes to the log reader may still be a hit, in a file with an odd name or in a log.
    if (!isTaken && line.text.includes(':') && !SEARCHERS.includes(line.text.split(':', 1)[0]!))
      this.hasUncounted = true;
    return isTaken;
  }

  protected answer(view: RenderRequest): AnswerDraft {
    const { tree, entries, hits } = this;
    const folder = this.form === undefined ? '' : pathOf(commonFolder(tree.root));
    const cut = folder.length >= LONG_FOLDER && folder.length < view.chars / 8 ? folder : '';
    const width = lineWidthFor(view.chars, 24) + cut.length;
    const { pieces, filler } = entries.answer(entries.toArray(), width, ({ lines, start, alike }, piece) => {
      const quote = piece.quotes[0]!;
      if (quote.text.startsWith(cut)) quote.text = quote.text.slice(cut.length);
      if (alike && alike.count > 2) quote.suffix = sameHitsMarker(alike.count);
      if (start !== undefined && !piece.features.longerCut)
        piece.words = () => lines[0]!.text.slice(start, start + JUDGED_CHARS).match(/\p{L}{3,}/gu) ?? [];
    });
    // No hit has come under it, so it may be a word of something else.
    if (this.heading) pieces.push(linePiece(this.heading, { lastLine: 1 }, width));
    const label = labelIn(
      printsHits(this.hints, this.marksHits) ? 'hit' : 'line',
      this.hasUncounted ? 'at least ' : '',
    );
    return {
      pieces: [...pathPieces(tree, label, view, FILES_SHARE), ...pieces],
      totals: hits > 0 ? label(tree.root) : undefined,
      remarks: cut ? [`${cut} cut from the hits`] : [],
      overview: new PathsWriter([tree.root], label, view.measure ?? lengthOf),
      plan: PLAN,
      gap,
      filler,
    };
  }

  private read(line: Line): boolean {
    const { text } = line;
    const { file, entries } = this;
    if (text === '' || text === '--') {
      if (this.lastHit) this.lastHit.fillers = [line.keep(text.length)];
      entries.surround();
      return true;
    }
    // A date reads as a path or as context. A time alone may be a hit's number and its text.
    if (endOfTime(text, 0) > 0 && !/^ *\d+:/.test(text)) return false;
    const headed = HEADED_ROW.exec(text);
    if (headed && (this.heading || !file || file.heading || !NUMBERED_HIT.test(text))) {
      if (this.heading) this.enter(this.heading.text.replace(/:$/, ''), { lines: [this.heading], features: {} });
      return headed[1] === ':' ? this.takeHit(line, headed[0].length) : this.takeContext(line);
    }
    if (file && text.startsWith(`${file.path}-`) && !BARE_HIT.test(text)) return this.takeContext(line);
    const isLabel = this.form === undefined && text.endsWith(':') && HEADING.test(text.slice(0, -1));
    const hit = isLabel ? null : (NUMBERED_HIT.exec(text) ?? BARE_HIT.exec(text));
    if (isContextRow(text, hit?.[0])) return this.takeContext(line);
    const path = hit?.[1] ?? BINARY_HIT.exec(text)?.slice(1).find(Boolean);
    if (path !== undefined) {
      const form = hit?.[0].slice(path.length).split(':').length;
      this.form ??= form;
      if (hit && isReport(text, hit[0], form !== this.form)) return false;
      if (path !== file?.path) this.enter(path, undefined);
      return this.takeHit(line, hit?.[0].length ?? 0);
    }
    if (this.heading || !(isLabel ? /[./]/.test(text) : HEADING.test(text))) return false;
    this.heading = line;
    return true;
  }

  private enter(path: string, heading: LineGroup | undefined): void {
    this.file = { path: detach(path), node: this.tree.addOnce(path), hits: 0, isGenerated: isGenerated(path), heading };
    this.heading = undefined;
  }

  private takeHit(line: Line, start: number): true {
    const { file, entries } = this;
    const code = line.text.slice(start).trim();
    const alike = this.texts.add(code, line.number);
    const definition = alike.count === 1 ? definedAlone(code.slice(0, JUDGED_CHARS)) : undefined;
    const isSought = definition !== undefined && this.sought.has(definition.name);
    const features: Features = {
      entry: 1,
      notableEntry: Number(definition !== undefined && definition.sort !== 'value'),
      searchedDefinition: Number(isSought),
      earlierInGroup: isSought || !file ? 0 : file.hits,
      copies: alike.count - 1,
      commonTemplate: isSought ? 0 : Math.log2(this.skeletons.add(skeletonOf(codeTemplate(code)), line.number).count),
      generated: Number(file?.isGenerated ?? 0),
    };
    const hit: Hit = { lines: [line], features, owner: file?.heading, start };
    const hits = this.hints.terms?.read(file?.heading ? `${file.path} ${line.text}` : line.text);
    if (alike.count === 1) hit.alike = alike;
    entries.offer((this.lastHit = hit), hits);
    entries.surround(hit, hit, hits);
    this.hits++;
    if (file) file.hits++;
    addSums(file?.node ?? this.tree.root, 1);
    return true;
  }

  private takeContext(line: Line): true {
    this.marksHits = true;
    this.entries.offerContext(line);
    return true;
  }
}
