// The fixed sentences that Weir adds to a host's system prompt.

/** They state facts and give no directions. They never change within a release, so a server's prompt cache holds. */
export const MARKER_SENTENCES =
  'Weir shortens long tool results. A "[weir: …]" line or "_weir" field is its note, which says how the rest can ' +
  'be had. "[… lines 5-9]" and other "[… ]" markers stand for text left out, and "[×3 alike]" counts similar ' +
  'lines. "[weir: pruned …]" stands for an old result that was removed to save room; that call did run. ' +
  'Markers are never part of the real file or output.';

/**
 * The text of the first system message, with the sentences at its end. They never get a message of their own, since
 * some chat templates reject a second system message.
 */
export function withMarkerSentences(system: string, settings: { enabled: boolean; explainMarkers: boolean }): string {
  if (!settings.enabled || !settings.explainMarkers || system.includes(MARKER_SENTENCES)) return system;
  return system ? `${system}\n\n${MARKER_SENTENCES}` : MARKER_SENTENCES;
}
