import { grouped, marker } from '../../digest/markers.js';
import type { Room } from '../../digest/pack.js';
import { costIn } from '../measure.js';
import type { Overview } from '../text/mixed.js';

/** A top-level definition. */
interface Named {
  name: string;
  /** The input's number for its line, and the file's. */
  line: number;
  ownLine: number | undefined;
  /** What showing its line costs. */
  chars: number;
  score: number;
}

const MARKER_CHARS = 21;
const FRAME_CHARS = 60;
/** Some signatures are shown even if that leaves definitions unnamed. */
const MAX_SHARE = 0.9;

const labelOf = ({ name, ownLine }: Named): string => (ownLine === undefined ? name : `${name} ${ownLine}`);

function list(missing: Named[], uncounted: number, room: Room): string {
  let left = room.chars - FRAME_CHARS;
  const listed = missing.filter((named) => (left -= costIn(room, `${labelOf(named)}, `)) >= 0);
  if (listed.length === 0) return '';
  const more = missing.length - listed.length + uncounted;
  const labels = listed.sort((a, b) => a.line - b.line).map(labelOf);
  return `${marker(`also defined, with line: ${labels.join(', ')}${more > 0 ? `, and ${grouped(more)} more` : ''}`)}\n`;
}

/** Names the top-level definitions whose lines do not fit. A name takes a quarter of the room of a signature. */
export function namesOverview(all: Named[], total: number, chars: number): Overview {
  const best = all.toSorted((a, b) => b.score - a.score);
  const nameCost = (named: Named): number => labelOf(named).length + 2;
  let linesCost = best.reduce((sum, named) => sum + named.chars + MARKER_CHARS, 0);
  let namesCost = 0;
  for (const named of best.toReversed()) {
    if (linesCost + namesCost <= chars) break;
    linesCost -= named.chars + MARKER_CHARS;
    namesCost += nameCost(named) + (namesCost === 0 ? 3 * FRAME_CHARS : 0);
  }
  const write = (room: Room, shown: Set<number>): string => {
    const missing = best.filter(({ line }) => !shown.has(line));
    return list(missing, total - all.length, room);
  };
  return { write, share: Math.min((1.03 * namesCost) / chars, MAX_SHARE), isBelow: true };
}
