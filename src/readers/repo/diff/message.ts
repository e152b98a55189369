import type { Line } from '../../../input/line.js';
import type { Terms } from '../../../signals/terms.js';
import { COMMIT, COMMIT_FIELD, ONE_LINE } from '../git/syntax.js';
import { STAT_ROW } from '../listing/syntax.js';
import type { LineGroup, LineGroupPool } from '../line-groups.js';

/** How `git format-patch` starts a commit. */
const MAIL = /^From [\da-f]{40,64} /;

/** Reads what `git show`, `git log -p` and `git format-patch` say of a commit above its diff. */
export class CommitMessage {
  /** The line that says what the current commit is for. */
  subject: LineGroup | undefined;
  private head: LineGroup | undefined;
  private isMail = false;
  private details = 0;
  private blank: Line | undefined;

  constructor(
    private readonly entries: LineGroupPool,
    private readonly terms: Terms | undefined,
  ) {}

  /** Takes a line outside any file's diff, or returns false if it is not about a commit. */
  take(line: Line): boolean {
    const { text } = line;
    const { head, blank } = this;
    this.blank = text.trim() === '' ? line : undefined;
    if (this.blank || STAT_ROW.test(text)) return true;
    const entry: LineGroup = { lines: [line], features: {}, owner: head, fillers: blank && [blank] };
    const isOneLine = !head && ONE_LINE.test(text);
    if (isOneLine || COMMIT.test(text) || MAIL.test(text)) {
      this.head = isOneLine ? undefined : Object.assign(entry, { owner: undefined });
      this.isMail = MAIL.test(text);
      this.subject = undefined;
      this.details = 0;
      if (!isOneLine) return true;
    } else if (!head || !(this.isMail || text.startsWith(' ') || COMMIT_FIELD.test(text))) return false;
    const isSubject = isOneLine || (!this.subject && text.startsWith(this.isMail ? 'Subject: ' : '    '));
    if (isSubject) this.subject = entry;
    entry.features = isSubject ? { header: 1 } : { entry: 1, earlierInGroup: this.details++ };
    this.entries.offer(entry, this.terms?.read(text));
    return true;
  }

  /** The diff has begun. */
  end(): void {
    this.head = undefined;
  }
}
