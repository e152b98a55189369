export { compact, type Options, SourceError } from './engine/compact.js';
export type { Source } from './engine/source.js';
export {
  type Compactor,
  createCompactor,
  type LookStatus,
  type Sighting,
  type Status,
  type Until,
  type UntilOptions,
} from './engine/compactor.js';
export type { Digest, Kind, Mode } from './digest/digest.js';
export { UsageError } from './settings/setting.js';
export type { Policy } from './session/policy.js';
export { createSession, type HostSessionOptions as SessionOptions } from './hosts/profiles.js';
export type { PrunedMessages, Session } from './session/history/library.js';
export type { SessionDigest, ToolCall } from './session/session.js';
export type { LlmOptions } from './settings/llm.js';
