import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packageFile } from '../../packages/own-files.js';
import { readIfThere, readRecord, RECORD_VERSION } from './record.js';

/** A host that loads plugins from a folder. */
export interface PluginHost {
  /** As people write it. */
  title: string;
  /** Its program, Weir's command for it, and its folder here. */
  name: string;
  /** The user's folder of settings, and the folder of plugins within it. */
  home: string;
  plugins: string;
  keep: string;
}

const SIGNATURE = '// Written by `weir';
const MAX_LOG_BYTES = 1e6;

export const filesOf = ({ home, plugins }: PluginHost): Record<'loader' | 'record' | 'log', string> => ({
  loader: join(home, plugins, 'weir.js'),
  record: join(home, 'weir.json'),
  log: join(home, 'weir.log'),
});

/** The file that the host loads. It stands on its own, so that the host still starts when Weir has been moved. */
export function loaderOf(host: PluginHost): string {
  const { record, log } = filesOf(host);
  const plugin = pathToFileURL(packageFile('dist', 'hosts', host.name, 'plugin.js')).href;
  return `${SIGNATURE} ${host.name} install\`. The settings are in weir.json, one folder up.
import { appendFileSync, statSync } from 'node:fs';

function log(message) {
  const file = ${JSON.stringify(log)};
  try {
    const flag = statSync(file, { throwIfNoEntry: false })?.size > ${MAX_LOG_BYTES} ? 'w' : 'a';
    appendFileSync(file, \`\${new Date().toISOString()} \${message}\\n\`, { flag, mode: 0o600 });
  } catch {
    // The screen is the host's, so there is nowhere else to tell.
  }
}

export default async function weir(host, options) {
  try {
    const { start } = await import(${JSON.stringify(plugin)});
    return start(host, { ...${JSON.stringify({ record, keep: host.keep })}, log: options?.weirLog ?? log });
  } catch (error) {
    (options?.weirLog ?? log)(\`weir: results pass unchanged, as Weir did not start: \${error?.message}\`);
    return {};
  }
}
`;
}

export const programOf = ({ name }: PluginHost): string | undefined =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

function refuseStranger(loader: string): void {
  if (readIfThere(loader)?.startsWith(SIGNATURE) === false)
    throw new Error(`${loader} was not written by Weir; move it away first`);
}

/** Everything that can be refused is read first, so that a refusal changes nothing. */
export function install(host: PluginHost): string {
  const { loader, record } = filesOf(host);
  refuseStranger(loader);
  readRecord(record);
  const made = mkdirSync(dirname(loader), { recursive: true });
  writeFileSync(loader, loaderOf(host));
  if (!existsSync(record))
    writeFileSync(record, `${JSON.stringify({ version: RECORD_VERSION, made, settings: {} }, null, 2)}\n`, {
      mode: 0o600,
    });
  const next = programOf(host)
    ? `${host.title} loads it when it next starts. \`weir ${host.name} doctor\` checks it.`
    : `${host.title} was not found on the PATH. It will load the plugin once it is installed.`;
  return `Installed the plugin as ${loader}.\n${next}\n`;
}

export function uninstall(host: PluginHost): string {
  const files = filesOf(host);
  refuseStranger(files.loader);
  if (!Object.values(files).some(existsSync)) return `The plugin is not installed in ${host.home}.\n`;
  const made = madeBy(files.record);
  for (const path of [...Object.values(files), host.keep]) rmSync(path, { recursive: true, force: true });
  for (let folder = dirname(files.loader); made && folder.startsWith(made); folder = dirname(folder)) {
    if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
  }
  return `Removed the plugin, its settings and its saved output from ${host.title}.\n`;
}

/** The outermost folder that the install had to make. A broken record must not keep the plugin from being removed. */
function madeBy(record: string): string | undefined {
  try {
    return readRecord<{ made?: string }>(record)?.made;
  } catch {
    return undefined;
  }
}
