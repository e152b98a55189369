// The guard keeps edits from destroying hidden lines: lines of a file that a digest left out and the model never saw.
// Before a call it refuses such an edit (`check`). After a call it reports any loss that it could not foresee.
import { Recent } from '../../bounded/recent.js';
import { detach } from '../../input/text.js';
import type { TextCall } from '../call.js';
import { hashOf } from '../hash.js';
import { countLines } from '../lines.js';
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

interface GuardedCall {
  tool: string;
  args?: unknown;
  id?: string | undefined;
}

interface CallOrigin extends sources.CallLocation {
  /** The id of the request to the model whose reply made the call. */
  request?: string | undefined;
}

export interface PendingCall extends GuardedCall, CallOrigin {}

export interface PastCall extends GuardedCall {
  /** The result as the model got it. */
  result: string;
  /** Set if the result was pruned: the record that the model has in its place. */
  record?: string | undefined;
}

const MAX_RUNNING_CALLS = 64;
/** The share of a budget that notices may take. Notices that do not fit follow with later results. */
const NOTICE_SHARE = 0.5;

/** Removes spaces and commas, since a digest shows JSON without its spacing, and a list's last item without a comma. */
const withoutSpacing = (text: string): string => text.replace(/[\s,]+/g, '');

export class Guard {
  /** False until the host has sent its history, and again whenever a result leaves the history. */
  hasRecalled = false;
  private readonly results = new ShownResults();
  private readonly watch: FileWatch;
  /** Where each call started. By the time of its result, a `cd` in it may have moved the host. */
  private readonly origins = new Recent<string | undefined, CallOrigin>(MAX_RUNNING_CALLS);
  private latestOrigin: CallOrigin = { folder: '.' };
  /** The source files that `adjustPlan` found for a result, so that `noteShown` need not search again. */
  private readonly foundFiles = new WeakMap<TextCall, string[]>();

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

  /** Returns the refusal for a call that must not run. */
  check(call: PendingCall): string | undefined {
    this.latestOrigin = { folder: call.folder, remote: call.remote, request: call.request };
    this.origins.set(call.id, this.latestOrigin);
    const plan = this.planner.plan({ tool: call.tool, args: call.args, result: '' });
    const action = parseAction(plan.tool, call.args, plan.fileArguments);
    const location = { ...call, folder: sources.resolvePath(call, action.folder ?? '.') };
    let reason = this.checkMarkers(plan, action, location);
    for (const edit of action.edits) reason ??= this.checkEdit(edit, location);
    return reason && refusal(reason, action.code !== undefined);
  }

  /**
   * Adjusts the plan for a result that is about to be shortened. Text that may be a file, but matches none, is never
   * outlined.
   */
  adjustPlan(plan: CallPlan): CallPlan {
    const origin = this.originOf(plan.call);
    const named = sources.namedFiles(plan, origin);
    const isKnownFile = origin.remote
      ? named.length === 1 && plan.read?.firstLine
      : named.length > 0 && named.every(statFile);
    if (isKnownFile) return origin.remote ? plan : { ...plan, localPath: named[0] };
    const foundFiles = origin.remote ? [] : sources.findSources(plan, wordPairSet(plan.text), origin.folder);
    this.foundFiles.set(plan.call, foundFiles);
    // The text has no named file to be read from again, so clear the paths: it then gets a saved copy.
    const unnamed = { ...plan, read: plan.read && { ...plan.read, paths: [] } };
    const isFromWeb = /https?:\/\//.test(sources.argumentText(plan));
    if (foundFiles.length > 0 || plan.role === 'read' || plan.failed || isFromWeb) return unnamed;
    const mayBeFile = sources.looksLikeFile(plan) || (origin.remote && sources.printsUnnamedFiles(plan));
    return mayBeFile ? this.planner.asPage(unnamed, Boolean(origin.remote)) : unnamed;
  }

  /**
   * Checks watched files for lost lines. Returns the notices that fit beside one result. They stay pending until
   * `noteShown`.
   */
  pendingNotice(budget: number): string | undefined {
    if (!this.latestOrigin.remote) this.watch.update(this.promptOf(this.latestOrigin), this.latestOrigin.folder);
    const { notices } = this.watch;
    const joined = (count: number): string => notices.slice(0, count).join(' · ');
    let count = Math.min(1, notices.length);
    while (count < notices.length && noticeChars(joined(count + 1)) <= budget * NOTICE_SHARE) count++;
    if (count > 1) notices.splice(0, count, joined(count));
    return notices[0];
  }

  /** Records what the model gets for a call. `sent` is `text` with `notice` added. */
  noteShown(call: TextCall, text: string, sent: string, notice: string): void {
    if (notice === this.watch.notices[0]) this.watch.notices.shift();
    const origin = this.originOf(call);
    const plan = this.planner.plan(call);
    const shown = text === call.result ? plan : this.planner.plan({ ...call, streamed: undefined, result: text });
    const result = this.describeResult(shown, hashOf(sent), origin);
    if (call.streamed || sources.resultText(shown) !== sources.resultText(plan)) {
      const originalText = call.streamed ? readStart(call.saved ?? '', MAX_COMPARED_CHARS) : sources.resultText(plan);
      result.original = sources.describeOriginal(plan, originalText, sources.resultText(shown), origin);
      const { wordPairs } = result.original;
      const find = (): string[] => (origin.remote ? [] : sources.findSources(plan, wordPairs, origin.folder));
      this.watchSources(result, this.foundFiles.get(call) ?? (result.paths.length > 0 ? [] : find()), origin);
    }
    if (text !== call.result) this.markers.add(text);
    this.results.add(result);
  }

