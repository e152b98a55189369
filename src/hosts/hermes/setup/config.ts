import { isDeepStrictEqual } from 'node:util';
import { type Document, isMap, parseDocument } from 'yaml';
import { withItem, withoutItem } from './yaml-list.js';

const NAME = 'weir';

type List = 'enabled' | 'disabled';

/** As Hermes' PyYAML does, this follows `<<` and allows a key twice. */
function parse(text: string): Document {
  const document = parseDocument(text, { merge: true, uniqueKeys: false, logLevel: 'error' });
  const [error] = document.errors;
  if (error) throw new Error(`config.yaml is not valid YAML: ${error.message.split('\n')[0]!.replace(/:$/, '')}`);
  if (isMap(document.contents) || document.toJS() === null) return document;
  throw new Error('config.yaml is not a mapping of settings');
}

function hasName(text: string, list: List): boolean {
  const names: unknown = parse(text).toJS()?.plugins?.[list];
  return Array.isArray(names) && names.includes(NAME);
}

export const isEnabled = (text: string): boolean => hasName(text, 'enabled') && !hasName(text, 'disabled');

/** All that the file says, but for whether the plugin is on. */
function othersIn(text: string): unknown {
  const { plugins, ...settings } = parse(text).toJS() ?? {};
  const { enabled, disabled, ...rest } = plugins ?? {};
  const others = (names: unknown): unknown => (Array.isArray(names) ? names.filter((name) => name !== NAME) : names);
  return [settings, typeof (plugins ?? {}), rest, others(enabled ?? []), others(disabled ?? [])];
}

function struck(text: string, list: List): string {
  const edited = withoutItem(text, parse(text).contents, ['plugins', list], NAME);
  return edited === text ? text : struck(edited, list);
}

function enabled(original: string): string {
  const text = struck(original, 'disabled');
  return hasName(text, 'enabled') ? text : withItem(text, parse(text).contents, ['plugins', 'enabled'], NAME);
}

/** config.yaml with the plugin switched on or off. An edit that would change the meaning of anything else is refused. */
export function withPlugin(text: string, isWanted: boolean): string {
  const isDone = (found: string): boolean => (isWanted ? isEnabled(found) : !hasName(found, 'enabled'));
  if (isDone(text)) return text;
  const fix = isWanted
    ? `add "${NAME}" to the list plugins.enabled yourself${hasName(text, 'disabled') ? ', take it out of plugins.disabled' : ''}`
    : `take "${NAME}" out of the list plugins.enabled yourself`;
  const refusal = `Weir cannot edit config.yaml without changing other settings; ${fix}, and run this again`;
  try {
    const edited = isWanted ? enabled(text) : struck(text, 'enabled');
    if (isDone(edited) && isDeepStrictEqual(othersIn(edited), othersIn(text))) return edited;
  } catch (cause) {
    throw new Error(refusal, { cause });
  }
  throw new Error(refusal);
}
