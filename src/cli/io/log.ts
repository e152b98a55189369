// A server's log. It goes to stderr, which its host may never read, and must not hold up an answer.
import { counted } from '../../digest/markers.js';

/** So much may wait for a slow reader. Further lines are dropped and counted. */
const MAX_WAITING_CHARS = 1_000_000;
/** How long the reader has, once the server is done, to take what is still waiting. */
const PATIENCE_MS = 1000;

interface Log {
  write: (message: string) => void;
  /** Lets the process end, even if lines are still waiting. */
  end: () => void;
}

export function openLog(): Log {
  const { stderr } = process;
  let dropped = 0;
  // A reader that has gone is no fault.
  stderr.on('error', () => {});
  stderr.on('drain', () => {
    if (dropped > 0) stderr.write(`weir: ${counted(dropped, 'log line')} dropped while stderr was not read\n`);
    dropped = 0;
  });
  return {
    write(message) {
      if (stderr.writableLength > MAX_WAITING_CHARS) dropped++;
      else stderr.write(`${message}\n`);
    },
    end: () => void setTimeout(() => process.exit(), PATIENCE_MS).unref(),
  };
}
