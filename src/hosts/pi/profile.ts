import type { Profile, Tool } from '../../session/profile.js';
import { guessTool } from '../common/unguarded.js';

/** How a command ended, unless it went well. */
export const ENDING = /\n\nCommand (?:exited with code (-?\d{1,10})|(?:timed out|aborted|terminated)[^\n]{0,300})$/;
/** That there are more lines or matches, and how to get them. */
const NOTE = /\n\n\[(?:Showing lines|Some lines|[\d.]{1,12}\w{0,2} (?:\w{1,10} )?(?:lines|limit)) [^\n]{1,300}\]$/;

const SHELL: Tool = { role: 'shell', after: ENDING, fileArguments: { command: 'command' } };

export const PI: Profile = {
  tools: {
    bash: SHELL,
    powershell: SHELL,
    codemode: { fileArguments: { script: 'code' } },
    read: { role: 'read', size: '3x', after: NOTE },
    grep: { similarProgram: 'grep', after: NOTE },
    find: { similarProgram: 'find', after: NOTE },
    ls: { similarProgram: 'ls', after: NOTE },
    write: { fileArguments: { path: 'path', content: 'content' } },
    edit: { fileArguments: { path: 'path', edits: 'edits', oldText: 'oldText', newText: 'newText' } },
    tool_search: { size: 'whole' },
    'mcp__*': { size: '3x', guess: guessTool },
    // The tools of other extensions.
    '*': { guess: guessTool },
    read_mcp_resource: { size: '3x' },
  },
};
