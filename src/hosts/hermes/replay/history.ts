import { open, stat } from 'node:fs/promises';
import { tryParseJson } from '../../../session/json.js';
import { jsonLinesIn } from '../json-lines.js';
import type { Message } from './conversation.js';
import { storedSessions } from './state-db.js';

/** The messages of one session, in order. Undefined stands for a line of an export that is no session. */
type History = Iterable<Message> | undefined;

const SQLITE_MAGIC = 'SQLite format 3\0';

/** An export has a session on each line, and no more of it than was in the model's context, so a line fits in memory. */
async function* exportedSessions(path: string): AsyncGenerator<History> {
  for await (const line of jsonLinesIn(path)) {
    const { messages } = Object(tryParseJson(line)) as Message;
    yield Array.isArray(messages) ? messages.map((message) => Object(message) as Message) : undefined;
  }
}

async function isDatabase(path: string): Promise<boolean> {
  // A look into a pipe would use up its start.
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
export async function* sessionsIn(path: string): AsyncGenerator<History> {
  yield* path !== '-' && (await isDatabase(path)) ? storedSessions(path) : exportedSessions(path);
}
