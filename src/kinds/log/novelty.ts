// Novelty: the first line of its kind counts in full, and the 500th not at all.
import type { Row } from './rows.js';
import { FAILED_TEST } from '../../signals/failure.js';

/** Up to this many lines alike are each worth a look. More are a pattern, which one line and a count describe. */
export const FEW = 3;
/** Up to this many wordings of a template are states, such as "started" and "stopped". More are names. */
const FEW_WORDINGS = 8;
/** The member of a family that is worth half of the first. */
const HALVING_MEMBER = 6;
/** A word is common when so many kinds of failure have it. */
const COMMON_WORD = 12;

function noveltyInGroup({ entry: { variant, repeat }, group, wording, isFailure }: Row, failed: boolean): number {
  const isFew = group.count <= FEW;
  const byWording = wording === 0 ? 1 : group.wordings <= FEW_WORDINGS ? 0.7 : 0.5 / wording;
  if (!isFailure) return variant + repeat === 0 ? byWording : isFew ? 0.55 : 0;
  // The first of many failures alike is likely their common cause.
  if (wording + variant + repeat === 0) return 1 + Math.min(0.25, group.count / 100);
  if (repeat > 0) return (isFew ? 0.45 : variant > 0 ? 0 : 0.1 / repeat) * byWording;
  if (isFew) return byWording / (1 + 0.15 * variant);
  // When a run failed, each failed test or file is work to do. When it went on, the kinds of event matter more.
  return failed ? 1 / ((1 + 0.3 * wording) * (1 + 0.9 * variant)) : byWording ** 2 / (1 + 3 * variant ** 2);
}

/** Failures that differ too much to be alike, yet are one flood: a list of failed tests, or a message full of names. */
function familiesOf(failures: Row[]): Map<Row, string> {
  const kinds = failures.filter((row) => row.severity !== FAILED_TEST && row.group.rows[0] === row);
  const wordLists = kinds.map(({ body }) => body.split(' ', 24));
  const counts = new Map<string, number>();
  for (const word of wordLists.flat()) counts.set(word, (counts.get(word) ?? 0) + 1);
  const families = new Map<Row, string>();
  wordLists.forEach((words, at) => {
    const common = words.filter((word) => word !== '' && counts.get(word)! >= COMMON_WORD);
    if (common.length >= Math.max(2, 0.4 * words.length)) families.set(kinds[at]!, common.join(' '));
  });
  for (const row of failures) if (row.severity === FAILED_TEST) families.set(row, row.body.trimStart()[0]!);
  return families;
}

/** For each row, from about 1 down to 0. `failed` says whether the run as a whole failed. */
export function noveltiesOf(rows: Row[], failed: boolean): number[] {
  const families = familiesOf(rows.filter(({ isFailure, entry }) => isFailure && entry.repeat === 0));
  const sizes = new Map<string, number>();
  return rows.map((row) => {
    const family = families.get(row);
    if (family === undefined) return noveltyInGroup(row, failed);
    const before = sizes.get(family) ?? 0;
    sizes.set(family, before + 1);
    return noveltyInGroup(row, failed) / (1 + before / HALVING_MEMBER);
  });
}
