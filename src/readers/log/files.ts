// Tracks which files and hosts a log's failures and warnings name, so that the same error in another file or on another
// host is not taken for a repeat.
import type { Line } from '../../input/line.js';
import { smallHash } from '../../signals/numbers.js';
import { SMALL_GROUP_SIZE, type LineFingerprint, type LineTemplate } from './template.js';

/** A name with an extension, after its folders. */
const FILE = /(?<![\w./\\@-])[\w./\\@-]{1,200}\.[a-z]{1,6}(?![\w./\\@-])/g;
/** A quick test that rules out most lines before `FILE` is tried. */
const EXTENSION = /\.[a-z]{1,6}(?![\w./\\@-])/;
/** A word with a small number, as hosts, shards and workers have. */
const HOST = /(?<![\w/-])[a-z][a-z-]{1,30}\d{1,3}(?![\w/])/g;
/** More numbered names than this are ids. */
const MAX_HOSTS_PER_TEMPLATE = 8;
/** A host is another one only if those before it recurred, on average this often. Ids never do. */
const MIN_LINES_PER_HOST = 2;
const SEARCHED_CHARS = 400;
const MAX_FILES_PER_TEMPLATE = 64;
/** Beyond the first `SMALL_GROUP_SIZE` lines of each fingerprint, this many lines in all are decoded to check their files. */
const MAX_CHECKED_LINES = 600;

const hasHosts = ({ hosts }: LineTemplate): boolean => hosts !== undefined && hosts.size <= MAX_HOSTS_PER_TEMPLATE;

/** Whether the lines of these templates name several files or hosts, or may do so in lines that were not checked. */
export function mayNameOtherFiles(templates: LineTemplate[]): boolean {
  const named = templates.filter((template) => template.files ?? hasHosts(template));
  const files = new Set(named.flatMap(({ files }) => [...(files ?? [])]));
  const hasOtherHosts = named.some((template) => hasHosts(template) && template.hosts!.size > 1);
  return (
    files.size > 1 || hasOtherHosts || named.some(({ count, linesCheckedForFiles }) => count > linesCheckedForFiles)
  );
}

function hasOtherHost(template: LineTemplate, text: string): boolean {
  const names = (!template.hosts || hasHosts(template)) && text.match(HOST);
  if (!names) return false;
  const hosts = (template.hosts ??= new Set());
  const before = hosts.size;
  return hosts.add(smallHash(names.join())).size > before && template.count >= MIN_LINES_PER_HOST * before;
}

/** Records the files that failures and warnings name, since `part1.c` and `part2.c` have the same fingerprint. */
export class NamedFiles {
  private checked = 0;

  /** Whether further lines with this fingerprint must still be decoded. */
  needs({ template }: LineFingerprint): boolean {
    const { files } = template;
    return this.checked < MAX_CHECKED_LINES && (files ? files.size < MAX_FILES_PER_TEMPLATE : hasHosts(template));
  }

  /** Takes a line before it is counted, and returns whether its files or hosts are new to its template. */
  isNew(fingerprint: LineFingerprint, { text }: Line): boolean {
    const { template, seen } = fingerprint;
    if (!template.severity.level || template.files?.size === MAX_FILES_PER_TEMPLATE) return false;
    if (seen >= SMALL_GROUP_SIZE) {
      if (!this.needs(fingerprint)) return false;
      this.checked++;
    }
    template.linesCheckedForFiles++;
    const start = text.slice(0, SEARCHED_CHARS);
    const names = EXTENSION.test(start) && start.match(FILE);
    if (!names) return hasOtherHost(template, start);
    const files = (template.files ??= new Set());
    const before = files.size;
    return files.add(smallHash(names.join())).size > before;
  }
}
