import { clip, counted } from '../../digest/markers.js';
import type { Candidate } from '../../digest/pack.js';
import type { Line } from '../../input/line.js';
import { detach } from '../../input/text.js';
import type { View } from '../reader.js';
import { type Draft, MixedReader } from '../text/mixed.js';
import { focusWorth, type Quote, Quotes, widthIn } from '../text/quotes.js';
import { type Alike, Tally } from '../text/tally.js';
import { COMMIT, COMMIT_FIELD, GRAPH_ONLY, HASH, ONE_LINE, STAT_TOTAL } from './syntax.js';

/** So many of the newest commits are shown as they are. Older ones get a line each. */
const WHOLE_COMMITS = 4;
const MAX_DETAIL_LINES = 60;
const HASH_CHARS = 12;
const WORTH = { newest: 100, detail: 60, subject: 40, notable: 30, oldest: 35 };
const NOTABLE = /\b(?:revert|breaking|security|hotfix|cve-\d)|!: |\btag: /i;
/** Subjects that start in a way of their own stand out, if no more than this share of them do. */
const RARE_SHARE = 0.1;
/** With this much room for each commit, its line has the author and the date too. */
const ROOMY_CHARS = 130;
const WHOLE_CHARS = 2500;

interface Commit extends Quote {
  /** Set on a commit that is shown on one line although it has several. */
  folded?: { hash: string; first: number; last: number; fields: string[]; indent: number };
  /** The subjects that start with the same word. */
  opening?: Alike;
}

/** The commit that is being read. */
interface Open {
  head: Quote;
  folded: NonNullable<Commit['folded']>;
  subject: Commit | undefined;
  details: number;
  blanks: Line[];
}

/** Reduces `git log` to its newest commits, and the older ones that stand out. */
export class GitLogReader extends MixedReader {
  private readonly quotes = new Quotes<Commit>(this.hints);
  private readonly openings = new Tally();
  private hasOwnFormat = / --(?:format|pretty)\b/.test(this.hints.command ?? '');
  private commits = 0;
  private open: Open | undefined;
  private oldest: Commit | undefined;

  protected take(line: Line): boolean {
    const { text, number } = line;
    const head = COMMIT.exec(text);
    if (head) {
      const hash = detach(head[1]!.slice(0, HASH_CHARS) + (head[2] ?? ''));
      const folded = { hash, first: number, last: number, fields: [], indent: 0 };
      const quote = this.quotes.hold({ line, score: 0, why: 'commit', fillers: this.open?.blanks });
      if (this.commits === WHOLE_COMMITS && this.open?.blanks.at(-1)?.number === number - 1) folded.first--;
      this.open = { head: quote, folded, subject: undefined, details: 0, blanks: [] };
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
    this.offerSubject({ line, score: 0, why: '' }, text.slice(hash.index + hash[0].length));
    return true;
  }

  protected draft({ chars }: View): Draft {
    const quotes = this.quotes.toArray();
    const { oldest, commits } = this;
    if (oldest && !quotes.includes(oldest)) quotes.push(oldest);
    const isRare = ({ opening }: Commit): boolean => opening !== undefined && opening.count <= 1 + commits / 100;
    const raresStandOut = quotes.filter(isRare).length <= Math.min(commits, quotes.length) * RARE_SHARE;
    const width = widthIn(chars, 24);
    const candidates = this.quotes.candidates(quotes, width, (quote) => {
      const score = quote.score + (raresStandOut && isRare(quote) ? WORTH.notable : 0);
      const row = quote.folded && rowOf(quote.line, quote.folded, width, commits * ROOMY_CHARS < chars - WHOLE_CHARS);
      return { score: quote === oldest ? Math.max(score, WORTH.oldest) : score, ...row };
    });
    const remarks = commits > 0 ? [counted(commits, 'commit')] : [];
    if (quotes.some(({ folded }) => folded)) remarks.push('older ones as hash and subject');
    return { candidates, remarks };
  }

  /** Takes a line of a commit in full: a field, the message, or a row of `--stat` or `--name-only`. */
  private takePart(line: Line, open: Open): boolean {
    const { text } = line;
    const { head, folded, subject } = open;
    const isWhole = this.commits <= WHOLE_COMMITS;
    const isBlank = GRAPH_ONLY.test(text);
    const field = subject ? null : COMMIT_FIELD.exec(text);
    if (!isBlank && !field && !/^(?:[ |]|[A-Z\d-]{1,9}\t|[^\s:]{0,500}[./]\w[^\s:]{0,200}$|Notes:$)/.test(text))
      return false;
    if (folded.last === line.number - 1) folded.last++;
    if (isBlank) {
      if (isWhole && open.blanks.length < 2) open.blanks.push(line);
      return true;
    }
    const quote: Commit | undefined = isWhole
      ? { line, score: 0, why: 'newest commits', needs: subject ?? head, fillers: open.blanks.splice(0) }
      : undefined;
    if (!subject && !field) {
      folded.indent = text.search(/[^\s/\\|]/);
      open.subject = quote ?? { line, score: 0, why: '', folded };
      this.offerSubject(open.subject, text.slice(folded.indent), folded.hash);
    } else if (quote && STAT_TOTAL.test(text)) {
      this.quotes.offer({ ...quote, score: WORTH.detail / (1 + this.commits / 4) });
    } else if (quote && open.details++ < MAX_DETAIL_LINES) {
      quote.score = WORTH.detail / (1 + this.commits / 4 + open.details / 12) + focusWorth(this.hints, text);
      this.quotes.offer(quote);
    } else if (field) {
      if (folded.fields.length < 2 && field[1] !== 'Merge') folded.fields.push(detach(field[2]!.split(' <')[0]!));
    } else if (subject?.folded && open.details++ < MAX_DETAIL_LINES) {
      // A line that is asked for, or that warns, ends the part that the commit's own line stands for.
      const score = focusWorth(this.hints, text) + (text.includes('BREAKING') ? WORTH.detail : 0);
      if (score > 0) this.quotes.offer({ line, score, why: 'focus', needs: subject });
      if (score > 0) folded.last = Math.min(folded.last, line.number - 1);
    }
    return true;
  }

  private offerSubject(commit: Commit, subject: string, refs = ''): void {
    const age = this.commits - 1;
    const focus = focusWorth(this.hints, `${refs} ${subject}`);
    const notable = NOTABLE.test(`${refs} ${subject.slice(0, 300)}`) ? WORTH.notable / (1 + age / 500) : 0;
    commit.score = (age < WHOLE_COMMITS ? WORTH.newest : WORTH.subject / (1 + age / 60)) + notable + focus;
    commit.why = focus > 0 ? 'focus' : notable > 0 ? 'stands out' : 'newest commits';
    commit.opening = this.openings.add(/[a-z\x80-\uffff]{1,20}/i.exec(subject)?.[0] ?? '', commit.line.number);
    this.quotes.offer(commit);
    this.oldest = this.quotes.hold(commit);
  }
}

function rowOf(line: Line, folded: NonNullable<Commit['folded']>, width: number, isRoomy: boolean): Partial<Candidate> {
  const { hash, first, last, fields, indent } = folded;
  const suffix = isRoomy && fields.length > 0 ? `  [${fields.join(', ')}]` : undefined;
  return { line: first, lastLine: last, text: `${hash} ${clip(line, width + indent).slice(indent)}`, suffix };
}
