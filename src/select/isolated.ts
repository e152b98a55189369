/** Holds the candidates that would stand alone between two gaps, in the input's order, until a neighbour is chosen. */
export class IsolatedCandidates<C extends { piece: { place: number } }> {
  private readonly waiting: C[] = [];

  constructor(private readonly isIsolated: (candidate: C) => boolean) {}

  add(candidate: C): void {
    this.waiting.splice(this.indexOf(candidate.piece.place), 0, candidate);
  }

  /** Removes and returns those on either side of a place that are no longer isolated. */
  releaseBeside(place: number): C[] {
    const { waiting, isIsolated } = this;
    let start = this.indexOf(place);
    let end = start;
    while (start > 0 && !isIsolated(waiting[start - 1]!)) start--;
    while (end < waiting.length && !isIsolated(waiting[end]!)) end++;
    return waiting.splice(start, end - start);
  }

  private indexOf(place: number): number {
    let low = 0;
    for (let high = this.waiting.length; low < high;) {
      const middle = (low + high) >> 1;
      if (this.waiting[middle]!.piece.place < place) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
