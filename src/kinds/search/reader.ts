import { counted } from '../../digest/markers.js';
import type { Line } from '../../input/line.js';
import { detach } from '../../input/text.js';
import { readCommandLine } from '../command-line.js';
import { endOfTime } from '../../signals/prefix.js';
import { severityOf } from '../../signals/failure.js';
import type { View } from '../reader.js';
import { definedAlone } from '../source/syntax.js';
import { isGenerated } from '../text/file-names.js';
import { type Labels, writeFolders } from '../text/folders.js';
import { type Draft, MixedReader } from '../text/mixed.js';
import { addSums, type PathNode, PathTree } from '../text/path-tree.js';
import { focusWorth, type Quote, Quotes, widthIn } from '../text/quotes.js';
import { type Alike, formOf, repeatsOf, Tally } from '../text/tally.js';
import { BARE_HIT, BINARY_HIT, CONTEXT_ROW, HEADED_ROW, HEADING, NUMBERED_HIT } from './syntax.js';

const WORTH = { sought: 120, definition: 60, newForm: 40, newWording: 16, newFile: 6, repeat: 2 };
/** Lines of context that are kept on each side of a hit, and their share of its worth. */
const MAX_CONTEXT = 5;
const CONTEXT_SHARE = 0.2;
const GENERATED_SHARE = 0.1;

interface Hit extends Quote {
  /** Set on the first hit of its form. */
  alike?: Alike | undefined;
}

interface File {
  path: string;
  node: PathNode;
  hits: number;
  /** How many of its hits had a new wording. */
  news: number;
  share: number;
  heading: Quote | undefined;
}

const LABELS: Labels = {
  file: ({ plus }) => counted(plus, 'hit'),
  folder: ({ plus }, count) => `${counted(plus, 'hit')} in ${counted(count, 'file')}`,
};

/** A line's punctuation with its first word: `x = f(y)` and `x = g(z)` have the same. */
const skeletonOf = (form: string): string => /^\w{0,20}/.exec(form)![0] + form.replace(/[\w ]+/g, '').slice(0, 12);

/** `hit` is the start of the line, if that reads as a hit too. A name such as `0001-2-init.sql` is no context. */
function isContextRow(text: string, hit: string | undefined): boolean {
  const [start] = CONTEXT_ROW.exec(text) ?? [];
  if (start === undefined) return false;
  const followsFileName = /\.\w{1,8}-\d{1,9}-$/.test(start);
  if (hit !== undefined) return followsFileName && hit.length > start.length;
  return followsFileName || !HEADING.test(text.replace(/-$/, ' '));
}

/** Reduces the output of grep and ripgrep to the files with their counts, and the hits that differ most. */
export class SearchReader extends MixedReader {
  private readonly tree = new PathTree();
  private readonly quotes = new Quotes<Hit>(this.hints);
  private readonly forms = new Tally();
  private readonly texts = new Tally();
  private readonly skeletons = new Tally();
  /** The words of the pattern, as far as the command tells. */
  private readonly sought = new Set(
    readCommandLine(this.hints.command).pipelines[0]?.[0]?.args.join(' ').replace(/\\\w/g, ' ').match(/\w+/g),
  );
  private file: File | undefined;
  private heading: Line | undefined;
  private before: Line[] = [];
  private lastHit: Hit | undefined;
  private after = 0;
  private hits = 0;
  /** How many parts the place of the first hit has. */
  private form: number | undefined;

  protected take(line: Line): boolean {
    const { text } = line;
    if (text === '' || text === '--') {
      this.lastHit = undefined;
      this.before = [];
      return true;
    }
    // A date reads as a path or as context. A time alone may be a hit's number and its text.
    if (endOfTime(text, 0) > 0 && !/^ *\d+:/.test(text)) return false;
    const headed = HEADED_ROW.exec(text);
    if (headed && (this.heading || !this.file || this.file.heading || !NUMBERED_HIT.test(text))) {
      if (this.heading) this.enter(this.heading.text, this.heading);
      return headed[1] === ':' ? this.takeHit(line, headed[0].length) : this.takeContext(line);
    }
    if (this.file && text.startsWith(`${this.file.path}-`) && !BARE_HIT.test(text)) return this.takeContext(line);
    const hit = NUMBERED_HIT.exec(text) ?? BARE_HIT.exec(text);
    if (isContextRow(text, hit?.[0])) return this.takeContext(line);
    const path = hit?.[1] ?? BINARY_HIT.exec(text)?.slice(1).find(Boolean);
    if (path !== undefined) {
      if (hit && this.isReport(text, hit)) return false;
      if (path !== this.file?.path) this.enter(path, undefined);
      return this.takeHit(line, hit?.[0].length ?? 0);
    }
    if (!HEADING.test(text) || this.heading) return false;
    this.heading = line;
    return true;
  }

