import type { Args, TextCall } from '../call.js';
import type { ToolPolicy } from '../policy.js';
import type { Profile } from '../profile.js';
import type { Envelope } from './envelope.js';
import type { HostFrame } from './notices.js';
import type { ReadRequest } from './reading.js';

export interface ResultLayers {
  envelope: Envelope | undefined;
  /** The host's text around a result that has no envelope. */
  frame: HostFrame;
  /** The payload: the envelope's, or what is inside the frame. */
  text: string;
}

/** What is known about a call before its result is touched. */
export interface CallPlan extends ToolPolicy, ResultLayers {
  profile: Profile;
  call: TextCall;
  args: Args;
  /** The size of the whole result. */
  chars: number;
  exitCode: number | undefined;
  failed: boolean;
  /** Set if the call does nothing but read stored text, such as a file. */
  read: ReadRequest | undefined;
  /** The files whose lines are in the result, even if it holds other output too. */
  files: string[];
  /** Whether lines must be shown as they are, with no digest, as for a range that was asked for. */
  isVerbatim: boolean;
  /** For a page of a process's log: the offset of its first line. */
  logOffset: number | undefined;
  /** Where the file that was read is on this machine, if the guard has found it there. */
  localPath?: string | undefined;
}
