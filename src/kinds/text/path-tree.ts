import { detach } from '../../input/text.js';
import { extensionOf, MADE_FOLDERS } from './file-names.js';

/** A file or a folder. */
export interface PathNode {
  readonly name: string;
  readonly parent: PathNode | undefined;
  /** Set on a folder. It may hold only some of what `count` counts. */
  children: Map<string, PathNode> | undefined;
  /** Set once a folder has been folded to save memory. From then on it only counts. */
  isClosed: boolean;
  /** Whether the path itself was added, as against paths under it. */
  isListed: boolean;
  /** How many paths were added at or under it. */
  count: number;
  /** Two sums over those paths, such as lines added and removed. */
  plus: number;
  minus: number;
  /** What is said of a file, such as "deleted". */
  note: string | undefined;
}

/** Past this many names, the folders that matter least are folded into counts. */
export const MAX_PATHS = 16_000;
/** A folder's further names are only counted. */
const MAX_FOLDER_NAMES = 4000;
const MAX_PATH_DEPTH = 48;
/** Longer than file systems allow a name to be. */
const MAX_NAME_CHARS = 300;

function makeNode(name: string, parent: PathNode | undefined): PathNode {
  return {
    name,
    parent,
    children: undefined,
    isClosed: false,
    isListed: false,
    count: 0,
    plus: 0,
    minus: 0,
    note: undefined,
  };
}

export function addSums(node: PathNode | undefined, plus: number, minus = 0): void {
  for (; node; node = node.parent) {
    node.plus += plus;
    node.minus += minus;
  }
}

/** Paths by folder in bounded memory. Counts stay true when names are let go. */
export class PathTree {
  readonly root = makeNode('', undefined);
  private size = 0;

  constructor(private readonly capacity = MAX_PATHS) {}

  /** Returns the path's node, or that of the folder that counts it. A path that ends with a slash is a folder. */
  add(path: string): PathNode {
    if (this.size >= this.capacity) this.fold();
    const isFolder = path.endsWith('/');
    const names = (isFolder ? path.slice(0, -1) : path).split('/', MAX_PATH_DEPTH + 1);
    let node = this.root;
    let depth = 0;
    for (const name of names) {
      const children = (node.children ??= new Map<string, PathNode>());
      let child = children.get(name);
      if (!child) {
        const isFull = node.isClosed || children.size >= MAX_FOLDER_NAMES;
        if (isFull || depth === MAX_PATH_DEPTH || name.length > MAX_NAME_CHARS) break;
        child = makeNode(detach(name), node);
        children.set(child.name, child);
        this.size++;
      }
      node = child;
      depth++;
    }
    if (depth === names.length) {
      if (isFolder) node.children ??= new Map();
      if (node.isListed) return node;
      node.isListed = true;
    }
    for (let above: PathNode | undefined = node; above; above = above.parent) above.count++;
    return node;
  }

  /**
   * How much each name matters, parents before their children. A folder's worth is shared among what is in it, and
   * the many files of one type or name get less than the odd one out.
   */
  worths(): Map<PathNode, number> {
    const worths = new Map([[this.root, 1]]);
    const namesakes = new Map<string, number>();
    for (const [{ name, children }, own] of worths) {
      if (!children) continue;
      const worth = MADE_FOLDERS.has(name) ? own / 100 : own;
      const types = new Map<string, { all: number; seen: number }>();
      const typeOf = (child: PathNode): string => (child.children ? '/' : extensionOf(child.name));
      for (const child of children.values()) {
        const type = types.get(typeOf(child)) ?? { all: 0, seen: 0 };
        types.set(typeOf(child), type);
        type.all++;
      }
      for (const child of children.values()) {
        const type = types.get(typeOf(child))!;
        const folderShare = children.size === 1 ? 1 : worth === 1 ? 0.99 : 0.9 / Math.sqrt(type.all);
        const namesake = (namesakes.get(child.name) ?? 0) + 1;
        namesakes.set(child.name, namesake);
        // Even of very many, the first few are worth naming as examples.
        const crowd = Math.min(type.all, 8 * ++type.seen);
        const fileShare =
          (children.size === 1 ? 0.9 : 0.3) / Math.sqrt(crowd * type.seen * namesake * Math.max(1, types.size / 8));
        worths.set(
          child,
          worth * (child.children ? folderShare / (children.size === 1 ? 1 : namesake ** 0.25) : fileShare),
        );
      }
    }
    return worths;
  }

  private fold(): void {
    const folders = [...this.worths()].filter(([{ children }]) => children?.size).reverse();
    for (const [folder] of folders.sort((a, b) => a[1] - b[1])) {
      if (this.size <= this.capacity / 2) break;
      this.size -= folder.children!.size;
      folder.children = new Map();
      folder.isClosed = true;
    }
  }
}
