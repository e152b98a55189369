import { type Methods, ParamsError } from './rpc.js';
import { Savings, savingsTable } from '../session/audit/savings.js';
import type { PastCall } from '../session/guard/guard.js';
import { isObject } from '../session/json.js';
import type { Sessions } from './sessions.js';

/** It changes only if a host that was written for an earlier one would break. */
const PROTOCOL_VERSION = 1;
const MAX_NAME_CHARS = 1000;

const isName = (value: unknown): value is string => typeof value === 'string' && value.length <= MAX_NAME_CHARS;

interface Types {
  name: string;
  text: string;
  integer: number;
  switch: boolean;
  names: string[];
  objects: Params[];
}

const TYPES: Record<keyof Types, [wants: string, accepts: (value: unknown) => boolean]> = {
  name: [`a string of at most ${MAX_NAME_CHARS} characters`, isName],
  text: ['a string', (value) => typeof value === 'string'],
  integer: ['a whole number', Number.isSafeInteger],
  switch: ['true or false', (value) => typeof value === 'boolean'],
  names: ['an array of strings', (value) => Array.isArray(value) && value.every(isName)],
  objects: ['an array of objects', (value) => Array.isArray(value) && value.every(isObject)],
};

type Params = Record<string, unknown>;

function required<Type extends keyof Types>(params: Params, name: string, type: Type): Types[Type] {
  const [wants, accepts] = TYPES[type];
  if (!accepts(params[name])) throw new ParamsError(`${name} must be ${wants}`);
  return params[name] as Types[Type];
}

function optional<Type extends keyof Types>(params: Params, name: string, type: Type): Types[Type] | undefined {
  return (params[name] ?? undefined) === undefined ? undefined : required(params, name, type);
}

const callOf = (params: Params): Omit<PastCall, 'result'> => ({
  tool: required(params, 'tool', 'name'),
  args: params.args,
  id: optional(params, 'id', 'name'),
});

/** The methods by which a host runs any number of sessions. */
export function sessionMethods(sessions: Sessions): Methods {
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
      return sessions.use(required(params, 'session', 'name')).compact(call);
    },
    check(params) {
      const place = { folder: required(params, 'folder', 'text'), remote: optional(params, 'remote', 'switch') };
      const call = { ...callOf(params), ...place, request: optional(params, 'request', 'name') };
      const session = sessions.use(required(params, 'session', 'name'));
      return { refusal: session.check(call), recalled: session.hasRecalled };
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
