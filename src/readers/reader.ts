// The interfaces that all readers share.
import type { DigestBody, Kind } from '../digest/digest.js';
import type { LineSink } from '../input/scanned-lines.js';
import type { Line } from '../input/line.js';
import type { Severity } from '../signals/failure.js';
import type { ParsedCommand } from './command-line.js';
import type { RenderRequest } from './draft.js';
import { oneStep, type Steps } from './steps.js';
import type { Terms } from '../signals/terms.js';

/** What the caller knows about the output, and what it looks for. */
export interface Hints {
  /** The largest budget that will be asked for. Readers size their stores by it. */
  budget: number;
  kind?: Kind | undefined;
  command: ParsedCommand;
  path?: string | undefined;
  tool?: string | undefined;
  /** Set if the command is known from the start to have failed. */
  hasFailed?: boolean | undefined;
  /** The file's own number for the first line, when the output starts in the middle of a file. */
  firstLine?: number | undefined;
  /** For a region of some output: how many lines came before it. Its lines are numbered on from there. */
  linesBefore?: number | undefined;
  /** The words of the focus and the intent. `Terms` counts them in this output, so each output needs its own instance. */
  terms?: Terms | undefined;
  /** Called for each line that the log reader decodes. `heading` is the path or title above a failure or a warning. */
  watch?: ((line: Line, severity: Severity, heading: Line | undefined) => void) | undefined;
  /** While this is set, the log reader decodes every line. */
  watchesAll?: boolean | undefined;
  /** Lines that match one of these come first. */
  keep?: RegExp[] | undefined;
  /** Lines that match one of these are left out. */
  drop?: RegExp[] | undefined;
}

/** Whether the output is the text of one file and nothing else. An agent may copy it into an edit. */
export const isFileRead = ({ command, tool }: Hints): boolean =>
  !command.isChained && (tool === 'read_file' || command.read !== undefined);

export type { RenderRequest };

/** Rendering changes nothing, so it can happen at any time and more than once. */
export interface Renderer {
  render(request: RenderRequest): DigestBody;
  /** The same as `render`, for a reader that can take long. The steps are valid only until more input comes. */
  renderInSteps?(request: RenderRequest): Steps<DigestBody>;
}

export function renderInSteps(renderer: Renderer, request: RenderRequest): Steps<DigestBody> {
  return renderer.renderInSteps?.(request) ?? oneStep(() => renderer.render(request));
}

/** Takes lines in bounded memory. */
export interface LineReader extends LineSink, Renderer {}

/** Takes UTF-8 bytes in bounded memory. It must not hold on to them: the caller reuses their buffer. */
export interface Reader extends Renderer {
  write(bytes: Buffer, stderr: boolean): void;
  end(): void;
  /** How many lines it has been given, an unfinished one included. */
  readonly lines: number;
}

/** Makes a reader. `nest` makes a reader that detects its own kind, for text inside the input. */
export type Factory = (hints: Hints, nest: (hints: Hints) => Reader) => Reader;

export interface Detection {
  kind: Kind;
  /** Why this kind was chosen, as words that follow "because". */
  reason: string;
}
