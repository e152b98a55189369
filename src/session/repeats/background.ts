import { oneLineLabel } from '../../digest/markers.js';
import { escapedLength } from '../../digest/measure.js';
import { startsWithWeirLine } from '../../digest/parse-markers.js';
import { updateFromText } from '../../engine/live/updates.js';
import { detach } from '../../input/text.js';
import { NOTICE_KEY } from '../plan/envelope.js';
import { hashOf } from '../hash.js';
import { type JsonObject, scalarText } from '../json.js';
import type { CallPlan } from '../plan/plan.js';
import { MIN_BUDGET } from '../policy.js';
import { Recent } from '../../bounded/recent.js';

/** What the model has been shown of a process. */
interface PollState {
  /** The end of its output, without a gap. */
  tail: string;
  /** The last poll's text, for hosts that give all of the output each time. */
  chars: number;
  hash: string;
  /** When a poll last found it changed. */
  changedAt: number;
  /** The calls that showed it. */
  ids: (string | undefined)[];
}

const MAX_STARTS = 50;
const MAX_PROCESSES = 64;
const TAIL_CHARS = 4000;
const MAX_LOOKS = 100;
/** A shorter overlap may be chance. */
const LEAST_OVERLAP = 32;
const LABEL_CHARS = 200;
/** They count from the start of the tail. */
const NUMBERS_NOTE = "line numbers are not the log's";

/** How much of the start of `text` has been shown. */
function shownChars({ tail, chars, hash }: PollState, text: string): number {
  if (hashOf(text.slice(0, chars)) === hash) return chars;
  const start = text.slice(0, LEAST_OVERLAP);
  for (let at = tail.indexOf(start); at >= 0 && tail.length - at >= LEAST_OVERLAP; at = tail.indexOf(start, at + 1)) {
    if (text.startsWith(tail.slice(at))) return tail.length - at;
  }
  return 0;
}

/** The background processes of a session. */
export class BackgroundProcesses {
  private readonly starts = new Recent<string, { id: string; pid: string | undefined; earlier: string }>(MAX_STARTS);
  private readonly looks = new Recent<string, PollState>(MAX_PROCESSES);

  /** How many polls it remembers. */
  get size(): number {
    return [...this.looks.values()].reduce((sum, { ids }) => sum + ids.length, 0);
  }

  /** The record of a start, if the call was one. */
  start({ role, envelope, args, text, failed, profile }: CallPlan): JsonObject | undefined {
    const id = envelope && profile.processes?.started({ args, fields: envelope.fields, text });
    if (role !== 'shell' || !envelope || !id || failed) return undefined;
    const record = new Map(envelope.fields);
    const { command } = args;
    const folder = args.folder ?? scalarText(record.get('cwd'));
    if (folder) record.set('cwd', oneLineLabel(folder, LABEL_CHARS));
    if (!command) return record;
    record.set('command', oneLineLabel(command, LABEL_CHARS));
    const key = hashOf(JSON.stringify([folder, command.trim()]));
    const last = this.starts.get(key);
    const own = { id: detach(oneLineLabel(id, 64)), pid: scalarText(record.get('pid'))?.slice(0, 12) };
    const named = last && last.id + (last.pid ? ` (pid ${last.pid})` : '');
    const earlier = (last?.id === own.id ? last.earlier : named) ?? '';
    this.starts.set(key, { ...own, earlier });
    return earlier ? record.set(NOTICE_KEY, `the same command was started before, as ${earlier}`) : record;
  }

  /** A poll with only what is new and what still stands, if the call is one and earlier polls showed part of it. */
  poll(plan: CallPlan, mayRefer: boolean): JsonObject | undefined {
    const { role, envelope, args, text, payload = {}, call, budget, profile, exitCode } = plan;
    const field = Object.keys(payload).find((key) => envelope?.fields.get(key) === text);
    const id = envelope && profile.processes?.polled({ args, fields: envelope.fields, text });
    // A digest of a tapped process holds only what is new already.
    if (role !== 'process' || !envelope || !field || !id || text === '' || startsWithWeirLine(text)) return undefined;
    const key = hashOf(id);
    const last = this.looks.get(key);
    const canRefer = mayRefer && last && last.ids.length < MAX_LOOKS && !(call.id && last.ids.includes(call.id));
    const shown = canRefer ? shownChars(last, text) : 0;
    // A line that has grown is shown from its start.
    const from = shown === text.length || text[shown] === '\n' ? shown : text.slice(0, shown).lastIndexOf('\n') + 1;
    const refers = canRefer && shown > 0 && from > 0;
    const tail = detach((refers ? last.tail + text.slice(shown) : text).slice(-TAIL_CHARS));
    const isSilent = refers && shown === text.length;
    const changedAt = isSilent ? last.changedAt : Date.now();
    const ids = [...(refers ? last.ids : []), call.id];
    this.looks.set(key, { tail, chars: text.length, hash: hashOf(text), changedAt, ids });
    if (!refers) return undefined;
    const seen = last.tail.slice(0, Math.max(0, last.tail.length - (shown - from)));
    const room = Math.max(MIN_BUDGET, budget - (call.result.length - escapedLength(text)));
    const silentSeconds = isSilent && exitCode === undefined ? (Date.now() - changedAt) / 1000 : undefined;
    const status = { budget: room, measure: escapedLength, exitCode, silentSeconds, notes: [NUMBERS_NOTE] };
    const look = updateFromText(seen, text.slice(from), status);
    return new Map(envelope.fields).set(field, look);
  }

  forget(isGone: (id: string | undefined) => boolean): void {
    this.looks.deleteWhere(({ ids }) => ids.some(isGone));
  }
}