  protected draft({ chars }: View): Draft {
    const quotes = this.quotes.toArray();
    // No hit has come under it, so it may be a word of something else.
    if (this.heading) quotes.push({ line: this.heading, score: WORTH.sought, why: 'closing line' });
    const candidates = this.quotes.candidates(quotes, widthIn(chars, 24), ({ alike }) => ({
      suffix: repeatsOf(alike),
    }));
    const files = this.tree.root.count;
    const total = counted(this.hits, 'hit') + (files > 0 ? ` in ${counted(files, 'file')}` : '');
    return {
      candidates,
      remarks: this.hits > 0 ? [total] : [],
      overview: { write: (room) => writeFolders(this.tree, room, LABELS), share: 0.4 },
    };
  }

  /**
   * Compilers and loggers also start their lines with a place or a label. They put a space after it, and either word it
   * as a failure or give it in another form than the search does, such as with a column.
   */
  private isReport(text: string, [start, path]: RegExpExecArray): boolean {
    const form = start.slice(path!.length).split(':').length;
    this.form ??= form;
    const label = /^ (?=[^\s*])(?:[\w ]{1,20}: )?/.exec(text.slice(start.length))?.[0];
    return label !== undefined && (form !== this.form || severityOf(`${start}${label}…`).level !== undefined);
  }

  private enter(path: string, headingLine: Line | undefined): void {
    const heading = headingLine && { line: headingLine, score: 0, why: 'file' };
    const share = isGenerated(path) ? GENERATED_SHARE : 1;
    this.file = { path: detach(path), node: this.tree.add(path), hits: 0, news: 0, share, heading };
    this.heading = this.lastHit = undefined;
  }

  private takeHit(line: Line, start: number): true {
    const { file } = this;
    const code = line.text.slice(start, start + 300).trim();
    const form = formOf(code);
    const alike = this.forms.add(form, line.number);
    const [worth, why] = alike.count === 1 ? this.worthOfNew(code, form, line.number) : [0, ''];
    const sample = (file?.hits === 0 ? WORTH.newFile : WORTH.repeat / (1 + (file?.hits ?? 0))) / Math.sqrt(alike.count);
    const focus = focusWorth(this.hints, line.text) / Math.sqrt(alike.count);
    const isCopy = alike.count > 1 && this.texts.add(code, line.number).count > 1;
    const score = Math.max(worth, isCopy ? 0 : sample) * (file?.share ?? 1) + focus;
    const hit: Hit = { line, score, why: focus > 0 ? 'focus' : why || 'sample', needs: file?.heading };
    if (alike.count === 1) hit.alike = alike;
    this.quotes.offer(hit);
    this.before.toReversed().reduce((next, above, back) => this.offerContext(above, hit, next, back), hit);
    this.before = [];
    this.lastHit = hit;
    this.after = 0;
    this.hits++;
    if (file) file.hits++;
    addSums(file?.node, 1);
    return true;
  }

  /** Of many hits that are built alike, or that lie in one file, each later one is worth less. */
  private worthOfNew(code: string, form: string, line: number): [number, string] {
    const { count } = this.skeletons.add(skeletonOf(form), line);
    const crowding = this.file ? Math.sqrt(1 + this.file.news++) : 1;
    const definition = definedAlone(code);
    if (definition && this.sought.has(definition.name)) return [WORTH.sought / Math.sqrt(crowding), 'definition'];
    if (definition && definition.sort !== 'value') return [WORTH.definition / count ** 0.4 / crowding, 'definition'];
    return [(count === 1 ? WORTH.newForm : WORTH.newWording / count ** 0.25) / crowding, 'rare form'];
  }

  private takeContext(line: Line): true {
    const { lastHit } = this;
    if (lastHit && this.after < MAX_CONTEXT) this.offerContext(line, lastHit, lastHit, this.after++);
    else if (this.before.push(line) > MAX_CONTEXT) this.before.shift();
    return true;
  }

  private offerContext(line: Line, hit: Hit, needs: Quote, distance: number): Hit {
    const context = { line, score: (hit.score * CONTEXT_SHARE) / (1 + distance / 2), why: 'context', needs };
    this.quotes.offer(context);
    return context;
  }
}
