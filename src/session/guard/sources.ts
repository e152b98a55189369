// Finds the files that the text of a result came from.
// An envelope is a result that is a JSON object around the output itself, which is its payload.

import { basename, dirname, resolve } from 'node:path';
import {
  containsHeader,
  parseGapEnd,
  parseLineCount,
  parseSavedPath,
  withoutHeader,
} from '../../digest/parse-markers.js';
import { detach } from '../../input/text.js';
import { isObject, tryParseJson, scalarText } from '../json.js';
import { countLines } from '../lines.js';
import { detectKind } from '../plan/hints.js';
import { findHostCut } from '../plan/notices.js';
import type { CallPlan } from '../plan/plan.js';
import { filesMentionedIn, filesUnder, locate, pathWordsIn, readStart, readTextFile, statFile } from './disk.js';
import type { OriginalText, FilePage } from './results.js';
import { type WordPairSet, wordPairSet, sourceMatcher, MAX_COMPARED_CHARS } from './words.js';

/** Where a call ran. */
export interface CallLocation {
  /** The folder that its relative paths start from. */
  folder: string;
  /** True if the host's files are not on this machine. */
  remote?: boolean | undefined;
}

/** A command with any of these may read other files than its words say. */
const COMPUTED_NAME = /[$`*?[{]|(?!^)\b(?:cd|pushd) /;
const PRINTS_FILE = /\b(?:cat|nl) [^<>]/;
const PRINTS_FOLDER = /\b(?:xargs|exec) cat\b|\b(?:grep -\w{0,4}r|rg )[^|;&\n]{0,200}(?:""|'')/;
const LOG_FILE = /\.(?:log|out|err)\b/;
/** A file counts as the source of a result if either of the two holds this share of the other's word pairs. */
const MIN_SOURCE_SHARE = 0.7;
/** A search of the project first compares this much of the start of each file. */
const SEARCHED_BYTES = 2048;
const MAX_SOURCES = 50;

export const argumentText = ({ args, call }: CallPlan): string =>
  args.command ?? JSON.stringify(tryParseJson(call.args) ?? '');

/** Two spellings of a path on another machine can only be compared as text. */
export const resolvePath = ({ folder, remote }: CallLocation, path: string): string =>
  remote ? resolve(folder, path) : locate(folder, path);

/** The files that a call reads by name. */
export function namedFiles(plan: CallPlan, place: CallLocation): string[] {
  const paths = plan.files.map((file) => resolvePath(place, file));
  if (plan.role === 'read') return paths;
  return COMPUTED_NAME.test(plan.args.command ?? '') ? [] : paths.filter((path) => place.remote || statFile(path));
}

/** The text of a result. Where the profile names no payload, any field may hold a file. */
export const resultText = ({ envelope, payload, call, text }: CallPlan): string =>
  envelope && !payload ? call.result : text;

/** A host may answer a read with a message, such as that the file is unchanged. */
const isHostMessage = ({ envelope, payload, text }: CallPlan): boolean =>
  !!payload &&
  (envelope ? !Object.keys(payload).some((key) => envelope.fields.has(key)) : isObject(tryParseJson(text)));

export function pageOf(plan: CallPlan, isRemote: boolean): FilePage | undefined {
  const { read, text, failed, envelope, profile } = plan;
  if (read?.firstLine === undefined || failed || isHostMessage(plan) || findHostCut(text, profile)) return undefined;
  const isTruncated = scalarText(envelope?.fields.get(profile.truncatedKey ?? '')) === 'true';
  const isLast = !isTruncated && countLines(text) < (read.askedLines ?? Infinity);
  return { firstLine: read.firstLine, isLast, isRemote };
}

/** The last line that a digest leaves out, if the digest ends with a gap marker. */
const finalGapEnd = (digest: string): number | undefined => parseGapEnd(digest.trimEnd().split('\n').at(-1)!);

/** Whether a result from a host's history is one of Weir's digests, or a page that Weir cut at its end. */
export const isDigest = ({ text, call }: CallPlan): boolean =>
  containsHeader(text) || containsHeader(call.result) || finalGapEnd(text) !== undefined;

/** The text behind a digest, if the digest names a copy in Weir's own folder. */
export function readSavedOriginal(digest: string, keep: string | undefined): string | undefined {
  const path = parseSavedPath(digest);
  const isOwn = path && keep && dirname(path) === resolve(keep) && basename(path).startsWith('weir-');
  return isOwn ? readStart(path, MAX_COMPARED_CHARS) : undefined;
}

const isLogOutput = (plan: CallPlan): boolean => plan.files.length === 0 && detectKind(plan) === 'log';

/**
 * `plan` is for the raw result, or for its digest if only that is left. `text` is as much of the original as is known.
 */
export function describeOriginal(
  plan: CallPlan,
  text: string | undefined,
  digest: string,
  place: CallLocation,
): OriginalText {
  const words = place.remote && !plan.failed ? pathWordsIn(argumentText(plan)) : [];
  const linesToGapEnd = (finalGapEnd(digest) ?? 0) - (plan.read?.firstLine ?? 1) + 1;
  return {
    wordPairs: wordPairSet(text ?? withoutHeader(digest)),
    isKnown: text !== undefined,
    lineCount: parseLineCount(digest) ?? Math.max(0, linesToGapEnd),
    isLog: isLogOutput(plan),
    mentionedPaths: words.map((word) => detach(resolvePath(place, word))),
    isPrivate: Boolean(plan.call.private),
  };
}

/** Whether a result may be the text of a file, although its call names none. */
export const looksLikeFile = (plan: CallPlan): boolean =>
  detectKind(plan) === 'source' || (Boolean(plan.read?.paths.length) && detectKind(plan) !== 'log');

/** Whether a command prints files that it does not name. On another machine, nothing can tell which they are. */
export const printsUnnamedFiles = ({ args: { command = '' } }: CallPlan): boolean =>
  !LOG_FILE.test(command) &&
  (PRINTS_FOLDER.test(command) || (COMPUTED_NAME.test(command) && PRINTS_FILE.test(command)));

/** The files on this machine whose text is in a result. Those that its call mentions are tried first. */
export function findSources(plan: CallPlan, resultPairs: WordPairSet, folder: string): string[] {
  if (isLogOutput(plan)) return [];
  const isSource = (text: string | undefined): boolean => !!text && sourceMatcher(text)(resultPairs, MIN_SOURCE_SHARE);
  const isWholeSource = (path: string): boolean => isSource(readTextFile(path)?.toString());
  const sources = filesMentionedIn(argumentText(plan), locate(folder, plan.args.folder ?? '.')).filter(isWholeSource);
  if (sources.length > 0 || !looksLikeFile(plan)) return sources;
  const pairs = new Set(resultPairs);
  for (const path of filesUnder(folder)) {
    const start = wordPairSet(readStart(path, SEARCHED_BYTES) ?? '');
    const startIsPrinted = start.filter((pair) => pairs.has(pair)).length > start.length * MIN_SOURCE_SHARE;
    if (startIsPrinted && isWholeSource(path)) sources.push(path);
    if (sources.length === MAX_SOURCES) break;
  }
  return sources;
}
