// Changes to the body of a digest, made while the engine can still count what they cost.
import type { Measure } from '../../digest/measure.js';
import { renumberMarkers } from '../../digest/parse-markers.js';
import type { ReportOptions } from '../../engine/engine.js';
import { type JsonObject, stringify } from '../json.js';

export type Render = ReportOptions['render'];

/** How the numbers in a digest's markers become those by which the lines can be asked for. */
interface Numbering {
  shift?: number | undefined;
  /** After this line, shifted, numbers lead nowhere. Markers give counts there. */
  lastTrueLine?: number | undefined;
}

/** Has the engine write its markers so, and pay for them as they will stand. */
export function renumbering(numbering: Numbering, measure: Measure): Render {
  if (!numbering.shift && numbering.lastTrueLine === undefined) return undefined;
  const renumbered = (text: string): string => renumberMarkers(text, numbering.shift ?? 0, numbering.lastTrueLine);
  return (view, reduce) => {
    const body = reduce({ ...view, measure: (part) => measure(renumbered(part)) });
    return { ...body, text: renumbered(body.text) };
  };
}

/** Has the digest of an object hold these fields, ahead of all that the engine chooses. */
export function startingWith(fields: JsonObject): Render {
  if (fields.size === 0) return undefined;
  const start = stringify(fields).slice(0, -1);
  return (view, reduce) => {
    const body = reduce({ ...view, chars: Math.max(0, view.chars - start.length) });
    return { ...body, text: `${start}${body.text === '{}' ? '' : ','}${body.text.slice(1)}` };
  };
}

export const around = (outer: Render, inner: Render): Render =>
  outer && inner ? (view, reduce) => outer(view, (changed) => inner(changed, reduce)) : (outer ?? inner);
