import { Recent } from '../../bounded/recent.js';
import { type Action, actionOf, type Edit, type FileArguments, writtenBy } from './actions.js';
import { contentOf, expanded, filesNamedIn, foldersOf, locate, stampOf } from './disk.js';
import { Files } from './files.js';
import { keysOf, linesShown } from './lines.js';
import { markersIn, markersWrittenBy } from './markers.js';
import { holdsMarker, mayDrop, wouldDrop } from './notice.js';
import { hiddenNear, outcomeOf } from './replace.js';
import { learn, type Sight, Sights } from './sights.js';
import { ONCE_KNOWN, type View } from './view.js';

export type { FileArguments };

interface Call {
  tool: string;
  args?: unknown;
  id?: string | undefined;
}

interface Place {
  /** The folder that the call's relative paths start from. */
  folder: string;
  /** True if the host's files are not on this machine. */
  remote?: boolean | undefined;
}

export interface ComingCall extends Call, Place {}

export interface PastCall extends Call {
  /** As the model got it. */
  result: string;
}

/** What a session knows of a call and its result. */
interface Facts {
  /** The result without what the host puts around it. */
  text: string;
  /** The files that the call is known to print. */
  files: string[];
  reading?: { firstLine?: number | undefined } | undefined;
  fileArguments?: FileArguments | undefined;
}

const MAX_RUNNING_CALLS = 64;
/** A history does not say where each command ran, so its latest folders are all tried. */
const MAX_PAST_FOLDERS = 8;

/** Keeps a session's edits from destroying lines that its digests left out. */
export class Guard {
  hasRecalled = false;
  private readonly files = new Files();
  private readonly sights = new Sights();
  /** Where each call started. By the time of its result, a `cd` in it may have moved the host. */
  private readonly places = new Recent<string | undefined, Place>(MAX_RUNNING_CALLS);
  private place: Place = { folder: '.' };

  constructor(
    private readonly factsOf: (call: PastCall) => Facts,
    /** Takes a file whose hidden lines the model may be told to read, so that any range of it can be had. */
    private readonly onGuarded?: (path: string) => void,
  ) {}

  /** Why a call must not run, if so. */
  check(call: ComingCall): string | undefined {
    const { folder, remote } = call;
    this.places.set(call.id, (this.place = { folder, remote }));
    const action = this.actionOf(call);
    this.files.refreshAll();
    if (action.code === undefined) return action.edits.map((edit) => this.refusalOf(edit, call)).find(Boolean);
    const named = remote ? [] : namedBy(action, [folder]);
    for (const path of named) this.trace(path);
    const marker = newMarker(markersWrittenBy(action.code), () => named.map(textAt));
    return marker && holdsMarker(marker, 'run');
  }

  /** Takes what the model gets for a call. Gives a notice if hidden lines are gone. */
  note(call: Call & { result: string | undefined }, text: string, duplicateOf?: string): string | undefined {
    const place = this.places.get(call.id) ?? this.place;
    const action = this.actionOf(call);
    for (const edit of action.edits) this.follow(edit, place);
    this.files.refreshAll(action.code);
    const facts = this.factsOf({ ...call, result: call.result ?? text });
    const printed = call.result === undefined ? undefined : facts.text;
    const first = duplicateOf === undefined ? undefined : this.sights.find(duplicateOf);
    const shown = first?.shown ?? (text === call.result ? facts.text : this.factsOf({ ...call, result: text }).text);
    const isCut = printed === undefined ? markersIn(shown).length > 0 : printed !== shown;
    const sight = { id: duplicateOf ?? call.id ?? '', printed, shown, isCut, firstLine: facts.reading?.firstLine };
    this.see(sight, facts, action, [place.folder], place.remote);
    return this.files.takeNotice();
  }

  /** Learns from the history of a resumed session, whose digests this process never made. */
  recall(calls: PastCall[], folder: string): void {
    this.hasRecalled = true;
    let visited: string[] = [];
    for (const call of calls) {
      const facts = this.factsOf(call);
      const action = actionOf(facts.fileArguments ?? {}, call.args);
      const folders = [...new Set([folder, ...visited])];
      const isCut = markersIn(facts.text).length > 0;
      const firstLine = facts.reading?.firstLine;
      const sight = { id: call.id ?? '', printed: undefined, shown: facts.text, isCut, firstLine };
      this.see(sight, facts, action, folders, this.place.remote);
      for (const edit of action.edits) {
        const view = this.files.get(locate(folder, edit.path));
        view?.show(linesShown(view.keys, writtenBy(edit), edit.content === undefined ? 0 : 1), ONCE_KNOWN);
      }
      visited = [...visited, ...foldersOf(action.code ?? '', visited.at(-1) ?? folder).slice(1)];
      visited = visited.slice(-MAX_PAST_FOLDERS);
    }
  }

