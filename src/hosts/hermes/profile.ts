// The profile of Hermes Agent: its tools, the shapes of their results, and its notices.
import { isObject, type JsonObject, tryParseJson, scalarText } from '../../session/json.js';
import type { JsonCall, Processes, Profile, Tool } from '../../session/profile.js';
import { guessTool } from '../common/unguarded.js';

/** A pointer is a notice in which Hermes names the file that it has saved a result to. */
const WEB_POINTER =
  /\n{1,2}─{8} \[TRUNCATED\] ─{8}\n.{1,200}\nFull text saved to: (?<path>.{1,1000})\n(?:.{1,1300}\n)?─{20,40}\s*$/;
const SNAPSHOT_POINTERS = [
  /\n{1,2}\[\.\.\. \d+ more lines truncated — full snapshot: read_file path="(?<path>.{1,1000})" offset=.{1,40}\]\s*$/,
  /\n{1,2}\[Summarized from a .{1,60} Full snapshot saved to: (?<path>.{1,1000}) — read it .{1,80}\]\s*$/,
];
const RESOURCE_POINTER = /\[MCP resource saved to (?<path>.{1,1000}?) \(/;

const EMPTY_LAST_ROW = /\n {0,8}(\d{1,9})\|$/;
const PAGE_HINT = /\(showing \d{1,9}-(\d{1,9}) of /;

/** Hermes also numbers the empty text after a page's last line feed, which is no line of the page. */
function withoutExtraRow(text: string, fields: JsonObject): string {
  const lastLine = PAGE_HINT.exec(scalarText(fields.get('hint')) ?? '')?.[1] ?? scalarText(fields.get('total_lines'));
  return text.replace(EMPTY_LAST_ROW, (row, number) => (Number(number) > Number(lastLine) ? '' : row));
}

const PLAIN: Tool = {};
const PROCESS: Tool = { role: 'process', payload: { output: 'log', output_preview: 'log' } };
/** What the agent asked to read, and may have to quote or act on in full. */
const DOCUMENT: Tool = { size: '3x' };
const WHOLE: Tool = { size: 'whole' };

const forTools = (names: string, tool: Tool): Record<string, Tool> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, tool]));

