// The profiles of OpenCode 1 and 2: their tools, and the notices that they put around results.
import type { Profile, Tool } from '../../session/profile.js';
import { guessTool } from '../common/unguarded.js';

/** The notice that OpenCode appends when it has stopped a command: a tag in version 1, and a sentence in version 2. */
export const TIMEOUT_NOTICE =
  /\n\n(?:<shell_metadata>\n[^<]{1,1000}<\/shell_metadata>|Command exceeded timeout of [^\n]{1,200})$/;
/** The tool that runs a script, which may call MCP tools. */
export const SCRIPT_TOOL = 'execute';

const LIMIT_NOTICE = /\n\n\(Results [^\n]{1,200}\)$/;
const RANGE_READ = 'read with offset and limit';
const WHOLE: Tool = { size: 'whole' };
const SHELL: Tool = { role: 'shell', after: TIMEOUT_NOTICE, fileArguments: { command: 'command', folder: 'workdir' } };
const READ: Tool = { role: 'read', gutter: /^(\d{1,9}): / };
const PATCH: Tool = { fileArguments: { patch: 'patchText' } };

/** The tools that both versions have. `path` is the name of the argument for a file's path, in which they differ. */
const commonTools = (path: string): Profile['tools'] => ({
  // Version 2 runs a call of `bash` as `shell`, and keeps the name in its history.
  bash: SHELL,
  grep: { similarProgram: 'grep', before: /^Found \d{1,9} matches[^\n]{0,40}\n/, after: LIMIT_NOTICE },
  glob: { similarProgram: 'find', after: LIMIT_NOTICE },
  write: { fileArguments: { path, content: 'content' } },
  edit: { fileArguments: { path, oldText: 'oldString', newText: 'newString', everywhere: 'replaceAll' } },
  [SCRIPT_TOOL]: { size: '3x', fileArguments: { script: 'code' } },
  webfetch: {},
  websearch: {},
  // Never shortened: instructions, the user's own words, and results that are summaries already.
  ...{ skill: WHOLE, question: WHOLE, 'todo*': WHOLE, 'plan_*': WHOLE, task: WHOLE, subagent: WHOLE },
  // MCP tools, whose names start with their server's.
  '*': { size: '3x', guess: guessTool },
});

export const OPENCODE_1: Profile = {
  rangeRead: RANGE_READ,
  tools: {
    ...commonTools('filePath'),
    read: {
      ...READ,
      before: /^<path>[^\n]{1,4096}<\/path>\n<type>\w{1,20}<\/type>\n<\w{1,20}>\n/,
      // The project's instructions may follow the closing tag.
      after: /\n{1,2}\([^\n]{1,200}\)\n<\/(?:content|entries)>[\s\S]*/,
    },
    apply_patch: PATCH,
  },
};

export const OPENCODE_2: Profile = {
  rangeRead: RANGE_READ,
  tools: {
    ...commonTools('path'),
    shell: SHELL,
    read: {
      ...READ,
      before: /^Read (?:file|directory) [^\n]{1,4200}\n/,
      after: /\n\[Output truncated\. [^\n]{1,100}\]$/,
    },
    patch: PATCH,
  },
};
