import { Recent } from '../../bounded/recent.js';
import { detach } from '../../input/text.js';
import type { TextCall } from '../call.js';
import { hashOf } from '../hash.js';
import type { Setup } from '../options.js';
import type { CallPlan, Planner } from '../plan/plan.js';
import { type FileAction, parseAction, type Edit } from './actions.js';
import { filesMentionedIn, readStart, readTextFile, statFile } from './disk.js';
import { type FileView, FileText, normalizedLines } from './lines.js';
import { type IssuedMarkers, containsMarker, markersInCall, storesNothing } from './markers.js';
import { markerReason, isRefusal, mayDropReason, noticeChars, refusal, wouldDropReason } from './messages.js';
import { droppedHiddenLines } from './line-mapping.js';
import { viewFromPages } from './pages.js';
import { hiddenNear, replaceExactly } from './patches.js';
import { type ShownResult, ShownResults } from './results.js';
import * as sources from './sources.js';
import { type Prompt, viewFromDisk } from './views.js';
import { FileWatch } from './watch.js';
import { wordPairSet, MAX_COMPARED_CHARS } from './words.js';

interface Call {
  tool: string;
  args?: unknown;
  id?: string | undefined;
}

interface Origin extends sources.CallLocation {
  /** Names the request to the model whose reply made the call. */
  request?: string | undefined;
}

export interface PendingCall extends Call, Origin {}

export interface PastCall extends Call {
  /** As the model got it. */
  result: string;
}

const MAX_RUNNING_CALLS = 64;
/** The share of a budget that notices may take. The rest of them follow with the next results. */
const NOTICE_SHARE = 0.5;

/** JSON is shown without its spacing, and a list's last item without a comma. */
const squeezed = (text: string): string => text.replace(/[\s,]+/g, '');

/** Keeps a session's edits from destroying lines that its digests left out. */
export class Guard {
  /** False until the host has sent its history, and again whenever a result leaves that. */
  hasRecalled = false;
  private readonly results = new ShownResults();
  private readonly watch: FileWatch;
  /** Where each call started. By the time of its result, a `cd` in it may have moved the host. */
  private readonly origins = new Recent<string | undefined, Origin>(MAX_RUNNING_CALLS);
  private latestOrigin: Origin = { folder: '.' };
  /** The files that were found for a result while it was planned. */
  private readonly found = new WeakMap<TextCall, string[]>();

  constructor(
    private readonly setup: Setup,
    private readonly planner: Planner,
    private readonly markers: IssuedMarkers,
  ) {
    this.watch = new FileWatch(setup.copyFolder);
  }

  get bytes(): number {
    return this.results.bytes + this.watch.bytes;
  }

  /** Why a call must not run, if so. */
  check(call: PendingCall): string | undefined {
    this.latestOrigin = { folder: call.folder, remote: call.remote, request: call.request };
    this.origins.set(call.id, this.latestOrigin);
    const plan = this.planner.plan({ tool: call.tool, args: call.args, result: '' });
    const action = parseAction(plan.tool, call.args, plan.fileArguments);
    const place = { ...call, folder: sources.resolvePath(call, action.folder ?? '.') };
    let reason = this.checkMarkers(plan, action, place);
    for (const edit of action.edits) reason ??= this.checkEdit(edit, place);
    return reason && refusal(reason, action.code !== undefined);
  }

  /** Takes a result that is about to be shortened. Text that may be a file, but is not found, is never outlined. */
  adjustPlan(plan: CallPlan): CallPlan {
    const origin = this.originOf(plan.call);
    const named = sources.namedFiles(plan, origin);
    if (origin.remote ? named.length === 1 && plan.read?.firstLine : named.length > 0 && named.every(statFile))
      return plan;
    const found = origin.remote ? [] : sources.findSources(plan, wordPairSet(plan.text), origin.folder);
    this.found.set(plan.call, found);
    // With no file to read again, it needs a saved copy.
    const unnamed = { ...plan, read: plan.read && { ...plan.read, paths: [] } };
    const isFromWeb = /https?:\/\//.test(sources.argumentText(plan));
    if (found.length > 0 || plan.role === 'read' || plan.failed || isFromWeb) return unnamed;
    const mayBeFile = sources.looksLikeFile(plan) || (origin.remote && sources.printsUnnamedFiles(plan));
    return mayBeFile ? this.planner.asPage(unnamed, Boolean(origin.remote)) : unnamed;
  }

