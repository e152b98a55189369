// The digest of a large diff: a map of all its files, and then whole hunks.
import type { DigestBody } from '../../digest/digest.js';
import { counted, oneLineLabel } from '../../digest/markers.js';
import type { Measure } from '../../digest/measure.js';
import { DiffParser, pathInHeading } from '../../readers/repo/diff/parser.js';
import { Excerpts, type Unit } from './excerpts.js';

/** Shares of the budget: the most for the map, and for a commit's message. */
const SHARES = { map: 0.6, message: 0.2 };
/** The reader ranks hunks, by which of its digests at these shares of the budget first shows a line of them. */
const RANKING_SHARES = [0.4, 0.7, 1];
const MAX_PATH_CHARS = 300;
const MAX_DIFF_CHARS = 5e6;

interface FileSection {
  path: string;
  first: number;
  last: number;
  added: number;
  removed: number;
  /** Its lines before the first hunk. */
  header: number[];
  hunks: Unit[];
}

/** Undefined unless the lines are one diff as git prints it, after at most a commit's message. */
function parseFiles(lines: string[]): FileSection[] | undefined {
  const parser = new DiffParser(false);
  const files: FileSection[] = [];
  for (const [index, text] of lines.entries()) {
    const type = parser.read(text);
    if (type === 'file')
      files.push({ path: pathInHeading(text), first: index, last: index, added: 0, removed: 0, header: [], hunks: [] });
    const file = files.at(-1);
    if (!file && type === 'other') continue;
    if (!file || type === 'other' || (type === 'new name' && file.hunks.length > 0)) return undefined;
    if (type === 'hunk') file.hunks.push({ first: index, last: index, owners: file.header });
    if (type === 'added' || type === 'removed') file[type]++;
    const hunk = file.hunks.at(-1);
    if (hunk) hunk.last = index;
    else file.header.push(index);
    file.last = index;
  }
  return files.length > 0 ? files : undefined;
}

const entryOf = ({ path, added, removed, first, last }: FileSection): string =>
  `${oneLineLabel(path, MAX_PATH_CHARS)} ${added + removed > 0 ? `+${added} -${removed} ` : ''}(${first + 1}-${last + 1})`;

/** Undefined if the files are too many to list, or no hunk fits. `digestWithin` gives the diff reader's own digest. */
export function mapDiff(
  text: string,
  budget: number,
  measure: Measure,
  digestWithin: (chars: number) => DigestBody,
): DigestBody | undefined {
  if (text.length > MAX_DIFF_CHARS) return undefined;
  const lines = text.trimEnd().split('\n');
  const files = parseFiles(lines);
  if (!files) return undefined;
  const map = `[weir: map of ${counted(files.length, 'file')} and their lines in this diff: ${files.map(entryOf).join(', ')}]\n`;
  if (measure(map) > budget * SHARES.map) return undefined;
  const room = budget - measure(map);
  const excerpts = new Excerpts(lines, 1, measure);
  for (let index = 0; index < files[0]!.first; index++)
    if (!excerpts.add({ first: index, last: index, owners: [] }, budget * SHARES.message, 'message')) break;
  const hunks = files.flatMap((file) => file.hunks);
  const messageLines = excerpts.lineCount;
  for (const share of RANKING_SHARES) {
    const { shown } = digestWithin(Math.floor(budget * share));
    for (const hunk of hunks)
      if (shown.some(({ line }) => hunk.first < line && line <= hunk.last + 1)) excerpts.add(hunk, room, 'hunk');
  }
  if (excerpts.lineCount === messageLines) return undefined;
  for (const hunk of hunks) excerpts.add(hunk, room, 'fits');
  return excerpts.toBody(map);
}
