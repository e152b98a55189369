// The input types of the JSON writer, and the markers and totals that it adds.
import { counted, marker, quoteImitation } from './markers.js';

/** A value, as the writer sees it. */
export interface JsonNode {
  readonly key: string;
  /** The index in the parent. */
  readonly place: number;
  /** A scalar's full JSON. An object or an array has this only if it is empty. */
  readonly json: string | undefined;
  /** The members that were kept, out of `count`. */
  readonly members: readonly JsonNode[] | undefined;
  readonly count?: number;
  readonly isArray?: boolean;
  /** The marker to show at the end, if the input stopped inside this node. */
  readonly endMarker?: string | undefined;
}

/** A node and the chain of its ancestors. */
export interface NodePath<N = JsonNode> {
  node: N;
  parent: NodePath<N> | undefined;
}

/** A string's JSON at some width, and remarks for the header on what was removed throughout. */
export interface ClippedString {
  json: string;
  remarks?: string[] | undefined;
}

/** What the writer needs of a piece. A piece with only a path shows a scalar or opens a branch. */
export interface JsonContent {
  path: NodePath;
  /** For a string: its width, and a function that clips it to any width. Of two versions, the longer is shown. */
  string?: { width: number; cut: (width: number) => ClippedString } | undefined;
  /** For a record of a list: the cells of its row, and their names as a JSON array. With `isObject`, the cells are shown under their own keys. */
  row?: { cells: NodePath[]; fields: string; isObject: boolean } | undefined;
  /** Values inside the node that are shown whole, under their own keys. */
  values?: NodePath[] | undefined;
  /** Set on a piece that shows nothing itself, and only leads to its parts. */
  isInvisible?: boolean | undefined;
  /** For a list: the JSON of one member of its `counts`. */
  columnCounts?: string | undefined;
}

/** How a node is shown: as one text, or open with some of its members. */
export interface ShownNode {
  text: string | undefined;
  row: JsonContent['row'];
  remarks: string[] | undefined;
  /** The shown members, in input order. */
  readonly members: JsonNode[];
  columnCounts: readonly string[];
  /** How many members are shown as rows, and the rows' field names as a JSON array. */
  rows: number;
  fields: string;
}

/** Without this, a model may take the rows for the input's own form. */
export const ROWS_REMARK = 'objects shown as rows';

/** The key for what is omitted from an object or from its counts. */
export const OMITTED_KEY = '"…"';
/** The key for the number of all members of a list or an object, shown or not. */
const TOTAL_KEY = '"_weir_total"';
/** In an object, the total and the counts are nested under this key. */
const SUMMARY_KEY = '"_weir_summary"';

export const keyPrefix = (parent: JsonNode, { key }: JsonNode): string =>
  parent.isArray ? '' : `${JSON.stringify(quoteImitation(key))}:`;

export const gapMarker = (list: JsonNode, before: JsonNode | undefined, after: JsonNode | undefined): string => {
  const missing = (after?.place ?? list.count!) - (before ? before.place + 1 : 0);
  return list.isArray && missing > 0 ? `"${marker(counted(missing, 'item'))}",` : '';
};

/** The texts before and after a branch's members, with its totals and markers. Each is empty or ends with a comma. */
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
