import type { PathNode } from '../../../digest/paths.js';
import { detach } from '../../../input/text.js';
import { GENERATED_FOLDERS } from '../../file-names.js';
import { LineCounter } from '../../line-counter.js';

/** Past this many names, the deepest folders are folded into counts. */
export const MAX_PATHS = 16_000;
/** A folder's further names are only counted. */
const MAX_FOLDER_NAMES = 4000;
const MAX_PATH_DEPTH = 48;
/** Longer than file systems allow a name to be. */
const MAX_NAME_CHARS = 300;
/** So many paths are known again when they come back, even without their names. */
const MAX_KNOWN = 50_000;

function makeNode(name: string, parent: PathNode | undefined, order: number): PathNode {
  const children = undefined;
  return { name, parent, order, children, count: 0, listed: 0, isExact: true, plus: 0, minus: 0, note: undefined };
}

const namesIn = (path: string): string[] => (path.endsWith('/') ? path.slice(0, -1) : path).split('/');

export function addSums(node: PathNode | undefined, plus: number, minus = 0): void {
  for (; node; node = node.parent) {
    node.plus += plus;
    node.minus += minus;
  }
}

/** Paths by folder in bounded memory. Counts stay true when names are let go. */
export class PathTree {
  readonly root = makeNode('', undefined, 0);
  /** Unset once a path is only counted. */
  hasAllNames = true;
  private readonly folded = new WeakSet<PathNode>();
  private readonly known = new LineCounter(MAX_KNOWN);
  private size = 0;
  private order = 0;

  constructor(private readonly capacity = MAX_PATHS) {}

  /** Counts a row of a listing. Returns its node, or that of the folder that counts it. A folder ends with a slash. */
  add(path: string): PathNode {
    return this.count(...this.reach(path));
  }

  /** The same for a path that counts once, however often it comes. */
  addOnce(path: string): PathNode {
    const [node, isOwn] = this.reach(path);
    const isFirst = this.known.add(path, 0).count === 1;
    if (isOwn ? node.listed === 0 : isFirst && !this.known.hasOverflowed) return this.count(node, isOwn);
    for (let above: PathNode | undefined = node; above && isFirst && !isOwn; above = above.parent)
      above.isExact = false;
    return node;
  }

  /** The node of a path that was added. If its name was let go, this is a stand-in under the folder that counts it. */
  find(path: string): PathNode {
    const names = namesIn(path);
    let node = this.root;
    for (let child; names.length > 0 && (child = node.children?.get(names[0]!)); names.shift()) node = child;
    return names.length === 0 ? node : { ...makeNode(names.join('/'), node, this.order), count: 1, listed: 1 };
  }

  private count(node: PathNode, isOwn: boolean): PathNode {
    if (isOwn) node.listed++;
    for (let above: PathNode | undefined = node; above; above = above.parent) above.count++;
    return node;
  }

  private reach(path: string): [node: PathNode, isOwn: boolean] {
    if (this.size >= this.capacity) this.fold();
    let node = this.root;
    let depth = 0;
    for (const name of namesIn(path)) {
      const children = (node.children ??= new Map<string, PathNode>());
      let child = children.get(name);
      if (!child) {
        const isFull = children.size >= MAX_FOLDER_NAMES || this.folded.has(node);
        if (isFull || depth === MAX_PATH_DEPTH || name.length > MAX_NAME_CHARS)
          return [node, (this.hasAllNames = false)];
        child = makeNode(detach(name), node, ++this.order);
        children.set(child.name, child);
        this.size++;
      }
      node = child;
      depth++;
    }
    if (path.endsWith('/')) node.children ??= new Map();
    return [node, true];
  }

  /** Lets go of half the names: those in made folders first, then the deepest, and of those the latest. */
  private fold(): void {
    const depths = new Map([[this.root, 0]]);
    for (const [{ children }, depth] of depths) {
      for (const child of children!.values()) {
        if (child.children?.size) depths.set(child, depth + (GENERATED_FOLDERS.has(child.name) ? MAX_PATH_DEPTH : 1));
      }
    }
    for (const [folder] of [...depths].sort((a, b) => a[1] - b[1]).reverse()) {
      if (this.size <= this.capacity / 2) break;
      this.size -= folder.children!.size;
      folder.children = new Map();
      this.folded.add(folder);
    }
    this.hasAllNames = false;
  }
}
