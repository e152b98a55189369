import { Recent } from '../../bounded/recent.js';
import type { Line } from '../../input/line.js';
import { detach } from '../../input/text.js';
import type { Severity } from '../../signals/failure.js';
import { type Finding, type Findings, isFailure, leading } from '../../signals/findings.js';
import { type Identity, identityOf, partsOf } from '../../signals/identity.js';
import { marksOf, mayMark } from './cues.js';
import { Cycle, mends, type Opening, type Step } from './cycle.js';

const MAX_EARLIER = 200;
const MAX_SOURCES = 32;

export function areSame(failures: Identity[], others: Findings | undefined): boolean {
  const keys = new Set(leading(others?.values() ?? []).map(({ key }) => key));
  return failures.length === keys.size && failures.every(({ key }) => keys.has(key));
}

/** Whether a line bears on the course of any process. Lines of one form agree in this. */
export function isMarked({ text, clears }: Line): boolean {
  const { cue, address } = mayMark(text) ? marksOf(partsOf(text).body) : {};
  return clears || cue !== undefined || address !== undefined;
}

/** Follows a running process from cycle to cycle, and knows which failures stand and which are over. */
export class Cycles {
  count = 1;
  /** How many cycles in a row, up to the previous one, had the same failures. */
  streak = 0;
  /** Whether the process has said that it watches for edits. */
  isWatcher = false;
  address: { text: string; line: number } | undefined;
  previous: Findings | undefined;
  /** The leading failures of earlier cycles, each with the last cycle that printed it. Some may stand again. */
  readonly earlier = new Recent<string, Identity & { cycle: number }>(MAX_EARLIER);
  private cycle = new Cycle(1);
  private opening: Opening | undefined;
  /** The tags of programs that have cycles of their own. */
  private readonly sources = new Recent<string, true>(MAX_SOURCES);

  /** `supersede` gets the lines so far of a cycle that makes what came before it a thing of the past. */
  constructor(
    private readonly maxChars: number,
    private readonly supersede: (lines: Line[]) => void,
  ) {}

  get findings(): Findings {
    return this.cycle.findings;
  }

  /** The forms of the lines that opened this cycle. */
  get bannerForms(): readonly number[] {
    return this.cycle.bannerForms;
  }

  /** Whether it must see every line, and not only failures, banners and marked lines. */
  get needsAll(): boolean {
    return this.opening !== undefined || this.cycle.isYoung;
  }

  /** Gives the findings that this line brings, and that neither this cycle nor the one before had. */
  take(line: Line, severity: Severity, heading: Line | undefined): Finding[] {
    const { findings } = this;
    if (this.needsAll || line.clears || mayMark(line.text)) {
      const { source, body } = partsOf(line.text);
      this.follow({ line, severity, heading, source, body, ...marksOf(body) });
    }
    if (!severity.level) this.findings.readOn(line);
    if (!isFailure(severity)) return [];
    const found = this.findings.take(line, severity, heading);
    const candidates = this.findings === findings ? (found ? [found] : []) : [...this.findings.values()];
    return candidates.filter((finding) => finding.line.number === line.number && !this.previous?.knows(finding.key));
  }

  private follow(step: Step): void {
    const { line, cue, address, source } = step;
    const fails = isFailure(step.severity);
    if (cue && cue !== 'tally') this.sources.set(detach(source), true);
    this.isWatcher ||= cue === 'edit' || cue === 'idle';
    if (address && !fails) this.address = { text: detach(address), line: line.number };
    const restarts = !fails && (cue === 'restart' || this.cycle.openedWith(step));
    const by = line.clears || cue === 'edit' ? 'edit' : restarts ? 'restart' : undefined;
    if (by && !this.cycle.isBlank) this.open(by, line.clears ? undefined : source);
    const { opening } = this;
    const isAnnounced = opening !== undefined && opening.by !== 'verdict';
    if (!isAnnounced) this.cycle.note(step);
    if (opening) {
      opening.steps.push(step);
      const isLong = (opening.chars += line.length + 1) > this.maxChars;
      if (isAnnounced && (isLong || this.cycle.isEndedBy(step, opening))) this.begin(opening);
      else if (this.cycle.isPassedBy(step, opening.steps[0]!.line.number)) this.begin(opening);
      else if (isLong) this.opening = undefined;
    }
    if (cue === 'built' || cue === 'verdict' || cue === 'idle') this.close(step);
    else if (cue === 'tally' && (!this.opening || this.followsTally))
      this.opening = { by: 'verdict', source, steps: [], chars: 0 };
  }

  private get followsTally(): boolean {
    return this.opening?.by === 'verdict' && this.opening.verdict === undefined;
  }

  private open(by: 'edit' | 'restart', source: string | undefined): void {
    if (!this.opening || this.opening.by === 'verdict') this.opening = { by, source, steps: [], chars: 0 };
    else if (by === 'edit') this.opening.by = by;
  }

  /** A verdict that comes again ends a cycle that began after the last one. */
  private close(step: Step): void {
    if (this.followsTally) this.opening = undefined;
    const { opening } = this;
    const { source } = step;
    const verdict = source + step.body.split(' ', 1)[0]!;
    if (opening?.by === 'verdict') {
      if (step.cue === 'built' && mends(opening, step, this.isWatcher))
        this.begin({ ...opening, source, steps: [step] });
      else if (opening.verdict === verdict) this.begin(opening);
    }
    this.opening ??= { by: 'verdict', source, verdict, steps: [], chars: 0 };
  }

  private begin({ by, source, steps }: Opening): void {
    const ended = this.findings;
    const cycle = new Cycle(steps[0]!.line.number);
    ended.deleteWhere(({ line }) => line.number >= cycle.firstLine);
    for (const finding of ended.values()) if (this.outlasts(finding, source)) cycle.findings.set(finding.key, finding);
    for (const step of steps) {
      cycle.note(step);
      if (isFailure(step.severity)) cycle.findings.take(step.line, step.severity, step.heading);
      else if (!step.severity.level) cycle.findings.readOn(step.line);
    }
    const failures = leading(ended.values());
    for (const failure of failures) this.earlier.set(failure.key, { ...identityOf(failure), cycle: this.count });
    this.streak = areSame(failures, this.previous) ? this.streak + 1 : 1;
    this.count++;
    [this.previous, this.cycle, this.opening] = [ended, cycle, undefined];
    // A program that only says "starting" again and again has taken back nothing that it said before.
    if (by !== 'restart' || ended.size > 0) this.supersede(steps.map(({ line }) => line));
  }

  /** Where programs share a stream, the new cycle of one ends no failure of another. */
  private outlasts({ source }: Finding, opener: string | undefined): boolean {
    const isAnothers = source !== '' && opener !== undefined && source !== opener;
    return isAnothers && (this.sources.has(source) || source.endsWith('|'));
  }
}
