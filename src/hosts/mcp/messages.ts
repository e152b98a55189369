import { Recent } from '../../bounded/recent.js';
import { isObject, tryParseJson } from '../../session/json.js';
import type { Setup } from '../../session/options.js';
import { ToolSession } from '../../session/session.js';
import type { CopyTool } from './copy-tool.js';
import { memberOf, withMember } from './members.js';
import { type Call, Results, type Structured, type ToolAnswer } from './results.js';

type Fields = Record<string, unknown>;
/** Takes the result of a request, parsed and as text, and gives the text that should replace it, if any. */
type Rewrite = (result: Fields, json: string) => Promise<string | undefined> | string | undefined;

/** A request may never be answered, and a task never collected. */
const MAX_WAITING = 10_000;
/** From revision 2026-07-28 each request names its revision here, and each result must have a type. */
const REVISION_KEY = 'io.modelcontextprotocol/protocolVersion';
const INVALID_PARAMS = -32602;

/** The proxy's own answer to a tool call, in the form that the request asks for. */
function responseTo(request: string, params: Fields, { text, isError }: ToolAnswer): string {
  const resultType = Object(params._meta)[REVISION_KEY] ? 'complete' : undefined;
  // A client that asks for a task takes only a task or an error.
  const [key, value] =
    params.task && isError
      ? ['error', { code: INVALID_PARAMS, message: text }]
      : ['result', { resultType, content: [{ type: 'text', text }], isError }];
  return `{"jsonrpc":"2.0","id":${memberOf(request, 'id')},"${key}":${JSON.stringify(value)}}\n`;
}

/** Follows the messages between a client and a server, and finds those that are about tools. */
export class Messages {
  private readonly session: ToolSession;
  private readonly results: Results;
  /** By the id of the request. */
  private readonly waiting = new Recent<unknown, Rewrite>(MAX_WAITING);
  private readonly tasks = new Recent<unknown, Call>(MAX_WAITING);

  constructor(
    private readonly setup: Setup,
    private readonly structured: Structured,
    private readonly copyTool: CopyTool | undefined,
  ) {
    this.session = new ToolSession(setup);
    this.results = new Results(this.session, setup, structured);
  }

  /** Gives the proxy's own answer, if the server must not get this message. */
  fromClient(line: Buffer): string | undefined {
    const json = line.toString();
    const { id, method, params } = Object(tryParseJson(json));
    const { name, arguments: args, taskId, requestId } = Object(params);
    const task = this.tasks.get(taskId);
    if (method === 'notifications/cancelled') this.waiting.delete(requestId);
    if (id === undefined) return undefined;
    if (method === 'tools/call' && typeof name === 'string') {
      const call = { tool: name, args };
      const answer = this.ownAnswer(call);
      if (answer) return responseTo(json, params, answer);
      this.waiting.set(id, (result, text) => this.callResult(call, result, text));
    }
    if (method === 'tools/list') this.waiting.set(id, (result, text) => this.toolList(result, text));
    if (method === 'tasks/result' && task) this.waiting.set(id, (result, text) => this.callResult(task, result, text));
    if (method === 'tasks/get' && task) this.waiting.set(id, (state, text) => this.taskState(state, text));
    return undefined;
  }

  /** Gives what should replace a message, if anything. */
  async fromServer(line: Buffer): Promise<string | undefined> {
    if (this.waiting.size === 0 && this.tasks.size === 0) return undefined;
    const json = line.toString();
    const message = Object(tryParseJson(json));
    if (message.method === 'notifications/tasks') {
      return this.rewritten(message, json, 'params', (state, text) => this.taskState(state, text));
    }
    // The server numbers its own requests, so their ids may equal the client's.
    const rewrite = message.method === undefined ? this.waiting.get(message.id) : undefined;
    if (!rewrite) return undefined;
    this.waiting.delete(message.id);
    return this.rewritten(message, json, 'result', rewrite);
  }

  private ownAnswer(call: Call): ToolAnswer | undefined {
    if (call.tool === this.copyTool?.name) return this.copyTool.read(call.args);
    const refusal = this.session.check({ ...call, folder: process.cwd() });
    return refusal === undefined ? undefined : { text: refusal, isError: true };
  }

  /** An object's text with one member rewritten, or nothing if that stays as it is. */
  private async rewritten(fields: Fields, json: string, key: string, rewrite: Rewrite): Promise<string | undefined> {
    const value = fields[key];
    if (!isObject(value)) return undefined;
    try {
      const text = await rewrite(value, memberOf(json, key)!);
      return text && withMember(json, key, () => text);
    } catch (error) {
      this.setup.logFault('a result passed unchanged', error);
      return undefined;
    }
  }

  private callResult(call: Call, result: Fields, json: string): Promise<string | undefined> {
    // Revision 2025-11-25 has the task inside the result, and 2026-07-28 in its place.
    const task = result.resultType === 'task' ? result : result.task;
    if (isObject(task) && task.taskId !== undefined) this.tasks.set(task.taskId, call);
    return result.resultType === 'task' ? this.taskState(result, json) : this.results.shorten(call, result, json);
  }

  /** The state of a task that is complete holds its result. */
  private async taskState(state: Fields, json: string): Promise<string | undefined> {
    const call = this.tasks.get(state.taskId);
    return call && this.rewritten(state, json, 'result', (result, text) => this.results.shorten(call, result, text));
  }

  private toolList({ tools, nextCursor }: Fields, json: string): string | undefined {
    if (!Array.isArray(tools)) return undefined;
    for (const { name, outputSchema } of tools.filter(isObject)) {
      this.results.schemas.set(name, outputSchema);
      this.copyTool?.avoid(name);
    }
    return withMember(json, 'tools', (given) => {
      // A client rejects a result without `structuredContent` from a tool that declares its schema.
      const list =
        this.structured === 'drop'
          ? JSON.stringify(tools.map((tool) => ({ ...tool, outputSchema: undefined })))
          : given;
      // By the last page, all of the server's names are known.
      if (nextCursor || !this.copyTool) return list;
      return `${list.trimEnd().slice(0, -1)}${tools.length > 0 ? ',' : ''}${JSON.stringify(this.copyTool.definition)}]`;
    });
  }
}
