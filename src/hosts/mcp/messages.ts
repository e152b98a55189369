import { Recent } from '../../bounded/recent.js';
import { isObject, tryParseJson } from '../../session/json.js';
import type { Setup } from '../../session/options.js';
import { ToolSession } from '../../session/session.js';
import type { CopyTool } from './copy-tool.js';
import { memberText, withMember } from '../common/members.js';
import { type McpCall, ResultShortener, type StructuredMode, type ProxyResult } from './results.js';

type RpcObject = Record<string, unknown>;
/** Takes a request's result, both parsed and as JSON text. Returns the text that should replace it, if any. */
type Rewrite = (result: RpcObject, json: string) => Promise<string | undefined> | string | undefined;

/** Bounds the tables of requests and tasks, since a request may never be answered and a task never collected. */
const MAX_PENDING = 10_000;
/** From revision 2026-07-28 each request names its revision here, and each result must have a type. */
const REVISION_KEY = 'io.modelcontextprotocol/protocolVersion';
const INVALID_PARAMS = -32602;

/** The proxy's own answer to a tool call, in the form that the request asks for. */
function responseTo(request: string, params: RpcObject, { text, isError }: ProxyResult): string {
  const resultType = Object(params._meta)[REVISION_KEY] ? 'complete' : undefined;
  // A client that asks for a task takes only a task or an error.
  const [key, value] =
    params.task && isError
      ? ['error', { code: INVALID_PARAMS, message: text }]
      : ['result', { resultType, content: [{ type: 'text', text }], isError }];
  return `{"jsonrpc":"2.0","id":${memberText(request, 'id')},"${key}":${JSON.stringify(value)}}\n`;
}

/** Inspects the messages between a client and a server, and rewrites those that are about tools. */
export class Messages {
  private readonly session: ToolSession;
  private readonly results: ResultShortener;
  /** How to rewrite the response to each pending request, by the request's id. */
  private readonly pending = new Recent<unknown, Rewrite>(MAX_PENDING);
  private readonly tasks = new Recent<unknown, McpCall>(MAX_PENDING);

  constructor(
    private readonly setup: Setup,
    private readonly structured: StructuredMode,
    private readonly copyTool: CopyTool | undefined,
  ) {
    this.session = new ToolSession(setup);
    this.results = new ResultShortener(this.session, setup, structured);
  }

  /** Returns the proxy's own response if the server must not get this message. */
  fromClient(line: Buffer): string | undefined {
    const json = line.toString();
    const { id, method, params } = Object(tryParseJson(json));
    const { name, arguments: args, taskId, requestId } = Object(params);
    const task = this.tasks.get(taskId);
    if (method === 'notifications/cancelled') this.pending.delete(requestId);
    if (id === undefined) return undefined;
    if (method === 'tools/call' && typeof name === 'string') {
      const call = { tool: name, args };
      const answer = this.answerLocally(call);
      if (answer) return responseTo(json, params, answer);
      this.pending.set(id, (result, text) => this.rewriteCallResult(call, result, text));
    }
    if (method === 'tools/list') this.pending.set(id, (result, text) => this.rewriteToolList(result, text));
    if (method === 'tasks/result' && task)
      this.pending.set(id, (result, text) => this.rewriteCallResult(task, result, text));
    if (method === 'tasks/get' && task) this.pending.set(id, (state, text) => this.rewriteTaskState(state, text));
    return undefined;
  }

  /** Returns the text that should replace a message, if any. */
  async fromServer(line: Buffer): Promise<string | undefined> {
    if (this.pending.size === 0 && this.tasks.size === 0) return undefined;
    const json = line.toString();
    const message = Object(tryParseJson(json));
    if (message.method === 'notifications/tasks') {
      return this.rewriteMember(message, json, 'params', (state, text) => this.rewriteTaskState(state, text));
    }
    // The server numbers its own requests, so their ids may equal the client's.
    const rewrite = message.method === undefined ? this.pending.get(message.id) : undefined;
    if (!rewrite) return undefined;
    this.pending.delete(message.id);
    return this.rewriteMember(message, json, 'result', rewrite);
  }

  private answerLocally(call: McpCall): ProxyResult | undefined {
    if (call.tool === this.copyTool?.name) return this.copyTool.read(call.args);
    const refusal = this.session.check({ ...call, folder: process.cwd() });
    return refusal === undefined ? undefined : { text: refusal, isError: true };
  }

  /** Returns an object's JSON with the member `key` rewritten, or undefined if that member is unchanged. */
  private async rewriteMember(
    fields: RpcObject,
    json: string,
    key: string,
    rewrite: Rewrite,
  ): Promise<string | undefined> {
    const value = fields[key];
    if (!isObject(value)) return undefined;
    try {
      const text = await rewrite(value, memberText(json, key)!);
      return text && withMember(json, key, () => text);
    } catch (error) {
      this.setup.logFault('a result passed unchanged', error);
      return undefined;
    }
  }

  private rewriteCallResult(call: McpCall, result: RpcObject, json: string): Promise<string | undefined> {
    // In revision 2025-11-25 the task is a member of the result. In 2026-07-28 the result itself is the task.
    const task = result.resultType === 'task' ? result : result.task;
    if (isObject(task) && task.taskId !== undefined) this.tasks.set(task.taskId, call);
    return result.resultType === 'task'
      ? this.rewriteTaskState(result, json)
      : this.results.shorten(call, result, json);
  }

  /** The state of a completed task contains the tool's result. */
  private async rewriteTaskState(state: RpcObject, json: string): Promise<string | undefined> {
    const call = this.tasks.get(state.taskId);
    return (
      call && this.rewriteMember(state, json, 'result', (result, text) => this.results.shorten(call, result, text))
    );
  }

  private rewriteToolList({ tools, nextCursor }: RpcObject, json: string): string | undefined {
    if (!Array.isArray(tools)) return undefined;
    for (const { name, outputSchema } of tools.filter(isObject)) {
      this.results.schemas.set(name, outputSchema);
      this.copyTool?.avoidName(name);
    }
    return withMember(json, 'tools', (original) => {
      // A client rejects a result without `structuredContent` from a tool that declares its schema.
      const list =
        this.structured === 'drop'
          ? JSON.stringify(tools.map((tool) => ({ ...tool, outputSchema: undefined })))
          : original;
      // The proxy's tool goes on the last page, when all of the server's tool names are known.
      if (nextCursor || !this.copyTool) return list;
      return `${list.trimEnd().slice(0, -1)}${tools.length > 0 ? ',' : ''}${JSON.stringify(this.copyTool.definition)}]`;
    });
  }
}
