import type { Line } from '../../input/line.js';

/** This many lines after an important line are read with it. */
const CONTEXT_LINES = 8;
const MAX_OWNERS = 32;

interface SkippedLine {
  line: Line;
  text: string;
  depth: number;
}

/**
 * Far into a file, only important lines are read. This class remembers the skipped lines that could own the next
 * important line.
 */
export class Skimmer {
  /** Whether any line has been skipped. */
  hasSkipped = false;
  private readonly owners: SkippedLine[] = [];
  private linesToRead = 0;

  /** Takes the next line, and returns whether to skip it. A line owns the lines after it that have a greater depth. */
  advance(line: Line, text: string, depth: number, isImportant: boolean): boolean {
    const { owners } = this;
    while (owners.length > 0 && owners[owners.length - 1]!.depth >= depth) owners.pop();
    if (isImportant) this.linesToRead = 1 + CONTEXT_LINES;
    if (this.linesToRead > 0) {
      this.linesToRead--;
      return false;
    }
    if (depth < Infinity && owners.length < MAX_OWNERS) owners.push({ line, text, depth });
    this.hasSkipped = true;
    return true;
  }

  /** Removes and returns the skipped owners of the line that was just let through. */
  takeOwners(): SkippedLine[] {
    return this.owners.splice(0);
  }
}
