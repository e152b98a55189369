// Handles the signals and the timeout that ask Weir to end.
import { EXIT, exitCodeOf } from '../live/exit-codes.js';
import { timerMs } from '../settings/setting.js';
import { neverBlock } from './io/output.js';

const STOP_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGTERM'] as const;

let code: number | undefined;

/** The exit code of the signal or the timeout that has asked Weir to end, if one has. */
export const stopCode = (): number | undefined => code;

export function onStopSignal(listener: (signal: NodeJS.Signals) => void): void {
  for (const signal of STOP_SIGNALS) process.on(signal, listener);
}

export function restoreStopSignals(): void {
  for (const signal of STOP_SIGNALS) process.removeAllListeners(signal);
}

/** Ensures that a stalled reader of stdout cannot keep Weir running after a signal, or after `timeout` seconds. */
export function keepStoppable(timeout?: number): void {
  neverBlock();
  onStopSignal((signal) => (code ??= exitCodeOf(signal)));
  if (timeout) setTimeout(() => (code ??= EXIT.timedOut), timerMs(timeout)).unref();
}
