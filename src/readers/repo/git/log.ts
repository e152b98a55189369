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

/**
 * This many of the newest commits are shown as they are. An older commit is folded into one line with its hash and
 * subject.
 */
const UNFOLDED_COMMITS = 4;
const HASH_CHARS = 12;
const LINES_PER_BUDGET = 24;
const MAX_BLANK_LINES = 2;
/** A folded commit keeps its author and its date. */
const MAX_FIELDS = 2;
/** Only this much of a subject is searched. */
const MAX_SUBJECT_CHARS = 300;
const NOTABLE = /\b(?:revert|breaking|security|hotfix|cve-\d)|!: |\btag: /i;

/** A commit of several lines. */
interface CommitSpan {
  hash: string;
  first: number;
  last: number;
  /** The author and the date. */
  fields: string[];
  indent: number;
}

interface CommitSubject extends LineGroup {
  /** Set if the commit is folded, so that the subject replaces its first lines. */
  span?: CommitSpan;
  /** A hash of the subject's first word, such as "Fix". A rare first word makes a commit stand out. */
  firstWordHash?: number;
}

/** The commit that is being read. */
interface OpenCommit {
  head: LineGroup;
  span: CommitSpan;
  subject: CommitSubject | undefined;
  detailCount: number;
  blanks: Line[];
}

/** Turns a subject's piece into one line for the whole commit. The author and the date are added if there is room. */
function foldCommit(piece: LinePiece, { hash, first, fields, indent }: CommitSpan): void {
  const quote = piece.quotes[0]!;
  Object.assign(quote, { line: first, lastLine: quote.line, text: `${hash} ${quote.text.slice(indent)}` });
  // A further cut must keep the hash, which the subject's own line lacks.
  quote.source = undefined;
  const withAuthor = [{ ...quote, suffix: `  [${fields.join(', ')}]` }];
  if (fields.length > 0)
    piece.parts = () => [{ place: first, features: { plain: 1 }, quotes: withAuthor, owner: piece }];
}

/** Whether a command gives each commit one line. Other programs start lines with hashes too, and so may a message. */
function printsCommitLines({ pipelines, program, isChained }: ParsedCommand): boolean {
  const changesLineCount = (arg: string): boolean => /^(?:-[gm]|--walk-reflogs)$|%[ +-]?[nbBN]/.test(arg);
  return program === 'git log' && !isChained && !pipelines[0]![0]!.args.some(changesLineCount);
}

/** Reads `git log`. The newest commits rank first, then notable ones, and then the rest in order. */
export class GitLogReader extends AnswerReader {
  private readonly pool = new LineGroupPool<CommitSubject>(this.hints);
  private readonly firstWords = new Rarity();
  private hasOwnFormat = / --(?:format|pretty)\b/.test(this.hints.command.text);
  private commits = 0;
  private readonly hasCommitLines = printsCommitLines(this.hints.command);
  /** False once `commits` may have counted lines that are not distinct commits. */
  private isCountExact = true;
  private notableCount = 0;
  private open: OpenCommit | undefined;
  private oldest: CommitSubject | undefined;

  protected take(line: Line): boolean {
    const { text, number } = line;
    const commit = COMMIT.exec(text);
    if (REPEATED_COMMIT.test(text)) this.isCountExact = false;
    if (commit) {
      const hash = detach(commit[1]!.slice(0, HASH_CHARS) + (commit[2] ?? ''));
      const head = { lines: [line], features: {}, fillers: this.open?.blanks };
      const span = { hash, first: number, last: number, fields: [], indent: 0 };
      this.open = { head, span, subject: undefined, detailCount: 0, blanks: [] };
      this.commits++;
      return true;
    }
    if (this.open && this.takeCommitLine(line, this.open)) return true;
    this.open = undefined;
    const hash = ONE_LINE.exec(text) ?? (this.hasOwnFormat ? HASH.exec(text) : null);
    if (!hash) {
      // Another program has begun, whose lines may have hashes too.
      this.hasOwnFormat &&= text === '';
      return GRAPH_ONLY.test(text);
    }
    this.commits++;
    this.isCountExact &&= this.hasCommitLines;
    this.offerSubject({ lines: [line], features: {} }, text.slice(hash.index + hash[0].length));
    return true;
  }