  /** Looks for hidden lines that are gone. Gives the notices that fit beside a result, and keeps them until `note`. */
  pendingNotice(budget: number): string | undefined {
    if (!this.latestOrigin.remote) this.watch.update(this.promptOf(this.latestOrigin), this.latestOrigin.folder);
    const { notices } = this.watch;
    const joined = (count: number): string => notices.slice(0, count).join(' · ');
    let count = Math.min(1, notices.length);
    while (count < notices.length && noticeChars(joined(count + 1)) <= budget * NOTICE_SHARE) count++;
    if (count > 1) notices.splice(0, count, joined(count));
    return notices[0];
  }

  /** Takes what the model gets for a call: its `text`, and a `notice`. */
  noteShown(call: TextCall, text: string, sent: string, notice: string): void {
    if (notice === this.watch.notices[0]) this.watch.notices.shift();
    const origin = this.originOf(call);
    const plan = this.planner.plan(call);
    const shown = text === call.result ? plan : this.planner.plan({ ...call, streamed: undefined, result: text });
    const result = this.describe(shown, hashOf(sent), origin);
    if (call.streamed || sources.resultText(shown) !== sources.resultText(plan)) {
      const printed = call.streamed ? readStart(call.saved ?? '', MAX_COMPARED_CHARS) : sources.resultText(plan);
      result.original = sources.describeOriginal(plan, printed, sources.resultText(shown), origin);
      const { wordPairs: fingerprint } = result.original;
      const find = (): string[] => (origin.remote ? [] : sources.findSources(plan, fingerprint, origin.folder));
      this.watchSources(result, this.found.get(call) ?? (result.paths.length > 0 ? [] : find()), origin);
    }
    if (text !== call.result) this.markers.add(text);
    this.results.add(result);
  }

  /** Takes the host's history. Its digests may be from another process, or from before an undo. */
  recall(calls: PastCall[], folder: string, remote = this.latestOrigin.remote): void {
    this.hasRecalled = true;
    const origin = { folder, remote };
    const hashed = calls.map((call) => ({ ...call, id: call.id, hash: hashOf(call.result) }));
    this.results.recall(hashed, (call) => {
      const plan = this.planner.plan(call);
      const result = this.describe(plan, call.hash, origin);
      // A file that is missing now was removed since.
      if (result.page) result.page.isRemote = Boolean(origin.remote);
      if (!sources.isDigest(plan)) return result;
      const printed = sources.readSavedOriginal(call.result, this.setup.keep);
      result.original = sources.describeOriginal(plan, printed, sources.resultText(plan), origin);
      const isNamed = origin.remote || result.paths.length > 0;
      this.watchSources(result, isNamed ? [] : sources.findSources(plan, result.original.wordPairs, folder), origin);
      this.markers.add(call.result);
      return result;
    });
  }

  forget(isGone: (id: string | undefined) => boolean): void {
    this.hasRecalled = false;
    this.results.forget(isGone);
  }

  private originOf({ id }: Call): Origin {
    return this.origins.get(id) ?? this.latestOrigin;
  }

  /** The model wrote all calls of one reply before it saw the result of any. */
  private promptOf({ request }: Origin): Prompt {
    return { results: this.results.all, has: (result) => request === undefined || result.request !== request };
  }

