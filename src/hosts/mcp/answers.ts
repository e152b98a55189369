import { Recent } from '../../bounded/recent.js';
import { isObject, parsed } from '../../session/json.js';
import type { Setup } from '../../session/options.js';
import { ToolSession } from '../../session/session.js';
import { type Block, isText, shortenBlocks } from '../common/blocks.js';
import { withMember } from './members.js';

interface Call {
  tool: string;
  args: unknown;
}

type Fields = Record<string, unknown>;

/** A request may never be answered, and a task never collected. */
const MAX_WAITING = 10_000;

/** Finds the answers to tool calls among a server's messages, and shortens them. */
export class Answers {
  private readonly session: ToolSession;
  /** By the id of the request. */
  private readonly waiting = new Recent<unknown, Call | 'list'>(MAX_WAITING);
  private readonly tasks = new Recent<unknown, Call>(MAX_WAITING);

  constructor(
    private readonly setup: Setup,
    private readonly dropsStructured: boolean,
  ) {
    this.session = new ToolSession(setup);
  }

  /** Takes a message from the client. */
  expect(line: Buffer): undefined {
    const { id, method, params } = Object(parsed(line.toString()));
    const { name, arguments: args, taskId, requestId } = Object(params);
    if (method === 'notifications/cancelled') this.waiting.delete(requestId);
    else if (id === undefined) return;
    else if (method === 'tools/call' && typeof name === 'string') this.waiting.set(id, { tool: name, args });
    else if (method === 'tasks/result' && this.tasks.has(taskId)) this.waiting.set(id, this.tasks.get(taskId)!);
    else if (method === 'tools/list' && this.dropsStructured) this.waiting.set(id, 'list');
  }

  /** Takes a message from the server, and gives what should replace it, if anything. */
  async rewrite(line: Buffer): Promise<string | undefined> {
    if (this.waiting.size === 0) return undefined;
    const json = line.toString();
    const { id, method, result } = Object(parsed(json));
    // The server numbers its own requests, so their ids may equal the client's.
    const request = method === undefined ? this.waiting.get(id) : undefined;
    if (!request || !this.waiting.delete(id) || !isObject(result)) return undefined;
    try {
      const changes = request === 'list' ? withoutSchemas(result) : await this.shortened(request, result);
      const apply = (text: string): string =>
        Object.entries(changes).reduce((all, [key, value]) => withMember(all, key, () => JSON.stringify(value)), text);
      return Object.keys(changes).length > 0 ? withMember(json, 'result', apply) : undefined;
    } catch (error) {
      this.setup.fault('a result passed unchanged', error);
      return undefined;
    }
  }

  /** The members of a result that change. One that goes is undefined. */
  private async shortened(call: Call, { content, isError, structuredContent, task }: Fields): Promise<Fields> {
    if (isObject(task)) this.tasks.set(task.taskId, call);
    if (!Array.isArray(content)) return {};
    const drops = this.dropsStructured && structuredContent !== undefined;
    const blocks: Block[] =
      drops && !content.some(isText)
        ? [...content, { type: 'text', text: JSON.stringify(structuredContent) }]
        : content;
    const shortened = await shortenBlocks(blocks, async (result) => {
      const { text } = await this.session.compact({ ...call, result, failed: isError === true, dedupe: false });
      return text === result ? undefined : text;
    });
    return shortened ? { content: shortened, ...(drops && { structuredContent: undefined }) } : {};
  }
}

/** A client rejects a result without `structuredContent` from a tool that declares its schema. */
const withoutSchemas = ({ tools }: Fields): Fields =>
  Array.isArray(tools) ? { tools: tools.map((tool) => ({ ...tool, outputSchema: undefined })) } : {};
