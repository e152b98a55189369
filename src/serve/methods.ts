// The methods of `weir serve`, with the checks of their parameters. docs/protocol.md describes each.
import { type Methods, ParamsError } from './rpc.js';
import { Savings, savingsTable } from '../session/audit/savings.js';
import type { PastCall } from '../session/guard/guard.js';
import { chatEntries } from '../session/history/chat.js';
import type { RequestSize } from '../session/history/pruning.js';
import { isObject } from '../session/json.js';
import type { ObservedConversation } from './observed.js';
import type { Sessions } from './sessions.js';

/** The version changes only if a host that was written for an earlier version would break. */
const PROTOCOL_VERSION = 1;
const MAX_NAME_CHARS = 1000;

const isName = (value: unknown): value is string => typeof value === 'string' && value.length <= MAX_NAME_CHARS;

interface ParamTypes {
  name: string;
  text: string;
  integer: number;
  switch: boolean;
  names: string[];
  object: Params;
  objects: Params[];
}

const PARAM_TYPES: Record<keyof ParamTypes, [expected: string, accepts: (value: unknown) => boolean]> = {
  name: [`a string of at most ${MAX_NAME_CHARS} characters`, isName],
  text: ['a string', (value) => typeof value === 'string'],
  integer: ['a whole number', Number.isSafeInteger],
  switch: ['true or false', (value) => typeof value === 'boolean'],
  names: ['an array of strings', (value) => Array.isArray(value) && value.every(isName)],
  object: ['an object', isObject],
  objects: ['an array of objects', (value) => Array.isArray(value) && value.every(isObject)],
};

type Params = Record<string, unknown>;

function required<Type extends keyof ParamTypes>(params: Params, name: string, type: Type): ParamTypes[Type] {
  const [expected, accepts] = PARAM_TYPES[type];
  if (!accepts(params[name])) throw new ParamsError(`${name} must be ${expected}`);
  return params[name] as ParamTypes[Type];
}

function optional<Type extends keyof ParamTypes>(
  params: Params,
  name: string,
  type: Type,
): ParamTypes[Type] | undefined {
  return (params[name] ?? undefined) === undefined ? undefined : required(params, name, type);
}

const callOf = (params: Params): Omit<PastCall, 'result'> => ({
  tool: required(params, 'tool', 'name'),
  args: params.args,
  id: optional(params, 'id', 'name'),
});

const sizeOf = (params: Params): RequestSize => ({
  limit: optional(params, 'limit', 'integer'),
  otherChars: optional(params, 'otherChars', 'integer'),
});

/** The methods by which a host runs any number of sessions. */
export function sessionMethods(sessions: Sessions): Methods {
  /** Takes a part of a request's history. Once the history is complete, `work` gives the rest of the result. */
  function withHistory(params: Params, work: (conversation: ObservedConversation) => object): object {
    const [name, messages] = [required(params, 'session', 'name'), required(params, 'messages', 'objects')];
    const [from = 0, more] = [optional(params, 'from', 'integer'), optional(params, 'more', 'switch')];
    if (from < 0) throw new ParamsError('from must not be negative');
    const conversation = sessions.useConversation(name);
    const known = conversation.receive(from, messages);
    sessions.countHistory(name);
    return !known || more ? { known } : { known, ...work(conversation), intent: conversation.intent };
  }

  return {
    compact(params) {
      const call = {
        ...callOf(params),
        result: required(params, 'result', 'text'),
        dedupe: optional(params, 'dedupe', 'switch'),
        private: optional(params, 'private', 'switch'),
        intent: optional(params, 'intent', 'text'),
        originalChars: optional(params, 'originalChars', 'integer'),
        exitCode: optional(params, 'exitCode', 'integer'),
        failed: optional(params, 'failed', 'switch'),
        saved: optional(params, 'saved', 'name'),
        mustKeep: optional(params, 'mustKeep', 'switch'),
      };
      const [name, request] = [required(params, 'session', 'name'), optional(params, 'request', 'name')];
      const session = sessions.use(name);
      const { conversation } = sessions.get(name)!;
      // A call that names its request expects that request's history to be known. Without it, refer to no earlier
      // result.
      if (!conversation) return session.compact(request === undefined ? call : { ...call, dedupe: false });
      conversation.freeId(call.id);
      return conversation.compact({ ...call, request });
    },
    check(params) {
      const place = { folder: required(params, 'folder', 'text'), remote: optional(params, 'remote', 'switch') };
      const call = { ...callOf(params), ...place, request: optional(params, 'request', 'name') };
      const name = required(params, 'session', 'name');
      const session = sessions.use(name);
      const { conversation } = sessions.get(name)!;
      const refusal = conversation
        ? conversation.check(call, place.folder, place.remote)
        : session.check({ ...call, request: call.request || undefined });
      return { refusal, recalled: session.hasRecalled };
    },
    observe(params) {
      const [request, userText] = [optional(params, 'request', 'name'), optional(params, 'userText', 'text')];
      return withHistory(params, (conversation) => ({ forgotten: conversation.observeReceived(request, userText) }));
    },
    prune(params) {
      const options = {
        ...sizeOf(params),
        window: optional(params, 'window', 'integer'),
        usage: optional(params, 'usage', 'integer'),
        request: optional(params, 'request', 'name'),
        userText: optional(params, 'userText', 'text'),
      };
      const isPrivate = optional(params, 'private', 'switch');
      return withHistory(params, (conversation) => conversation.pruneReceived(options, isPrivate));
    },
    prunePart(params) {
      const [name, messages] = [required(params, 'session', 'name'), required(params, 'messages', 'objects')];
      const [size, isPrivate] = [sizeOf(params), optional(params, 'private', 'switch')];
      return sessions.useConversation(name).pruneMessages(messages, size, isPrivate);
    },
    reply(params) {
      const entries = chatEntries(required(params, 'message', 'object'), sessions.setup.profile.notice);
      const conversation = sessions.useConversation(required(params, 'session', 'name'));
      conversation.noteMessages(...entries);
      return { intent: conversation.intent };
    },
    sent(params) {
      const [call, text] = [callOf(params), required(params, 'text', 'text')];
      sessions.get(required(params, 'session', 'name'))?.conversation?.noteSent(call, text);
      return {};
    },
    recall(params) {
      const past = (call: Params): PastCall => ({ ...callOf(call), result: required(call, 'result', 'text') });
      const calls = required(params, 'calls', 'objects').map(past);
      const session = sessions.use(required(params, 'session', 'name'));
      session.recall(calls, required(params, 'folder', 'text'), optional(params, 'remote', 'switch'));
      return {};
    },
    forget(params) {
      const ids = optional(params, 'ids', 'names');
      sessions.get(required(params, 'session', 'name'))?.session.forget(ids);
      return {};
    },
    close(params) {
      sessions.delete(required(params, 'session', 'name'));
      return {};
    },
    stats(params) {
      const name = optional(params, 'session', 'name');
      const stats = ((name === undefined ? sessions : sessions.get(name))?.savings ?? new Savings()).stats();
      return { ...stats, text: savingsTable(stats) };
    },
    ping: () => ({ protocol: PROTOCOL_VERSION }),
  };
}
