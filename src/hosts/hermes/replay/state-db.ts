// Reads the sessions in Hermes' SQLite database, state.db, while Hermes may be writing to it.
import { constants, mkdtempSync, realpathSync, rmSync, statSync } from 'node:fs';
import { copyFile, open } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sqlite, { type Database } from 'node-sqlite3-wasm';
import type { HermesMessage } from './conversation.js';

/** The header of the write-ahead log holds its salts, which change whenever SQLite restarts the log. */
const WAL_HEADER_BYTES = 32;
const MAX_ATTEMPTS = 5;
const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGTERM'] as const;

const ignoreMissingFile = (error: NodeJS.ErrnoException): undefined => {
  if (error.code !== 'ENOENT') throw error;
};

/**
 * A copy is consistent if this value is the same before and after copying. Until the write-ahead log restarts, it still
 * holds every page that was moved from it into the database. Without a log, the database must not have changed.
 */
async function generationOf(path: string): Promise<string> {
  const log = await open(`${path}-wal`).catch(ignoreMissingFile);
  const header = await log?.read({ buffer: Buffer.alloc(WAL_HEADER_BYTES) }).finally(() => log.close());
  return header?.bytesRead ? header.buffer.toString('hex') : String(statSync(path, { bigint: true }).mtimeNs);
}

async function copyConsistently(path: string, copy: string): Promise<void> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const before = await generationOf(path);
    await copyFile(path, copy, constants.COPYFILE_FICLONE);
    await copyFile(`${path}-wal`, `${copy}-wal`, constants.COPYFILE_FICLONE).catch(ignoreMissingFile);
    if (before === (await generationOf(path))) return;
    for (const file of [copy, `${copy}-wal`]) rmSync(file, { force: true });
  }
  throw new Error('it kept changing while it was read');
}

/**
 * Opens a private copy, since even a reader makes lock files beside a database, and SQLite in WebAssembly cannot share
 * Hermes' locks. The copy is unlinked once it is open, so that nothing is left behind however Weir exits.
 */
async function openCopy(path: string): Promise<Database> {
  const folder = mkdtempSync(join(tmpdir(), 'weir-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  const removeAndExit = (signal: NodeJS.Signals): void => {
    remove();
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.once(signal, removeAndExit);
  try {
    const copy = join(folder, 'state.db');
    await copyConsistently(realpathSync(path), copy);
    const database = new sqlite.Database(copy, { readOnly: true });
    // In this mode the log is read without shared memory. The first query opens it.
    database.exec('PRAGMA locking_mode = EXCLUSIVE; SELECT count(*) FROM sqlite_master');
    return database;
  } finally {
    remove();
    for (const signal of SIGNALS) process.off(signal, removeAndExit);
  }
}

const WANTED_COLUMNS = [
  'role',
  'tool_call_id',
  'tool_calls',
  'tool_name',
  'reasoning',
  'timestamp',
  'active',
  'compacted',
];
/** Read as a blob, since structured content starts with NUL, at which the library would cut off a string. */
const CONTENT = 'CAST(content AS BLOB) AS content';

export async function* storedSessions(path: string): AsyncGenerator<Iterable<HermesMessage>> {
  const database = await openCopy(path);
  const existingColumns = database.all("SELECT name FROM pragma_table_info('messages')").map(({ name }) => name);
  if (!['id', 'session_id', 'role', 'content'].every((column) => existingColumns.includes(column)))
    throw new Error('it is a database without the messages of Hermes');
  const columns = [CONTENT, ...WANTED_COLUMNS.filter((column) => existingColumns.includes(column))].join(', ');
  // Only the ids are sorted, so that a long session is never in memory whole.
  const ids = 'SELECT id FROM messages WHERE session_id = ?';
  const messages = database.prepare(`SELECT ${columns} FROM messages WHERE id IN (${ids}) ORDER BY id`);
  const sessions = database.prepare('SELECT DISTINCT session_id FROM messages');
  function* messagesOf(session: string): Generator<HermesMessage> {
    for (const { content, ...row } of messages.iterate([session])) {
      yield { ...row, content: content instanceof Uint8Array ? Buffer.from(content).toString() : undefined };
    }
  }
  try {
    for (const { session_id: session } of sessions.iterate()) yield messagesOf(session as string);
  } finally {
    for (const statement of [messages, sessions]) statement.finalize();
    database.close();
  }
}
