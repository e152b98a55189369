// Distinguishes a real loss of hidden lines from reformatting, renaming, or a change that git can undo. Hidden lines
// are those that a digest left out, so the model never saw them.

import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { basename, dirname } from 'node:path';
import { type FileView, normalizedLines } from './lines.js';
import { mapToOldLines } from './line-mapping.js';
import { splitWords } from './words.js';

/** A change that takes away no more distinct words than this, and puts others in their place, is a renaming. */
const MAX_RENAMED_WORDS = 6;
const GIT_TIMEOUT_MS = 2000;
const MAX_GIT_BYTES = 32e6;
/** The index, the last commit, the one that was checked out before, and the latest stash. */
const GIT_VERSIONS = ['', 'HEAD', 'HEAD@{1}', 'stash'];

/** How many more times each word occurs in `lines` than in `others`. */
function surplusWords(lines: string[], others: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of lines.flatMap(splitWords)) counts.set(word, (counts.get(word) ?? 0) + 1);
  for (const word of others.flatMap(splitWords)) counts.set(word, (counts.get(word) ?? 0) - 1);
  return new Map([...counts].filter(([, count]) => count > 0));
}

const sumCounts = (counts: Map<string, number>): number => [...counts.values()].reduce((sum, count) => sum + count, 0);

/** The hidden lines whose words are gone after a change. A formatter moves words, and takes none away. */
export function lostLines(view: FileView, after: string[]): number[] {
  const { lines } = view.file;
  const oldIndexes = mapToOldLines(view, after);
  const kept = new Set(oldIndexes);
  const removed = [...lines.keys()].filter((index) => lines[index] && !kept.has(index));
  const added = after.filter((line, index) => line && oldIndexes[index] === undefined);
  const removedLines = removed.map((index) => lines[index]!);
  const missing = surplusWords(removedLines, added);
  const isReplaced =
    added.length >= removed.length || sumCounts(surplusWords(added, removedLines)) >= sumCounts(missing);
  if (missing.size <= MAX_RENAMED_WORDS && isReplaced) return [];

  // Missing words are first charged to lines that consist only of them, so that a reformatted line is not reported.
  const lost = new Set<number>();
  for (const quantifier of ['every', 'some'] as const) {
    for (const index of removed.filter((candidate) => !lost.has(candidate))) {
      const words = splitWords(lines[index]!);
      if (words.length === 0 || !words[quantifier]((word) => (missing.get(word) ?? 0) > 0)) continue;
      lost.add(index);
      for (const word of words) missing.set(word, (missing.get(word) ?? 0) - 1);
    }
  }
  return view.hidden.filter((index) => lost.has(index));
}

const blobId = (content: Buffer): string =>
  createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');

/**
 * Whether git has all of `lines`: in a blob equal to one of the file's `versions`, or in a recent version at its path.
 */
export function isRecoverableFromGit(path: string, versions: Buffer[], lines: string[]): boolean {
  const names = [...versions.map(blobId), ...GIT_VERSIONS.map((version) => `${version}:./${basename(path)}`)];
  const hasAllLines = (name: string): boolean => {
    // A repository's own settings must neither start a program nor reach a server.
    const { stdout } = spawnSync('git', ['-c', 'core.fsmonitor=false', 'cat-file', 'blob', name], {
      cwd: dirname(path),
      env: { ...process.env, GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' },
      timeout: GIT_TIMEOUT_MS,
      maxBuffer: MAX_GIT_BYTES,
    });
    const storedLines = new Set(normalizedLines(String(stdout)));
    return lines.every((line) => storedLines.has(line));
  };
  return [...new Set(names)].some(hasAllLines);
}