  protected answer({ chars }: RenderRequest): AnswerDraft {
    const { pool, oldest, commits } = this;
    /**
     * Maps the first line of each folded commit's body to its last. These gaps get no marker, since the header explains
     * them.
     */
    const bodies = new Map<number, number>();
    const all = [...pool.toArray(), ...(oldest ? [oldest] : [])];
    const { pieces, filler } = pool.toPieces(all, lineWidthFor(chars, LINES_PER_BUDGET), (subject, piece) => {
      const { span, firstWordHash, lines } = subject;
      if (span) foldCommit(piece, span);
      if (span) bodies.set(lines[0]!.number + 1, span.last);
      if (firstWordHash === undefined || !piece.features.entry) return;
      piece.features = { ...piece.features, rareValue: this.firstWords.rarityOf(firstWordHash) };
      if (subject === oldest) piece.features.listPosition = 0;
    });
    return {
      pieces,
      totals: commits > 0 && this.isCountExact ? counted(commits, 'commit') : undefined,
      remarks: bodies.size > 0 ? ['older commits shown as hash and subject'] : [],
      filler,
      gap: (first, last) => (bodies.get(first) === last ? '' : gapMarker(first, last)),
    };
  }

  /** Takes a line of a commit in full: a field, the message, or a row of `--stat` or `--name-only`. */
  private takeCommitLine(line: Line, open: OpenCommit): boolean {
    const { text } = line;
    const { head, span, subject } = open;
    const isUnfolded = this.commits <= UNFOLDED_COMMITS;
    const isBlank = GRAPH_ONLY.test(text);
    const field = subject ? null : COMMIT_FIELD.exec(text);
    if (!isBlank && !field && !COMMIT_PART.test(text)) return false;
    if (span.last === line.number - 1) span.last++;
    if (isBlank) {
      if (open.blanks.length < MAX_BLANK_LINES) open.blanks.push(line);
      return true;
    }
    const entry: LineGroup = { lines: [line], features: {}, owner: subject ?? head, fillers: open.blanks.splice(0) };
    if (!subject && !field) {
      span.indent = text.search(/[^\s/\\|]/);
      open.subject = isUnfolded ? entry : { lines: [line], features: {}, span, fillers: head.fillers };
      this.offerSubject(open.subject, text.slice(span.indent), span.hash);
    } else if (field && !isUnfolded) {
      if (span.fields.length < MAX_FIELDS && field[1] !== 'Merge') span.fields.push(detach(field[2]!.split(' <')[0]!));
    } else {
      const isNotable = isUnfolded || text.includes('BREAKING');
      const earlierInGroup = STAT_TOTAL.test(text) ? 0 : open.detailCount++;
      entry.features = isNotable ? { notableEntry: 1, earlierInGroup } : { plain: 1, listPosition: this.commits };
      this.pool.offer(entry, this.hints.terms?.read(text));
    }
    return true;
  }

  private offerSubject(commit: CommitSubject, subject: string, refs = ''): void {
    const age = this.commits - 1;
    const text = `${refs} ${subject.slice(0, MAX_SUBJECT_CHARS)}`;
    commit.firstWordHash = smallHash(/[a-z\x80-\uffff]{1,20}/i.exec(subject)?.[0] ?? '');
    const rareValue = this.firstWords.add(commit.firstWordHash);
    const notableEntry = Number(age < UNFOLDED_COMMITS || NOTABLE.test(text));
    // A notable commit loses score with age more slowly than the rest.
    const listPosition = notableEntry ? Math.sqrt(age) : age;
    const earlierInGroup = notableEntry && age >= UNFOLDED_COMMITS ? this.notableCount++ : 0;
    commit.features = {
      entry: 1,
      notableEntry,
      rareValue,
      listPosition,
      earlierInGroup,
    };
    this.pool.offer(commit, this.hints.terms?.read(text));
    this.oldest = this.pool.keep(commit);
  }
}
