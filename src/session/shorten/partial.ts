import { scalarText } from '../json.js';
import { findHostCut, splitSavedFileNotice } from '../plan/notices.js';
import type { CallPlan } from '../plan/plan.js';

/** How hosts word the notice that there are more lines or matches than they gave. */
const MORE = /^\s{0,4}[[(](?:Showing|Results|Output capped|[^\n]{1,40} (?:more lines|limit)\b)/;

/** Whether a result is a page of a file, or output that the host cut. Totals over it are not those of the whole. */
export function isPartial(plan: CallPlan): boolean {
  const { text, read: reading, logOffset, envelope, frame, profile } = plan;
  const isFlagged =
    profile.truncatedKey !== undefined && scalarText(envelope?.fields.get(profile.truncatedKey)) === 'true';
  return (
    isFlagged ||
    (reading?.firstLine ?? 1) > 1 ||
    Boolean(logOffset) ||
    MORE.test(frame.after) ||
    findHostCut(text, profile) !== undefined ||
    splitSavedFileNotice(text, plan).text !== text
  );
}
