/** Lays chosen pieces out, and tells the selector what they cost. */
export interface Writer<P> {
  /** The exact cost of the text as it stands, with its markers. */
  readonly cost: number;
  add(piece: P): void;
  /** Takes back the last piece that was added and has not been taken back. */
  undo(): void;
  /** Whether the piece touches nothing that is shown, and so would split a gap in two. */
  opensGap?(piece: P): boolean;
  /** From now on, shows a line or two in place of their marker, as far as the budget allows. */
  useSpareRoom?(budget: number): void;
  /** A shorter version of the piece that takes about `chars` characters, if it can be cut. */
  squeeze?(piece: P, chars: number): P | undefined;
}
