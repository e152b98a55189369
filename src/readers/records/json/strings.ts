import type { ClippedString } from '../../../digest/json-parts.js';
import { clip } from '../../../digest/markers.js';
import { sizeOf, escapedLength } from '../../../digest/measure.js';
import { cleanLine } from '../../../input/terminal.js';
import { KeyRole } from '../../../signals/keys.js';
import type { Reader, RenderRequest } from '../../reader.js';
import type { NestedReaders } from './long-text.js';
import { type Branch, isUrl, type Leaf, type TreeValue, quoteMarkerLines, type ValuePath } from './nodes.js';

/** With fewer characters than this, a string's two ends say more than a digest's few lines and markers would. */
const MIN_DIGESTED_CHARS = 300;

const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);

/** The exit code in a sibling key of a string, as a hint for the string's reader. */
function exitCodeBeside({ parent }: ValuePath): number | undefined {
  const isCode = (node: TreeValue): node is Leaf =>
    node.field.role === KeyRole.Exit && !node.members && /^-?\d{1,10}$/.test(node.text);
  const code = parent?.node.members?.find(isCode);
  return code && Number(code.text);
}

/** Returns a function that renders a string at any width: whole, clipped, or as a digest of its content. */
export function stringClipper(
  path: ValuePath,
  readers: NestedReaders,
  request: RenderRequest,
): (width: number) => ClippedString {
  const leaf = path.node as Leaf;
  const { overflow } = leaf;
  let reader: Reader | undefined = overflow?.reader;
  const readWhole = (): Reader | undefined => {
    const created = readers.readerFor(leaf.field, path.parent?.node as Branch | undefined);
    created?.write(Buffer.from(leaf.text), false);
    created?.end();
    return created;
  };
  return (width) => {
    if (leaf.text.length <= width && isUrl(leaf)) return { json: leaf.json };
    const text = !overflow && leaf.text.includes('\x1b') ? leaf.text.split('\n').map(cleanLine).join('\n') : leaf.text;
    const isDigested = width >= MIN_DIGESTED_CHARS && (overflow ? reader : escapedLength(text) > width);
    if (isDigested && /\n.|^\s{0,8}[[{]/s.test(text)) {
      const body = (reader ??= readWhole())?.render({
        chars: width,
        measure: (inner) => sizeOf(request, escaped(inner)),
        exitCode: exitCodeBeside(path) ?? (path.parent?.parent ? undefined : request.exitCode),
      });
      // In the header, a syntax error in a nested string would seem to be about the whole input.
      const remarks = body?.remarks.map((remark) =>
        remark.replace(/^JSON /, "a string's content ").replace(/^top-level /, "a string's "),
      );
      if (body?.text.trim()) return { json: JSON.stringify(body.text.replace(/\n$/, '')), remarks };
    }
    const wanted = (text.length > width && leaf.hits && readers.hints.terms?.around(text)) || readers.wanted;
    // Quoting marker lines would shift the offsets of earlier cuts, so such a string is quoted after clipping.
    const clipped = overflow
      ? clip({ text, cuts: overflow.cuts }, width, wanted)
      : clip({ text: quoteMarkerLines(text) }, width, wanted);
    return { json: JSON.stringify(overflow && quoteMarkerLines(text) !== text ? quoteMarkerLines(clipped) : clipped) };
  };
}
