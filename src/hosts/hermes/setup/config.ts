// Enables and disables the plugin in Hermes' config.yaml, without changing any other text in it.
import { isDeepStrictEqual } from 'node:util';
import { type Document, isMap, parseDocument } from 'yaml';
import { withItem, withoutItem } from './yaml-list.js';

const NAME = 'weir';

type PluginList = 'enabled' | 'disabled';

/** As Hermes' PyYAML does, this follows `<<` and allows a key twice. */
function parse(text: string): Document {
  const document = parseDocument(text, { merge: true, uniqueKeys: false, logLevel: 'error' });
  const [error] = document.errors;
  if (error) throw new Error(`config.yaml is not valid YAML: ${error.message.split('\n')[0]!.replace(/:$/, '')}`);
  if (isMap(document.contents) || document.toJS() === null) return document;
  throw new Error('config.yaml is not a mapping of settings');
}

function listsWeir(text: string, list: PluginList): boolean {
  const names: unknown = parse(text).toJS()?.plugins?.[list];
  return Array.isArray(names) && names.includes(NAME);
}

export const isEnabled = (text: string): boolean => listsWeir(text, 'enabled') && !listsWeir(text, 'disabled');

/** All settings except whether the plugin is enabled, for checking that an edit changed nothing else. */
function otherSettings(text: string): unknown {
  const { plugins, ...settings } = parse(text).toJS() ?? {};
  const { enabled, disabled, ...rest } = plugins ?? {};
  const others = (names: unknown): unknown => (Array.isArray(names) ? names.filter((name) => name !== NAME) : names);
  return [settings, typeof (plugins ?? {}), rest, others(enabled ?? []), others(disabled ?? [])];
}

function removeFromList(text: string, list: PluginList): string {
  const edited = withoutItem(text, parse(text).contents, ['plugins', list], NAME);
  return edited === text ? text : removeFromList(edited, list);
}

function enable(original: string): string {
  const text = removeFromList(original, 'disabled');
  return listsWeir(text, 'enabled') ? text : withItem(text, parse(text).contents, ['plugins', 'enabled'], NAME);
}

/** config.yaml with the plugin switched on or off. An edit that would change the meaning of anything else is refused. */
export function withPlugin(text: string, shouldEnable: boolean): string {
  const isDone = (config: string): boolean => (shouldEnable ? isEnabled(config) : !listsWeir(config, 'enabled'));
  if (isDone(text)) return text;
  const fix = shouldEnable
    ? `add "${NAME}" to the list plugins.enabled yourself${listsWeir(text, 'disabled') ? ', take it out of plugins.disabled' : ''}`
    : `take "${NAME}" out of the list plugins.enabled yourself`;
  const refusal = `Weir cannot edit config.yaml without changing other settings; ${fix}, and run this again`;
  try {
    const edited = shouldEnable ? enable(text) : removeFromList(text, 'enabled');
    if (isDone(edited) && isDeepStrictEqual(otherSettings(edited), otherSettings(text))) return edited;
  } catch (cause) {
    throw new Error(refusal, { cause });
  }
  throw new Error(refusal);
}
