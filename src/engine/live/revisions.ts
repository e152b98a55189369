// Changes to a log's draft that make it suit a running process, where the present state matters most.
// A piece is something that a digest could show, and a draft holds the pieces before any are chosen.
import type { Draft, LinePiece } from '../../readers/draft.js';
import type { KeptLine } from '../../signals/findings.js';
import { bodyOf } from '../../signals/prefix.js';
import { MAX_DETAILED_FAILURES, pieceOf } from '../comparison/render.js';
import type { Failure } from '../comparison/record.js';

const withPieces = (draft: Draft, pieces: LinePiece[]): Draft => ({ ...draft, pieces: [...draft.pieces, ...pieces] });

export function withAwaited(draft: Draft, line: KeptLine | undefined): Draft {
  return withPieces(draft, line ? [pieceOf(line, { awaited: 1 })] : []);
}

export function withLatestLines(draft: Draft, lines: KeptLine[]): Draft {
  return withPieces(
    draft,
    lines.map((line) => pieceOf(line, { turningPoint: 1 })),
  );
}

/** Quotes unresolved failures of earlier cycles, each with the lines below it. */
export function withUnresolved(draft: Draft, failures: Failure[]): Draft {
  const pieces = failures.map(({ line, heading, followingLines: block }) => {
    const piece = {
      ...pieceOf(line, { unresolvedFailure: 1 }),
      owner: heading && pieceOf(heading, {}),
      isEvidence: true,
    };
    const parts = (): LinePiece[] => block.map((part) => ({ ...pieceOf(part, { detail: 1 }), owner: piece }));
    return Object.assign(piece, { parts });
  });
  return withPieces(draft, pieces);
}

/** Adds the line that names a failure's file, so that one message in two files is not folded into one. */
export function withLocations(draft: Draft, failures: Failure[]): Draft {
  const placed = failures.flatMap(({ line, place, followingLines: block }) => {
    const placeLine = place && !line.text.includes(place) && block.find(({ text }) => text.includes(place));
    return placeLine ? [{ ...pieceOf(placeLine, { unresolvedFailure: 1 }), owner: pieceOf(line, {}) }] : [];
  });
  return withPieces(draft, placed.slice(0, MAX_DETAILED_FAILURES));
}

/** Updates are frequent, so a trace that reaches the user's own code is shown without the frames of libraries. */
export function withoutLibraryFrames(draft: Draft): Draft {
  for (const piece of draft.pieces) {
    const { parts } = piece;
    if (!parts) continue;
    piece.parts = () => {
      const all = parts();
      const hasUserFrame = piece.features.trace || all.some(({ features }) => features.frame);
      return hasUserFrame ? all.filter(({ features }) => !features.libraryFrame) : all;
    };
  }
  return draft;
}

/** For failures that an earlier update showed: keeps their own lines, and drops their traces. */
export function withoutTraces(draft: Draft): Draft {
  const isTraceLine = ({ quotes: [quote] }: LinePiece): boolean =>
    /^Traceback\b/.test(bodyOf(quote?.text ?? '')) || (!quote?.level && /^\s/.test(bodyOf(quote?.text ?? '')));
  const pieces = draft.pieces.filter((piece) => !piece.features.trace && !isTraceLine(piece));
  for (const piece of pieces) if (piece.features.failedEnd || piece.quotes[0]?.level === 'failure') delete piece.parts;
  return { ...draft, pieces };
}
