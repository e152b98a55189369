// Shorter forms of an answer that lose nothing. They are tried before any digest.
import type { Kind } from '../../digest/digest.js';
import { quoteImitation, SHORTENED_PADDING } from '../../digest/markers.js';
import { paddingCutter } from '../../readers/records/table/padding.js';
import { NUMBERED_HIT } from '../../readers/repo/search/syntax.js';
import type { Decision } from '../call.js';
import { stringify, tryParseJson } from '../json.js';
import { detectKind } from '../plan/hints.js';
import type { CallPlan } from '../plan/plan.js';
import { failureKeyword, looksFalselyFailed } from './failure-keywords.js';

interface LosslessForm {
  lines: string[];
  /** What was done, for the header. */
  remarks: string[];
}

/** No form makes a text smaller by more than about this factor. */
const MAX_SHRINKAGE = 20;
const MIN_PREFIX_CHARS = 8;
const STRING_OR_SPACE = /("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g;
const CONTROL = /[^\P{Cc}\t\n]/u;

/** The folder that all of the paths are in, with its slash, if it is long enough to be worth stating. */
function sharedFolder(paths: string[]): string {
  const parent = (path: string): string => path.slice(0, path.slice(0, -1).lastIndexOf('/') + 1);
  let folder = parent(paths[0] ?? '');
  for (const path of paths) while (folder && (!path.startsWith(folder) || path === folder)) folder = parent(folder);
  return folder.length >= MIN_PREFIX_CHARS && !/[\]"]/.test(folder) ? folder : '';
}

const folderRemarks = (folder: string): string[] => (folder ? [`paths are relative to ${folder}`] : []);

function withoutSharedFolder(paths: string[]): LosslessForm {
  const folder = sharedFolder(paths);
  // `find` prints the folder itself first.
  const inner = folder ? '' : sharedFolder(paths.slice(1));
  if (inner === `${paths[0]}/` || (inner && inner === paths[0]))
    return { lines: ['.', ...paths.slice(1).map((path) => path.slice(inner.length))], remarks: folderRemarks(inner) };
  return { lines: paths.map((path) => path.slice(folder.length)), remarks: folderRemarks(folder) };
}

/** Puts each path once above its lines, as ripgrep does. Undefined if any line is neither a hit nor its context. */
function groupedByFile(lines: string[]): LosslessForm | undefined {
  const paths = [...new Set(lines.flatMap((line) => NUMBERED_HIT.exec(line)?.[1] ?? []))];
  const isPathOf = (line: string, path: string): boolean =>
    line.startsWith(path) && /^([:-])\d+\1/.test(line.slice(path.length));
  // A line of context may look like a hit in a file with a longer name.
  const files = paths.filter((path) => !paths.some((other) => isPathOf(path, other)));
  const folder = sharedFolder(files);
  const grouped: string[] = [];
  let current: string | undefined;
  for (const line of lines) {
    const path =
      line === '--' || (current && isPathOf(line, current))
        ? current
        : files.find((candidate) => isPathOf(line, candidate));
    if (path === undefined) return undefined;
    if (path !== current) grouped.push(path.slice(folder.length));
    current = path;
    grouped.push(line === '--' ? line : line.slice(path.length + 1));
  }
  return { lines: grouped, remarks: ['hits grouped under their file', ...folderRemarks(folder)] };
}

function withoutPadding(lines: string[]): LosslessForm | undefined {
  const cut = paddingCutter(lines);
  return cut && { lines: lines.map(cut), remarks: [SHORTENED_PADDING] };
}

const FORMS: Partial<Record<Kind, (lines: string[]) => LosslessForm | undefined>> = {
  search: groupedByFile,
  listing: withoutSharedFolder,
  table: withoutPadding,
};

/** JSON gets no header, so that it stays the same JSON. */
function losslessText(text: string, kind: Kind): string | undefined {
  if (kind === 'json') return tryParseJson(text) === undefined ? undefined : text.replace(STRING_OR_SPACE, '$1');
  const form = CONTROL.test(text) ? undefined : FORMS[kind]?.(text.replace(/(?<!\n)\n+$/, '').split('\n'));
  if (!form?.remarks.length) return undefined;
  const header = `[weir: all ${text.trimEnd().split('\n').length} lines · ${form.remarks.join(' · ')}]`;
  return `${[header, ...form.lines.map(quoteImitation)].join('\n')}\n`;
}

/** The whole result in a form that is small enough to pass, if it has one. A file's text must stay as it is. */
export function losslessDecision(plan: CallPlan): Decision | undefined {
  const { call, envelope, frame, text, wholeUpTo } = plan;
  const isFileText = plan.read !== undefined || plan.files.length > 0 || plan.isVerbatim;
  if (isFileText || plan.failed || call.streamed || plan.chars > wholeUpTo * MAX_SHRINKAGE) return undefined;
  const kind = detectKind(plan);
  const payload = losslessText(text, kind) ?? text;
  const fields = new Map([...(envelope?.fields ?? [])].map(([key, value]) => [key, value === text ? payload : value]));
  const result = envelope ? stringify(fields) + envelope.trailer : frame.before + payload + frame.after;
  const changesStatus = looksFalselyFailed(plan, result) || failureKeyword(plan) !== failureKeyword(plan, result);
  if (result.length > wholeUpTo || changesStatus) return undefined;
  return { text: result, mode: 'compacted', kind, reason: 'a shorter form that loses nothing' };
}
