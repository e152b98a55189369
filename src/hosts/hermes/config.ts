import { isDeepStrictEqual } from 'node:util';
import { type Document, isMap, isNode, isScalar, isSeq, parseDocument, type YAMLMap } from 'yaml';

const NAME = 'weir';

/** Hermes reads the file with PyYAML, which allows a key twice. */
function parse(text: string): Document {
  const document = parseDocument(text, { uniqueKeys: false });
  const [error] = document.errors;
  if (error) throw new Error(`config.yaml is not valid YAML: ${error.message.split('\n')[0]!.replace(/:$/, '')}`);
  if (isMap(document.contents) || document.toJS() === null) return document;
  throw new Error('config.yaml is not a mapping of settings');
}

function namesIn(document: Document, list: string): unknown[] {
  const names: unknown = document.toJS()?.plugins?.[list];
  return Array.isArray(names) ? names : [];
}

const isEnabledIn = (document: Document): boolean =>
  namesIn(document, 'enabled').includes(NAME) && !namesIn(document, 'disabled').includes(NAME);

export const isEnabled = (text: string): boolean => isEnabledIn(parse(text));

/** Takes the name out of a list. A list that this empties goes too, unless it has a comment. */
function strike(document: Document, list: string): void {
  const names = document.getIn(['plugins', list]);
  if (!isSeq(names) || !namesIn(document, list).includes(NAME)) return;
  names.items = names.items.filter((item) => !isScalar(item) || item.value !== NAME);
  if (names.items.length === 0 && !String(document).includes('#')) document.deleteIn(['plugins', list]);
}

function enable(document: Document): void {
  strike(document, 'disabled');
  if (namesIn(document, 'enabled').includes(NAME)) return;
  for (const [path, empty] of [[['plugins'], {}] as const, [['plugins', 'enabled'], []] as const]) {
    const node = document.getIn(path, true);
    if (node !== undefined && !(isScalar(node) && node.value === null)) continue;
    const made = document.createNode(empty);
    made.commentBefore = [node?.commentBefore, node?.comment].filter(Boolean).join('\n') || null;
    document.setIn(path, made);
  }
  const names = document.getIn(['plugins', 'enabled']);
  if (isSeq(names)) names.add(NAME);
}

function disable(document: Document): void {
  strike(document, 'enabled');
  const plugins = document.get('plugins');
  if (isMap(plugins) && plugins.items.length === 0) document.delete('plugins');
}

/** The whole lines that hold the `plugins` entry, or the place for one. */
function sectionOf(document: Document, text: string): [number, number] {
  const { items = [], flow } = (document.contents ?? {}) as Partial<YAMLMap>;
  if (flow) return [0, text.length];
  const entry = items.findLast(({ key }) => isScalar(key) && key.value === 'plugins');
  const [start, end] = [entry?.key, entry?.value].map((node) => (isNode(node) ? node.range : undefined));
  if (!start) return [text.length, text.length];
  return [start[0], text.indexOf('\n', (end ?? start)[1] - 1) + 1 || text.length];
}

const besidesPlugins = (document: Document): unknown => ({ ...document.toJS(), plugins: undefined });

function rewrite(text: string, document: Document, change: (section: Document) => void): string {
  const [start, end] = sectionOf(document, text);
  const old = text.slice(start, end);
  const section = parse(old);
  change(section);
  const style = { lineWidth: 0, flowCollectionPadding: false, indentSeq: !/^( +)\w+:\r?\n\1- /m.test(old) };
  const indent = /^ +\b/m.exec(old)?.[0].length ?? 2;
  const isEmpty = isMap(section.contents) && section.contents.items.length === 0 && !String(section).includes('#');
  const before = text.slice(0, start);
  const lines = (/[^\n\ufeff]$/.test(before) ? '\n' : '') + (isEmpty ? '' : section.toString({ ...style, indent }));
  return before + (text.includes('\r\n') ? lines.replace(/\r?\n/g, '\r\n') : lines) + text.slice(end);
}

/** config.yaml with the plugin switched on or off. Every byte outside the `plugins` entry stays. */
export function withPlugin(text: string, isWanted: boolean): string {
  const document = parse(text);
  const isDone = (found: Document): boolean =>
    isWanted ? isEnabledIn(found) : !namesIn(found, 'enabled').includes(NAME);
  if (isDone(document)) return text;
  const mend = `${isWanted ? 'add' : 'remove'} "${NAME}" in the list plugins.enabled yourself`;
  const refusal = `the plugins entry of config.yaml has a form that Weir cannot edit; ${mend}`;
  try {
    const edited = rewrite(text, document, isWanted ? enable : disable);
    const check = parse(edited);
    if (isDone(check) && isDeepStrictEqual(besidesPlugins(check), besidesPlugins(document))) return edited;
  } catch (cause) {
    throw new Error(refusal, { cause });
  }
  throw new Error(refusal);
}
