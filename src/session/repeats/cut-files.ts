// Remembers the files of which the model has only a part, to recognise a call that asks for the rest.
import { posix } from 'node:path';
import { Recent } from '../../bounded/recent.js';
import { detach } from '../../input/text.js';
import type { Decision, LineNumberRange } from '../call.js';
import { countLines } from '../lines.js';
import type { CallPlan } from '../plan/plan.js';

interface CutFile {
  id: string | undefined;
  /** The tool and command that gave an outline. It is unset if the file was only cut at the end of a page. */
  outlinedBy: string | undefined;
  /** The lines that no read has shown since. */
  hidden: LineNumberRange[];
}

const MAX_FILES = 50;
const MAX_HOST_COPIES = 50;
const ALL_LINES: LineNumberRange = [1, Infinity];
/** The name of a copy in `keep`. It is recognised by its form, so also after a resume. */
const OWN_COPY = /\bweir-[\da-f]{32}\.txt/;

const normalize = (path: string): string => posix.normalize(path.replaceAll('\\', '/'));

/** The host's folder is not known here, so a relative path matches any path that ends with it. */
const isSameFile = (a: string, b: string): boolean => `/${a}`.endsWith(`/${b}`) || `/${b}`.endsWith(`/${a}`);

const wayOfAsking = ({ tool, args }: CallPlan): string => `${tool} ${args.command ?? ''}`;

/** The file, if a call does nothing but read one. */
const fileOf = ({ read }: CallPlan): string | undefined =>
  read?.paths.length === 1 ? normalize(read.paths[0]!) : undefined;

function subtract(ranges: LineNumberRange[], [from, to]: LineNumberRange): LineNumberRange[] {
  return ranges
    .flatMap(([first, last]): LineNumberRange[] => [
      [first, Math.min(last, from - 1)],
      [Math.max(first, to + 1), last],
    ])
    .filter(([first, last]) => first <= last);
}

export class CutFiles {
  /** By path. */
  private readonly files = new Recent<string, CutFile>(MAX_FILES);
  private readonly hostCopies = new Recent<string, true>(MAX_HOST_COPIES);

  /** Whether a call reads all of a saved copy. A digest of that would only name the copy again. */
  readsCopy(plan: CallPlan): boolean {
    const path = fileOf(plan);
    return path !== undefined && !plan.isVerbatim && (OWN_COPY.test(path) || this.hostCopies.has(path));
  }

  /** Whether a call reads a file that was outlined for another tool or command, such as `cat` after a read. */
  asksAnotherWay(plan: CallPlan): boolean {
    const outlinedBy = this.find(plan)?.outlinedBy;
    return !plan.isVerbatim && outlinedBy !== undefined && outlinedBy !== wayOfAsking(plan);
  }

  /** Records what a call was given. Returns whether it fetched text that Weir had cut. */
  note(plan: CallPlan, decision: Decision): boolean {
    const { args, read, call, isVerbatim } = plan;
    for (const path of decision.copyPaths ?? []) this.hostCopies.set(detach(normalize(path)), true);
    if (OWN_COPY.test(args.command ?? args.path ?? '')) return true;
    const path = fileOf(plan);
    if (path === undefined || plan.failed || decision.mode === 'duplicate') return false;
    const hidden = decision.omitted?.ranges ?? (decision.files ? [ALL_LINES] : []);
    const earlier = this.find(plan);
    if (earlier && isVerbatim) {
      const first = read!.firstLine;
      const asked: LineNumberRange = first ? [first, first + countLines(plan.text) - 1] : ALL_LINES;
      const isFetch = earlier.hidden.some(([from, to]) => from <= asked[1] && to >= asked[0]);
      if (first) earlier.hidden = [...subtract(earlier.hidden, asked), ...hidden];
      return isFetch;
    }
    const outlinedBy = isVerbatim ? undefined : detach(wayOfAsking(plan));
    if (hidden.length > 0) this.files.set(detach(path), { id: call.id, outlinedBy, hidden });
    else if (read!.askedLines === undefined) this.files.deleteWhere((file) => file === earlier);
    return false;
  }

  forget(isGone: (id: string | undefined) => boolean): void {
    this.files.deleteWhere(({ id }) => isGone(id));
  }

  private find(plan: CallPlan): CutFile | undefined {
    const path = fileOf(plan);
    return path === undefined ? undefined : [...this.files].findLast(([known]) => isSameFile(known, path))?.[1];
  }
}
