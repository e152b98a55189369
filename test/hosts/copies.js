/** The copy that a digest of the MCP proxy names, and the tool that reads it. */
export const copyIn = (digest) => /saved as id (?<id>\w+), which the tool (?<tool>\w+) reads/.exec(digest).groups;
