import { join } from 'node:path';
import { type PluginRecord, readRecord } from '../../common/record.js';
import { pluginFolder } from './home.js';

/** The installed plugin's weir.json, which plugin/settings.py reads. It also says where Node and Weir are. */
export type HermesRecord = PluginRecord & { node: string; weir: string };

export const recordFile = (home: string): string => join(pluginFolder(home), 'weir.json');

export const recordIn = (home: string): HermesRecord | undefined => readRecord<HermesRecord>(recordFile(home));
