// The log of `weir serve`. It goes to stderr, which the host may never read, so writing must never block.
import { counted } from '../../digest/markers.js';

/** This much may be buffered for a slow reader. Further lines are dropped and counted. */
const MAX_WAITING_CHARS = 1_000_000;
/** How long the reader has, once the server is done, to take what is still waiting. */
const STALL_TIMEOUT_MS = 1000;

interface Log {
  write: (message: string) => void;
  /** Lets the process end, even if lines are still waiting. */
  end: () => void;
}

export function openLog(): Log {
  const { stderr } = process;
  let dropped = 0;
  // A closed stderr is not an error.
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
    end: () => void setTimeout(() => process.exit(), STALL_TIMEOUT_MS).unref(),
  };
}
