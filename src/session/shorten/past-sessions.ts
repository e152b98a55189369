import { oneLineLabel, clip, counted, marker } from '../../digest/markers.js';
import { startsWithWeirLine } from '../../digest/parse-markers.js';
import { ALARM_WORDS } from '../../input/text.js';
import { hasFailed, parseEnvelope, longestString } from '../plan/envelope.js';
import { type JsonObject, type Json, scalarText, stringify, stringifyWithin } from '../json.js';
import type { Profile } from '../profile.js';

type Part = 'request' | 'answer' | 'match' | 'error' | 'action' | 'other';

/** How much of each sort of message is shown, and in which round of choosing its first one comes. */
const PARTS: Record<Part, { chars: number; round: number; latestFirst?: true }> = {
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

/** A summary in place of old turns speaks of errors, and is neither one nor a request. */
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

function partOf(message: JsonObject, hasRequest: boolean, profile: Profile): Part {
  const role = message.get('role');
  const content = textOf(message.get('content'));
  if (role === 'user' && !hasRequest && !isSummary(content, profile)) return 'request';
  if (profile.pastSessions && message.has(profile.pastSessions.matchKey)) return 'match';
  if (role === 'tool') return reportsFailure(content, profile) ? 'error' : 'other';
  if (actionsOf(message).length > 0) return 'action';
  return role === 'assistant' && content !== '' && !isSummary(content, profile) ? 'answer' : 'other';
}

function slim(message: JsonObject, chars: number, { pastSessions: history }: Profile): JsonObject {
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
  const own = [...value.values()].flatMap((child) => (Array.isArray(child) ? child.filter(isMessage) : []));
  return own.length > 0 ? [own] : [...value.values()].flatMap(transcriptsIn);
}

/** Takes one of each sort from every transcript before a second of any. */
function ranked(transcript: JsonObject[], profile: Profile): { message: JsonObject; part: Part; round: number }[] {
  const groups = new Map<Part, JsonObject[]>();
  const seen = new Set<string>();
  for (const message of transcript) {
    const part = partOf(message, groups.has('request'), profile);
    const said = part === 'action' ? actionsOf(message).join() : textOf(message.get('content'));
    if (seen.has(part + said)) continue;
    seen.add(part + said);
    if (!groups.has(part)) groups.set(part, []);
    groups.get(part)!.push(message);
  }
  return [...groups].flatMap(([part, messages]) => {
    const { round, latestFirst } = PARTS[part];
    const ordered = latestFirst ? messages.toReversed() : messages;
    return ordered.map((message, index) => ({ message, part, round: round + index }));
  });
}

/** A copy with only the chosen messages, and a marker for each run of others. */
function withOnly(value: Json, chosen: Map<Json, JsonObject>): Json {
  if (value instanceof Map) return new Map([...value].map(([key, child]) => [key, withOnly(child, chosen)]));
  if (!Array.isArray(value)) return value;
  const items: Json[] = [];
  let run = 0;
  for (const item of value) {
    run = isMessage(item) && !chosen.has(item) ? run + 1 : 0;
    if (run > 1) items.pop();
    items.push(run > 0 ? marker(counted(run, 'message')) : (chosen.get(item) ?? withOnly(item, chosen)));
  }
  return items;
}

/** Past sessions, cut down to the first request, the actions, the errors and the last answers. */
export function shortenPastSessions(fields: JsonObject, room: number, profile: Profile): JsonObject {
  const transcripts = transcriptsIn(fields);
  const order = transcripts.flatMap((transcript) => ranked(transcript, profile)).sort((a, b) => a.round - b.round);
  const scale = Math.min(2, room / 4000 / Math.max(1, transcripts.length));
  const chosen = new Map<Json, JsonObject>();
  for (const { message, part } of order.slice(0, MAX_MESSAGES)) {
    chosen.set(message, slim(message, Math.max(80, Math.floor(PARTS[part].chars * scale)), profile));
    if (!stringifyWithin(withOnly(fields, chosen), room)) chosen.delete(message);
  }
  return withOnly(fields, chosen) as JsonObject;
}
