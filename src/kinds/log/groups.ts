import type { Verdict } from '../../signals/patterns.js';
import { type Shapes, TEMPLATE_SHAPES } from './shapes.js';
import { DOZEN, type Shape } from './tallies.js';

/** Lines that count as alike: one shape, many shapes that differ in one name, or all tests with one verdict. */
export interface Group {
  count: number;
  lastLine: number;
  shapes: number;
  /** How many names or paths its lines have. */
  names: number;
  /** Whether an earlier update showed one of them. */
  wasShown: boolean;
  /** The group that it would be part of, if that had more than a dozen names. */
  kin?: Group | undefined;
}

function include(group: Group | undefined, { count, lastLine, forms, wasShown }: Shape): Group {
  group ??= { count: 0, lastLine: 0, shapes: 0, names: 0, wasShown: false };
  group.count += count;
  group.lastLine = Math.max(group.lastLine, lastLine);
  group.shapes++;
  group.names += forms;
  group.wasShown ||= wasShown;
  return group;
}

/** The first shapes of a template came before it was known, so groups are counted only when a digest is made. */
export class Groups {
  private readonly wide = new Map<number | Verdict, Group>();
  private readonly own = new Map<Shape, Group>();

  constructor(shapes: Shapes) {
    const { wide } = this;
    for (const shape of shapes.all()) {
      const { verdict } = shape.judgement;
      if (verdict) wide.set(verdict, include(wide.get(verdict), shape));
      else
        for (const key of shape.templates) if (shapes.templates.has(key)) wide.set(key, include(wide.get(key), shape));
    }
  }

  of(shape: Shape): Group {
    const known = this.own.get(shape) ?? this.wide.get(shape.judgement.verdict!);
    if (known) return known;
    let kin: Group | undefined;
    for (const key of shape.templates) {
      const group = this.wide.get(key);
      if (group && group.shapes >= Math.max(TEMPLATE_SHAPES, (kin?.shapes ?? 0) + 1)) kin = group;
    }
    const group = kin && kin.shapes > DOZEN ? kin : Object.assign(include(undefined, shape), { kin });
    this.own.set(shape, group);
    return group;
  }
}
