// The audit log: one JSON line for each decision, in a file that is rotated at half of its size limit.
import {
  appendFileSync,
  closeSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Digest } from '../../digest/digest.js';
import { LINE_FEED } from '../../input/text.js';
import { tryParseJson } from '../json.js';

export const AUDIT_VERSION = 1;

/** One decision. It holds nothing of a call's arguments or result. */
export interface AuditRecord extends Omit<Digest, 'text' | 'mode'> {
  version: typeof AUDIT_VERSION;
  time: string;
  tool: string;
  mode: Digest['mode'] | 'pruned';
  /** Set for a batch of old results that were pruned. Such a record is of no call. */
  prunedResults?: number;
  /** Set for a call that Weir caused: one that fetched what was cut, or one that the guard refused. */
  extra?: 'fetch' | 'refusal';
  /** For a duplicate, this is measured against its digest. For an extra call it is the whole cost, negated. */
  savedChars: number;
  ms: number;
}

/** The record of a batch. `started` is from `performance.now()`. */
export function batchRecord(
  prunedResults: number,
  inputChars: number,
  outputChars: number,
  started: number,
): AuditRecord {
  const facts = { tool: '(history)', mode: 'pruned', kind: 'mixed', reason: 'the context was nearly full' } as const;
  const sizes = { prunedResults, inputChars, outputChars, savedChars: inputChars - outputChars };
  const ms = Math.round(performance.now() - started);
  return { version: AUDIT_VERSION, time: new Date().toISOString(), ...facts, ...sizes, ms };
}

/** A rotation takes a moment, so the holder of an older lock has died. */
const STALE_LOCK_MS = 10_000;

/** Resolves links. The real file is rotated, so that a link to it stays. */
function realFile(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

/** The file that holds the older half of the records. */
export const rotatedLogPath = (path: string): string => `${realFile(path)}.1`;

/** A full disk can leave a record without its line end. The next record then starts on a new line. */
function appendLine(path: string, line: string): void {
  const descriptor = openSync(path, 'a+', 0o600);
  try {
    const { size } = fstatSync(descriptor);
    const last = Buffer.of(LINE_FEED);
    if (size > 0) readSync(descriptor, last, 0, 1, size - 1);
    appendFileSync(descriptor, last[0] === LINE_FEED ? line : `\n${line}`);
  } finally {
    closeSync(descriptor);
  }
}

const statOf = (path: string): { size: number; mtimeMs: number } =>
  statSync(path, { throwIfNoEntry: false }) ?? { size: 0, mtimeMs: Date.now() };

/** An audit log that several processes can share: each record is one write in append mode, to a file opened anew. */
export class AuditLog {
  private readonly path: string;

  constructor(
    path: string,
    private readonly maxBytes: number,
  ) {
    this.path = resolve(path);
  }

  write(record: AuditRecord): void {
    const line = `${JSON.stringify(record)}\n`;
    const { size } = statOf(this.path);
    const maxBytes = Math.max(0, this.maxBytes / 2 - Buffer.byteLength(line));
    if (size === 0) mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    else if (size > maxBytes) this.rotate(maxBytes);
    appendLine(this.path, line);
  }

  /**
   * Takes a lock, since a second writer that also found the file full would move the fresh file over the older half.
   */
  private rotate(maxBytes: number): void {
    const file = realFile(this.path);
    const lock = `${file}.lock`;
    if (Date.now() - statOf(lock).mtimeMs > STALE_LOCK_MS) rmSync(lock, { force: true });
    try {
      writeFileSync(lock, '', { flag: 'wx' });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EEXIST') return;
      throw error;
    }
    try {
      // During another writer's rotation a link has no target, so `realFile` returns the link itself.
      if (statOf(file).size > maxBytes && !lstatSync(file).isSymbolicLink()) renameSync(file, `${file}.1`);
    } finally {
      rmSync(lock, { force: true });
    }
  }
}

/** Undefined for a line that is incomplete, or of another version. */
export function parseRecord(line: string): AuditRecord | undefined {
  const record = Object(tryParseJson(line.trim())) as AuditRecord;
  const { version, tool, mode, inputChars, outputChars, savedChars } = record;
  const hasSizes = [inputChars, outputChars, savedChars].every(Number.isSafeInteger);
  return version === AUDIT_VERSION && typeof tool === 'string' && typeof mode === 'string' && hasSizes
    ? record
    : undefined;
}
