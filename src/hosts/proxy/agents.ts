// The agents that the proxy knows: their tools, the shapes of their results, and when they compact.
import { Args } from '../../session/call.js';
import { tryParseJson } from '../../session/json.js';
import type { Profile, Tool } from '../../session/profile.js';
import { UNGUARDED } from '../common/unguarded.js';

export interface Agent {
  /** Tools that only this agent has. */
  recognizedBy: string[];
  profile: Profile;
  /** The agent compacts this many tokens before the end of the window that it has been told. */
  reservedTokens?: number;
  /** Tools whose result is a JSON list of `{query, result, success}`, with one item for each command or file. */
  listTools?: string[];
}

interface AgentFacts extends Pick<Profile, 'notice' | 'instructions' | 'cutNotice'> {
  tools: Record<string, Tool>;
  /** By tool: its arguments, under the names and with the meanings that a session expects. */
  renamed?: Record<string, (args: Args, given: Record<string, unknown>) => object>;
}

/** Every tool is first guessed like an unknown one, so that a file which a shell prints passes whole. */
function profileOf({ tools, renamed = {}, ...patterns }: AgentFacts): Profile {
  return {
    ...UNGUARDED,
    ...patterns,
    guess: (name, args) => ({ ...UNGUARDED.guess!(name, args), ...tools[name] }),
    unwrap(tool, args) {
      if (!Object.hasOwn(renamed, tool)) return UNGUARDED.unwrap!(tool, args);
      const given = Object(tryParseJson(args));
      return { tool, args: { ...given, ...renamed[tool]!(new Args(given), given) } };
    },
  };
}

const WHOLE: Tool = { size: 'whole' };
const READ: Tool = { size: 'whole', role: 'read' };
const PATCH: Tool = { fileArguments: { patch: 'input' } };
const OPENING_REMINDER = /^\s{0,9}<system-reminder>/;
const CLOSING_REMINDER = /\n<system-reminder>/;

const inSequence = (...parts: RegExp[]): RegExp => new RegExp(parts.map(({ source }) => source).join(''));

const CODEX_HEADER = inSequence(
  /^(?:Chunk ID: \w{1,20}\n)?Wall time: [^\n]{1,40}\n/,
  /(?:Process (?:exited with code (?<exit>-?\d{1,10})|running[^\n]{1,60})\n)?/,
  /(?:Original token count: \d{1,12}\n)?Output:\n/,
  /(?:(?:Warning: truncated output|Total output lines:) [^\n]{1,60}\n{1,2}){0,2}/,
);

