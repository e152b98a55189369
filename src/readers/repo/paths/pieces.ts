// The pieces that name a tree's paths, for the writer of folded paths.
import { sizeOf, type Room } from '../../../digest/measure.js';
import { type PathLabel, labelled, type PathContent, type PathNode, pathOf } from '../../../digest/paths.js';
import type { Features } from '../../../select/weights.js';
import type { LinePiece } from '../../draft.js';
import { extensionOf, GENERATED_FOLDERS } from '../../file-names.js';
import type { PathTree } from './tree.js';

type PathPiece = LinePiece & PathContent;

/** A file stands apart if it is the only one of its type, in a folder of so many names of so few types. */
const CROWD = 8;
const FEW_TYPES = 4;

const typeOf = ({ name, children }: PathNode): string => (children ? '/' : extensionOf(name));

export function pathPiece(node: PathNode, features: Features, isApart: boolean): PathPiece {
  return { place: node.order, features, quotes: [], node, isApart };
}

/** A folder's names share its worth. The many of one type get less than the odd one out. */
function piecesIn({ name, children = new Map<string, PathNode>() }: PathNode, isTop: boolean): PathPiece[] {
  const types = new Map<string, { all: number; seen: number }>();
  for (const child of children.values()) {
    const type = types.get(typeOf(child)) ?? { all: 0, seen: 0 };
    types.set(typeOf(child), type);
    type.all++;
  }
  return [...children.values()].map((child) => {
    const type = types.get(typeOf(child))!;
    const isFolder = child.children !== undefined;
    const features: Features = {
      [isTop ? 'topPath' : 'inFolder']: 1,
      siblingPaths: isTop && isFolder ? 0 : Math.sqrt(type.all) - 1,
      plainFile: Number(!isFolder && children.size > 1),
      earlierInGroup: isFolder ? 0 : type.seen++,
      generated: Number(GENERATED_FOLDERS.has(name)),
    };
    const isOdd = !isFolder && type.all === 1 && children.size >= CROWD && types.size <= FEW_TYPES;
    const parts = isFolder ? () => piecesIn(child, false) : undefined;
    return { ...pathPiece(child, features, isOdd), family: isTop ? undefined : `/${child.name}`, parts };
  });
}

/** Every file by its whole path. Those in one folder with the same label share a line. */
function wholePaths({ children }: PathNode, label: PathLabel): string {
  const byLabel = new Map<string, string[]>();
  let below = '';
  for (const child of children?.values() ?? []) {
    if (child.children?.size) below += wholePaths(child, label);
    else {
      const said = child.children ? (child.note ?? '') : label(child);
      if (!byLabel.has(said)) byLabel.set(said, []);
      byLabel.get(said)!.push(labelled(pathOf(child), ''));
    }
  }
  const rows = [...byLabel].map(
    ([said, paths]) => paths.join(', ') + (said && `  [${said}${paths[1] ? ' each' : ''}]`),
  );
  return rows.map((row) => `${row}\n`).join('') + below;
}

/** The deepest folder that holds all the paths. */
export function commonFolder(folder: PathNode): PathNode {
  const [only] = folder.children?.size === 1 ? folder.children.values() : [];
  return only?.children?.size && only.count === folder.count - folder.listed ? commonFolder(only) : folder;
}

/** A tool takes whole paths as they are, so they come first if they fit a share of the room, and else ahead of the rest. */
export function pathPieces({ root, hasAllNames }: PathTree, label: PathLabel, room: Room, share: number): PathPiece[] {
  const pieces = piecesIn(commonFolder(root), true);
  const whole = hasAllNames && root.count > 0 && root.count < room.chars ? wholePaths(root, label) : undefined;
  if (whole === undefined) return pieces;
  const features = { wholePaths: 1, topPath: Number(sizeOf(room, whole) <= share * room.chars) };
  return [{ ...pathPiece(root, features, false), whole }, ...pieces];
}
