// The profile of pi: its tools, and the notices that it appends to results.
import type { Profile, Tool } from '../../session/profile.js';
import { guessTool } from '../common/unguarded.js';

/** The notice that pi appends when a command did not succeed. */
export const EXIT_NOTICE =
  /\n\nCommand (?:exited with code (-?\d{1,10})|(?:timed out|aborted|terminated)[^\n]{0,300})$/;
/** The notice that there are more lines or matches, and how to get them. */
const LIMIT_NOTICE =
  /\n\n\[(?:Showing lines|Some lines|[\d.]{1,12}\w{0,2} (?:\w{1,10} )?(?:lines|limit)) [^\n]{1,300}\]$/;

const SHELL: Tool = { role: 'shell', after: EXIT_NOTICE, fileArguments: { command: 'command' } };

export const PI: Profile = {
  rangeRead: 'read with offset and limit',
  tools: {
    bash: SHELL,
    powershell: SHELL,
    codemode: { fileArguments: { script: 'code' } },
    read: { role: 'read', after: LIMIT_NOTICE },
    grep: { similarProgram: 'grep', after: LIMIT_NOTICE },
    find: { similarProgram: 'find', after: LIMIT_NOTICE },
    ls: { similarProgram: 'ls', after: LIMIT_NOTICE },
    write: { fileArguments: { path: 'path', content: 'content' } },
    edit: { fileArguments: { path: 'path', edits: 'edits', oldText: 'oldText', newText: 'newText' } },
    tool_search: { size: 'whole' },
    'mcp__*': { size: '3x', guess: guessTool },
    // The tools of other extensions.
    '*': { guess: guessTool },
    read_mcp_resource: { size: '3x' },
  },
};
