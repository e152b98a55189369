import type { Report, ShownLine } from '../../digest/digest.js';
import type { EngineOptions } from '../../engine/options.js';
import { GUTTER } from '../../readers/document/numbering.js';
import type { LineRange, SessionDigest } from '../call.js';
import { countLines, lineSpans } from '../lines.js';
import { payloadHints, detectKind } from '../plan/hints.js';
import { findHostCut } from '../plan/notices.js';
import type { CallPlan } from '../plan/plan.js';

/** `shift` is added to the line numbers in the digest's markers. */
type Digester = (text: string, options: EngineOptions, shift: number) => Promise<Report>;

/** A read's lines without their numbers, if the first line has the number that it should. */
function withoutGutter(text: string, firstLine: number, gutter: RegExp): string {
  return Number(gutter.exec(text)?.[1]) === firstLine ? text.replace(new RegExp(gutter, 'gm'), '') : text;
}

/** A stretch of a file, with markers that name lines which can be asked for. */
export async function outline(plan: CallPlan, firstLine: number, digest: Digester): Promise<Report> {
  const bare = withoutGutter(plan.text, firstLine, plan.gutter ?? GUTTER);
  let kind = detectKind(plan, bare);
  // A digest of JSON names no lines, so a document that is spread over lines is outlined by its indentation.
  if (kind === 'json' && (plan.role === 'read' || bare !== plan.text) && countLines(bare) > 1) kind = 'source';
  const options = { ...payloadHints(plan), kind };
  // These readers number their lines themselves, and know the usual gutter.
  const isNumbered = ['source', 'prose', 'tree'].includes(kind);
  const text = isNumbered && !plan.gutter ? plan.text : bare;
  const report = await (isNumbered
    ? digest(text, options, 0)
    : digest(text, { ...options, firstLine: 1 }, firstLine - 1));
  if (report.mode !== 'unchanged') return report;
  return { ...report, shown: text.split('\n').map((line, index) => ({ line: index + 1, text: line, why: 'fits' })) };
}

/** The lines of the payload that `digest` lacks or shows only in part, by the file's own numbers. */
export function hiddenRanges(plan: CallPlan, firstLine: number, shown: ShownLine[], digest: string): LineRange[] {
  const { text, gutter = GUTTER } = plan;
  const rows = new Map(shown.map((row) => [row.line, row.text]));
  const cutLine = findHostCut(text, plan.profile)?.line;
  /** Each with the offsets of the line before it and of its own end. */
  const gaps: { range: LineRange; from: number; to: number }[] = [];
  let [line, previous] = [0, 0];
  for (const { start, end } of lineSpans(text)) {
    if (++line === cutLine) break;
    const words = (): string => text.slice(start, end).replace(gutter, '').trim();
    const own = firstLine + line - 1;
    const gap = gaps.at(-1);
    const from = previous;
    previous = start;
    if (rows.get(line)?.includes(words())) continue;
    if (gap?.range[1] === own - 1) [gap.range[1], gap.to] = [own, end];
    // A read tool numbers the nothing after a file's last line end.
    else if (end < text.length - 1 || words() !== '') gaps.push({ range: [own, own], from, to: end });
  }
  // A few short lines are shown where their marker would be longer.
  const isBridged = ({ range: [first, last], from, to }: (typeof gaps)[number]): boolean => {
    const next = text.indexOf('\n', to + 1);
    return last - first < 3 && digest.includes(`\n${text.slice(from, next < 0 ? undefined : next).trimEnd()}\n`);
  };
  return gaps.filter((gap) => !isBridged(gap)).map(({ range }) => range);
}

/** What a host needs to know of a shortened result so as not to let it replace a file. */
export function describeOmissions(plan: CallPlan, ranges: LineRange[]): Pick<SessionDigest, 'omitted' | 'files'> {
  const { read: reading, files, call } = plan;
  const [path] = files;
  if (path === undefined) return {};
  if (reading?.firstLine === undefined || call.streamed) return { files };
  // After the host's own cut, lines have no known place.
  return {
    ...(ranges.length > 0 && { omitted: { path, ranges } }),
    ...(findHostCut(plan.text, plan.profile) && { files }),
  };
}
