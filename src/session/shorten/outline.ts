// For the read of a file: prepares the text for an outline, and works out which lines the outline hides.
import type { Kind, ShownLine } from '../../digest/digest.js';
import type { Measure } from '../../digest/measure.js';
import type { ReportOptions } from '../../engine/engine.js';
import type { EngineOptions } from '../../engine/options.js';
import { GUTTER } from '../../readers/document/numbering.js';
import type { LineNumberRange, SessionDigest } from '../call.js';
import { countLines, lineSpans } from '../lines.js';
import type { Setup } from '../options.js';
import { detectKind, isPartial, payloadHints } from '../plan/hints.js';
import { findHostCut } from '../plan/notices.js';
import type { CallPlan } from '../plan/plan.js';
import { mapDiff } from './diff-map.js';
import { mapFile } from './file-map.js';
import { sourcePageOf } from './source-page.js';

/** These readers give the file's own line numbers, and understand the usual gutter of numbers before each line. */
const SELF_NUMBERING_KINDS: Kind[] = ['source', 'prose', 'tree'];
/** A writer may show a gap of up to this many short lines, where its marker would be longer. */
const MAX_FILLED_GAP_LINES = 3;

/** Removes the number before each line, if the first line has the expected number. */
function withoutGutter(text: string, firstLine: number, gutter: RegExp): string {
  return Number(gutter.exec(text)?.[1]) === firstLine ? text.replace(new RegExp(gutter, 'gm'), '') : text;
}

/** What the engine should read. `shift` must be added to the numbers in its markers to give the file's own. */
export function outlineInput(plan: CallPlan, firstLine: number): { text: string; hints: EngineOptions; shift: number } {
  const unnumbered = withoutGutter(plan.text, firstLine, plan.gutter ?? GUTTER);
  let kind = detectKind(plan, unnumbered);
  // A digest of JSON names no lines, so a document that is spread over lines is outlined by its indentation.
  if (kind === 'json' && (plan.role === 'read' || unnumbered !== plan.text) && countLines(unnumbered) > 1)
    kind = 'source';
  const hints = { ...payloadHints(plan), kind };
  if (SELF_NUMBERING_KINDS.includes(kind)) return { text: plan.gutter ? unnumbered : plan.text, hints, shift: 0 };
  return { text: unnumbered, hints: { ...hints, firstLine: 1 }, shift: firstLine - 1 };
}

/**
 * Renders a source file or a diff as a map and whole parts, where that can be done. The user's patterns choose single
 * lines, so with those the reader's own digest stays.
 */
export function mapHook(
  plan: CallPlan,
  setup: Setup,
  text: string,
  measure: Measure,
  kind = detectKind(plan),
): ReportOptions['render'] {
  const hasPatterns = Boolean(setup.keepPatterns?.length || setup.dropPatterns?.length);
  if (text !== plan.text || hasPatterns || plan.failed || plan.call.streamed) return undefined;
  const firstLine = plan.read?.firstLine;
  const page = kind === 'source' && firstLine !== undefined ? sourcePageOf(plan, firstLine) : undefined;
  const isWholeDiff =
    kind === 'diff' && plan.role === 'shell' && !isPartial(plan) && !plan.args.command?.includes('word-diff');
  if (!page && !isWholeDiff) return undefined;
  return (request, render) => {
    const map = page
      ? mapFile(page, plan.call.intent ?? '', request.chars, measure)
      : mapDiff(text, request.chars, measure, (chars) => render({ ...request, chars }));
    return map ?? render(request);
  };
}

interface HiddenGap {
  range: LineNumberRange;
  /** The offset in the payload of the line before the gap, and of the gap's end. */
  from: number;
  to: number;
}

/** The lines of the payload that `digest` lacks or shows only in part, by the file's own numbers. */
export function hiddenRanges(plan: CallPlan, firstLine: number, shown: ShownLine[], digest: string): LineNumberRange[] {
  const { text, gutter = GUTTER } = plan;
  const shownText = new Map(shown.map((row) => [row.line, row.text]));
  const hostCutLine = findHostCut(text, plan.profile)?.line;
  const gaps: HiddenGap[] = [];
  let [line, previousStart] = [0, 0];
  for (const { start, end } of lineSpans(text)) {
    line++;
    if (line === hostCutLine) break;
    const content = (): string => text.slice(start, end).replace(gutter, '').trim();
    const fileLine = firstLine + line - 1;
    const gap = gaps.at(-1);
    const from = previousStart;
    previousStart = start;
    if (shownText.get(line)?.includes(content())) continue;
    if (gap?.range[1] === fileLine - 1) [gap.range[1], gap.to] = [fileLine, end];
    // A read tool also numbers the empty line after a file's last line end, which hides nothing.
    else if (end < text.length - 1 || content() !== '') gaps.push({ range: [fileLine, fileLine], from, to: end });
  }
  // The lines of a filled gap are not in `shown`, so look for them in the digest, between their two neighbours.
  const isFilled = ({ range: [first, last], from, to }: HiddenGap): boolean => {
    if (last - first >= MAX_FILLED_GAP_LINES) return false;
    const nextLineEnd = text.indexOf('\n', to + 1);
    return digest.includes(`\n${text.slice(from, nextLineEnd < 0 ? undefined : nextLineEnd).trimEnd()}\n`);
  };
  return gaps.filter((gap) => !isFilled(gap)).map(({ range }) => range);
}

/** What a host needs to know about a shortened result, so that it does not let the result replace a file. */
export function describeOmissions(plan: CallPlan, ranges: LineNumberRange[]): Pick<SessionDigest, 'omitted' | 'files'> {
  const { read, files, call } = plan;
  const [path] = files;
  if (path === undefined) return {};
  if (read?.firstLine === undefined || call.streamed) return { files };
  // After the host's own cut, line numbers are unknown, so the file is also named as a whole.
  return {
    ...(ranges.length > 0 && { omitted: { path, ranges } }),
    ...(findHostCut(plan.text, plan.profile) && { files }),
  };
}
