// Reads the comments and descriptions of a tree as prose. One line of a paragraph is a scrap, and a comment is of use
// only with the setting that it explains.
import type { Quote } from '../../../digest/lines.js';
import type { Features } from '../../../select/weights.js';
import type { Terms } from '../../../signals/terms.js';
import type { LinePiece } from '../../draft.js';
import { EntryType, type TreeEntry } from './entry.js';
import type { TreeNode } from './nodes.js';

/** A longer paragraph is split, so that a match in it does not take the room of several others. */
const MAX_PARAGRAPH_LINES = 8;
/** A key that documents its record, with its text on the lines below. */
const DESCRIPTION = /^[\s-]{0,200}(?:description|summary|doc|documentation|help): {1,8}[|>][+-]?\s{0,8}$/;
const HAS_WORDS = /[\p{L}\d]/u;

/** Finds the lines of prose that have no mark of their own: those inside `<!-- -->`, and those under a description's key. */
export class OpenComments {
  private isInXmlComment = false;
  /** The indent of the key whose description is being read. */
  private descriptionIndent: number | undefined = undefined;

  constructor(private readonly isXml: boolean) {}

  /** Takes each line that is not blank, and returns whether an earlier one made it prose. */
  take({ text, indent, type, fields, fieldCount, keyStart }: TreeEntry): boolean {
    if (!this.isXml) {
      if (this.descriptionIndent !== undefined && indent > this.descriptionIndent) return true;
      const firstOfValue = fieldCount > 0 ? text[fields[2]!] : '';
      const opens = (firstOfValue === '|' || firstOfValue === '>') && DESCRIPTION.test(text);
      this.descriptionIndent = opens ? keyStart : undefined;
      return false;
    }
    const wasOpen = this.isInXmlComment;
    if (wasOpen || type === EntryType.Comment) this.isInXmlComment = opensXmlComment(text, wasOpen);
    return wasOpen;
  }
}

function opensXmlComment(text: string, wasOpen: boolean): boolean {
  const [start, end] = [text.lastIndexOf('<!--'), text.lastIndexOf('-->')];
  return start === end ? wasOpen : start > end;
}

interface Paragraph {
  nodes: TreeNode[];
  /** The setting that it explains. */
  subject: TreeNode | undefined;
  /** The lines that open and close it, if it is within a longer comment. Without them, markup there would seem in force. */
  marks: TreeNode[];
}

interface CommentContext {
  terms: Terms | undefined;
  textOf: (node: TreeNode) => string;
  quotesOf: (node: TreeNode) => Quote[];
  ownerOf: (node: TreeNode) => LinePiece | undefined;
}

const isComment = (node: TreeNode | undefined): boolean => node?.type === EntryType.Comment;
const follows = (node: TreeNode | undefined, above: TreeNode): boolean => node?.line!.number === above.line!.number + 1;

function paragraphsOf(kept: TreeNode[], textOf: (node: TreeNode) => string): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  /** The paragraphs of the current run of comment lines. */
  let run: Paragraph[] = [];
  let marks: TreeNode[] = [];
  let isBroken = true;
  kept.forEach((node, at) => {
    if (!isComment(node)) return;
    const text = textOf(node);
    const isOpen = opensXmlComment(text, marks.length > 0);
    if (isOpen ? marks.length === 0 : marks.length > 0) marks.push(node);
    if (!HAS_WORDS.test(text)) isBroken = true;
    else if (isBroken || run.at(-1)!.nodes.length === MAX_PARAGRAPH_LINES) {
      run.push({ nodes: [node], subject: undefined, marks });
      isBroken = false;
    } else run.at(-1)!.nodes.push(node);
    if (!isOpen) marks = [];

    const next = kept[at + 1];
    if (isComment(next) && follows(next, node)) return;
    const isAboveSetting = follows(next, node) && next!.parent === node.parent && next!.type !== EntryType.Closer;
    // A setting that is commented out is the last line of the comment that explains it.
    const last = run.at(-1)?.nodes;
    const subject = isAboveSetting ? next : last?.length === 1 ? last[0] : undefined;
    for (const paragraph of run) paragraphs.push({ ...paragraph, subject });
    [run, isBroken] = [[], true];
  });
  return paragraphs;
}

/** A piece for each paragraph. A paragraph and its setting match as one text, and are compared with others like them. */
export function commentPieces(kept: TreeNode[], { terms, textOf, quotesOf, ownerOf }: CommentContext): LinePiece[] {
  const ownTerms = terms?.fresh();
  const paragraphs = paragraphsOf(kept, textOf).map((paragraph) => {
    const { nodes, subject } = paragraph;
    const lines = subject && !nodes.includes(subject) ? [...nodes, subject] : nodes;
    return { ...paragraph, lines, hits: ownTerms?.read(lines.map(textOf).join('\n')) };
  });
  return paragraphs.flatMap(({ nodes, lines, marks, hits }) => {
    const pieceOf = (shown: TreeNode[], features: Features): LinePiece => ({
      place: shown[0]!.line!.number,
      features,
      quotes: [...new Set([...shown, ...marks])].flatMap(quotesOf),
      owner: ownerOf(shown[0]!.parent!),
    });
    const { focus, intent } = ownTerms?.match(hits) ?? {};
    if (!focus && !intent) return pieceOf(lines, { plain: 1, lowInformation: 1 });
    // What the focus names is shown even where its paragraph has no room.
    const focused = focus ? nodes.filter((node) => ownTerms!.match(textOf(node))?.focus) : [];
    return [pieceOf(lines, { focus, intent, inComment: 1 }), ...focused.map((node) => pieceOf([node], { focus }))];
  });
}
