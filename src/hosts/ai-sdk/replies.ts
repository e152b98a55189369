// Reads the usage from a model's reply, and turns a call that must not run into text that gives the reason.

/** A part of a reply's content, or of its stream. */
export interface ReplyPart {
  type: string;
  id?: string;
  toolCallId?: string;
  toolName?: string;
  input?: unknown;
  providerExecuted?: boolean;
}

export interface ReplyEnd {
  usage?: { inputTokens?: { total?: number } };
  finishReason?: { unified: string };
}

/** What the middleware does with the reply to one prompt. */
export interface ReplyHooks {
  noteUsage(tokens: number): void;
  /** Gives the reason to stop a call. It is unset if Weir changed no result, so that nothing need wait. */
  check: ((tool: string, args: unknown) => string | undefined) | undefined;
}

/** Follows the calls of one reply. */
class ReplyCheck {
  private hasStopped = false;
  private hasPassed = false;

  constructor(private readonly hooks: ReplyHooks) {}

  /** The text that takes the place of a part, if that is a call to stop. */
  textFor({ type, toolName = '', input, providerExecuted }: ReplyPart): string | undefined {
    if (type !== 'tool-call' || providerExecuted) return undefined;
    const reason = this.hooks.check?.(toolName, input);
    this.hasStopped ||= Boolean(reason);
    this.hasPassed ||= !reason;
    return reason && `\n\n[weir: a call of ${toolName} was stopped. ${reason}]\n`;
  }

  finish<End extends ReplyEnd>(end: End): End {
    const tokens = end.usage?.inputTokens?.total;
    if (tokens) this.hooks.noteUsage(tokens);
    const hasNoCallLeft = this.hasStopped && !this.hasPassed && end.finishReason?.unified === 'tool-calls';
    return hasNoCallLeft ? { ...end, finishReason: { ...end.finishReason, unified: 'stop' } } : end;
  }
}

export function checkReply<Reply extends ReplyEnd & { content: ReplyPart[] }>(reply: Reply, hooks: ReplyHooks): Reply {
  const check = new ReplyCheck(hooks);
  const content = reply.content.map((part) => {
    const text = check.textFor(part);
    return text ? { type: 'text', text } : part;
  });
  return check.finish({ ...reply, content });
}

/** Text streams as it comes. The parts of a call wait until the call is complete. */
export function checkStream(hooks: ReplyHooks): TransformStream<ReplyPart & ReplyEnd, object> {
  const check = new ReplyCheck(hooks);
  const waiting = new Map<string | undefined, ReplyPart[]>();

  function partsFor(part: ReplyPart & ReplyEnd): object[] {
    if (part.type === 'finish') return [...takeUnfinished(), check.finish(part)];
    if (part.type === 'tool-input-start' && hooks.check && !part.providerExecuted) waiting.set(part.id, []);
    if (part.type.startsWith('tool-input-') && waiting.has(part.id)) {
      waiting.get(part.id)!.push(part);
      return [];
    }
    if (part.type !== 'tool-call') return [part];
    const held = waiting.get(part.toolCallId) ?? [];
    waiting.delete(part.toolCallId);
    const [id, delta] = [`weir-${part.toolCallId}`, check.textFor(part)];
    return delta
      ? [
          { type: 'text-start', id },
          { type: 'text-delta', id, delta },
          { type: 'text-end', id },
        ]
      : [...held, part];
  }

  function takeUnfinished(): ReplyPart[] {
    const parts = [...waiting.values()].flat();
    waiting.clear();
    return parts;
  }

  return new TransformStream({
    transform: (part, controller) => partsFor(part).forEach((next) => controller.enqueue(next)),
    flush: (controller) => takeUnfinished().forEach((next) => controller.enqueue(next)),
  });
}
