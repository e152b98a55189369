import { constants } from 'node:os';

/** The exit codes that timeout(1) and the shells use. */
export const EXIT = { timedOut: 124, notExecutable: 126, notFound: 127, signalled: 128 };

export const exitCodeOf = (signal: NodeJS.Signals): number => EXIT.signalled + constants.signals[signal];
