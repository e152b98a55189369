// What the writer of JSON is given, and the texts that it puts between the input's own.
import { counted, marker, quoteImitation } from './markers.js';

/** A value, as the writer sees it. */
export interface JsonNode {
  readonly key: string;
  /** Its index in its parent. */
  readonly place: number;
  /** A scalar in full. An object or an array has this only if it is empty. */
  readonly json: string | undefined;
  /** Those of its `count` members that are at hand. */
  readonly members: readonly JsonNode[] | undefined;
  readonly count?: number;
  readonly isArray?: boolean;
  /** A marker for its end, if the input stopped before that. */
  readonly endMarker?: string | undefined;
}

/** A node with the way to it. */
export interface NodePath<N = JsonNode> {
  node: N;
  parent: NodePath<N> | undefined;
}

/** A string's JSON at some width, and what that drops throughout. */
export interface ClippedString {
  json: string;
  remarks?: string[] | undefined;
}

/** What the writer needs of a piece. With only a trail, it shows a scalar or opens a branch. */
export interface JsonContent {
  path: NodePath;
  /** For a string: its room, and how to cut it to any. Of two cuts, the longer is shown. */
  string?: { width: number; cut: (width: number) => ClippedString } | undefined;
  /** For a record of a list: the cells of its row, and their names as a JSON array. */
  row?: { cells: NodePath[]; fields: string } | undefined;
  /** Set on a piece that shows nothing itself, and only leads to its parts. */
  isInvisible?: boolean | undefined;
  /** For a list: a member of its `counts`. */
  columnCounts?: string | undefined;
}

/** How a node is shown: as one text, or open with some of its members. */
export interface ShownNode {
  text: string | undefined;
  row: JsonContent['row'];
  remarks: string[] | undefined;
  /** In order of place. */
  readonly members: JsonNode[];
  columnCounts: readonly string[];
  /** How many of its members are rows, and of which fields. */
  rows: number;
  fields: string;
}

/** The key of what is left out of an object or of its counts. */
export const OMITTED_KEY = '"…"';
/** The key of what Weir says of all members of a list or an object, shown or not. */
const TOTAL_KEY = '"_weir_total"';
/** In an object, that stands under a key of its own. */
const SUMMARY_KEY = '"_weir_summary"';

export const keyPrefix = (parent: JsonNode, { key }: JsonNode): string =>
  parent.isArray ? '' : `${JSON.stringify(quoteImitation(key))}:`;

export const gapMarker = (list: JsonNode, before: JsonNode | undefined, after: JsonNode | undefined): string => {
  const missing = (after?.place ?? list.count!) - (before ? before.place + 1 : 0);
  return list.isArray && missing > 0 ? `"${marker(counted(missing, 'item'))}",` : '';
};

/** What stands before and after a branch's members: what is said of it as a whole. Each part ends with a comma. */
export function branchNotes(
  { isArray, count = 0, endMarker = '' }: JsonNode,
  { members, columnCounts, rows, fields }: ShownNode,
): string[] {
  const summary =
    (rows > 0 ? `,"fields":${fields}` : '') + (columnCounts.length > 0 ? `,"counts":{${columnCounts.join(',')}}` : '');
  const total = `${TOTAL_KEY}:"${endMarker && 'at least '}${counted(count, isArray ? 'item' : 'key')}"`;
  if (isArray) return [summary && `{${total}${summary}},`, endMarker && `"${endMarker}",`];
  const missing = count - members.length;
  const markers = (missing > 0 ? marker(counted(missing, 'key')) : '') + endMarker;
  return [summary && `${SUMMARY_KEY}:{${total}${summary}},`, markers && `${OMITTED_KEY}:"${markers}",`];
}
