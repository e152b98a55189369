import { clip, quoteImitation } from '../../digest/markers.js';
import { cleanLine } from '../../input/terminal.js';
import { costIn, escapedLength } from '../../digest/measure.js';
import type { Reader, View } from '../reader.js';
import type { Nester } from './long-text.js';
import { type Branch, isString, type Leaf, type Node, Type } from './nodes.js';
import { Role } from './roles.js';
import type { Trail } from './steps.js';
import { cellOf, type Column } from './table.js';

/** In less room, a string's ends say more than a few lines between their markers would. */
const LEAST_REDUCED_WIDTH = 300;

interface Shown {
  json: string;
  remarks: string[];
}

const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);

export function scalar(leaf: Leaf): string {
  if (isString(leaf)) return JSON.stringify(quoteImitation(leaf.text));
  return leaf.type === Type.Marker ? JSON.stringify(leaf.text) : leaf.text;
}

/** The exit code that stands beside a string, for the reader of its text. */
function exitCodeBeside({ up }: Trail): number | undefined {
  const isCode = (node: Node): node is Leaf =>
    node.field.role === Role.Exit && !node.members && /^-?\d{1,10}$/.test(node.text);
  const code = up?.node.members?.find(isCode);
  return code && Number(code.text);
}

/** Shows strings in the room that each is given: whole, cut, or reduced as what they hold. It lasts for one digest. */
export class Strings {
  private readonly shown = new Map<Leaf, Map<number, Shown>>();
  private readonly rows = new Map<Branch, { columns: Column[]; json: string }>();
  private readonly readers = new Map<Leaf, Reader>();

  constructor(
    private readonly nester: Nester,
    private readonly view: View,
  ) {}

  show(trail: Trail, width: number): Shown {
    const leaf = trail.node as Leaf;
    const widths = this.shown.get(leaf) ?? new Map<number, Shown>();
    const shown = widths.get(width) ?? this.make(trail, leaf, width);
    this.shown.set(leaf, widths.set(width, shown));
    return shown;
  }

  /** A digest is written many times while it is fitted, and most of it is rows. */
  row(record: Branch, columns: Column[]): string {
    const known = this.rows.get(record);
    if (known?.columns === columns) return known.json;
    const json = `[${columns.map((column) => scalar(cellOf(record, column)!)).join(',')}]`;
    this.rows.set(record, { columns, json });
    return json;
  }

  private make(trail: Trail, leaf: Leaf, width: number): Shown {
    const { overflow } = leaf;
    const isColoured = !overflow && leaf.text.includes('\x1b');
    const text = isColoured ? leaf.text.split('\n').map(cleanLine).join('\n') : leaf.text;
    const hasParts = /\n.|^\s{0,8}[[{]/s.test(text);
    if (hasParts && width >= LEAST_REDUCED_WIDTH && (overflow ? overflow.reader : escapedLength(text) > width)) {
      const { view } = this;
      const body = this.readerOf(trail, leaf).render({
        chars: width,
        measure: (inner) => costIn(view, escaped(inner)),
        exitCode: exitCodeBeside(trail) ?? (trail.up?.up ? undefined : view.exitCode),
      });
      // That JSON in a string is broken is marked in place. In the header, it would seem to be said of the whole.
      const remarks = body.remarks.filter((remark) => !remark.startsWith('JSON '));
      if (body.text.trim() !== '') return { json: JSON.stringify(body.text.replace(/\n$/, '')), remarks };
    }
    return {
      json: JSON.stringify(clip({ text: quoteImitation(text), cuts: overflow?.cuts }, width, this.nester.wanted)),
      remarks: [],
    };
  }

  private readerOf({ up }: Trail, leaf: Leaf): Reader {
    let reader = leaf.overflow?.reader ?? this.readers.get(leaf);
    if (reader) return reader;
    this.readers.set(leaf, (reader = this.nester.readerFor(leaf.field, up?.node as Branch | undefined)));
    reader.write(Buffer.from(leaf.text), false);
    reader.end();
    return reader;
  }
}