  /** Records the host's history. Its digests may be from another process, or from before an undo. */
  recall(calls: PastCall[], folder: string, remote = this.latestOrigin.remote): void {
    this.hasRecalled = true;
    const origin = { folder, remote };
    const hashed = calls.map((call) => ({ ...call, id: call.id, hash: hashOf(call.record ?? call.result) }));
    this.results.recall(hashed, (call) => {
      const plan = this.planner.plan(call);
      const result = this.describeResult(plan, call.hash, origin);
      // On a local host, a file that is missing now was removed after the read. That does not make it remote.
      if (result.page) result.page.isRemote = Boolean(origin.remote);
      const isDigest = sources.isDigest(plan);
      if (call.record !== undefined) {
        result.text = call.record;
        this.markers.add(call.record);
      }
      const wasFileText = call.record !== undefined && (plan.files.length > 0 || sources.looksLikeFile(plan));
      if (!isDigest && !wasFileText) return result;
      const wholeText = sources.resultText(plan);
      const originalText = isDigest ? sources.readSavedOriginal(call.result, this.setup.keep) : wholeText;
      result.original = sources.describeOriginal(plan, originalText, wholeText, origin);
      if (!isDigest) result.original.lineCount = countLines(wholeText);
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

  private originOf({ id }: GuardedCall): CallOrigin {
    return this.origins.get(id) ?? this.latestOrigin;
  }

  /** The model wrote all calls of one reply before it saw the result of any. */
  private promptOf({ request }: CallOrigin): Prompt {
    return { results: this.results.all, has: (result) => request === undefined || result.request !== request };
  }

  private describeResult(plan: CallPlan, hash: string, origin: CallOrigin): ShownResult {
    const { call, tool, fileArguments } = plan;
    const paths = sources.namedFiles(plan, origin).map(detach);
    const action = parseAction(tool, call.args, fileArguments);
    const location = { ...origin, folder: sources.resolvePath(origin, action.folder ?? '.') };
    // A failed edit changed nothing, but a command may fail after it has written.
    const edits = (plan.failed && action.code === undefined) || isRefusal(plan.text) ? [] : action.edits;
    return {
      id: call.id,
      hash,
      request: origin.request,
      text: detach(sources.resultText(plan)),
      paths,
      page: paths.length === 1 ? sources.pageOf(plan, origin.remote || !statFile(paths[0]!)) : undefined,
      edits: edits.map((edit) => ({ ...edit, path: sources.resolvePath(location, edit.path) })),
      hasFailed: plan.failed,
      storesNothing: storesNothing(tool),
      original: undefined,
    };
  }

  private watchSources(result: ShownResult, foundFiles: string[], { remote }: CallOrigin): void {
    if (!remote) for (const path of new Set([...result.paths, ...foundFiles])) this.watch.add(path, result);
  }

  private checkMarkers(plan: CallPlan, action: FileAction, location: CallOrigin): string | undefined {
    if (action.edits.length === 0 && storesNothing(plan.tool)) return undefined;
    // A model that has seen markers also makes up its own, in place of text that it leaves out of a file.
    const mayImitate = action.edits.length > 0 && !this.markers.isEmpty;
    const callMarkers = markersInCall(plan.call.args, action).filter(
      (marker) => mayImitate || this.markers.has(marker),
    );
    if (callMarkers.length === 0) return undefined;
    // A text that holds a marker already, such as a saved digest, can still be edited.
    const edited = action.edits.map(({ path }) => sources.resolvePath(location, path));
    const targets = edited.length > 0 ? edited : filesMentionedIn(sources.argumentText(plan), location.folder);
    const isOnDisk = !location.remote && (edited.length > 0 || targets.length > 0);
    const wholeResults = this.results.all.filter(
      (result) => !result.original && !result.storesNothing && !isRefusal(result.text),
    );
    const texts = isOnDisk
      ? targets.map((path) => String(readTextFile(path) ?? ''))
      : wholeResults.map(({ text }) => text);
    const marker = callMarkers.find((candidate) => !texts.some((text) => containsMarker(text, candidate)));
    return marker && markerReason(marker);
  }

  /** The file and its hidden lines: from the disk if it can be read here, and otherwise from the reads of it. */
  private viewFile(path: string, location: CallOrigin): FileView | undefined {
    const prompt = this.promptOf(location);
    const content = location.remote ? undefined : readTextFile(path);
    if (content) return viewFromDisk(path, content, prompt, this.watch.baselineOf(path));
    const wasReadRemotely = prompt.results.some(({ paths, page }) => page?.isRemote && paths.includes(path));
    return location.remote || wasReadRemotely || statFile(path) ? viewFromPages(path, prompt) : undefined;
  }

  private checkEdit(edit: Edit, location: CallOrigin): string | undefined {
    const path = sources.resolvePath(location, edit.path);
    const view = this.viewFile(path, location);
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
    if (edit.content !== undefined || !this.wasOldTextShown(edit, location))
      return wouldDropReason(edit.path, dropped, lines);
    // The model saw this patch's old text elsewhere, so the lines that it changes are no loss.
    this.watch.allow(
      path,
      dropped.map((index) => lines[index]!),
    );
    return undefined;
  }

  /** Whether the model has seen each line of a patch's old text somewhere: in a search, a diff or part of a line. */
  private wasOldTextShown({ replacements }: Edit, location: CallOrigin): boolean {
    const prompt = this.promptOf(location);
    const texts = prompt.results.filter(prompt.has).map(({ text }) => withoutSpacing(text));
    const oldLines = replacements.flatMap(({ oldText }) => normalizedLines(oldText)).map(withoutSpacing);
    return oldLines.every((line) => texts.some((text) => text.includes(line)));
  }
}
