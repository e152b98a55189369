import { withCommas } from '../../digest/markers.js';
import { wrapJson } from '../json.js';
import { countLines } from '../lines.js';
import { detectKind } from '../plan/hints.js';
import { findHostCut, findSavedFiles, splitSavedFileNotice } from '../plan/notices.js';
import type { CallPlan } from '../plan/plan.js';
import type { CopyStore } from '../profile.js';

/** A header may take about half of the budget. Its sizes and exit code need this much of that, and notes get the rest. */
const HEADER_BASE_CHARS = 70;
const SAVED_JSON_LINE_CHARS = 200;
const SEPARATOR = ' · ';
const END_MAY_BE_LOST = 'the host may have lost the end';

interface PreparedText {
  /** The text for the engine, without the host's closing notice about its own copy. */
  text: string;
  /** Extra facts for the header. */
  notes: string[];
  /** If the host cut out the middle of the text: the last line before that cut. Later line numbers match no file. */
  lastValidLine?: number | undefined;
}

export const savedAs = (path: string): string => `saved as ${path}`;
const savedByTool = (path: string): string => `the tool saved ${path}`;

/** How the lines of a file can be had, as a fact and in the host's terms. */
export const rangeNote = ({ profile, role }: CallPlan): string =>
  `${profile.rangeRead ?? (role === 'shell' ? 'sed -n' : 'a read of a range')} gives any lines`;

/** Makes sure that text cut from one result can be read later: in its own file, the host's copy, or a copy in `keep`. */
export class SavedCopies {
  /** The copies that a digest names. */
  readonly paths = new Set<string>();
  /** Whether any text was cut that is in no file. */
  lacksCopy = false;
  private readonly store: CopyStore | undefined;

  constructor(
    private readonly plan: CallPlan,
    store: CopyStore | undefined,
  ) {
    this.store = plan.call.private || plan.call.streamed ? undefined : (plan.profile.copyStore ?? store);
  }

  noteCutWithoutCopy(): void {
    this.lacksCopy ||= !this.canRereadFile;
  }

  /** Saves a text that is about to be digested, if it needs a copy. A header names a path in full, or not at all. */
  prepare(given: string, budget: number): PreparedText {
    const { call, read, profile, logOffset } = this.plan;
    const isPayload = given === this.plan.text;
    const { text, copy: hostCopy } = splitSavedFileNotice(given, this.plan);
    const notes: string[] = [];
    let room = budget / 2 - HEADER_BASE_CHARS;
    const addNote = (note: string): void => {
      notes.push(note);
      room -= note.length + SEPARATOR.length;
    };

    if (isPayload && call.mayLackEnd) addNote(END_MAY_BE_LOST);
    // An exact copy holds this very text, so it has the same line numbers. The host's copy may hold more.
    const shouldSave = this.canNameCopy(room) && !hostCopy && !this.canRereadFile;
    const exactCopy = (isPayload && call.saved) || (shouldSave ? this.save(text) : undefined);
    const path = exactCopy ?? hostCopy;
    const copyNote = exactCopy ? savedAs(exactCopy) : `full text in ${path}`;
    if (path && copyNote.length <= room) {
      addNote(copyNote);
      this.paths.add(path);
    } else this.noteCutWithoutCopy();
    for (const note of findSavedFiles(text, this.plan, profile).map(savedByTool))
      if (note.length <= room) addNote(note);
    const wayOn = isPayload && !path && this.canRereadFile ? [rangeNote(this.plan)] : [];
    const withWayOn = (): string[] => [...notes, ...wayOn.filter((note) => note.length <= room)];
    if (isPayload && logOffset !== undefined) addNote(`line 1 is offset ${logOffset} of the log`);

    const cut = findHostCut(text, profile);
    if (!cut) return { text, notes: withWayOn() };
    const line = cut.line + (isPayload ? (read?.firstLine ?? 1) - 1 : 0);
    const subject = cut.size ? `${cut.size} of the middle were` : 'the middle was';
    addNote(`${subject} cut before Weir saw it, at line ${withCommas(line)}`);
    if (exactCopy) return { text, notes };
    if (this.canRereadFile || hostCopy) addNote("later line numbers are not the file's");
    return { text, notes: withWayOn(), lastValidLine: line - 1 };
  }

  /** Notes that a shortened envelope still needs, in `room` characters, so that it names a copy of all that was cut. */
  missingNotes(digest: string, room: number): string[] {
    const { call, envelope, profile } = this.plan;
    const notes: string[] = [];
    if (this.lacksCopy && this.canNameCopy(room)) {
      const path = this.save(call.result);
      this.lacksCopy = !path;
      if (path) {
        this.paths.add(path);
        notes.push(savedAs(path));
      }
    }
    const toolFiles = findSavedFiles(envelope!.fields, this.plan, profile);
    const isAnyMissing = toolFiles.some((path) => !digest.includes(JSON.stringify(path).slice(1, -1)));
    // Name all of the files, since the new notes may push a path that is shown now out of the digest.
    if (isAnyMissing) notes.push(...toolFiles.map(savedByTool));
    while (notes.join(SEPARATOR).length > room) notes.pop();
    return notes;
  }

  private canNameCopy(room: number): boolean {
    return this.store !== undefined && savedAs('').length + this.store.pathChars <= room;
  }

  /** JSON on one line is wrapped, since tools that read files clip long lines, and a digest of JSON names no lines. */
  private save(text: string): string | undefined {
    const isOneLineJson = countLines(text) === 1 && detectKind(this.plan, text) === 'json';
    return this.store?.save(isOneLineJson ? wrapJson(text, SAVED_JSON_LINE_CHARS) : text);
  }

  /**
   * The read of a file needs no copy. The exception is a host with its own `copyStore`, which may have no tool for a
   * range of a file. It gets a copy if the read starts at line 1, so that the copy has the file's line numbers.
   */
  private get canRereadFile(): boolean {
    const { read, profile } = this.plan;
    const needsCopy = profile.copyStore && (read?.firstLine ?? 1) === 1;
    return Boolean(read?.paths.length) && !needsCopy;
  }
}
