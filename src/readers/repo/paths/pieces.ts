// The pieces that name a tree's paths, for the writer of folded paths.
import { sizeOf, type Budget } from '../../../digest/measure.js';
import { type PathLabel, labelled, type PathContent, type PathNode, pathOf } from '../../../digest/paths.js';
import type { Features } from '../../../select/weights.js';
import type { LinePiece } from '../../draft.js';
import { extensionOf, GENERATED_FOLDERS } from '../../file-names.js';
import type { PathTree } from './tree.js';

type PathPiece = LinePiece & PathContent;

/** A file gets a line of its own if it is the only one of its type, in a folder with many names of few types. */
const MIN_FOLDER_NAMES = 8;
const MAX_FOLDER_TYPES = 4;

const typeOf = ({ name, children }: PathNode): string => (children ? '/' : extensionOf(name));

export function pathPiece(node: PathNode, features: Features, hasOwnLine: boolean): PathPiece {
  return { place: node.order, features, quotes: [], node, hasOwnLine };
}

/** One piece for each name in a folder. A file scores lower the more files of its type the folder has. */
function piecesIn({ name, children = new Map<string, PathNode>() }: PathNode, isTop: boolean): PathPiece[] {
  const types = new Map<string, { total: number; seen: number }>();
  for (const child of children.values()) {
    const type = types.get(typeOf(child)) ?? { total: 0, seen: 0 };
    types.set(typeOf(child), type);
    type.total++;
  }
  return [...children.values()].map((child) => {
    const type = types.get(typeOf(child))!;
    const isFolder = child.children !== undefined;
    const features: Features = {
      [isTop ? 'topPath' : 'inFolder']: 1,
      siblingPaths: isTop && isFolder ? 0 : Math.sqrt(type.total) - 1,
      plainFile: Number(!isFolder && children.size > 1),
      earlierInGroup: isFolder ? 0 : type.seen++,
      generated: Number(GENERATED_FOLDERS.has(name)),
    };
    const isOnlyOfType =
      !isFolder && type.total === 1 && children.size >= MIN_FOLDER_NAMES && types.size <= MAX_FOLDER_TYPES;
    const parts = isFolder ? () => piecesIn(child, false) : undefined;
    return { ...pathPiece(child, features, isOnlyOfType), family: isTop ? undefined : `/${child.name}`, parts };
  });
}

/** Every file by its whole path. Those in one folder with the same label share a line. */
function wholePaths({ children }: PathNode, label: PathLabel): string {
  const byLabel = new Map<string, string[]>();
  let below = '';
  for (const child of children?.values() ?? []) {
    if (child.children?.size) below += wholePaths(child, label);
    else {
      const text = child.children ? (child.note ?? '') : label(child);
      if (!byLabel.has(text)) byLabel.set(text, []);
      byLabel.get(text)!.push(labelled(pathOf(child), ''));
    }
  }
  const rows = [...byLabel].map(
    ([text, paths]) => paths.join(', ') + (text && `  [${text}${paths[1] ? ' each' : ''}]`),
  );
  return rows.map((row) => `${row}\n`).join('') + below;
}

/** The deepest folder that holds all the paths. */
export function commonFolder(folder: PathNode): PathNode {
  const [only] = folder.children?.size === 1 ? folder.children.values() : [];
  return only?.children?.size && only.count === folder.count - folder.listed ? commonFolder(only) : folder;
}

/**
 * The pieces for all paths of a tree. An agent can pass whole paths straight to a tool, so they rank first if they fit
 * `share` of the budget. Otherwise they rank first in the last tier.
 */
export function pathPieces({ root, hasAllNames }: PathTree, label: PathLabel, budget: Budget, share = 1): PathPiece[] {
  const pieces = piecesIn(commonFolder(root), true);
  const unfoldedText = hasAllNames && root.count > 0 && root.count < budget.chars ? wholePaths(root, label) : undefined;
  if (unfoldedText === undefined) return pieces;
  const features = { wholePaths: 1, topPath: Number(sizeOf(budget, unfoldedText) <= share * budget.chars) };
  return [{ ...pathPiece(root, features, false), unfoldedText }, ...pieces];
}
