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
/** This many paths are remembered by their hash, so that a repeat is recognised even after its name was dropped. */
const MAX_HASHED_PATHS = 50_000;

function makeNode(name: string, parent: PathNode | undefined, order: number): PathNode {
  const children = undefined;
  return { name, parent, order, children, count: 0, listed: 0, isExact: true, plus: 0, minus: 0, note: undefined };
}

const namesIn = (path: string): string[] => (path.endsWith('/') ? path.slice(0, -1) : path).split('/');

/** Adds to the two sums of a node and of all folders above it. */
export function addSums(node: PathNode | undefined, plus: number, minus = 0): void {
  for (; node; node = node.parent) {
    node.plus += plus;
    node.minus += minus;
  }
}

/** Holds paths by folder in bounded memory. Counts stay correct when names are dropped. */
export class PathTree {
  readonly root = makeNode('', undefined, 0);
  /** False once any path is counted without its name. */
  hasAllNames = true;
  private readonly folded = new WeakSet<PathNode>();
  private readonly seenPaths = new LineCounter(MAX_HASHED_PATHS);
  private size = 0;
  private order = 0;

  constructor(private readonly capacity = MAX_PATHS) {}

  /** Counts a row of a listing. Returns its node, or that of the folder that counts it. A folder ends with a slash. */
  add(path: string): PathNode {
    return this.count(...this.findOrCreate(path));
  }

  /** Like `add`, but a path counts once however often it comes. */
  addOnce(path: string): PathNode {
    const [node, isOwnNode] = this.findOrCreate(path);
    const isFirst = this.seenPaths.add(path, 0).count === 1;
    if (isOwnNode ? node.listed === 0 : isFirst && !this.seenPaths.hasOverflowed) return this.count(node, isOwnNode);
    // Neither the tree nor the counter can tell whether this path is new, so the counts above it may be too low.
    if (isFirst && !isOwnNode)
      for (let ancestor: PathNode | undefined = node; ancestor; ancestor = ancestor.parent) ancestor.isExact = false;
    return node;
  }

  /**
   * The node of a path that was added. If its name was dropped, this is a temporary node under the folder that counts
   * it.
   */
  find(path: string): PathNode {
    const names = namesIn(path);
    let node = this.root;
    while (names.length > 0) {
      const child = node.children?.get(names[0]!);
      if (!child) break;
      node = child;
      names.shift();
    }
    return names.length === 0 ? node : { ...makeNode(names.join('/'), node, this.order), count: 1, listed: 1 };
  }

  private count(node: PathNode, isOwnNode: boolean): PathNode {
    if (isOwnNode) node.listed++;
    for (let ancestor: PathNode | undefined = node; ancestor; ancestor = ancestor.parent) ancestor.count++;
    return node;
  }

  /**
   * The node for a path. If a limit prevents creating it, this is the deepest folder above it, and `isOwnNode` is
   * false.
   */
  private findOrCreate(path: string): [node: PathNode, isOwnNode: boolean] {
    if (this.size >= this.capacity) this.fold();
    let node = this.root;
    let depth = 0;
    for (const name of namesIn(path)) {
      const children = (node.children ??= new Map<string, PathNode>());
      let child = children.get(name);
      if (!child) {
        const isFull = children.size >= MAX_FOLDER_NAMES || this.folded.has(node);
        if (isFull || depth === MAX_PATH_DEPTH || name.length > MAX_NAME_CHARS) {
          this.hasAllNames = false;
          return [node, false];
        }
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

  /** Drops half the names: those in generated folders first, then the deepest, and among equals the latest. */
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
