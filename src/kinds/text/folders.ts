// Writes a tree of paths within a room: as whole paths if they fit, and otherwise folded by folder.
import { grouped, marker, quoteImitation } from '../../digest/markers.js';
import type { Room } from '../../digest/pack.js';
import { costIn } from '../../digest/measure.js';
import { extensionOf } from './file-names.js';
import type { PathNode, PathTree } from './path-tree.js';

export interface Labels {
  /** What is said after a file's name, or ''. */
  file(node: PathNode): string;
  /** The same for a folder with `count` paths under it. */
  folder(node: PathNode, count: number): string;
}

/** A folder with no more files than this has them written as whole paths. */
const FEW_FILES = 3;
/** So has a file that is the only one of its type among this many. */
const CROWD = 8;

const labelled = (name: string, label: string, space = '  '): string => (label ? `${name}${space}[${label}]` : name);
const countUnder = ({ count, isListed }: PathNode): number => count - (isListed ? 1 : 0);
const asLines = (rows: string[]): string => rows.map((row) => `${row}\n`).join('');

function pathOf({ name, parent, children }: PathNode): string {
  return parent ? `${pathOf(parent)}${name}${children ? '/' : ''}` : '';
}

/** Every file by its whole path. Those in one folder with the same label share a line. */
function wholePaths(nodes: PathNode[], labels: Labels): string {
  const rows = nodes.flatMap(({ children }) => {
    const byLabel = new Map<string, string[]>();
    for (const child of children?.values() ?? []) {
      if (child.children?.size) continue;
      const label = labels.file(child);
      byLabel.set(label, byLabel.get(label) ?? []);
      byLabel.get(label)!.push(pathOf(child));
    }
    return [...byLabel].map(([label, paths]) =>
      labelled(quoteImitation(paths.join(', ')), label && paths.length > 1 ? `${label} each` : label),
    );
  });
  return asLines(rows);
}

function oddFiles({ children }: PathNode): Set<PathNode> {
  const files = [...children!.values()].filter((child) => !child.children);
  const types = new Map<string, PathNode | undefined>();
  for (const file of files) types.set(extensionOf(file.name), types.has(extensionOf(file.name)) ? undefined : file);
  const isUniform = files.length >= CROWD && types.size <= FEW_FILES;
  return new Set(isUniform ? [...types.values()].filter((file) => file !== undefined) : []);
}

/** The rows of a folder and of those under it, naming only what is `chosen`. */
function foldedRows(folder: PathNode, chosen: Set<PathNode>, labels: Labels): string[] {
  const labelOf = (node: PathNode): string =>
    node.children ? (countUnder(node) > 0 ? labels.folder(node, countUnder(node)) : '') : labels.file(node);
  const whole = (node: PathNode): string => labelled(quoteImitation(pathOf(node)), labelOf(node));
  const all = [...folder.children!.values()];
  const picked = all.filter((child) => chosen.has(child));
  // One more name costs about as much as saying that one is missing.
  const named = picked.length === all.length - 1 ? all : picked;
  const isOpen = ({ children }: PathNode): boolean =>
    [...(children?.values() ?? [])].some((child) => chosen.has(child));
  const below = named.filter(isOpen).flatMap((child) => foldedRows(child, chosen, labels));
  const closed = named.filter((child) => !isOpen(child));
  const more = named.reduce((left, { count }) => left - count, countUnder(folder));
  if (more === 0 && closed.length <= FEW_FILES) return [...closed.map(whole), ...below];
  const odd = oddFiles(folder);
  const items = closed
    .filter((child) => !odd.has(child))
    .map((child) => labelled(child.name + (child.children ? '/' : ''), labelOf(child), ' '));
  if (more > 0) items.push(marker(`${grouped(more)} more`));
  const head = folder.parent ? whole(folder) : `[${labelOf(folder)}]`;
  return [`${head} ${items.join(', ')}`, ...closed.filter((child) => odd.has(child)).map(whole), ...below];
}

export function writeFolders(tree: PathTree, room: Room, labels: Labels): string {
  const { root } = tree;
  if (root.count === 0) return '';
  const worths = [...tree.worths()];
  const nodes = worths.map(([node]) => node);
  const fits = (text: string): boolean => costIn(room, text) <= room.chars;
  const isWhole = nodes.length < room.chars / 2 && nodes.filter(({ isListed }) => isListed).length === root.count;
  const whole = isWhole ? wholePaths(nodes, labels) : undefined;
  if (whole !== undefined && fits(whole)) return whole;
  const best = worths.sort((a, b) => b[1] - a[1]).map(([node]) => node);
  let text = '';
  for (let low = 1, high = Math.min(best.length, Math.floor(room.chars / 2)); low <= high;) {
    const middle = (low + high) >> 1;
    const attempt = asLines(foldedRows(root, new Set(best.slice(0, middle)), labels));
    if (fits(attempt)) [text, low] = [attempt, middle + 1];
    else high = middle - 1;
  }
  return text;
}
