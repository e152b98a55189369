// Finds headings whose body is not indented, such as a linker's "in function f:" or a compiler's "# package".
import { type BlockLine, type Blocks, firstWordOf } from './blocks.js';
import { groupBy } from './group-by.js';

/** Lines of one form are headings only if this many of them differ. */
const MIN_HEADINGS = 3;
/** A line further below than this may well have nothing to do with the heading. */
const MAX_BODY_LINES = 40;
const NAME_AFTER_MARK = /^#{1,3} \S{1,200}(?: \[\S{1,200}\])?$/;
const DIFF_SIGN = /^[+-](?![+-])/;
/** In the Test Anything Protocol, the comment before a result names its test. */
const TAP_RESULT = /^(?:not )?ok \d/;

function formOf(line: BlockLine, below: BlockLine | undefined): string | undefined {
  if (NAME_AFTER_MARK.test(line.body)) return '#';
  if (line.body.startsWith('# ') && TAP_RESULT.test(below?.body ?? '')) return '#';
  // After a diff's sign, a colon is that of quoted code.
  return line.body.endsWith(':') && line.body.includes(' ') && !DIFF_SIGN.test(line.body)
    ? firstWordOf(line)
    : undefined;
}

/** The flat heading of each line that has one, by the line's number. A body ends at a break or a missing line. */
export function flatHeadings<L extends BlockLine>({ byNumber }: Blocks<L>): Map<number, L> {
  const formAt = (line: L): string | undefined => formOf(line, byNumber.get(line.number + 1)?.head);
  const candidates = [...byNumber.values()]
    .filter(({ head, depth, parent, children }) => depth === 0 && !parent && !children.length && formAt(head))
    .map(({ head }) => head);
  const headings = new Set(
    [...groupBy(candidates, (line) => formAt(line)!).values()]
      .filter((lines) => new Set(lines.map(({ body }) => body)).size >= MIN_HEADINGS)
      .flat(),
  );
  const bodies = [...headings].map((heading) => {
    for (let length = 0; ; length++) {
      const line = byNumber.get(heading.number + length + 1)?.head;
      const isClosed = line !== undefined && headings.has(line);
      const isOutside = !line || line.isTopLevel || line.isTitle || line.source !== heading.source;
      if (isClosed || isOutside || length === MAX_BODY_LINES) return { heading, length, isClosed };
    }
  });
  const lengths = bodies.flatMap(({ length, isClosed }) => (isClosed ? length : [])).sort((a, b) => a - b);
  // The last body runs on into the program's closing lines, so it is taken to be no longer than usual.
  const usualLength = lengths[lengths.length >> 1] ?? MAX_BODY_LINES;
  const owners = new Map<number, L>();
  for (const { heading, length, isClosed } of bodies) {
    const ownLength = isClosed ? length : Math.min(length, usualLength);
    for (let offset = 1; offset <= ownLength; offset++) owners.set(heading.number + offset, heading);
  }
  return owners;
}
