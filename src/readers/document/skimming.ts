import type { Line } from '../../input/line.js';

/** So many lines after one that matters are read with it. */
const CONTEXT_LINES = 8;
const MAX_OWNERS = 32;

interface Skipped {
  line: Line;
  text: string;
  depth: number;
}

/** Far into a file, only the lines that matter are read. This remembers the lines that such a one would stand under. */
export class Skimming {
  /** Whether any line has been passed over. */
  hasSkipped = false;
  private readonly owners: Skipped[] = [];
  private awake = 0;

  /** Returns whether the line is passed over. A line owns those after it that have a greater depth. */
  skips(line: Line, text: string, depth: number, matters: boolean): boolean {
    const { owners } = this;
    while (owners.length > 0 && owners[owners.length - 1]!.depth >= depth) owners.pop();
    if (matters) this.awake = 1 + CONTEXT_LINES;
    if (this.awake-- > 0) return false;
    if (depth < Infinity && owners.length < MAX_OWNERS) owners.push({ line, text, depth });
    return (this.hasSkipped = true);
  }

  /** The owners of the line that was just let through, as far as they have not been read. */
  takeOwners(): Skipped[] {
    return this.owners.splice(0);
  }
}
