import type { ShownLine } from '../../digest/digest.js';
import type { Body } from '../../digest/digest.js';
import type { Node } from './nodes.js';
import type { Step, Trail } from './steps.js';
import { Role } from './roles.js';
import { EVENT } from './signal.js';
import { LEAST_FAILURE, worstTrouble } from './trouble.js';

const VALUE_CHARS = 100;

/** As jq writes it: `.items[532].error`. */
function pathOf({ node, up }: Trail): string {
  if (!up) return '';
  return pathOf(up) + (up.node.members && up.node.isArray ? `[${node.place}]` : `.${node.key}`);
}

function reasonFor(node: Node, focus: RegExp | undefined): string {
  if (!node.members && focus?.test(`${node.key} ${node.text}`)) return 'focus';
  if (worstTrouble(node) >= LEAST_FAILURE) return 'failure';
  if (node.signal > EVENT) return 'unusual';
  if (node.members) return 'sample record';
  return node.field.role === Role.None ? 'sample' : 'telling key';
}

/** The values and rows that some steps show, best first. JSON has no lines, so each is named by its path. */
export function explain(steps: Step[], focus: RegExp | undefined): Pick<Body, 'shown' | 'failures'> {
  const trails = new Set(
    steps.filter(({ trail, columns }) => columns || !trail.node.members).map(({ trail }) => trail),
  );
  const shown = [...trails].map((trail): ShownLine => {
    const { node } = trail;
    const text = pathOf(trail) + (node.members ? '' : ` = ${node.text.slice(0, VALUE_CHARS)}`);
    return { line: 0, text, why: reasonFor(node, focus) };
  });
  const fails = ({ node }: Trail): boolean => worstTrouble(node) >= LEAST_FAILURE;
  // Several values of one object, such as its status and its error, tell of one failure.
  const failed = [...trails]
    .filter(fails)
    .map(({ node, up }) => (up?.node.members && !up.node.isList ? up.node : node));
  return { shown, failures: new Set(failed).size };
}
