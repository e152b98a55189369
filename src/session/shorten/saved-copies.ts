import { withCommas } from '../../digest/markers.js';
import { wrapJson } from '../json.js';
import { countLines } from '../lines.js';
import { detectKind } from '../plan/hints.js';
import { findHostCut, findSavedFiles, splitSavedFileNotice } from '../plan/notices.js';
import type { CallPlan } from '../plan/plan.js';
import type { CopyStore } from '../profile.js';

/** A header has about half of the room, and its sizes and exit code take this much of that. */
const HEADER_SIZES = 70;
const SAVED_JSON_WIDTH = 200;

/** A text as it goes to the engine. */
interface Prepared {
  text: string;
  /** What its header says besides. */
  notes: string[];
  /** The last line whose number leads anywhere, if the host cut the text there. */
  lastTrueLine?: number | undefined;
}

const savedAs = (path: string): string => `saved as ${path}`;

/** Sees to it that what is cut from one result can be had: from its own file, the host's copy, or one in `keep`. */
export class Copies {
  /** The files that hold text which was cut. */
  readonly paths = new Set<string>();
  /** Whether some text was cut that is in none of them. */
  isLacking = false;
  private readonly keeper: CopyStore | undefined;

  constructor(
    private readonly plan: CallPlan,
    keeper: CopyStore | undefined,
  ) {
    this.keeper = plan.call.private || plan.call.streamed ? undefined : (plan.profile.copyStore ?? keeper);
  }

  /** Notes a cut that has no header in which to name a copy. */
  noteBareCut(): void {
    this.isLacking ||= !this.isFile;
  }

  /** Takes a text that is about to be digested in `room`. A header names a file in full, or not at all. */
  prepare(given: string, room: number): Prepared {
    const { call, read: reading, profile, logOffset } = this.plan;
    const isPayload = given === this.plan.text;
    const { text, copy } = splitSavedFileNotice(given, this.plan);
    const notes: string[] = [];
    let left = room / 2 - HEADER_SIZES;
    const say = (note: string): boolean => {
      if (note.length > left) return false;
      left -= note.length + ' · '.length;
      return notes.push(note) > 0;
    };
    const hasRoom = this.keeper && savedAs('').length + this.keeper.pathChars <= left;
    const own = (isPayload && call.saved) || (hasRoom && !copy && !this.isFile ? this.save(text) : undefined);
    const path = own ?? copy;
    if (path && say(own ? savedAs(own) : `full text in ${path}`)) this.paths.add(path);
    else this.noteBareCut();
    for (const other of findSavedFiles(text, this.plan, profile)) say(`the tool saved ${other}`);
    if (isPayload && logOffset !== undefined) notes.push(`line 1 is offset ${logOffset} of the log`);
    const cut = findHostCut(text, profile);
    if (!cut) return { text, notes };
    const line = cut.line + (isPayload ? (reading?.firstLine ?? 1) - 1 : 0);
    const what = cut.size ? `${cut.size} of the middle were` : 'the middle was';
    notes.push(`${what} cut before Weir saw it, at line ${withCommas(line)}`);
    // A copy that holds this very text has the same cut, so its lines have these numbers.
    if (own) return { text, notes };
    if (this.isFile || copy) notes.push("later numbers are not the file's");
    return { text, notes, lastTrueLine: line - 1 };
  }

  /** A copy of the whole result, for a view of it that is no digest of one text. */
  private whole(): string | undefined {
    const path = this.save(this.plan.call.result);
    if (path) this.paths.add(path);
    this.isLacking = !path;
    return path && savedAs(path);
  }

  /** What the shortened envelope has yet to say, in `room`, so that every copy is named and nothing lacks one. */
  unsaid(digest: string, room: number): string[] {
    const { envelope, profile } = this.plan;
    const hasRoom = this.keeper && savedAs('').length + this.keeper.pathChars <= room;
    const whole = this.isLacking && hasRoom ? this.whole() : undefined;
    const pointers = findSavedFiles(envelope!.fields, this.plan, profile);
    const isMissing = pointers.some((path) => !digest.includes(JSON.stringify(path).slice(1, -1)));
    // All of them, since the room that this takes may cost another its place.
    const notes = [...(whole ? [whole] : []), ...(isMissing ? pointers.map((path) => `the tool saved ${path}`) : [])];
    while (notes.join(' · ').length > room) notes.pop();
    return notes;
  }

  /** Tools that read files clip long lines, and a digest of JSON names no lines, so JSON on one line is spread out. */
  private save(text: string): string | undefined {
    const isOneLine = this.keeper && countLines(text) === 1 && detectKind(this.plan, text) === 'json';
    return this.keeper?.save(isOneLine ? wrapJson(text, SAVED_JSON_WIDTH) : text);
  }

  /**
   * A file that was read can be read again. A host with a tool for copies may have none for a range of a file, so it
   * gets a copy too, if that would have the file's line numbers.
   */
  private get isFile(): boolean {
    const { read: reading, profile } = this.plan;
    const needsCopy = profile.copyStore && (reading?.firstLine ?? 1) === 1;
    return Boolean(reading?.paths.length) && !needsCopy;
  }
}
