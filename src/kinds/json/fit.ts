import type { Room } from '../../digest/pack.js';
import { costIn } from '../../digest/measure.js';
import { remarksCost } from '../../digest/digest.js';
import type { Node } from './nodes.js';
import type { Step } from './steps.js';
import type { Strings } from './strings.js';
import { cellOf } from './table.js';
import { Writer } from './write.js';

/** After so many steps that did not fit, the room counts as full. */
const MAX_MISSES = 24;
/** A string is not worth showing in less room. */
const LEAST_WIDTH = 24;

interface Fitted {
  text: string;
  remarks: string[];
  cost: number;
  /** The steps that the text shows. */
  steps: Step[];
}

/** About the least that a step adds, which spares writing everything again for one that has no chance. */
function leastCost({ trail: { node }, columns, width }: Step): number {
  if (columns) return columns.reduce((sum, column) => sum + cellOf(node, column)!.text.length + 1, 0);
  return node.members || width ? 0 : node.key.length + node.text.length;
}

/** Takes the best steps that fit. Costs hang together through markers, so it measures the real text, a batch of steps at a time. */
export function fit(root: Node, steps: Step[], strings: Strings, room: Room): Fitted {
  const { chars } = room;
  const attempt = (taken: Step[]): Fitted => {
    const writer = new Writer(taken, strings);
    const text = writer.write(root);
    const remarks = [...writer.remarks];
    return { text, remarks, cost: costIn(room, text) + remarksCost(remarks), steps: taken };
  };
  let best = attempt([]);
  const take = (more: Step[]): boolean => {
    if (more.length === 1 && best.cost + leastCost(more[0]!) > chars) return false;
    const next = attempt([...best.steps, ...more]);
    if (next.cost > chars) return false;
    best = next;
    return true;
  };
  /** Gives a string what room there is, if not all that the step asks for. */
  const squeeze = (step: Step): void => {
    const had = best.steps.findLast(({ trail, width }) => trail === step.trail && width)?.width ?? 0;
    let width = Math.min(step.width! - 1, had + chars - best.cost);
    while (width >= had + LEAST_WIDTH && !take([{ ...step, width }]))
      width -= Math.max(LEAST_WIDTH / 2, (width - had) >> 2);
  };
  for (let at = 0, batch = 4, misses = 0; at < steps.length && misses < MAX_MISSES;) {
    if (take(steps.slice(at, at + batch))) {
      at += batch;
      batch *= 2;
    } else if (batch > 1) batch = Math.ceil(batch / 4);
    else {
      const step = steps[at++]!;
      if (step.width) squeeze(step);
      misses++;
    }
  }
  return best;
}
