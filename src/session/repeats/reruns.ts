import { Recent } from '../../bounded/recent.js';
import { abridge } from '../../digest/markers.js';
import { below, lifted, namingLine } from '../../engine/against.js';
import { Engine, type ReportOptions } from '../../engine/engine.js';
import { Findings, isFailure, leading } from '../../signals/findings.js';
import { type Identity, identityOf } from '../../signals/identity.js';
import { hashOf } from '../hash.js';

export interface RunFacts {
  command: string;
  folder?: string | undefined;
  /** What the call is named by. */
  id: string;
  /** Set if the host had cut the output. */
  isPartial?: boolean | undefined;
}

/** What is remembered of a run while its result is in the model's context. */
interface Earlier {
  id: string;
  failures: Map<string, Identity>;
}

const MAX_COMMANDS = 16;
const ID_CHARS = 64;

/** One run of a command, which collects its failures as they are read. */
export class Run {
  /** The earlier call, once a digest has been set against it. */
  against: string | undefined;
  private readonly failures = new Findings();
  /** They stand in for failures in a run that has none. */
  private readonly warnings = new Findings();

  constructor(
    private readonly earlier: Earlier | undefined,
    private readonly remember: (failures: Earlier['failures']) => void,
    private readonly isPartial: boolean,
  ) {}

  private get findings(): Findings {
    return this.failures.size > 0 ? this.failures : this.warnings;
  }

  /** Call this before the engine is written to. */
  follow({ hints }: Engine): void {
    // Failures that differ in a digit alone would otherwise only be counted.
    hints.watchesAll = true;
    hints.watch = (line, severity, heading) => {
      if (isFailure(severity)) this.failures.take(line, severity, heading);
      else if (severity.level && this.failures.size === 0) this.warnings.take(line, severity, heading);
      else for (const findings of [this.failures, this.warnings]) findings.readOn(line);
    };
  }

  /** For a result that passes as it is, or as a stub. */
  read(text: string): void {
    const engine = new Engine({ kind: 'log' });
    this.follow(engine);
    engine.write(text);
    engine.end();
    this.conclude();
  }

  /** For the engine's report. */
  readonly render: NonNullable<ReportOptions['render']> = (view, reduce) => {
    const { earlier, findings } = this;
    if (!this.conclude() || !earlier) return reduce(view);
    this.against = earlier.id;
    const [before, now] = [leading(earlier.failures.values()), leading(findings.values())];
    const isNew = ({ key }: Identity): boolean => !earlier.failures.has(key);
    const [fresh, gone] = [now.filter(isNew), before.filter(({ key }) => !findings.has(key))];
    const against = `against call ${abridge(earlier.id, ID_CHARS)}`;
    const standing = findings === this.failures ? now : [];
    const lines = [
      namingLine(`${against}, new`, fresh, before, view),
      namingLine(`${against}, no longer printed`, gone, now, view),
    ];
    if (standing.length > 0 && lines.join('') === '') lines.push(`[weir: ${against}, the same failures]\n`);
    const news = [...findings.values()].filter((finding) => isNew(finding) && finding.rank !== 'total');
    return below(lines, { ...view, revise: (draft) => lifted(draft, news, standing) }, reduce);
  };

  /** Remembers the run, and returns true, if all of its failures are known. */
  private conclude(): boolean {
    const { findings } = this;
    if (this.isPartial || findings.hasOverflowed) return false;
    this.remember(new Map(Array.from(findings, ([key, finding]) => [key, identityOf(finding)])));
    return true;
  }
}

/** The last run of each command in each folder. */
export class Reruns {
  private readonly runs = new Recent<string, Earlier>(MAX_COMMANDS);

  open({ command, folder, id, isPartial = false }: RunFacts): Run {
    const key = hashOf(JSON.stringify([folder, command.trim()]));
    const earlier = this.runs.get(key);
    this.runs.delete(key);
    const remember = (failures: Earlier['failures']): unknown => this.runs.set(key, { id, failures });
    return new Run(earlier?.id === id ? undefined : earlier, remember, isPartial);
  }

  forget(isGone: (id: string) => boolean): void {
    this.runs.deleteWhere(({ id }) => isGone(id));
  }
}