  private describe(plan: CallPlan, hash: string, origin: Origin): ShownResult {
    const { call, tool, fileArguments } = plan;
    const paths = sources.namedFiles(plan, origin).map(detach);
    const action = parseAction(tool, call.args, fileArguments);
    const place = { ...origin, folder: sources.resolvePath(origin, action.folder ?? '.') };
    // A command may fail after it has written.
    const edits = (plan.failed && action.code === undefined) || isRefusal(plan.text) ? [] : action.edits;
    return {
      id: call.id,
      hash,
      request: origin.request,
      text: detach(sources.resultText(plan)),
      paths,
      page: paths.length === 1 ? sources.pageOf(plan, origin.remote || !statFile(paths[0]!)) : undefined,
      edits: edits.map((edit) => ({ ...edit, path: sources.resolvePath(place, edit.path) })),
      hasFailed: plan.failed,
      storesNothing: storesNothing(tool),
      original: undefined,
    };
  }

  private watchSources(result: ShownResult, found: string[], { remote }: Origin): void {
    if (!remote) for (const path of new Set([...result.paths, ...found])) this.watch.add(path, result);
  }

  private checkMarkers(plan: CallPlan, action: FileAction, place: Origin): string | undefined {
    if (action.edits.length === 0 && storesNothing(plan.tool)) return undefined;
    // A model that has seen markers also makes up its own, in place of text that it leaves out of a file.
    const mayImitate = action.edits.length > 0 && !this.markers.isEmpty;
    const carried = markersInCall(plan.call.args, action).filter((marker) => mayImitate || this.markers.has(marker));
    if (carried.length === 0) return undefined;
    // A text that holds a marker already, such as a saved digest, can still be edited.
    const edited = action.edits.map(({ path }) => sources.resolvePath(place, path));
    const targets = edited.length > 0 ? edited : filesMentionedIn(sources.argumentText(plan), place.folder);
    const isOnDisk = !place.remote && (edited.length > 0 || targets.length > 0);
    const whole = this.results.all.filter((one) => !one.original && !one.storesNothing && !isRefusal(one.text));
    const texts = isOnDisk ? targets.map((path) => String(readTextFile(path) ?? '')) : whole.map(({ text }) => text);
    const marker = carried.find((one) => !texts.some((text) => containsMarker(text, one)));
    return marker && markerReason(marker);
  }

  private viewOf(path: string, place: Origin): FileView | undefined {
    const prompt = this.promptOf(place);
    const content = place.remote ? undefined : readTextFile(path);
    if (content) return viewFromDisk(path, content, prompt, this.watch.baselineOf(path));
    const isElsewhere = prompt.results.some(({ paths, page }) => page?.isRemote && paths.includes(path));
    return place.remote || isElsewhere || statFile(path) ? viewFromPages(path, prompt) : undefined;
  }

  private checkEdit(edit: Edit, place: Origin): string | undefined {
    const path = sources.resolvePath(place, edit.path);
    const view = this.viewOf(path, place);
    if (!view?.hidden.length) return undefined;
    // Any range of a file that a refusal names must come whole.
    this.planner.noteOutline(edit.path);
    const { lines } = view.file;
    let text = edit.content ?? view.file.text;
    for (const replacement of edit.content === undefined ? edit.replacements : []) {
      const replaced = replaceExactly(text, replacement);
      const atRisk = replaced === undefined ? hiddenNear(view, replacement) : [];
      if (atRisk.length > 0) return mayDropReason(edit.path, atRisk, lines);
      text = replaced ?? text;
    }
    const dropped = droppedHiddenLines(view, new FileText(text).lines);
    if (dropped.length === 0) return undefined;
    if (edit.content !== undefined || !this.wasShown(edit, place)) return wouldDropReason(edit.path, dropped, lines);
    this.watch.allow(
      path,
      dropped.map((index) => lines[index]!),
    );
    return undefined;
  }

  /** Whether the model has seen each line of a patch's old text somewhere: in a search, a diff or a part of a line. */
  private wasShown({ replacements }: Edit, place: Origin): boolean {
    const prompt = this.promptOf(place);
    const texts = prompt.results.filter(prompt.has).map(({ text }) => squeezed(text));
    const oldLines = replacements.flatMap(({ oldText }) => normalizedLines(oldText)).map(squeezed);
    return oldLines.every((line) => texts.some((text) => text.includes(line)));
  }
}
