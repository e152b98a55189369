// What the installed file imports. Both versions of OpenCode load that file, and each calls its own entry.

export { start } from './v1.js';
export { setup } from './v2.js';
