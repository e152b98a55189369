import { counted, gapMarker } from '../../../digest/markers.js';
import type { Line } from '../../../input/line.js';
import { detach } from '../../../input/text.js';
import { smallHash } from '../../../signals/numbers.js';
import { Rarity } from '../../../signals/rare.js';
import { type AnswerDraft, AnswerReader, lineWidthFor } from '../../answer.js';
import type { ParsedCommand } from '../../command-line.js';
import type { LinePiece } from '../../draft.js';
import type { RenderRequest } from '../../reader.js';
import { type LineGroup, LineGroupPool } from '../line-groups.js';
import {
  COMMIT,
  COMMIT_FIELD,
  COMMIT_PART,
  GRAPH_ONLY,
  HASH,
  ONE_LINE,
  REPEATED_COMMIT,
  STAT_TOTAL,
} from './syntax.js';

/** So many of the newest commits are shown as they are. An older one has one line for all up to its subject. */
const WHOLE_COMMITS = 4;
const HASH_CHARS = 12;
const NOTABLE = /\b(?:revert|breaking|security|hotfix|cve-\d)|!: |\btag: /i;

/** A commit of several lines. */
interface Span {
  hash: string;
  first: number;
  last: number;
  /** The author and the date. */
  fields: string[];
  indent: number;
}

interface Subject extends LineGroup {
  /** Set if it stands for its commit's first lines. */
  span?: Span;
  /** The hash of its first word. */
  opening?: number;
}

/** The commit that is being read. */
interface Open {
  head: LineGroup;
  span: Span;
  subject: Subject | undefined;
  details: number;
  blanks: Line[];
}

/** Makes a subject's line into its commit's, which has the author and the date if there is room. */
function fold(piece: LinePiece, { hash, first, fields, indent }: Span): void {
  const quote = piece.quotes[0]!;
  Object.assign(quote, { line: first, lastLine: quote.line, text: `${hash} ${quote.text.slice(indent)}` });
  // A further cut must keep the hash, which the subject's own line lacks.
  quote.source = undefined;
  const signed = [{ ...quote, suffix: `  [${fields.join(', ')}]` }];
  if (fields.length > 0) piece.parts = () => [{ place: first, features: { plain: 1 }, quotes: signed, owner: piece }];
}

/** Whether a command gives each commit one line. Other programs start lines with hashes too, and so may a message. */
function printsCommitLines({ pipelines, program, isChained }: ParsedCommand): boolean {
  const isOtherwise = (arg: string): boolean => /^(?:-[gm]|--walk-reflogs)$|%[ +-]?[nbBN]/.test(arg);
  return program === 'git log' && !isChained && !pipelines[0]![0]!.args.some(isOtherwise);
}

/** Reads `git log`: its newest commits, those that stand out, and then the rest in order. */
export class GitLogReader extends AnswerReader {
  private readonly entries = new LineGroupPool<Subject>(this.hints);
  private readonly openings = new Rarity();
  private hasOwnFormat = / --(?:format|pretty)\b/.test(this.hints.command.text);
  private commits = 0;
  private readonly hasCommitLines = printsCommitLines(this.hints.command);
  /** Unset once `commits` may count something else. */
  private isCountSure = true;
  private notables = 0;
  private open: Open | undefined;
  private oldest: Subject | undefined;

  protected take(line: Line): boolean {
    const { text, number } = line;
    const commit = COMMIT.exec(text);
    if (REPEATED_COMMIT.test(text)) this.isCountSure = false;
    if (commit) {
      const hash = detach(commit[1]!.slice(0, HASH_CHARS) + (commit[2] ?? ''));
      const head = { lines: [line], features: {}, fillers: this.open?.blanks };
      const span = { hash, first: number, last: number, fields: [], indent: 0 };
      this.open = { head, span, subject: undefined, details: 0, blanks: [] };
      this.commits++;
      return true;
    }
    if (this.open && this.takePart(line, this.open)) return true;
    this.open = undefined;
    const hash = ONE_LINE.exec(text) ?? (this.hasOwnFormat ? HASH.exec(text) : null);
    if (!hash) {
      // Another program has begun, whose lines may have hashes too.
      this.hasOwnFormat &&= text === '';
      return GRAPH_ONLY.test(text);
    }
    this.commits++;
    this.isCountSure &&= this.hasCommitLines;
    this.offerSubject({ lines: [line], features: {} }, text.slice(hash.index + hash[0].length));
    return true;
  }

