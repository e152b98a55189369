// Joins templates into groups, which are what a digest counts as alike.
import { type AlikeCount, Deviations, MIN_COMPARED_LINES } from './deviations.js';
import { type TemplateTable, MIN_SIBLINGS } from './template-table.js';
import type { StoredLine } from './store.js';
import { type SimilarityKey, SMALL_GROUP_SIZE, type LineTemplate } from './template.js';
import type { ValueTally } from './value-tallies.js';

/** A status code is rare if no more than this share of similar lines have it. */
const RARE_CODE_SHARE = 0.25;

/** Lines that are ranked together: one template, many templates that differ in one word, or all tests with one verdict. */
export interface Group {
  count: number;
  lastLine: number;
  members: LineTemplate[];
  /** How many different names or paths its lines have. */
  names: number;
  /** Whether an earlier update showed one of its lines. */
  wasShown: boolean;
  /** Whether most similar lines have another status code. */
  hasRareCode?: boolean;
  /** The group that this one would be merged into, if that had more than `SMALL_GROUP_SIZE` templates. */
  widerGroup?: Group | undefined;
}

function include(group: Group | undefined, template: LineTemplate): Group {
  const { count, lastLine, fingerprints, wasShown } = template;
  group ??= { count: 0, lastLine: 0, members: [], names: 0, wasShown: false };
  group.count += count;
  group.lastLine = Math.max(group.lastLine, lastLine);
  group.members.push(template);
  group.names += fingerprints;
  group.wasShown ||= wasShown;
  return group;
}

/** Groups are built only when a digest is made, since a template's siblings may come long after it. */
export class Groups {
  private readonly merged = new Map<number | string, Group>();
  private readonly byTemplate = new Map<LineTemplate, Group>();
  private readonly deviations = new Map<Group, Deviations>();
  private readonly codedLines = new Map<SimilarityKey, number>();
  private readonly templates: LineTemplate[];

  constructor(
    templates: TemplateTable,
    private readonly examples: WeakMap<ValueTally, StoredLine>,
  ) {
    const { merged, codedLines } = this;
    this.templates = templates.all();
    for (const template of this.templates) {
      const { outcome, similarityKey } = template;
      if (template.hasCodes) codedLines.set(similarityKey, (codedLines.get(similarityKey) ?? 0) + template.count);
      if (outcome) merged.set(outcome, include(merged.get(outcome), template));
      else
        template.siblingKeys.forEach((key) => {
          if (templates.siblingKeys.has(key)) merged.set(key, include(merged.get(key), template));
        });
    }
  }

  of(template: LineTemplate): Group {
    const known = this.byTemplate.get(template) ?? this.merged.get(template.outcome!);
    if (known) return known;
    let widerGroup: Group | undefined;
    for (const key of template.siblingKeys) {
      const group = this.merged.get(key);
      if (group && group.members.length >= Math.max(MIN_SIBLINGS, (widerGroup?.members.length ?? 0) + 1))
        widerGroup = group;
    }
    const group =
      widerGroup && widerGroup.members.length > SMALL_GROUP_SIZE
        ? widerGroup
        : Object.assign(include(undefined, template), { widerGroup });
    if (template.hasCodes)
      group.hasRareCode = group.count <= RARE_CODE_SHARE * this.codedLines.get(template.similarityKey)!;
    this.byTemplate.set(template, group);
    return group;
  }

  alikeTo({ template, line }: StoredLine): AlikeCount {
    const group = this.of(template);
    // The numbers in a test's line are only its duration and the run's progress.
    if (template.outcome || group.count < MIN_COMPARED_LINES)
      return { count: group.count, lastLine: group.lastLine, deviates: false };
    return this.deviationsOf(group).alikeTo(line.values);
  }

  /** An example line for each deviation from a constant. */
  deviating(): StoredLine[] {
    const watched = this.templates.filter(
      ({ outcome, values }) => !outcome && values?.tallies.some((tally) => this.examples.has(tally)),
    );
    return [...new Set(watched.map((template) => this.of(template)))].flatMap((group) => [
      ...this.deviationsOf(group).deviating.values(),
    ]);
  }

  private deviationsOf(group: Group): Deviations {
    const deviations = this.deviations.get(group) ?? new Deviations(group, this.examples);
    this.deviations.set(group, deviations);
    return deviations;
  }
}
