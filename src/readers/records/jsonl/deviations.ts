// Records count as alike if their messages differ only in numbers. But a number that is the same in nearly all of them
// is not a counter or an id, so a record with another value, such as "ended with status 137", is different.
import type { Line } from '../../../input/line.js';
import { detach } from '../../../input/text.js';
import { KeyRole } from '../../../signals/keys.js';
import type { Branch, Leaf } from '../json/nodes.js';
import type { AlikeLines } from '../../line-counter.js';

/** Memory limits: the groups of records that are tracked, and the characters and numbers examined in a message. */
const MAX_GROUPS = 500;
const MAX_CHARS = 400;
const MAX_NUMBERS = 8;
/** A number with more distinct values than this is a counter, an id or a measurement. */
const MAX_VALUES = 4;
/** A value that this share of the records have is a constant. */
const CONSTANT_SHARE = 0.9;
const NUMBER = /\d[\da-f-]*/g;

/** The values of one number in a message, each with its count and first line. Undefined once there are too many. */
type ValueCounts = Map<string, { count: number; line: Line }> | undefined;

export class MessageDeviations {
  private readonly groups = new Map<AlikeLines, ValueCounts[]>();
  private readonly untracked = new WeakSet<AlikeLines>();

  add(group: AlikeLines, record: Branch, line: Line): void {
    let columns = this.groups.get(group);
    if (columns?.every((values) => values === undefined)) return;
    const message = record.members.find((node): node is Leaf => node.field.role === KeyRole.Message && !node.members);
    const numbers = message?.text.slice(0, MAX_CHARS).match(NUMBER)?.slice(0, MAX_NUMBERS);
    if (!numbers) return;
    if (!columns && this.groups.size >= MAX_GROUPS) return void this.untracked.add(group);
    columns ??= numbers.map((): ValueCounts => new Map());
    this.groups.set(group, columns);
    for (const [at, number] of numbers.entries()) {
      const values = columns[at];
      const known = values?.get(number);
      if (known) known.count++;
      else if (values && values.size < MAX_VALUES) values.set(detach(number), { count: 1, line: line.keep(MAX_CHARS) });
      else if (values) columns[at] = undefined;
    }
  }

  /** Whether a group was tracked and has no deviating record. */
  isUniform(group: AlikeLines): boolean {
    return !this.untracked.has(group) && this.linesIn(group).length === 0;
  }

  /** The first line with each value that deviates from a constant. */
  lines(): Line[] {
    return [...this.groups.keys()].flatMap((group) => this.linesIn(group));
  }

  private linesIn(group: AlikeLines): Line[] {
    return (this.groups.get(group) ?? []).flatMap((values) => {
      const [usual, ...others] = [...(values?.values() ?? [])].sort((a, b) => b.count - a.count);
      return usual && usual.count >= CONSTANT_SHARE * group.count ? others.map(({ line }) => line) : [];
    });
  }
}
