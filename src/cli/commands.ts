// The table of commands. Each is loaded only when it runs, to keep startup fast.
import type { Command } from './command.js';
import * as compact from './commands/compact.js';

export interface CommandEntry {
  usage: string;
  summary: string;
  load(): Promise<{ command: Command }>;
}

/** `weir` with no command's name. It runs most often, so it is loaded at once. */
export const DEFAULT_COMMAND: CommandEntry = {
  usage: 'weir [FILE] [FLAG...]',
  summary: 'Print a digest of a file, or of standard input',
  load: async () => compact,
};

export const COMMANDS: Record<string, CommandEntry> = {
  run: {
    usage: 'weir run [FLAG...] -- COMMAND [ARG...]',
    summary: 'Run a command, print a digest of its output, and exit as it did',
    load: () => import('./commands/run.js'),
  },
  tail: {
    usage: 'weir tail [FILE...] [FLAG...]',
    summary: 'Follow files or standard input, and print what is new or wait for a line',
    load: () => import('./commands/tail.js'),
  },
  serve: {
    usage: 'weir serve [FLAG...]',
    summary: "Answer a host's JSON-RPC requests on standard input and output",
    load: () => import('./commands/serve.js'),
  },
  stats: {
    usage: 'weir stats [FILE] [FLAG...]',
    summary: 'Show the savings in an audit log',
    load: () => import('./commands/stats.js'),
  },
  replay: {
    usage: 'weir replay [FILE] [FLAG...]',
    summary: 'Show what Weir would have done in past Hermes sessions',
    load: () => import('./commands/replay.js'),
  },
  hermes: {
    usage: 'weir hermes install|uninstall|doctor [FLAG...]',
    summary: 'Add the plugin to Hermes Agent, remove it, or check it',
    load: async () => ({ command: (await import('./commands/plugin.js')).hermes }),
  },
  opencode: {
    usage: 'weir opencode install|uninstall|doctor',
    summary: 'Add the plugin to OpenCode, remove it, or check it',
    load: async () => ({ command: (await import('./commands/plugin.js')).opencode }),
  },
  pi: {
    usage: 'weir pi install|uninstall|doctor',
    summary: 'Add the extension to pi, remove it, or check it',
    load: async () => ({ command: (await import('./commands/plugin.js')).pi }),
  },
  proxy: {
    usage: 'weir proxy --upstream URL [FLAG...]',
    summary: "Stand before a model's server, and shorten and prune the tool results in each request",
    load: () => import('./commands/proxy.js'),
  },
  mcp: {
    usage: 'weir mcp [FLAG...] -- SERVER [ARG...]',
    summary: "Run an MCP server behind a proxy that shortens its tools' results",
    load: () => import('./commands/mcp.js'),
  },
};
