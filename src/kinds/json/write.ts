import { counted, marker } from '../../digest/markers.js';
import { MARKER_CHARS } from '../../digest/measure.js';
import type { Branch, Node } from './nodes.js';
import type { Step, Trail } from './steps.js';
import { scalar, type Strings } from './strings.js';
import { type Column, columnsOf, type Tally } from './table.js';

/** The key of what Weir says about an object or a list, in place. */
const NOTE = '"…"';

/** How a node is shown. */
interface Choice {
  trail: Trail;
  width: number;
  /** Set if something in it is shown, in which case it is not a row. */
  isOpen: boolean;
  columns?: Column[] | undefined;
  tallies: Tally[];
}

const keyed = (parent: Branch, { key }: Node, json: string): string =>
  parent.isArray ? json : `${JSON.stringify(key === '…' ? '> …' : key)}:${json}`;

/** A node in full, if that is short. */
function brief(node: Node): string | undefined {
  if (!node.members) return node.text.length <= MARKER_CHARS ? scalar(node) : undefined;
  return node.count > 0 || node.stop ? undefined : node.isArray ? '[]' : '{}';
}

function tallyJson({ name, counts, others }: Tally): string {
  // A key must be a string, so a string keeps its quotes where it could pass for another value.
  const keyOf = (value: string): string =>
    value.startsWith('"') && !/^"(?:null|true|false|-?\d+(?:\.\d+)?|…)"$/.test(value) ? value : JSON.stringify(value);
  const members = [
    ...counts.map(([value, count]) => `${keyOf(value)}:${count}`),
    ...(others > 0 ? [`${NOTE}:${others}`] : []),
  ];
  return `${JSON.stringify(name)}:{${members.join(',')}}`;
}

/** Writes the part of a tree that some steps show, as JSON with a marker at each cut. */
export class Writer {
  readonly remarks = new Set<string>();
  private readonly choices = new Map<Node, Choice>();

  constructor(
    steps: Step[],
    private readonly strings: Strings,
  ) {
    for (const { trail, width = 0, columns, tally } of steps) {
      const choice = this.choose(trail);
      choice.width = Math.max(choice.width, width);
      choice.columns ??= columns;
      if (tally) choice.tallies.push(tally);
      for (let up = trail.up, above; up && !(above = this.choose(up)).isOpen; up = up.up) above.isOpen = true;
    }
    // Opening a record must not lose what its row showed.
    for (const { trail, columns, isOpen } of [...this.choices.values()]) {
      for (const { path } of isOpen && columns ? columns : []) {
        let at = trail;
        for (const field of path)
          this.choose((at = { node: at.node.members!.find((node) => node.field === field)!, up: at }));
      }
    }
  }

  write(node: Node): string {
    const choice = this.choices.get(node);
    if (!node.members) {
      if (!choice?.width) return scalar(node);
      const { json, remarks } = this.strings.show(choice.trail, choice.width);
      for (const remark of remarks) this.remarks.add(remark);
      return json;
    }
    if (choice?.columns && !choice.isOpen) return this.strings.row(node, choice.columns);
    const shown = this.shownOf(node);
    const summary = this.summary(shown, choice?.tallies ?? []);
    return node.isArray
      ? `[${this.items(node, shown, summary).join(',')}]`
      : `{${this.members(node, shown, summary).join(',')}}`;
  }

  private choose(trail: Trail): Choice {
    let choice = this.choices.get(trail.node);
    if (!choice) this.choices.set(trail.node, (choice = { trail, width: 0, isOpen: false, tallies: [] }));
    return choice;
  }

  /** The members to show: the chosen ones, or all if the rest is shorter than its marker. */
  private shownOf(branch: Branch): Node[] {
    const { members, count } = branch;
    const chosen = members.filter((node) => this.choices.has(node));
    if (members.length < count || count - chosen.length > MARKER_CHARS / 2) return chosen;
    const rest = members.filter((node) => !this.choices.has(node));
    const chars = rest.reduce(
      (sum, node) => sum + keyed(branch, node, '').length + 1 + (brief(node)?.length ?? Infinity),
      0,
    );
    return chars <= MARKER_CHARS ? members : chosen;
  }

  /** What is said of a list as a whole: the fields of its rows, and the counts of its values. */
  private summary(shown: Node[], tallies: Tally[]): string[] {
    const row = shown.map((node) => this.choices.get(node)).find((choice) => choice?.columns && !choice.isOpen);
    const parts = tallies.length > 0 ? [`"counts":{${tallies.map(tallyJson).join(',')}}`] : [];
    if (!row) return parts;
    const { field } = row.trail.node;
    const names = row.columns!.map(({ name }) => name);
    const isPartial =
      columnsOf(field).length > names.length ||
      new Set(row.columns!.map(({ path }) => path[0])).size < field.keys!.size;
    return [`"fields":${JSON.stringify(isPartial ? [...names, marker('other fields')] : names)}`, ...parts];
  }

  private items(array: Branch, shown: Node[], summary: string[]): string[] {
    const parts = summary.length > 0 ? [`{${NOTE}:"${counted(array.count, 'item')}",${summary.join(',')}}`] : [];
    let next = 0;
    const skipTo = (place: number): void => {
      if (place > next) parts.push(`"${marker(counted(place - next, 'item'))}"`);
      next = place + 1;
    };
    for (const node of shown) {
      skipTo(node.place);
      parts.push(this.write(node));
    }
    skipTo(array.count);
    return array.stop ? [...parts, `"${array.stop}"`] : parts;
  }

  private members(object: Branch, shown: Node[], summary: string[]): string[] {
    const parts = shown.map((node) => keyed(object, node, this.write(node)));
    const missing = object.count - parts.length;
    const markers = (missing > 0 ? marker(counted(missing, 'key')) : '') + (object.stop ?? '');
    const gap = markers === '' ? [] : [`${NOTE}:"${markers}"`];
    return summary.length > 0 ? [`${NOTE}:{${[...gap, ...summary].join(',')}}`, ...parts] : [...parts, ...gap];
  }
}
