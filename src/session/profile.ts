// A profile is data about one host: its tools, the shapes of their results, and its notices.
import type { Kind } from '../digest/digest.js';
import type { Args } from './call.js';
import type { FileArguments } from './guard/actions.js';
import type { JsonObject } from './json.js';

/** A budget such as 8000, a multiple of the session's such as "3x", "whole", or the name of a tool to be treated as. */
export type Rule = number | string;

/** What a session needs to know of one tool. */
export interface Tool {
  /** Its budget, if not the default for what its result holds. */
  size?: Rule;
  /** Whether it runs a command, polls a background process, reads a file, or searches past sessions. */
  role?: 'shell' | 'process' | 'read' | 'history';
  /** The fields of a JSON result that hold the payload, with their kind where it is known. */
  payload?: Record<string, Kind | undefined>;
  /** The arguments by which it reads or changes files, for the guard on edits. */
  fileArguments?: FileArguments;
  /** A program whose output this tool's resembles, such as `grep`, as a hint at its kind. */
  similarProgram?: string;
  /** Whether a result that reads as source code passes whole, unless the user has a rule for the tool. */
  passesSource?: boolean;
  /**
   * For an entry that covers third-party tools, such as `mcp_*`: if this guesses a file read, the result passes whole.
   */
  guess?: Profile['guess'];
  /**
   * The host's own text at the start and at the end of a plain result. It stays as it is, around the digest. A group
   * `exit` in either gives the command's exit code.
   */
  before?: RegExp;
  after?: RegExp;
  /** How a read numbers its lines, if not as `cat -n` or with a bar. The first group is the number. */
  gutter?: RegExp;
  /** Removes rows that are no lines of the file from a read's payload. */
  trimPayload?(text: string, fields: JsonObject): string;
  /**
   * Match notices that name a saved file, in the group `path`. A digest always names that file. A notice at the very
   * end is about the text's own full copy. Weir replaces it, since its line numbers do not fit a digest.
   */
  savedFileNotices?: RegExp[];
  /** Matches the answer that the host gives in place of a read's text, when the same read is made again. */
  withheldNotice?: RegExp;
}

/** How a host recognises a failed call from its result. Shortening must not change what the host concludes. */
export interface FailureRules {
  /** Keys of a JSON result that the host reads, besides the usual ones such as `exit_code` and `error`. */
  keys?: string[];
  /** A key which says that an exit code is no failure. */
  harmlessExitKey?: string;
  /** The first word of a plain result that failed. */
  errorPrefix?: string;
  /** The host counts a result as failed if `any` matches in its first `within` characters. Shell results are exempt. */
  keywords?: {
    within: number;
    any: RegExp;
    /** The matches that really mean a failure. Where the host's conclusion is wrong, Weir need not preserve it. */
    real: RegExp;
  };
}

/** A call whose result is a JSON object. */
export interface JsonCall {
  args: Args;
  fields: JsonObject;
  /** The payload. */
  text: string;
}

/** Recognises a host's results about background processes. */
export interface Processes {
  /** The id of the process, if a shell's result is only the record of its start. */
  started(call: JsonCall): string | undefined;
  /** The id of the process, if the result holds its latest output. */
  polled(call: JsonCall): string | undefined;
  /** The id of the process, if the result says that it has ended. */
  ended(call: Omit<JsonCall, 'text'>): string | undefined;
  /** For a page of a process's log: the offset of its first line, and whether the call asked for a range. */
  page(call: JsonCall, lines: number): { offset: number | undefined; isAsked: boolean } | undefined;
}

/** Where the text that is cut is saved. */
export interface CopyStore {
  /** Returns the name by which the model can ask for the copy, or undefined if not all of the text was saved. */
  save(text: string): string | undefined;
  /** The length of the names that `save` returns. */
  readonly pathChars: number;
}

/** What is particular to one host. Sessions know no host in any other way. */
export interface Profile {
  /** Matches a message that the host itself writes in the user's role, which is no new request. */
  notice?: RegExp;
  /** Matches a result to which the host has added instructions or the user's words. It is never pruned. */
  instructions?: RegExp;
  /** By a tool's name, or by the start of names and a `*`. Any other tool gets the plain budget. */
  tools: Record<string, Tool>;
  /** Describes a tool that has no entry in `tools`. */
  guess?(name: string, args: Args): Tool | undefined;
  /** The line that stands where the host cut out the middle of a text. Its group `size` may say how much. */
  cutNotice?: RegExp;
  /** Keys of a JSON result whose value names a saved file. */
  savedFileKeys?: string[];
  /** Matches from the closing brace of a JSON result, if the host has put plain text after it. */
  trailer?: RegExp;
  /** How the model reads a range of a file's lines, in the words of a digest: "read with offset and limit". */
  rangeRead?: string;
  /** The key by which the JSON result of a read says that it is not the whole file. */
  truncatedKey?: string;
  /** For a host whose model cannot open files: the store of a tool that reads copies. */
  copyStore?: CopyStore | undefined;
  failureRules?: FailureRules;
  processes?: Processes;
  /** In past conversations: the start of a summary of old turns, and the key that marks a matched message. */
  pastSessions?: { summary: RegExp; matchKey: string };
  /** For a tool that only forwards a call to another tool: the inner call. */
  unwrap?(tool: string, args: unknown): { tool: string; args: unknown } | undefined;
}

const SHELL: Tool = {
  role: 'shell',
  payload: { output: undefined },
  fileArguments: { command: 'command', folder: 'workdir' },
};
const READ: Tool = { role: 'read', payload: { content: undefined }, fileArguments: { path: 'path' } };
const WRITE: Tool = { fileArguments: { path: 'path', content: 'content' } };
const EDIT: Tool = {
  fileArguments: {
    path: 'path',
    oldText: 'old_string',
    newText: 'new_string',
    everywhere: 'replace_all',
    patch: 'patch',
  },
};

/** For a host with no quirks. A policy can have a tool of another name treated as one of these. */
export const GENERIC: Profile = {
  tools: {
    shell: SHELL,
    bash: SHELL,
    terminal: SHELL,
    read: READ,
    read_file: READ,
    write: WRITE,
    write_file: WRITE,
    edit: EDIT,
    patch: EDIT,
  },
};
