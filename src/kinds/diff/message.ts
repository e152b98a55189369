import type { Line } from '../../input/line.js';
import { COMMIT, COMMIT_FIELD, ONE_LINE } from '../git/syntax.js';
import { STAT_ROW } from '../listing/syntax.js';
import type { Quote, Quotes } from '../text/quotes.js';

const WORTH = { subject: 110, detail: 45 };
/** How `git format-patch` starts a commit. */
const MAIL = /^From [\da-f]{40,64} /;

/** Reads what `git show`, `git log -p` and `git format-patch` say of a commit above its diff. */
export class CommitMessage {
  /** The line that says what the current commit is for. */
  subject: Quote | undefined;
  private head: Quote | undefined;
  private isMail = false;
  private commits = 0;
  private details = 0;
  private blank: Line | undefined;

  constructor(private readonly quotes: Quotes) {}

  /** From 1 for the newest commit down towards 0. */
  get recency(): number {
    return 1 / Math.max(1, this.commits) ** 0.7;
  }

  /** Takes a line outside any file's diff, or returns false if it is not about a commit. */
  take(line: Line): boolean {
    const { text } = line;
    const { head, blank } = this;
    this.blank = text.trim() === '' ? line : undefined;
    if (this.blank || STAT_ROW.test(text)) return true;
    const quote: Quote = { line, score: 0, why: 'commit', needs: head, fillers: blank && [blank] };
    const isOneLine = !head && ONE_LINE.test(text);
    if (isOneLine || COMMIT.test(text) || MAIL.test(text)) {
      this.head = isOneLine ? undefined : Object.assign(quote, { needs: undefined });
      this.isMail = MAIL.test(text);
      this.subject = undefined;
      this.commits++;
      this.details = 0;
      if (!isOneLine) return true;
    } else if (!head || !(this.isMail || text.startsWith(' ') || COMMIT_FIELD.test(text))) return false;
    const isSubject = isOneLine || (!this.subject && text.startsWith(this.isMail ? 'Subject: ' : '    '));
    if (isSubject) this.subject = quote;
    quote.score = isSubject
      ? WORTH.subject * this.recency
      : (WORTH.detail * this.recency ** 2) / (1 + this.details++ / 10);
    this.quotes.offer(quote);
    return true;
  }

  /** The diff has begun. */
  end(): void {
    this.head = undefined;
  }
}