const CODEX: Agent = {
  recognizedBy: ['exec_command'],
  profile: profileOf({
    tools: {
      exec_command: { before: CODEX_HEADER, fileArguments: { command: 'command', folder: 'workdir', patch: 'patch' } },
      write_stdin: { before: CODEX_HEADER, passesSource: true },
      apply_patch: PATCH,
      wait_agent: WHOLE,
    },
    renamed: {
      // With a model that Codex does not know, a patch goes through the shell.
      exec_command: ({ command }) => ({ command, ...(command?.includes('*** Begin Patch') && { patch: command }) }),
    },
    notice: /^(?:<(?:environment_context|user_instructions|turn_aborted)>|# AGENTS\.md instructions)/,
    cutNotice: /…(?<size>\d{1,12} (?:chars|tokens)) truncated…/,
  }),
};

const QWEN_HEADER = inSequence(
  /^(?:Tool output was too large[\s\S]{1,2000}?\n)?/,
  /Command: [\s\S]{1,20000}?\nDirectory: [^\n]{1,4096}\nOutput: /,
);
const QWEN_FOOTER = inSequence(
  /\n(?:Error: [^\n]{1,300}\n)?Exit Code: (?:(?<exit>-?\d{1,10})|\(none\))\n/,
  /Signal: [^\n]{1,40}\nProcess Group PGID: /,
);

const QWEN_CODE: Agent = {
  recognizedBy: ['run_shell_command', 'grep_search'],
  reservedTokens: 33_000,
  profile: profileOf({
    tools: {
      run_shell_command: { before: QWEN_HEADER, after: QWEN_FOOTER },
      read_file: { ...READ, withheldNotice: /^\[File [^\n]{1,300} unchanged since last read/ },
      grep_search: { similarProgram: 'grep', before: /^Found \d{1,9} match[^\n]{0,4096}\n---\n/ },
      glob: { similarProgram: 'find', before: /^Found \d{1,9} file[^\n]{0,4096}\n---\n/ },
      agent: WHOLE,
      ask_user_question: WHOLE,
    },
    renamed: {
      run_shell_command: (args) => ({ workdir: args.text('directory') }),
      // It counts lines from 0.
      read_file: (args) => ({ offset: args.positiveInteger('offset') && args.positiveInteger('offset')! + 1 }),
    },
    notice: OPENING_REMINDER,
    instructions: CLOSING_REMINDER,
    cutNotice: /^\.\.\. \[CONTENT TRUNCATED\] \.\.\.$/m,
  }),
};

const CLAUDE_CODE: Agent = {
  recognizedBy: ['Bash', 'Read', 'Grep'],
  reservedTokens: 33_000,
  profile: profileOf({
    tools: {
      Bash: {
        before: /^(?:Exit code (?<exit>\d{1,10})|<persisted-output>\n[^\n]{1,4200}\n\nPreview [^\n]{1,40})\n/,
        after: /\n(?:\.\.\.\n<\/persisted-output>|<system-reminder>)/,
      },
      Read: { ...READ, withheldNotice: /^.{0,40}[Ff]ile unchanged since (?:your )?last [Rr]ead/s },
      Grep: { similarProgram: 'grep' },
      Glob: { similarProgram: 'find' },
      Agent: WHOLE,
      AskUserQuestion: WHOLE,
      ExitPlanMode: WHOLE,
    },
    notice: OPENING_REMINDER,
    instructions: CLOSING_REMINDER,
    cutNotice: /^\.\.\. \[(?<size>\d{1,12} (?:characters|lines)) truncated\] \.\.\.$/m,
  }),
};

function clineRead(files: unknown): object {
  const reads = [files].flat().map((file) => new Args(typeof file === 'string' ? { path: file } : file));
  if (reads.length > 1) return { paths: reads.map(({ path }) => path) };
  const [offset, end] = ['start_line', 'end_line'].map((name) => reads[0]?.positiveInteger(name));
  return { path: reads[0]?.path, offset, limit: end && end - (offset ?? 1) + 1 };
}

const CLINE: Agent = {
  recognizedBy: ['run_commands', 'read_files'],
  listTools: ['run_commands', 'read_files', 'search_codebase', 'fetch_web_content'],
  profile: profileOf({
    tools: {
      run_commands: { before: /^\[Command exited with code (?<exit>\d{1,10})\]\n/ },
      read_files: { ...READ, after: /\n\n\[Showing lines [^\n]{1,200}\]$/ },
      editor: { role: undefined, fileArguments: { path: 'path', oldText: 'old_text', newText: 'new_text' } },
      apply_patch: PATCH,
    },
    renamed: { read_files: (_, { files }) => clineRead(files) },
    notice: /^\[SYSTEM\] /,
    cutNotice: /^\.\.\.\[truncated (?<size>\d{1,12} chars)\]\.\.\.$/m,
  }),
};

const AGENTS = [CODEX, QWEN_CODE, CLAUDE_CODE, CLINE];

const UNKNOWN_AGENT: Agent = { recognizedBy: [], profile: UNGUARDED };

export const agentWith = (tools: Set<string>): Agent =>
  AGENTS.find(({ recognizedBy }) => recognizedBy.some((name) => tools.has(name))) ?? UNKNOWN_AGENT;
