// Names the definitions whose lines do not fit. A name takes a quarter of the room of a signature.
import { gapMarker, grouped, marker } from '../../digest/markers.js';
import type { Room } from '../../digest/pack.js';
import { costIn } from '../../digest/measure.js';
import type { Overview } from './mixed.js';
import type { Numbering } from './numbering.js';
import { type Quote, widthIn } from './quotes.js';

export interface NamedQuote extends Quote {
  /** Set on a line that defines something. */
  name?: string | undefined;
  /** A member is named only in the room that the lines of top-level definitions leave. */
  isMember?: boolean | undefined;
}

const FRAME_CHARS = 60;
/** Some signatures are shown even if that leaves definitions unnamed. */
const MAX_SHARE = { top: 0.9, members: 0.35 };

/** `total` counts the definitions, also those that are no longer held. */
export function namesOverview(quotes: NamedQuote[], total: number, numbering: Numbering, chars: number): Overview {
  const best = quotes.filter(({ name }) => name !== undefined).sort((a, b) => b.score - a.score);
  const labelOf = ({ name, line }: NamedQuote): string => `${name} ${numbering.ownNumber(line.number) ?? ''}`.trim();

  /** The share of the room for the names of the last top-level definitions or members, so that all better lines fit. */
  const shareFor = (areMembers: boolean): number => {
    const named = best.filter(({ isMember = false }) => isMember === areMembers);
    const rivals = quotes.filter(({ score }) => score >= (named.at(-1)?.score ?? Infinity));
    const numbers = new Set(rivals.map(({ line }) => line.number));
    const lineCost = ({ line: { number, text } }: Quote): number =>
      Math.min(text.length, widthIn(chars)) +
      1 +
      (numbers.has(number - 1) ? 0 : gapMarker(number - 1, number).length + 1);
    let lines = rivals.reduce((sum, quote) => sum + lineCost(quote), 0);
    let names = 0;
    for (const quote of named.toReversed()) {
      if (lines + names <= chars) break;
      lines -= lineCost(quote);
      names += labelOf(quote).length + 2 + (names === 0 ? 3 * FRAME_CHARS : 0);
    }
    const most = areMembers ? Math.min(MAX_SHARE.members, Math.max(0, 1 - lines / chars)) : MAX_SHARE.top;
    return Math.min((1.03 * names) / chars, most);
  };

  const write = (room: Room, shown: Set<number>): string => {
    const missing = best.filter(({ line }) => !shown.has(line.number));
    let spare = room.chars - FRAME_CHARS;
    const end = missing.findIndex((quote) => (spare -= costIn(room, `${labelOf(quote)}, `)) < 0);
    const listed = missing.slice(0, end < 0 ? undefined : end).sort((a, b) => a.line.number - b.line.number);
    const more = missing.length - listed.length + total - best.length;
    const names = listed.map(labelOf).join(', ') + (more > 0 ? `, and ${grouped(more)} more` : '');
    return listed.length > 0 ? `${marker(`also defined, with line: ${names}`)}\n` : '';
  };
  return { write, share: shareFor(false) || shareFor(true), isBelow: true };
}
