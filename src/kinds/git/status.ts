import { counted, grouped, quoteImitation } from '../../digest/markers.js';
import type { Room } from '../../digest/pack.js';
import type { Line } from '../../input/line.js';
import { detach } from '../../input/text.js';
import { costIn } from '../../digest/measure.js';
import type { View } from '../reader.js';
import { type Labels, writeFolders } from '../text/folders.js';
import { type Draft, MixedReader } from '../text/mixed.js';
import { MAX_PATHS, PathTree } from '../text/path-tree.js';
import { focusWorth, type Quote, Quotes, widthIn } from '../text/quotes.js';
import { isToolOutput } from '../text/tool-output.js';
import { SHORT_ROW } from './syntax.js';

const WORTH = { state: 150, conflict: 130, few: 70, heading: 90, hint: 50, sample: 20 };
/** Paths in one state are all quoted if there are no more than this. Otherwise they are folded by folder. */
const FEW_PATHS = 15;
const SAMPLE_PATHS = 2;
/** More than git has states, and than it prints about a branch and a rebase. */
const MAX_GROUPS = 32;
const MAX_STATE_LINES = 24;

const CONFLICTED = 'conflicted';
const SECTIONS = new Map([
  ['Changes to be committed:', 'staged'],
  ['Changes not staged for commit:', 'not staged'],
  ['Unmerged paths:', CONFLICTED],
  ['Untracked files:', 'untracked'],
  ['Ignored files:', 'ignored'],
]);
const LONG_ROW = /^\t(?:([^:/]{1,40}): {1,30})?(\S.{0,1000})$/;
const CLOSING = /^(?:no changes added to commit|nothing (?:added )?to commit)/;
const LABELS: Labels = { file: () => '', folder: (_, count) => counted(count, 'path') };

/** The paths in one state. */
interface Group {
  title: string;
  count: number;
  tree: PathTree;
  lines: number[];
}

interface Entry extends Quote {
  /** Set on a line that gives way to the folded view if its group is large. */
  group?: Group;
}

/** The sections that a path with this two-letter code would be listed in. */
function sectionsOf(code: string): string[] {
  if (code.length === 1) return ['changed'];
  if (/U|AA|DD/.test(code)) return [CONFLICTED];
  if (code === '??' || code === '!!') return [code === '??' ? 'untracked' : 'ignored'];
  return [code[0] !== ' ' && 'staged', code[1] !== ' ' && 'not staged'].filter((name) => name !== false);
}

/** Reduces `git status`, long or short, to the branch, the state, true counts, conflicts and paths by folder. */
export class GitStatusReader extends MixedReader {
  private readonly quotes = new Quotes<Entry>(this.hints);
  private readonly groups = new Map<string, Group>();
  private readonly totals = new Map<string, number>();
  private section: { name: string; heading: Quote } | undefined;
  private stateLines = 0;

  protected take(line: Line): boolean {
    const { text } = line;
    const { section } = this;
    // Above the sections, git's hints say where a merge or a rebase stands.
    if (text === '' || (section && text.startsWith('  ('))) return true;
    const long = section && LONG_ROW.exec(text);
    if (long) return this.takePath(line, [section.name], long[1] ?? '', long[2]!, section.heading);
    const short = section ? null : SHORT_ROW.exec(text);
    const code = short?.[1] ?? short?.[2];
    if (code?.trim()) return this.takePath(line, sectionsOf(code), code.trim(), short![3]!, undefined);
    const isHeading = /^\S.{0,80}:$/.test(text);
    const isState = this.groups.size === 0 || isHeading || CLOSING.test(text);
    if (!isState || isToolOutput(text) || this.stateLines++ >= MAX_STATE_LINES) return false;
    const worth = isHeading ? WORTH.heading : text.startsWith('  (') ? WORTH.hint : WORTH.state;
    const quote = { line, score: worth / (1 + this.stateLines / 20), why: 'state' };
    // Git in another language has other headings, which then name their sections.
    if (isHeading) this.section = { name: SECTIONS.get(text) ?? detach(text.slice(0, -1)), heading: quote };
    this.quotes.offer(quote);
    return true;
  }

  protected draft({ chars }: View): Draft {
    const candidates = this.quotes.candidates(this.quotes.toArray(), widthIn(chars), ({ group, line, score }) => {
      if (!group || group.count <= FEW_PATHS) return {};
      return { score: group.lines.indexOf(line.number) < SAMPLE_PATHS ? Math.min(score, WORTH.sample) : 0 };
    });
    const totals = [...this.totals].map(([name, count]) => `${grouped(count)} ${name}`).join(', ');
    const write = (room: Room, shown: Set<number>): string => this.writeGroups(room, shown);
    return { candidates, remarks: totals ? [totals] : [], overview: { write, share: 0.35, isBelow: true } };
  }

  private takePath(line: Line, sections: string[], state: string, path: string, needs: Quote | undefined): boolean {
    const title = [...sections, state].filter(Boolean).join(', ');
    if (!this.groups.has(title) && this.groups.size === MAX_GROUPS) return false;
    const group = this.groups.get(title) ?? { title, count: 0, tree: new PathTree(MAX_PATHS / 4), lines: [] };
    this.groups.set(title, group);
    for (const name of sections) this.totals.set(name, (this.totals.get(name) ?? 0) + 1);
    group.count++;
    group.tree.add(path.split(/ -> |\t/).at(-1)!);
    const isFew = group.count <= FEW_PATHS;
    if (isFew) group.lines.push(line.number);
    const focus = focusWorth(this.hints, path);
    if (focus > 0) this.quotes.offer({ line, score: WORTH.few + focus, why: 'focus', needs });
    else if (sections[0] === CONFLICTED) {
      this.quotes.offer({ line, score: WORTH.conflict / (1 + group.count / 100), why: 'conflict', needs });
    } else if (isFew) this.quotes.offer({ line, score: WORTH.few - group.count, why: 'path', needs, group });
    return true;
  }

  /** Each group that is not quoted whole gets an equal share, and what a small one leaves goes to the larger. */
  private writeGroups(room: Room, shown: Set<number>): string {
    const folded = [...this.groups.values()]
      .filter(({ count, lines }) => count > lines.length || lines.some((line) => !shown.has(line)))
      .sort((a, b) => a.count - b.count);
    let text = '';
    folded.forEach(({ title, count, tree }, index) => {
      const heading = quoteImitation(`[${title}: ${counted(count, 'path')}]\n`);
      const left = room.chars - costIn(room, text + heading);
      if (left >= 0) text += heading + writeFolders(tree, { ...room, chars: left / (folded.length - index) }, LABELS);
    });
    return text;
  }
}
