import { counted, withCommas, quoteImitation } from '../../../digest/markers.js';
import { lengthOf } from '../../../digest/measure.js';
import { fileCountText, type PathLabel, PathsWriter } from '../../../digest/paths.js';
import type { Line } from '../../../input/line.js';
import { detach } from '../../../input/text.js';
import { type AnswerDraft, AnswerReader, lineWidthFor } from '../../answer.js';
import { pathPieces } from '../paths/pieces.js';
import { MAX_PATHS, PathTree } from '../paths/tree.js';
import type { RenderRequest } from '../../reader.js';
import { type LineGroup, LineGroupPool } from '../line-groups.js';
import { isToolOutput } from '../../document/tool-output.js';
import { SHORT_ROW } from './syntax.js';

/** Paths in one state are all quoted if there are no more than this. Otherwise they are folded by folder. */
const MAX_QUOTED_PATHS = 15;
/** More groups of paths than git has states. */
const MAX_GROUPS = 32;
const MAX_GROUP_PATHS = MAX_PATHS / 4;
/** More lines than git prints about a branch and a rebase. */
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

const label: PathLabel = (node) => (node.children ? fileCountText(node, 'path') : '');

interface StatusRow extends LineGroup {
  /** All paths with this row's state. If they are many, they are shown folded by folder in place of the row. */
  group?: PathTree;
}

/** The sections that a path with this code would be listed in. */
function sectionsOf(code: string): string[] {
  if (/^[?!]/.test(code)) return [code.startsWith('?') ? 'untracked' : 'ignored'];
  if (/U|AA|DD/.test(code)) return [CONFLICTED];
  if (code.length === 1) return ['changed'];
  return ['staged', 'not staged'].filter((_, at) => /\w/.test(code[at]!));
}

/** Reads `git status`, long or short: the branch, the state, true counts, conflicts and paths by folder. */
export class GitStatusReader extends AnswerReader {
  private readonly pool = new LineGroupPool<StatusRow>(this.hints);
  private readonly groups = new Map<string, PathTree>();
  private readonly totals = new Map<string, number>();
  private section: { name: string; heading: LineGroup } | undefined;
  private stateLines = 0;
  /** With `-z`, a renamed file's old name is a record of its own. */
  private oldNameLine = 0;

  protected take(line: Line): boolean {
    const text = line.text.trimEnd();
    const { section } = this;
    // Above the sections, git's hints say where a merge or a rebase stands.
    if (text === '' || (section && text.startsWith('  (')) || line.number === this.oldNameLine) return true;
    const long = section && LONG_ROW.exec(text);
    if (long) return this.takePath(line, [section.name], long[1] ?? '', long[2]!, section.heading);
    const short = section ? null : SHORT_ROW.exec(text);
    const code = short?.[1] ?? short?.[2];
    if (code && /[CR]/.test(code) && !/ -> |\t/.test(text)) this.oldNameLine = line.number + 1;
    if (code?.trim()) return this.takePath(line, sectionsOf(code), code.replace(/[ .]/, ''), short![3]!, undefined);
    const isHeading = /^\S.{0,80}:$/.test(text);
    const isState = this.groups.size === 0 || isHeading || CLOSING.test(text);
    if (!isState || isToolOutput(text) || this.stateLines >= MAX_STATE_LINES) return false;
    this.stateLines++;
    const state = { lines: [line], features: { repositoryState: 1, incidental: Number(text.startsWith('  (')) } };
    // Git in another language has other headings, which then name their sections.
    if (isHeading) this.section = { name: SECTIONS.get(text) ?? detach(text.slice(0, -1)), heading: state };
    this.pool.offer(state);
    return true;
  }

  protected answer(request: RenderRequest): AnswerDraft {
    const { pool } = this;
    const { pieces, filler } = pool.toPieces(pool.toArray(), lineWidthFor(request.chars), ({ group }, piece) => {
      if (group && group.root.count > MAX_QUOTED_PATHS) piece.features = { plain: 1, namedElsewhere: 1 };
    });
    const folded = [...this.groups.values()].filter(({ root }) => root.count > MAX_QUOTED_PATHS);
    const totals = [...this.totals].map(([name, count]) => `${withCommas(count)} ${name}`).join(', ');
    const roots = folded.map(({ root }) => root);
    return {
      pieces: [...pieces, ...folded.flatMap((tree) => pathPieces(tree, label, request, 1 / (folded.length + 1)))],
      totals,
      overview: new PathsWriter(roots, label, request.measure ?? lengthOf, true),
      filler,
    };
  }

  private takePath(line: Line, sections: string[], state: string, path: string, owner: LineGroup | undefined): boolean {
    const title = [...sections, state].filter(Boolean).join(', ');
    if (!this.groups.has(title) && this.groups.size === MAX_GROUPS) return false;
    const group = this.groups.get(title) ?? new PathTree(MAX_GROUP_PATHS);
    this.groups.set(title, group);
    for (const name of sections) this.totals.set(name, (this.totals.get(name) ?? 0) + 1);
    // Of a renamed file's names, `--porcelain=v2` alone gives the new one first.
    group.add(path.split(/ -> |\t/).at(line.text.startsWith('2 ') ? 0 : -1)!);
    const { count } = group.root;
    group.root.note = `${quoteImitation(`[${title}: ${counted(count, 'path')}]`)}\n`;
    const lines = [line];
    this.pool.offer({ lines, features: {}, owner }, this.hints.terms?.read(path));
    if (sections[0] === CONFLICTED)
      this.pool.offer({ lines, features: { mergeConflict: 1, listPosition: count }, owner });
    else
      this.pool.offer({
        lines,
        features: count > MAX_QUOTED_PATHS ? { plain: 1 } : { header: 1, earlierInGroup: count },
        owner,
        group,
      });
    return true;
  }
}
