// Follows a session's background processes, so that a poll shows only the output that is new since the last poll.
import { oneLineLabel } from '../../digest/markers.js';
import { escapedLength } from '../../digest/measure.js';
import { startsWithWeirLine } from '../../digest/parse-markers.js';
import { updateFromText } from '../../engine/live/updates.js';
import { detach } from '../../input/text.js';
import { Args, type TextCall } from '../call.js';
import { NOTICE_KEY, parseEnvelope } from '../plan/envelope.js';
import { MAX_ID_CHARS } from '../cut.js';
import { hashOf } from '../hash.js';
import { type JsonObject, scalarText } from '../json.js';
import type { CallPlan } from '../plan/plan.js';
import { MIN_BUDGET } from '../policy.js';
import type { Profile } from '../profile.js';
import { Recent } from '../../bounded/recent.js';

/** What the model has been shown of a process. */
interface PollState {
  /** The end of the output that has been shown, with no gaps in it. */
  tail: string;
  /** The length and hash of the last poll's text, for hosts that give all of the output each time. */
  chars: number;
  hash: string;
  /** When a poll last found new output. */
  changedAt: number;
  /** The polls that the next poll builds on. */
  ids: (string | undefined)[];
}

/** The latest start of a command in a folder. */
interface ProcessStart {
  id: string;
  pid: string | undefined;
  hasEnded: boolean;
  /** What its result said about the start before it. */
  notice: string;
}

const MAX_STARTS = 50;
const MAX_PROCESSES = 64;
const TAIL_CHARS = 4000;
const MAX_POLLS = 100;
/** A shorter overlap may be chance. */
const MIN_OVERLAP_CHARS = 32;
const LABEL_CHARS = 200;
const MAX_PID_CHARS = 12;
/** Line numbers count from the start of the remembered tail. */
const LINE_NUMBERS_NOTE = "line numbers are not the log's";

/** How much of the start of `text` has been shown. */
function shownChars({ tail, chars, hash }: PollState, text: string): number {
  if (hashOf(text.slice(0, chars)) === hash) return chars;
  const start = text.slice(0, MIN_OVERLAP_CHARS);
  for (
    let at = tail.indexOf(start);
    at >= 0 && tail.length - at >= MIN_OVERLAP_CHARS;
    at = tail.indexOf(start, at + 1)
  ) {
    if (text.startsWith(tail.slice(at))) return tail.length - at;
  }
  return 0;
}

/** A process may end without a call that shows it, so Weir never says that one is still running. */
function startedBefore({ id, pid, hasEnded }: ProcessStart): string {
  const state = hasEnded ? 'which has ended' : 'which may have ended since';
  return `the same command was started before, as ${id}${pid ? ` (pid ${pid})` : ''}, ${state}`;
}

export class BackgroundProcesses {
  private readonly starts = new Recent<string, ProcessStart>(MAX_STARTS);
  private readonly polls = new Recent<string, PollState>(MAX_PROCESSES);

  /** How many polls are remembered. */
  get pollCount(): number {
    return [...this.polls.values()].reduce((sum, { ids }) => sum + ids.length, 0);
  }

  /** If the call started a process: its fields, with the command, the folder and any earlier start of that command. */
  describeStart({ role, envelope, args, text, failed, profile }: CallPlan): JsonObject | undefined {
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
    const started = {
      id: detach(oneLineLabel(id, MAX_ID_CHARS)),
      pid: scalarText(record.get('pid'))?.slice(0, MAX_PID_CHARS),
    };
    const notice = last?.id === started.id ? last.notice : last ? startedBefore(last) : '';
    this.starts.set(key, { ...started, hasEnded: false, notice });
    return notice ? record.set(NOTICE_KEY, notice) : record;
  }

  /** Notes the end of a process, if the call's result reports one. */
  noteEnd(call: TextCall, profile: Profile): void {
    if (this.starts.size === 0 || profile.tools[call.tool]?.role !== 'process') return;
    const fields = parseEnvelope(call.result, profile)?.fields;
    const id = fields && profile.processes?.ended({ args: new Args(call.args), fields });
    for (const start of this.starts.values()) start.hasEnded ||= start.id === id;
  }

  /**
   * If the call is a poll that overlaps earlier polls: its fields, with only the new output and any unresolved errors.
   */
  reducePoll(plan: CallPlan, mayRefer: boolean): JsonObject | undefined {
    const { role, envelope, args, text, payload = {}, call, budget, profile, exitCode } = plan;
    const field = Object.keys(payload).find((key) => envelope?.fields.get(key) === text);
    const id = envelope && profile.processes?.polled({ args, fields: envelope.fields, text });
    // A host that streams the process's output to Weir has already reduced the poll.
    if (role !== 'process' || !envelope || !field || !id || text === '' || startsWithWeirLine(text)) return undefined;
    const key = hashOf(id);
    const last = this.polls.get(key);
    const canRefer = mayRefer && last && last.ids.length < MAX_POLLS && !(call.id && last.ids.includes(call.id));
    const shown = canRefer ? shownChars(last, text) : 0;
    // A line that has grown is shown from its start.
    const from = shown === text.length || text[shown] === '\n' ? shown : text.slice(0, shown).lastIndexOf('\n') + 1;
    const overlaps = canRefer && shown > 0 && from > 0;
    const tail = detach((overlaps ? last.tail + text.slice(shown) : text).slice(-TAIL_CHARS));
    const isSilent = overlaps && shown === text.length;
    const changedAt = isSilent ? last.changedAt : Date.now();
    const ids = [...(overlaps ? last.ids : []), call.id];
    this.polls.set(key, { tail, chars: text.length, hash: hashOf(text), changedAt, ids });
    if (!overlaps) return undefined;
    const shownTail = last.tail.slice(0, Math.max(0, last.tail.length - (shown - from)));
    const room = Math.max(MIN_BUDGET, budget - (call.result.length - escapedLength(text)));
    const silentSeconds = isSilent && exitCode === undefined ? (Date.now() - changedAt) / 1000 : undefined;
    const status = { budget: room, measure: escapedLength, exitCode, silentSeconds, notes: [LINE_NUMBERS_NOTE] };
    const update = updateFromText(shownTail, text.slice(from), status);
    return new Map(envelope.fields).set(field, update);
  }

  forget(isGone: (id: string | undefined) => boolean): void {
    this.polls.deleteWhere(({ ids }) => ids.some(isGone));
  }
}
