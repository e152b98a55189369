// Adds or removes one item of a YAML list by editing the text. Serializing the document would reformat other values.
import { isMap, isNode, isScalar, isSeq, type Node, type Pair, type YAMLMap } from 'yaml';

const splice = (text: string, start: number, end: number, inserted = ''): string =>
  text.slice(0, start) + inserted + text.slice(end);

const startOf = (node: unknown): number => (node as Node).range![0];
const endOf = (node: unknown): number => (node as Node).range![1];
const lineStart = (text: string, at: number): number =>
  text.slice(0, at).lastIndexOf('\n') + 1 || Number(text.startsWith('\ufeff'));
const nextLine = (text: string, at: number): number => text.indexOf('\n', at - 1) + 1 || text.length;
const indentAt = (text: string, at: number): string => /^ */.exec(text.slice(lineStart(text, at), at))![0];

/** If a key occurs twice, its last entry counts. */
const entryOf = (map: unknown, key: string): Pair | undefined =>
  isMap(map) ? map.items.findLast((pair) => isScalar(pair.key) && pair.key.value === key) : undefined;

function insertLines(text: string, at: number, indent: string, lines: string[]): string {
  const end = text.includes('\r\n') ? '\r\n' : '\n';
  const prefix = /[^\n\ufeff]$/.test(text.slice(0, at)) ? end : '';
  return splice(text, at, at, prefix + lines.map((line) => indent + line + end).join(''));
}

const asBlock = ([key, ...keys]: string[], item: string): string[] =>
  key === undefined ? [`- ${item}`] : [`${key}:`, ...asBlock(keys, item).map((line) => `  ${line}`)];

const asFlow = ([key, ...keys]: string[], item: string): string =>
  key === undefined ? `[${item}]` : `{${key}: ${asFlow(keys, item)}}`;

/** Appends a member to a flow collection, which is one in brackets or braces. */
function appendToFlow(text: string, collection: Node, last: unknown, member: string): string {
  const at = last ? endOf(last) : startOf(collection) + 1;
  return splice(text, at, at, last ? `, ${member}` : member);
}

function appendEntry(text: string, map: YAMLMap, keys: string[], item: string): string {
  const last = map.items.at(-1);
  if (map.flow) return appendToFlow(text, map, last?.value ?? last?.key, asFlow(keys, item).slice(1, -1));
  return insertLines(text, nextLine(text, endOf(map)), indentAt(text, startOf(last!.key)), asBlock(keys, item));
}

/**
 * Appends an item to the list at the path `keys` below `node`, and creates any missing keys. `key` is the node's own
 * key.
 */
export function withItem(text: string, node: unknown, keys: string[], item: string, key?: unknown): string {
  if (isMap(node) && keys.length > 0) {
    const entry = entryOf(node, keys[0]!);
    return entry ? withItem(text, entry.value, keys.slice(1), item, entry.key) : appendEntry(text, node, keys, item);
  }
  if (isSeq(node) && node.flow) return appendToFlow(text, node, node.items.at(-1), item);
  if (isSeq(node)) return insertLines(text, nextLine(text, endOf(node)), indentAt(text, startOf(node)), [`- ${item}`]);
  if (isNode(node) && endOf(node) > startOf(node)) return splice(text, startOf(node), endOf(node), asFlow(keys, item));
  if (!key) return insertLines(text, text.length, '', asBlock(keys, item));
  return insertLines(text, nextLine(text, endOf(key)), `${indentAt(text, startOf(key))}  `, asBlock(keys, item));
}

/** Removes the first occurrence of `item`. Keys that become empty are removed too, unless a comment lies between. */
export function withoutItem(text: string, root: unknown, keys: string[], item: string): string {
  const entries: Pair[] = [];
  for (const key of keys) entries.push(entryOf(entries.at(-1)?.value ?? root, key) ?? ({} as Pair));
  const list = entries.at(-1)!.value;
  const at = isSeq(list) ? list.items.findIndex((node) => isScalar(node) && node.value === item) : -1;
  if (!isSeq(list) || at < 0) return text;
  const [before, target, after] = [list.items[at - 1], list.items[at], list.items[at + 1]];
  if (list.flow) {
    const comma = /^\s*,[ \t]*/.exec(text.slice(endOf(target)))?.[0] ?? '';
    if (comma && (after || !before)) return splice(text, startOf(target), endOf(target) + comma.length);
    const prefix = /,[ \t]*$/.exec(text.slice(before ? endOf(before) : 0, startOf(target)))?.[0] ?? '';
    return splice(text, startOf(target) - prefix.length, endOf(target) + (prefix ? 0 : comma.length));
  }
  let start = lineStart(text, startOf(target));
  for (const { key, value } of entries.reverse()) {
    const isAlone = (value as YAMLMap).items.length === 1 && /^:\s*$/.test(text.slice(endOf(key), start));
    if (!isAlone) break;
    start = lineStart(text, startOf(key));
  }
  return splice(text, start, nextLine(text, endOf(target)));
}