const TOOLS: Record<string, Tool> = {
  terminal: { role: 'shell', payload: { output: undefined }, fileArguments: { command: 'command', folder: 'workdir' } },
  ...forTools('process process_manage', PROCESS),
  execute_code: { payload: { output: undefined }, fileArguments: { script: 'code' } },
  read_file: {
    role: 'read',
    payload: { content: undefined },
    fileArguments: { path: 'path' },
    trimPayload: withoutExtraRow,
    withheldNotice:
      /^\{"status": ?"unchanged"|^\{"error": ?"BLOCKED: You have (?:called read_file on|read) this exact /,
  },
  write_file: { fileArguments: { path: 'path', content: 'content' } },
  search_files: { payload: { matches_text: 'search', files: 'listing', matches: 'json', counts: 'json' } },
  patch: {
    payload: { diff: 'diff' },
    fileArguments: {
      path: 'path',
      oldText: 'old_string',
      newText: 'new_string',
      everywhere: 'replace_all',
      patch: 'patch',
    },
  },
  web_extract: { payload: { content: undefined }, savedFileNotices: [WEB_POINTER] },
  'browser_*': { payload: { snapshot: 'tree' }, savedFileNotices: SNAPSHOT_POINTERS },
  session_search: { role: 'history' },
  'mcp_*': { ...DOCUMENT, payload: { result: undefined }, savedFileNotices: [RESOURCE_POINTER], guess: guessTool },
  ...forTools('connectors__* feishu_* discord x_search computer_use read_window_below drive_preview', DOCUMENT),
  // Lists that a narrower query can shorten, and brief confirmations.
  ...forTools('web_search read_terminal close_terminal kanban_list ha_* spotify_* yb_* discord_admin', PLAIN),
  ...forTools('image_generate video_generate xai_video_* text_to_speech project_* desktop_*', PLAIN),
  // Instructions, and the user's own words.
  ...forTools(
    'skill_view skills_list skill_manage tool_search tool_describe clarify kanban_* setup_mcp workflow',
    WHOLE,
  ),
  // State that the agent, or Hermes itself, rewrites from what the result shows.
  ...forTools('todo todo_list memory cronjob cronjob_manage', WHOLE),
  // Another model's answer, which is a summary already.
  ...forTools('delegate_task vision_analyze video_analyze browser_vision', WHOLE),
};

const STARTED = /^Background process (?:started|already running)\b.{0,200}$/;
const ENDED = /^(?:exited|already_exited|killed)$/;

const processId = ({ args, fields }: Omit<JsonCall, 'text'>): string | undefined =>
  scalarText(fields.get('session_id')) ?? args.text('session_id');

const PROCESSES: Processes = {
  started: ({ fields, text }) => (STARTED.test(text) ? scalarText(fields.get('session_id')) : undefined),
  polled: (call) => (['poll', 'wait'].includes(call.args.text('action') ?? 'poll') ? processId(call) : undefined),
  ended: (call) => (ENDED.test(scalarText(call.fields.get('status')) ?? '') ? processId(call) : undefined),
  page({ args, fields }, lines) {
    if (args.text('action') !== 'log') return undefined;
    const requestedOffset = args.positiveInteger('offset');
    // Without an offset, `log` gives the last lines.
    const tailOffset = Number(scalarText(fields.get('total_lines'))) - lines;
    return {
      offset: requestedOffset ?? (tailOffset >= 0 ? tailOffset : undefined),
      isAsked: (requestedOffset ?? args.positiveInteger('limit')) !== undefined,
    };
  },
};

/**
 * Hermes' history stores the call of a deferred tool as a call of `tool_call`. This returns the real tool and
 * arguments. A batch holds only connector calls, so its first call is representative.
 */
export function unwrap(tool: string, args: unknown): { tool: string; args: unknown } | undefined {
  const outer = tool === 'tool_call' ? tryParseJson(args) : undefined;
  if (!isObject(outer)) return undefined;
  const calls = tryParseJson(outer.calls) ?? outer;
  const inner: unknown = Array.isArray(calls) ? calls[0] : calls;
  return isObject(inner) && typeof inner.name === 'string' ? { tool: inner.name, args: inner.arguments } : undefined;
}

/** Hermes Agent, from 0.19.0 on. */
export const HERMES: Profile = {
  tools: TOOLS,
  cutNotice:
    /^(?:\.\.\. \[OUTPUT TRUNCATED - (?<size>[\d,]{1,20} (?:chars|bytes)) omitted|\[\.\.\. middle omitted — see footer)/m,
  savedFileKeys: ['full_output_path', 'stdout_spill_path'],
  // A search that was cut ends in a hint. In JSON itself, no word follows a closing brace.
  trailer: /\}\n\n\[?[A-Z]/,
  rangeRead: 'read_file with offset and limit',
  truncatedKey: 'truncated',
  failureRules: {
    keys: ['bytes_written'],
    harmlessExitKey: 'exit_code_meaning',
    errorPrefix: 'Error',
    keywords: {
      within: 500,
      any: /"(?:error|failed)"/i,
      real: /"(?:error|failed)"(?!: ?(?:null|false|0\b|""|\[\]|\{\}))/i,
    },
  },
  processes: PROCESSES,
  pastSessions: { summary: /^\[CONTEXT (?:COMPACTION|SUMMARY)/i, matchKey: 'anchor' },
  unwrap,
  // Hermes appends to a result what the user types during a turn, and the AGENTS.md of a folder that a call entered.
  instructions: /\[OUT-OF-BAND USER MESSAGE|\[Subdirectory context discovered: /,
  notice: /Background process proc_\w+ [^\n]{0,200}\(exit code/,
};
