import { isBinary } from '../input/text.js';
import { isFullOfNul } from './binary.js';
import { readCommandLine } from './command-line.js';
import { detectData } from './data.js';
import type { Detection, Hints } from './reducer.js';
import { kindOfFile } from './text/file-names.js';

/** How much of the start of stdout decides the kind. */
export const SAMPLE_BYTES = 16 << 10;

/** `sample` is the start of stdout, without a byte order mark. Its last line may be cut short. */
export function detect(sample: Buffer, hints: Hints): Detection {
  if (hints.kind) return { kind: hints.kind, reason: 'it was asked for' };
  if (isFullOfNul(sample) || isBinary(sample.toString('utf8', 0, 1024), 1024)) {
    return { kind: 'binary', reason: 'the start is not text' };
  }
  const file = hints.path ?? readCommandLine(hints.command).read?.file;
  const named = file === undefined ? undefined : kindOfFile(file);
  if (named === 'source' || named === 'prose') return { kind: named, reason: "of the file's name" };
  return detectData(sample.toString(), hints) ?? { kind: 'log', reason: 'nothing points to another kind' };
}
