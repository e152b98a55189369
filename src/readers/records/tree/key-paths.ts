// Finds a record in a flat list whose keys are paths, such as `devices[29].id = …` or `remote.origin.url=…`.
import type { TreeNode } from './nodes.js';

/** The nodes around `nodes[at]` that start with `prefix`, or undefined if they have more than `maxChars`. */
function runWith(prefix: string, nodes: TreeNode[], at: number, maxChars: number): TreeNode[] | undefined {
  const hasPrefix = (index: number): boolean => nodes[index]?.line?.text.startsWith(prefix) ?? false;
  let [first, last, chars] = [at, at, 0];
  while (chars <= maxChars && hasPrefix(first - 1)) chars += nodes[--first]!.line!.text.length;
  while (chars <= maxChars && hasPrefix(last + 1)) chars += nodes[++last]!.line!.text.length;
  return chars <= maxChars ? nodes.slice(first, last + 1) : undefined;
}

/** The longest run of siblings, within `maxChars`, whose keys start with the same steps as a node's `key`. */
export function recordAround(node: TreeNode, key: string, siblings: TreeNode[], maxChars: number): TreeNode[] {
  const at = key.includes('.') && !key.includes(' ') ? siblings.indexOf(node) : -1;
  for (let dot = key.indexOf('.'); at >= 0 && dot >= 0; dot = key.indexOf('.', dot + 1)) {
    const run = runWith(key.slice(0, dot + 1), siblings, at, maxChars);
    if (run) return run.length > 1 ? run : [];
  }
  return [];
}
