// Works out which lines of a file on this machine the model has not been shown.

import { writtenText } from './actions.js';
import { statFile } from './disk.js';
import { FileText, type FileView } from './lines.js';
import { mapToOldLines } from './line-mapping.js';
import type { ShownResult } from './results.js';
import { sourceMatcher } from './words.js';

/** The results in the context, and which of them the model had when it made a call. */
export interface Prompt {
  results: readonly ShownResult[];
  has(result: ShownResult): boolean;
}

/** A file as it was when it was last shortened, and the shortened results that are known to come from it. */
export interface Baseline {
  content: Buffer;
  digests: WeakSet<ShownResult>;
}

/**
 * A result came from a file if either holds this share of the other's word pairs. JSON with sorted keys keeps about
 * half.
 */
const MIN_ORIGINAL_SHARE = 0.4;
/** The share if only the digest is known. It is lower, since much of a digest is Weir's own words. */
const MIN_DIGEST_SHARE = 0.15;
/** A page of up to this many lines may match nothing, if the host masked all of its lines. */
const SHORT_PAGE_LINES = 3;

/** The shortened results that came from this text. */
function findDigestsOf(text: string, results: readonly ShownResult[]): ShownResult[] {
  const shortened = results.filter(({ original }) => original);
  if (shortened.length === 0) return [];
  const matches = sourceMatcher(text);
  return shortened.filter(({ original }) =>
    matches(original!.wordPairs, original!.isKnown ? MIN_ORIGINAL_SHARE : MIN_DIGEST_SHARE),
  );
}

/** A path that is gone may be where the file was before it moved. */
const isOtherFile = (other: string, path: string): boolean => other !== path && statFile(other) !== undefined;

function linesShownBy(file: FileText, path: string, { text, paths, page, original }: ShownResult): number[] {
  const isOwn = paths.includes(path);
  // The model cannot know that another file has the same lines.
  if (!isOwn && paths.length > 0 && paths.every((other) => isOtherFile(other, path))) return [];
  const shown = file.linesShownIn(text, isOwn ? page?.firstLine : 1);
  if (!isOwn || !page || original) return shown;
  // The host may mask or clip a line. The model can get no more of that line, so it counts as shown.
  const start = page.firstLine - 1;
  const count = text.replace(/\n$/, '').split('\n').length;
  const isInRange = shown.every((index) => index >= start && index < start + count);
  const matchesFile = shown.length * 2 > count || (count <= SHORT_PAGE_LINES && parseInt(text) === page.firstLine);
  return isInRange && matchesFile ? Array.from({ length: count }, (_, offset) => start + offset) : shown;
}

function unshownLines(file: FileText, path: string, prompt: Prompt, digests: ShownResult[]): number[] {
  // A model rewrites a file from its latest view of it, so lines that it wrote before that view do not count as shown.
  const latestView = prompt.results.findLastIndex((result) => digests.includes(result) && !result.original!.isLog);
  const isShown = new Uint8Array(file.lines.length);
  for (const [position, result] of prompt.results.entries()) {
    const edits = position > latestView ? result.edits.filter((edit) => !isOtherFile(edit.path, path)) : [];
    const written = edits.flatMap((edit) => file.linesShownIn(writtenText(edit)));
    const shown = prompt.has(result) ? linesShownBy(file, path, result) : [];
    for (const index of [...written, ...shown]) isShown[index] = 1;
  }
  return [...file.lines.keys()].filter((index) => file.lines[index] !== '' && !isShown[index]);
}

/** Undefined unless a shortened result in the context came from the file. */
export function viewFromDisk(path: string, content: Buffer, prompt: Prompt, baseline?: Baseline): FileView | undefined {
  const file = new FileText(content);
  const known = prompt.results.filter((result) => baseline?.digests.has(result));
  const digests = [...known, ...findDigestsOf(file.text, prompt.results)];
  if (digests.length === 0) return undefined;
  const unshown = unshownLines(file, path, prompt, digests);
  if (known.length === 0 || baseline!.content.equals(content)) return { file, hidden: unshown };

  // The file has changed since its digest. A new line counts as hidden only if it may be a hidden line, reformatted.
  const oldFile = new FileText(baseline!.content);
  const oldView = { file: oldFile, hidden: unshownLines(oldFile, path, prompt, digests) };
  const oldIndexes = mapToOldLines(oldView, file.lines);
  const [wasHidden, kept] = [new Set(oldView.hidden), new Set(oldIndexes)];
  const hasHiddenChanged = oldView.hidden.some((index) => !kept.has(index));
  const isHidden = (old: number | undefined): boolean => (old === undefined ? hasHiddenChanged : wasHidden.has(old));
  return { file, hidden: unshown.filter((index) => isHidden(oldIndexes[index])) };
}
