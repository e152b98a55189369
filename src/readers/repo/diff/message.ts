import type { Line } from '../../../input/line.js';
import type { Terms } from '../../../signals/terms.js';
import { COMMIT, COMMIT_FIELD, ONE_LINE } from '../git/syntax.js';
import { STAT_ROW } from '../listing/syntax.js';
import type { LineGroup, LineGroupPool } from '../line-groups.js';

/** How `git format-patch` starts a commit. */
const MAIL = /^From [\da-f]{40,64} /;

/** Reads a commit's header and message above its diff, as `git show`, `git log -p` and `git format-patch` print them. */
export class CommitMessage {
  /** The line that says what the current commit is for. */
  subject: LineGroup | undefined;
  private commitLine: LineGroup | undefined;
  private isMail = false;
  private detailCount = 0;
  private blank: Line | undefined;

  constructor(
    private readonly pool: LineGroupPool,
    private readonly terms: Terms | undefined,
  ) {}

  /** Takes a line outside any file's diff, or returns false if it is not about a commit. */
  take(line: Line): boolean {
    const { text } = line;
    const { commitLine, blank } = this;
    this.blank = text.trim() === '' ? line : undefined;
    if (this.blank || STAT_ROW.test(text)) return true;
    const group: LineGroup = { lines: [line], features: {}, owner: commitLine, fillers: blank && [blank] };
    const isOneLine = !commitLine && ONE_LINE.test(text);
    if (isOneLine || COMMIT.test(text) || MAIL.test(text)) {
      this.commitLine = isOneLine ? undefined : Object.assign(group, { owner: undefined });
      this.isMail = MAIL.test(text);
      this.subject = undefined;
      this.detailCount = 0;
      if (!isOneLine) return true;
    } else if (!commitLine || !(this.isMail || text.startsWith(' ') || COMMIT_FIELD.test(text))) return false;
    const isSubject = isOneLine || (!this.subject && text.startsWith(this.isMail ? 'Subject: ' : '    '));
    if (isSubject) this.subject = group;
    group.features = isSubject ? { header: 1 } : { entry: 1, earlierInGroup: this.detailCount++ };
    this.pool.offer(group, this.terms?.read(text));
    return true;
  }

  /** Ends the message, since the commit's diff has begun. */
  end(): void {
    this.commitLine = undefined;
  }
}
