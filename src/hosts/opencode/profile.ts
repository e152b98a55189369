import type { Profile, Tool } from '../../session/profile.js';

/** What OpenCode says of a command that it ended. */
export const SHELL_NOTE = /\n\n<shell_metadata>\n[^<]{1,1000}<\/shell_metadata>$/;
const LIMIT_NOTE = /\n\n\(Results [^\n]{1,200}\)$/;
const WHOLE: Tool = { size: 'whole' };

export const OPENCODE: Profile = {
  tools: {
    bash: { role: 'shell', after: SHELL_NOTE, fileArguments: { command: 'command', folder: 'workdir' } },
    read: {
      role: 'read',
      size: '3x',
      before: /^<path>[^\n]{1,4096}<\/path>\n<type>\w{1,20}<\/type>\n<\w{1,20}>\n/,
      // The project's instructions may follow the closing tag.
      after: /\n{1,2}\([^\n]{1,200}\)\n<\/(?:content|entries)>[\s\S]*/,
      gutter: /^(\d{1,9}): /,
    },
    grep: { like: 'grep', before: /^Found \d{1,9} matches[^\n]{0,40}\n/, after: LIMIT_NOTE },
    glob: { like: 'find', after: LIMIT_NOTE },
    write: { fileArguments: { path: 'filePath', content: 'content' } },
    edit: { fileArguments: { path: 'filePath', oldText: 'oldString', newText: 'newString', everywhere: 'replaceAll' } },
    apply_patch: { fileArguments: { patch: 'patchText' } },
    webfetch: {},
    websearch: {},
    // Instructions, the user's own words, and what is a summary already.
    ...{ skill: WHOLE, question: WHOLE, 'todo*': WHOLE, 'plan_*': WHOLE, task: WHOLE },
    // MCP tools, whose names start with their server's.
    '*': { size: '3x' },
  },
};
