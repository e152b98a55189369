// Edits of a list in YAML that touch only the text of one item. Writing the document anew would respell other values.
import { isMap, isNode, isScalar, isSeq, type Node, type Pair, type YAMLMap } from 'yaml';

const splice = (text: string, start: number, end: number, added = ''): string =>
  text.slice(0, start) + added + text.slice(end);

const startOf = (node: unknown): number => (node as Node).range![0];
const endOf = (node: unknown): number => (node as Node).range![1];
const lineStart = (text: string, at: number): number =>
  text.slice(0, at).lastIndexOf('\n') + 1 || Number(text.startsWith('\ufeff'));
const nextLine = (text: string, at: number): number => text.indexOf('\n', at - 1) + 1 || text.length;
const indentAt = (text: string, at: number): string => /^ */.exec(text.slice(lineStart(text, at), at))![0];

/** The last of a key's entries is the one that counts. */
const entryOf = (map: unknown, key: string): Pair | undefined =>
  isMap(map) ? map.items.findLast((pair) => isScalar(pair.key) && pair.key.value === key) : undefined;

function withLines(text: string, at: number, indent: string, lines: string[]): string {
  const end = text.includes('\r\n') ? '\r\n' : '\n';
  const lead = /[^\n\ufeff]$/.test(text.slice(0, at)) ? end : '';
  return splice(text, at, at, lead + lines.map((line) => indent + line + end).join(''));
}

const asBlock = ([key, ...keys]: string[], item: string): string[] =>
  key === undefined ? [`- ${item}`] : [`${key}:`, ...asBlock(keys, item).map((line) => `  ${line}`)];

const asFlow = ([key, ...keys]: string[], item: string): string =>
  key === undefined ? `[${item}]` : `{${key}: ${asFlow(keys, item)}}`;

/** Puts a last member into brackets or braces. */
function withMember(text: string, collection: Node, last: unknown, member: string): string {
  const at = last ? endOf(last) : startOf(collection) + 1;
  return splice(text, at, at, last ? `, ${member}` : member);
}

function withEntry(text: string, map: YAMLMap, keys: string[], item: string): string {
  const last = map.items.at(-1);
  if (map.flow) return withMember(text, map, last?.value ?? last?.key, asFlow(keys, item).slice(1, -1));
  return withLines(text, nextLine(text, endOf(map)), indentAt(text, startOf(last!.key)), asBlock(keys, item));
}

/** `text` with an item at the end of the list that `keys` lead to from `node`. What is missing on the way is made. */
export function withItem(text: string, node: unknown, keys: string[], item: string, key?: unknown): string {
  if (isMap(node) && keys.length > 0) {
    const entry = entryOf(node, keys[0]!);
    return entry ? withItem(text, entry.value, keys.slice(1), item, entry.key) : withEntry(text, node, keys, item);
  }
  if (isSeq(node) && node.flow) return withMember(text, node, node.items.at(-1), item);
  if (isSeq(node)) return withLines(text, nextLine(text, endOf(node)), indentAt(text, startOf(node)), [`- ${item}`]);
  if (isNode(node) && endOf(node) > startOf(node)) return splice(text, startOf(node), endOf(node), asFlow(keys, item));
  if (!key) return withLines(text, text.length, '', asBlock(keys, item));
  return withLines(text, nextLine(text, endOf(key)), `${indentAt(text, startOf(key))}  `, asBlock(keys, item));
}

/** `text` without the first such item. Keys that this leaves empty go with it, as far as no comment stands between. */
export function withoutItem(text: string, root: unknown, keys: string[], item: string): string {
  const entries: Pair[] = [];
  for (const key of keys) entries.push(entryOf(entries.at(-1)?.value ?? root, key) ?? ({} as Pair));
  const list = entries.at(-1)!.value;
  const at = isSeq(list) ? list.items.findIndex((node) => isScalar(node) && node.value === item) : -1;
  if (!isSeq(list) || at < 0) return text;
  const [before, own, after] = [list.items[at - 1], list.items[at], list.items[at + 1]];
  if (list.flow) {
    const comma = /^\s*,[ \t]*/.exec(text.slice(endOf(own)))?.[0] ?? '';
    if (comma && (after || !before)) return splice(text, startOf(own), endOf(own) + comma.length);
    const lead = /,[ \t]*$/.exec(text.slice(before ? endOf(before) : 0, startOf(own)))?.[0] ?? '';
    return splice(text, startOf(own) - lead.length, endOf(own) + (lead ? 0 : comma.length));
  }
  let start = lineStart(text, startOf(own));
  for (const { key, value } of entries.reverse()) {
    const isAlone = (value as YAMLMap).items.length === 1 && /^:\s*$/.test(text.slice(endOf(key), start));
    if (!isAlone) break;
    start = lineStart(text, startOf(key));
  }
  return splice(text, start, nextLine(text, endOf(own)));
}
