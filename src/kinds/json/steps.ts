import type { Node } from './nodes.js';
import type { Column, Tally } from './table.js';

/** A node with the way to it. */
export interface Trail {
  node: Node;
  up: Trail | undefined;
}

/** One way in which a digest can grow. */
export interface Step {
  trail: Trail;
  worth: number;
  /** For a string, the room that it gets. */
  width?: number;
  /** For a record, that it is shown as a row of these columns. */
  columns?: Column[];
  /** For a list, a tally to show. */
  tally?: Tally;
}
