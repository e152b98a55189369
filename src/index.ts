export { compact, type Options, type Source, SourceError } from './compact.js';
export { type Compactor, createCompactor, type Status } from './compactor.js';
export type { Digest, Kind, Mode } from './digest/digest.js';
export { UsageError } from './settings/setting.js';