  forget(isGone: (id: string | undefined) => boolean): void {
    this.files.forget(isGone);
  }

  private actionOf(call: Call): Action {
    return actionOf(this.factsOf({ ...call, result: '' }).fileArguments ?? {}, call.args);
  }

  private refusalOf(edit: Edit, { folder, remote }: Place): string | undefined {
    const path = locate(folder, edit.path);
    this.files.refresh(path);
    const view = remote ? this.files.get(path) : this.trace(path);
    const texts = [writtenBy(edit), ...edit.replacements.map(({ oldText }) => oldText)];
    const marker = newMarker(texts.flatMap(markersIn), () => [view?.text ?? '', textAt(path)]);
    if (marker) return holdsMarker(marker, 'written');
    if (!view?.isCut) return undefined;
    const { keys } = view;
    const hidden = view.hidden(keys);
    if (hidden.length === 0) return undefined;
    this.onGuarded?.(edit.path);
    const outcome = outcomeOf(view.text, edit);
    if (typeof outcome !== 'string') return mayDrop(edit.path, hiddenNear(keys, hidden, outcome.oldText), keys);
    const lost = view.lostBy(outcome);
    const isQuoted = (): boolean =>
      edit.content === undefined && this.sights.showed(edit.replacements.flatMap(({ oldText }) => keysOf(oldText)));
    return lost.length === 0 || isQuoted() ? undefined : wouldDrop(edit.path, lost, keys);
  }

  /** Follows an edit that has run. What it was allowed to change is no loss. */
  private follow(edit: Edit, { folder }: Place): void {
    const source = locate(folder, edit.path);
    const path = edit.movesTo && !stampOf(source) ? locate(folder, edit.movesTo) : source;
    this.files.move(source, path);
    const view = this.files.get(path);
    if (!view) return;
    const outcome = outcomeOf(view.text, edit);
    const lost = typeof outcome === 'string' ? view.lostBy(outcome) : [];
    const isPatch = edit.content === undefined;
    if (view.stamp !== undefined) this.files.refresh(path, writtenBy(edit), isPatch ? lost : []);
    else if (typeof outcome === 'string' && lost.length === 0) view.change(Buffer.from(outcome), writtenBy(edit));
  }

  /** A file's view, once it has been looked for in the output that named no file. */
  private trace(path: string): View | undefined {
    for (const sight of this.sights.printingsOf(path, () => textAt(path))) learn(this.files.open(path), sight, true);
    return this.files.get(path);
  }

  private see(sight: Sight, { files }: Facts, action: Action, folders: string[], isRemote?: boolean): void {
    const candidates = folders.flatMap((folder) => files.flatMap((file) => expanded(locate(folder, file))));
    const read = new Set(isRemote || !candidates.some(stampOf) ? candidates : candidates.filter(stampOf));
    const named = isRemote ? [] : namedBy(action, folders).filter((path) => sight.isCut || this.files.get(path));
    let isTraced = false;
    for (const path of new Set([...read, ...named])) {
      this.files.refresh(path);
      const view = this.files.open(path, isRemote);
      if (view.stamp === undefined && sight.firstLine !== undefined && read.has(path) && (sight.isCut || view.isCut))
        view.addPage(sight.printed ?? sight.shown, sight.firstLine);
      learn(view, read.has(path) ? sight : { ...sight, firstLine: undefined }, read.has(path));
      isTraced ||= view.isCut;
    }
    this.sights.add(sight, isTraced);
  }
}

const textAt = (path: string): string => contentOf(path)?.toString() ?? '';

const namedBy = ({ code = '', folder = '.' }: Action, starts: string[]): string[] =>
  filesNamedIn(code, [...new Set(starts.flatMap((start) => foldersOf(code, locate(start, folder))))]);

/** A file that holds a marker already, such as a saved digest, can still be edited. */
function newMarker(markers: string[], textsHeld: () => string[]): string | undefined {
  const held = new Set(markers.length > 0 ? textsHeld().flatMap(markersIn) : []);
  return markers.find((marker) => !held.has(marker));
}