  protected answer({ chars }: RenderRequest): AnswerDraft {
    const { entries, oldest, commits } = this;
    /** From the line after a folded commit's subject to its last. The header accounts for those. */
    const bodies = new Map<number, number>();
    const all = [...entries.toArray(), ...(oldest ? [oldest] : [])];
    const { pieces, filler } = entries.answer(all, lineWidthFor(chars, 24), (subject, piece) => {
      const { span, opening, lines } = subject;
      if (span) fold(piece, span);
      if (span) bodies.set(lines[0]!.number + 1, span.last);
      if (opening === undefined || !piece.features.entry) return;
      piece.features = { ...piece.features, rareValue: this.openings.rarityOf(opening) };
      if (subject === oldest) piece.features.listPosition = 0;
    });
    return {
      pieces,
      totals: commits > 0 && this.isCountSure ? counted(commits, 'commit') : undefined,
      remarks: bodies.size > 0 ? ['older commits as hash and subject'] : [],
      filler,
      gap: (first, last) => (bodies.get(first) === last ? '' : gapMarker(first, last)),
    };
  }

  /** Takes a line of a commit in full: a field, the message, or a row of `--stat` or `--name-only`. */
  private takePart(line: Line, open: Open): boolean {
    const { text } = line;
    const { head, span, subject } = open;
    const isWhole = this.commits <= WHOLE_COMMITS;
    const isBlank = GRAPH_ONLY.test(text);
    const field = subject ? null : COMMIT_FIELD.exec(text);
    if (!isBlank && !field && !COMMIT_PART.test(text)) return false;
    if (span.last === line.number - 1) span.last++;
    if (isBlank) {
      if (open.blanks.length < 2) open.blanks.push(line);
      return true;
    }
    const entry: LineGroup = { lines: [line], features: {}, owner: subject ?? head, fillers: open.blanks.splice(0) };
    if (!subject && !field) {
      span.indent = text.search(/[^\s/\\|]/);
      open.subject = isWhole ? entry : { lines: [line], features: {}, span, fillers: head.fillers };
      this.offerSubject(open.subject, text.slice(span.indent), span.hash);
    } else if (field && !isWhole) {
      if (span.fields.length < 2 && field[1] !== 'Merge') span.fields.push(detach(field[2]!.split(' <')[0]!));
    } else {
      const isTelling = isWhole || text.includes('BREAKING');
      const earlierInGroup = STAT_TOTAL.test(text) ? 0 : open.details++;
      entry.features = isTelling ? { notableEntry: 1, earlierInGroup } : { plain: 1, listPosition: this.commits };
      this.entries.offer(entry, this.hints.terms?.read(text));
    }
    return true;
  }

  private offerSubject(commit: Subject, subject: string, refs = ''): void {
    const age = this.commits - 1;
    const text = `${refs} ${subject.slice(0, 300)}`;
    commit.opening = smallHash(/[a-z\x80-\uffff]{1,20}/i.exec(subject)?.[0] ?? '');
    const rareValue = this.openings.add(commit.opening);
    const notableEntry = Number(age < WHOLE_COMMITS || NOTABLE.test(text));
    // What stands out ages more slowly than the rest.
    const listPosition = notableEntry ? Math.sqrt(age) : age;
    const earlierInGroup = notableEntry && age >= WHOLE_COMMITS ? this.notables++ : 0;
    commit.features = {
      entry: 1,
      notableEntry,
      rareValue,
      listPosition,
      earlierInGroup,
    };
    this.entries.offer(commit, this.hints.terms?.read(text));
    this.oldest = this.entries.keep(commit);
  }
}
