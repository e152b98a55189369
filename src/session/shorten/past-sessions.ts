// Shortens the result of a tool that searches past sessions, such as Hermes' `session_search`. The result holds
// transcripts of messages. For the current conversation, see ../history/.
import { oneLineLabel, clip, counted, marker } from '../../digest/markers.js';
import { startsWithWeirLine } from '../../digest/parse-markers.js';
import { ALARM_WORDS } from '../../input/text.js';
import { hasFailed, parseEnvelope, longestString } from '../plan/envelope.js';
import { type JsonObject, type Json, scalarText, stringify, stringifyWithin } from '../json.js';
import type { Profile } from '../profile.js';

type MessageType = 'request' | 'answer' | 'match' | 'error' | 'action' | 'other';

/** For each type: the characters shown of a message, and the round of choosing in which its first message is taken. */
const MESSAGE_TYPES: Record<MessageType, { chars: number; round: number; latestFirst?: true }> = {
  request: { chars: 600, round: 0 },
  answer: { chars: 600, round: 0, latestFirst: true },
  match: { chars: 400, round: 0 },
  error: { chars: 300, round: 0.5 },
  action: { chars: 120, round: 0.5 },
  other: { chars: 160, round: 6, latestFirst: true },
};

const ACTION_CHARS = 140;
const MAX_ACTIONS = 4;
const MAX_MESSAGES = 200;
/** The sizes in `MESSAGE_TYPES` suit this budget for each transcript. They scale with the budget, within the limits below. */
const REFERENCE_BUDGET_CHARS = 4000;
const MAX_SCALE = 2;
const MIN_MESSAGE_CHARS = 80;

/** A summary of old turns may mention errors, but is neither an error nor a request. */
const isSummary = (content: string, { pastSessions: history }: Profile): boolean =>
  startsWithWeirLine(content) || history?.summary.test(content) === true;

const isMessage = (value: Json): value is JsonObject => value instanceof Map && value.has('role');
const field = (value: Json | undefined, key: string): Json | undefined =>
  value instanceof Map ? value.get(key) : undefined;
const textOf = (value: Json | undefined): string =>
  value instanceof Map || Array.isArray(value) ? stringify(value) : (scalarText(value) ?? '');

function actionsOf(message: JsonObject): string[] {
  const calls = message.get('tool_calls');
  if (!Array.isArray(calls)) return textOf(calls) ? [oneLineLabel(textOf(calls), ACTION_CHARS)] : [];
  const actions = calls.slice(0, MAX_ACTIONS).map((call) => {
    const called = field(call, 'function') ?? call;
    return oneLineLabel(`${textOf(field(called, 'name'))} ${textOf(field(called, 'arguments'))}`, ACTION_CHARS);
  });
  return calls.length > MAX_ACTIONS ? [...actions, marker(counted(calls.length - MAX_ACTIONS, 'call'))] : actions;
}

function reportsFailure(content: string, profile: Profile): boolean {
  const fields = parseEnvelope(content, profile)?.fields;
  if (!fields) return ALARM_WORDS.test(content) && !isSummary(content, profile);
  const excuse = profile.failureRules?.harmlessExitKey;
  return hasFailed(fields) && longestString(fields) !== '' && !(excuse && fields.has(excuse));
}

function classifyMessage(message: JsonObject, hasRequest: boolean, profile: Profile): MessageType {
  const role = message.get('role');
  const content = textOf(message.get('content'));
  if (role === 'user' && !hasRequest && !isSummary(content, profile)) return 'request';
  if (profile.pastSessions && message.has(profile.pastSessions.matchKey)) return 'match';
  if (role === 'tool') return reportsFailure(content, profile) ? 'error' : 'other';
  if (actionsOf(message).length > 0) return 'action';
  return role === 'assistant' && content !== '' && !isSummary(content, profile) ? 'answer' : 'other';
}

function shortenMessage(message: JsonObject, chars: number, { pastSessions: history }: Profile): JsonObject {
  const keys = ['id', 'role', 'tool_name', history?.matchKey];
  const kept: JsonObject = new Map([...message].filter(([key]) => keys.includes(key)));
  const content = textOf(message.get('content'));
  const actions = actionsOf(message);
  if (content) kept.set('content', clip({ text: content }, chars));
  if (actions.length > 0) kept.set('tool_calls', actions);
  return kept;
}

/** The messages of each past session in a result. */
function transcriptsIn(value: Json): JsonObject[][] {
  if (Array.isArray(value)) return value.flatMap(transcriptsIn);
  if (!(value instanceof Map)) return [];
  const messages = [...value.values()].flatMap((child) => (Array.isArray(child) ? child.filter(isMessage) : []));
  return messages.length > 0 ? [messages] : [...value.values()].flatMap(transcriptsIn);
}

/** Gives each message its round, so that every transcript shows one message of each type before any shows a second. */
function rankMessages(
  transcript: JsonObject[],
  profile: Profile,
): { message: JsonObject; type: MessageType; round: number }[] {
  const groups = new Map<MessageType, JsonObject[]>();
  const seen = new Set<string>();
  for (const message of transcript) {
    const type = classifyMessage(message, groups.has('request'), profile);
    const text = type === 'action' ? actionsOf(message).join() : textOf(message.get('content'));
    if (seen.has(type + text)) continue;
    seen.add(type + text);
    if (!groups.has(type)) groups.set(type, []);
    groups.get(type)!.push(message);
  }
  return [...groups].flatMap(([type, messages]) => {
    const { round, latestFirst } = MESSAGE_TYPES[type];
    const ordered = latestFirst ? messages.toReversed() : messages;
    return ordered.map((message, index) => ({ message, type, round: round + index }));
  });
}

/** A copy with only the chosen messages, and a marker for each run of others. */
function keepChosen(value: Json, chosen: Map<Json, JsonObject>): Json {
  if (value instanceof Map) return new Map([...value].map(([key, child]) => [key, keepChosen(child, chosen)]));
  if (!Array.isArray(value)) return value;
  const items: Json[] = [];
  let omittedCount = 0;
  for (const item of value) {
    omittedCount = isMessage(item) && !chosen.has(item) ? omittedCount + 1 : 0;
    if (omittedCount > 1) items.pop();
    items.push(
      omittedCount > 0 ? marker(counted(omittedCount, 'message')) : (chosen.get(item) ?? keepChosen(item, chosen)),
    );
  }
  return items;
}

/** Past sessions, cut down to the first request, the actions, the errors and the last answers. */
export function shortenPastSessions(fields: JsonObject, budget: number, profile: Profile): JsonObject {
  const transcripts = transcriptsIn(fields);
  const order = transcripts
    .flatMap((transcript) => rankMessages(transcript, profile))
    .sort((a, b) => a.round - b.round);
  const scale = Math.min(MAX_SCALE, budget / REFERENCE_BUDGET_CHARS / Math.max(1, transcripts.length));
  const chosen = new Map<Json, JsonObject>();
  for (const { message, type } of order.slice(0, MAX_MESSAGES)) {
    chosen.set(
      message,
      shortenMessage(message, Math.max(MIN_MESSAGE_CHARS, Math.floor(MESSAGE_TYPES[type].chars * scale)), profile),
    );
    if (!stringifyWithin(keepChosen(fields, chosen), budget)) chosen.delete(message);
  }
  return keepChosen(fields, chosen) as JsonObject;
}
