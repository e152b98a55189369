// Reads from a call's arguments which files it would change, and how.
import { isObject, tryParseJson } from '../json.js';
import { commandWrites, scriptWrites } from './literal-writes.js';
import { splitWords } from './words.js';

/** The names of the arguments by which one of a host's tools reads or changes files. */
export interface FileArguments {
  path?: string;
  /** The file's whole new text. */
  content?: string;
  oldText?: string;
  newText?: string;
  /** A switch that replaces each occurrence of the old text. */
  everywhere?: string;
  /** A list of objects, each with an old and a new text. */
  edits?: string;
  /** A patch in the `*** Begin Patch` format. */
  patch?: string;
  /** A shell command, and the folder that it runs in. */
  command?: string;
  folder?: string;
  /** A program in any other language. */
  script?: string;
}

export interface Replacement {
  oldText: string;
  newText: string;
  everywhere?: boolean;
}

/** What a call does to one file: either it writes `content`, or it makes replacements. */
export interface Edit {
  path: string;
  content?: string;
  replacements: Replacement[];
}

/** What a call does to files, whatever the host calls its tools. */
export interface FileAction {
  edits: Edit[];
  /** Set if it gives a file new text and names no old text, so that it inserts that text or makes a new file. */
  addsText?: boolean;
  /** A command or script. Beyond its `edits`, its effects are known only afterwards. */
  code?: string | undefined;
  folder?: string | undefined;
}

const PATCH_SECTION = /^\*\*\* ?(Add|Update|Delete|Move) (?:File|to): ?(.*)/;

function replacementOf(hunk: string[]): Replacement {
  const withoutLines = (sign: string): string =>
    hunk
      .filter((line) => !line.startsWith(sign))
      .map((line) => line.replace(/^[-+ ]/, ''))
      .join('\n');
  return { oldText: withoutLines('+'), newText: withoutLines('-') };
}

function parsePatch(patch: string): Edit[] {
  const sections: { verb: string; path: string; movesTo?: string | undefined; hunks: string[][] }[] = [];
  for (const line of patch.split(/\r?\n/)) {
    const [, verb, names = ''] = PATCH_SECTION.exec(line) ?? [];
    const [path = '', movesTo] = names.split('->').map((name) => name.trim());
    const section = sections.at(-1);
    if (verb === 'Move' && !movesTo && section) section.movesTo = path;
    else if (verb) sections.push({ verb, path, movesTo, hunks: [[]] });
    else if (line.startsWith('@@')) section?.hunks.push([]);
    else if (!/^(?:\*\*\*|\\|$)/.test(line)) section?.hunks.at(-1)!.push(line);
  }
  return sections.flatMap(({ verb, path, movesTo, hunks }): Edit | Edit[] => {
    if (verb === 'Delete') return { path, content: '', replacements: [] };
    if (verb === 'Add') return { path, content: replacementOf(hunks.flat()).newText, replacements: [] };
    const replacements = hunks.map(replacementOf).filter((replacement) => replacement.oldText !== replacement.newText);
    const overwritten = movesTo && movesTo !== path ? [{ path: movesTo, content: '', replacements: [] }] : [];
    return [{ path, replacements }, ...overwritten];
  });
}

/** The usual names of arguments, for tools that no profile describes, such as those of MCP servers. */
const USUAL_NAMES: Record<keyof Pick<FileArguments, 'path' | 'content' | 'oldText' | 'newText'>, string[]> = {
  path: ['path', 'file_path', 'filePath', 'relative_path', 'filename'],
  content: ['content', 'contents', 'file_text', 'text'],
  oldText: ['old_string', 'old_str', 'oldString', 'old_text', 'oldText'],
  newText: ['new_string', 'new_str', 'newString', 'new_text', 'newText'],
};

// Words in the names of tools and of their arguments.
const WRITES = /^(?:over|re)?write$/;
const STORES = /^(?:create|save|update|put)$/;
const FILE = /^(?:file\w*|fs|disk|editor|code|source|scripts?|notes?|documents?)$/;
const REMARK = /^(?:comment|review|annotation)s?$/;

/** A tool such as `http_put` or `create_review_comment` takes a path and a text too, and replaces no file. */
function replacesFile(tool: string, values: Record<string, unknown>): boolean {
  const words = splitWords(tool);
  const lastWord = words.at(-1) ?? '';
  if (values.mode === 'append' || REMARK.test(lastWord)) return false;
  if ('file_text' in values || /^(?:create|save)$/.test(lastWord) || words.some((word) => WRITES.test(word)))
    return true;
  const namesFile = [...words, ...Object.keys(values).flatMap(splitWords)].some((word) => FILE.test(word));
  return namesFile && words.some((word) => STORES.test(word));
}

function guessArguments(tool: string, values: Record<string, unknown>): FileArguments {
  const nameInUse = (role: keyof typeof USUAL_NAMES): string | undefined =>
    USUAL_NAMES[role].find((name) => name in values);
  return {
    path: nameInUse('path'),
    content: replacesFile(tool, values) ? nameInUse('content') : undefined,
    oldText: nameInUse('oldText') ?? 'oldText',
    newText: nameInUse('newText') ?? 'newText',
    edits: 'edits',
  };
}

export function parseAction(tool: string, args: unknown, known: FileArguments | undefined): FileAction {
  const values: Record<string, unknown> = Object(tryParseJson(args));
  const names = known ?? guessArguments(tool, values);
  const text = (name: string | undefined, from = values): string | undefined =>
    name !== undefined && typeof from[name] === 'string' ? from[name] : undefined;
  const editList = names.edits && tryParseJson(values[names.edits]);
  const replacements = [values, ...[editList].flat().filter(isObject)].flatMap((from) => {
    const [oldText, newText = ''] = [text(names.oldText, from), text(names.newText, from)];
    const everywhere = String(from[names.everywhere ?? '']) === 'true';
    return oldText === undefined ? [] : [{ oldText, newText, everywhere }];
  });
  const path = text(names.path);
  // Some hosts take an empty old text for the whole file.
  const content = text(names.oldText) === '' ? replacements[0]!.newText : text(names.content);
  const edits = parsePatch(text(names.patch) ?? '');
  if (path && (content !== undefined || replacements.length > 0)) edits.push({ path, content, replacements });
  const [command, script] = [text(names.command), text(names.script)];
  for (const write of [...commandWrites(command ?? ''), ...scriptWrites(script ?? '')])
    edits.push({ ...write, replacements: [] });
  const addsText = Boolean(path) && text(names.newText) !== undefined && replacements.length === 0;
  return { edits, addsText, code: command ?? script, folder: text(names.folder) };
}

/** The text that the model wrote for a file. */
export const writtenText = ({ content, replacements }: Edit): string =>
  content ?? replacements.map(({ newText }) => newText).join('\n');
