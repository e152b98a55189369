import type { Args } from '../../session/call.js';
import { filesPrinted } from '../../session/plan/reading.js';
import { GENERIC, type Profile, type Tool } from '../../session/profile.js';

const READING = /^(?:read|view|cat|open|show|get|load|fetch|editor)$/;
const FILE = /^files?$/;
/** Nobody edits these. */
const LOG_FILE = /\.(?:log|out|err)(?:\.\d{1,4})?$/;

/** `readFile`, `read_file` and `fs.read-file` have the same words. */
const wordsOf = (name: string): string[] =>
  name
    .replace(/(?<=[a-z])(?=[A-Z])/g, '_')
    .toLowerCase()
    .split(/[^a-z]/);

function guess(name: string, args: Args): Tool | undefined {
  const words = wordsOf(name);
  const path = args.path ?? args.text('file', 'filename', 'fileName', 'filepath', 'target_file', 'relative_path');
  const namesFile = words.some((word) => FILE.test(word));
  const reads = words.some((word) => READING.test(word)) || args.command === 'view';
  // Without the number of its first line, an outline of the end of a file would name the wrong lines.
  const role = args.path && !args.count('tail') ? 'read' : undefined;
  if (reads && (path || namesFile)) return { ...GENERIC.tools.read, role, size: 'whole' };
  if (!args.command) return undefined;
  return { ...GENERIC.tools.shell, size: filesPrinted(args).some((file) => !LOG_FILE.test(file)) ? 'whole' : '1x' };
}

/**
 * For a host whose tools are anyone's, and whose edits cannot be guarded. A model that rewrote a file from an outline
 * would lose the rest, so whatever looks like the read of a file passes whole.
 */
export const UNGUARDED: Profile = { tools: {}, guess };
