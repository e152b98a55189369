import { open, stat } from 'node:fs/promises';
import { tryParseJson } from '../../../session/json.js';
import { jsonLinesIn } from '../json-lines.js';
import type { HermesMessage } from './conversation.js';
import { storedSessions } from './state-db.js';

/** The messages of one session, in order. Undefined for a line of an export that is not a session. */
type SessionMessages = Iterable<HermesMessage> | undefined;

const SQLITE_MAGIC = 'SQLite format 3\0';

/** An export has one session on each line, with only what was in the model's context, so a line fits in memory. */
async function* exportedSessions(path: string): AsyncGenerator<SessionMessages> {
  for await (const line of jsonLinesIn(path)) {
    const { messages } = Object(tryParseJson(line)) as HermesMessage;
    yield Array.isArray(messages) ? messages.map((message) => Object(message) as HermesMessage) : undefined;
  }
}

async function isDatabase(path: string): Promise<boolean> {
  // Reading the first bytes of a pipe would consume them.
  if (!(await stat(path)).isFile()) return false;
  const file = await open(path);
  try {
    const { buffer } = await file.read({ buffer: Buffer.alloc(SQLITE_MAGIC.length) });
    return buffer.toString() === SQLITE_MAGIC;
  } finally {
    await file.close();
  }
}

/** The sessions in a state.db or an export, one at a time. `-` is an export on standard input. */
export async function* sessionsIn(path: string): AsyncGenerator<SessionMessages> {
  yield* path !== '-' && (await isDatabase(path)) ? storedSessions(path) : exportedSessions(path);
}
