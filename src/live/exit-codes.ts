import { constants } from 'node:os';

/** As timeout(1) and the shells have them. */
export const EXIT = { timedOut: 124, notExecutable: 126, notFound: 127, signalled: 128 };

export const exitCodeOf = (signal: NodeJS.Signals): number => EXIT.signalled + constants.signals[signal];
