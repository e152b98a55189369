// Guesses how to treat third-party tools, which no profile describes and whose edits the guard cannot check.
import type { Args } from '../../session/call.js';
import { splitWords } from '../../session/guard/words.js';
import { tryParseJson } from '../../session/json.js';
import { CLOSING_NOTICE } from '../../session/plan/notices.js';
import { GENERIC, type Profile, type Tool } from '../../session/profile.js';
import { commandsIn, printsFile } from './commands.js';

const READ_VERBS = ['read', 'view', 'cat', 'open', 'show', 'get', 'load', 'fetch', 'editor'];
/** A file at a revision, as git names it. */
const FILE_AT_REVISION = /^[^\s:]{0,200}:(?!\/\/)./;

/**
 * Guesses what a tool is from its name and arguments. A model that rewrote a file from an outline would lose the rest,
 * so anything that looks like a file read passes whole. So do skills and tool definitions, which are instructions.
 */
export function guessTool(name: string, args: Args): Tool | undefined {
  const words = splitWords(name);
  const has = (...candidates: string[]): boolean => candidates.some((word) => words.includes(word));
  if (has('skill', 'skills') || (has('tool', 'tools') && has('search'))) return { size: 'whole' };
  // An editor's `create` is neither a read nor a shell's command. The guard knows its arguments.
  if (args.text('file_text')) return undefined;
  const path = args.path ?? args.text('file', 'filename', 'fileName', 'filepath', 'target_file', 'relative_path');
  const namesFile = path || has('file', 'files') || FILE_AT_REVISION.test(args.text('revision', 'rev', 'ref') ?? '');
  const reads = has(...READ_VERBS) || args.command === 'view';
  // Without the number of its first line, an outline of the end of a file would name the wrong lines.
  const role = args.path && !args.positiveInteger('tail') ? 'read' : undefined;
  if (reads && namesFile) return { ...GENERIC.tools.read, role, size: 'whole' };
  if (!args.command) return undefined;
  return { ...GENERIC.tools.shell, passesSource: true, ...(printsFile(args.command) && { size: 'whole' }) };
}

/** Moves the commands of any shell tool into `command`, the only argument in which a session looks for them. */
function unwrap(tool: string, args: unknown): { tool: string; args: unknown } | undefined {
  const command = commandsIn(args).join('\n');
  return command ? { tool, args: { ...Object(tryParseJson(args)), command } } : undefined;
}

/** The profile of a host with arbitrary tools, whose edits cannot be guarded. */
export const UNGUARDED: Profile = {
  tools: {},
  guess: (name, args) => guessTool(name, args) ?? { after: CLOSING_NOTICE },
  unwrap,
};

/** An MCP result is usually the answer to a query, so it gets a larger budget than a command's output. */
export const guessMcpTool = (name: string, args: Args): Tool => ({ size: '3x', ...UNGUARDED.guess!(name, args) });
