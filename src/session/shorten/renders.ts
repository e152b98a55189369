// Changes to the body of a digest, made while the engine can still count what they cost.
import { counted, gapMarker, marker } from '../../digest/markers.js';
import type { Measure } from '../../digest/measure.js';
import type { ReportOptions } from '../../engine/engine.js';
import { type Fields, stringify } from '../json.js';

export type Render = ReportOptions['render'];

/** How the numbers in a digest's markers become those by which the lines can be asked for. */
interface Numbering {
  shift?: number | undefined;
  /** After this line, shifted, numbers lead nowhere. Markers give counts there. */
  lastTrueLine?: number | undefined;
}

const GAP = /^\[… lines? (\d{1,9})(?:-(\d{1,9}))?\]$/gm;
const LAST_ALIKE = /(?<=alike[a-z ]{0,20}), last at line (\d{1,9})(?=\]$)/gm;

function renumbered(digest: string, { shift = 0, lastTrueLine = Infinity }: Numbering): string {
  const gap = (_: string, from: string, to = from): string => {
    const [first, last] = [Number(from) + shift, Number(to) + shift];
    const known = first <= lastTrueLine ? [gapMarker(first, Math.min(last, lastTrueLine))] : [];
    const rest = last - Math.max(first - 1, lastTrueLine);
    return [...known, ...(rest > 0 ? [marker(counted(rest, 'line'))] : [])].join('\n');
  };
  const alike = (_: string, line: string): string =>
    Number(line) + shift <= lastTrueLine ? `, last at line ${Number(line) + shift}` : '';
  return digest.replace(GAP, gap).replace(LAST_ALIKE, alike);
}

/** Has the engine write its markers so, and pay for them as they will stand. */
export function renumbering(numbering: Numbering, measure: Measure): Render {
  if (!numbering.shift && numbering.lastTrueLine === undefined) return undefined;
  return (view, reduce) => {
    const body = reduce({ ...view, measure: (part) => measure(renumbered(part, numbering)) });
    return { ...body, text: renumbered(body.text, numbering) };
  };
}

/** Has the digest of an object hold these fields, ahead of all that the engine chooses. */
export function startingWith(fields: Fields): Render {
  if (fields.size === 0) return undefined;
  const start = stringify(fields).slice(0, -1);
  return (view, reduce) => {
    const body = reduce({ ...view, chars: Math.max(0, view.chars - start.length) });
    return { ...body, text: `${start}${body.text === '{}' ? '' : ','}${body.text.slice(1)}` };
  };
}

export const around = (outer: Render, inner: Render): Render =>
  outer && inner ? (view, reduce) => outer(view, (changed) => inner(changed, reduce)) : (outer ?? inner);
