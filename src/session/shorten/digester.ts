import type { Kind, Report } from '../../digest/digest.js';
import { lengthOf, type Measure } from '../../digest/measure.js';
import { finish, type Options } from '../../engine/compact.js';
import { Engine } from '../../engine/engine.js';
import type { EngineOptions } from '../../engine/options.js';
import { readSource } from '../../engine/source.js';
import { LLM_SETTINGS } from '../../settings/llm.js';
import type { CallPlan } from '../plan/plan.js';
import type { CommandRun } from '../repeats/reruns.js';
import { isPartial } from './partial.js';
import { around, type Render } from './renders.js';

export interface Means extends Pick<Options, 'llm' | 'keepPatterns' | 'dropPatterns' | 'signal'> {
  /** Compares the payload with the command's last run. */
  run?: CommandRun | undefined;
}

/** One text of a result, and the place where its digest will stand. */
interface Request {
  text: string;
  hints: EngineOptions;
  room: number;
  measure: Measure;
  notes: string[];
  render: Render;
}

/** Other readers find no failures, so all of the last run's would seem to be gone. */
const RUN_KINDS: Kind[] = ['log', 'mixed'];

/** The kind is asked of a report with no body, which costs nothing to make. */
function isRun(engine: Engine): boolean {
  engine.end();
  return RUN_KINDS.includes(engine.report({ render: () => ({ text: '', shown: [], remarks: [], failures: 0 }) }).kind);
}

/** Takes the texts of one result through the engine. */
export class Digester {
  /** When a summary was first asked for. */
  private askedAt: number | undefined;

  constructor(
    private readonly plan: CallPlan,
    private readonly means: Means,
  ) {}

  async digest({ text, hints, room, measure, notes, render }: Request): Promise<Report> {
    const run = text === this.plan.text ? this.means.run : undefined;
    const engine = this.plan.call.streamed?.engine ?? (await this.read(text, hints, run));
    const options = { ...hints, llm: hints.kind === 'json' ? undefined : this.llm(), signal: this.means.signal };
    const against = run && isRun(engine) ? run.render : undefined;
    const asPart: Render = isPartial(this.plan) ? (view, reduce) => reduce({ ...view, isPart: true }) : undefined;
    const changes = { budget: room, notes, exitCode: hints.exitCode, render: around(against, around(render, asPart)) };
    return finish(engine, options, { ...changes, measure: measure === lengthOf ? undefined : measure });
  }

  private async read(text: string, hints: EngineOptions, run: CommandRun | undefined): Promise<Engine> {
    const { keepPatterns, dropPatterns, signal } = this.means;
    const engine = new Engine({ ...hints, budget: this.plan.budget, keepPatterns, dropPatterns });
    run?.attach(engine);
    const write = (chunk: string | Uint8Array): void => engine.write(chunk);
    await readSource(text, write, (cause) => cause as Error, signal);
    return engine;
  }

  /** The summarizer, where it may be used. All fields of a result share one deadline. */
  private llm(): Options['llm'] {
    const { llm } = this.means;
    const { read: reading, failed, call } = this.plan;
    if (!llm || reading || failed || call.private) return undefined;
    const now = performance.now();
    const { deadlineSeconds = LLM_SETTINGS.llmDeadlineSeconds.default } = llm;
    const left = deadlineSeconds - (now - (this.askedAt ??= now)) / 1000;
    return { ...llm, deadlineSeconds: Math.max(0, left) };
  }
}
