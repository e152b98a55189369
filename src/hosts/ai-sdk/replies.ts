// Reads the usage from a model's reply, and turns a call that must not run into text that gives the reason.
import { ReplyCheck, type ReplyHooks } from '../common/reply-check.js';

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

/** The text that takes the place of a part, if that is a call to stop. */
function textFor({ type, toolName = '', input, providerExecuted }: ReplyPart, check: ReplyCheck): string | undefined {
  return type === 'tool-call' && !providerExecuted ? check.textInPlaceOf(toolName, input) : undefined;
}

function finish<End extends ReplyEnd>(end: End, check: ReplyCheck, hooks: ReplyHooks): End {
  const tokens = end.usage?.inputTokens?.total;
  if (tokens) hooks.noteUsage(tokens);
  const hasNoCallLeft = check.hasStoppedAll && end.finishReason?.unified === 'tool-calls';
  return hasNoCallLeft ? { ...end, finishReason: { ...end.finishReason, unified: 'stop' } } : end;
}

export function checkReply<Reply extends ReplyEnd & { content: ReplyPart[] }>(reply: Reply, hooks: ReplyHooks): Reply {
  const check = new ReplyCheck(hooks);
  const content = reply.content.map((part) => {
    const text = textFor(part, check);
    return text ? { type: 'text', text } : part;
  });
  return finish({ ...reply, content }, check, hooks);
}

/** Text streams as it comes. The parts of a call wait until the call is complete. */
export function checkStream(hooks: ReplyHooks): TransformStream<ReplyPart & ReplyEnd, object> {
  const check = new ReplyCheck(hooks);
  const waiting = new Map<string | undefined, ReplyPart[]>();

  function partsFor(part: ReplyPart & ReplyEnd): object[] {
    if (part.type === 'finish') return [...takeUnfinished(), finish(part, check, hooks)];
    if (part.type === 'tool-input-start' && hooks.check && !part.providerExecuted) waiting.set(part.id, []);
    if (part.type.startsWith('tool-input-') && waiting.has(part.id)) {
      waiting.get(part.id)!.push(part);
      return [];
    }
    if (part.type !== 'tool-call') return [part];
    const held = waiting.get(part.toolCallId) ?? [];
    waiting.delete(part.toolCallId);
    const [id, delta] = [`weir-${part.toolCallId}`, textFor(part, check)];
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
