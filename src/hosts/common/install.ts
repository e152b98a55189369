// Installs and uninstalls the plugin in a host that loads JavaScript plugins from a folder: OpenCode and pi.
import { existsSync, mkdirSync, readdirSync, realpathSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packageFile } from '../../packages/own-files.js';
import {
  findOnPath,
  readIfExists,
  readRecord,
  readRecordUnchecked,
  removeCopiesInUserFolders,
  writeRecord,
} from './record.js';

/** How `doctor` runs a host so that it loads the user's plugins and exits, without using a model or the network. */
export interface Trial {
  args: string[];
  env: Record<string, string>;
  /** The error that this run ends with even when nothing is wrong. */
  expectedError?: RegExp;
}

/** A host that loads plugins from a folder. */
export interface PluginHost {
  /** The host's name in messages. */
  title: string;
  /** The name of the host's executable, of Weir's subcommand for it, and of its folder in src/hosts. */
  name: string;
  /** Other names under which the executable is installed. */
  aliases?: string[];
  /** The user's folder of settings, and the folder of plugins within it. */
  home: string;
  plugins: string;
  /**
   * Source code of the default export that the host expects. `entry(name, fallback)` wraps a function of Weir's plugin.
   */
  defaultExport: string;
  /** The default folder for saved copies. */
  keep: string;
  /** `scratch` is an empty folder, which is removed afterwards. */
  trial(version: string, scratch: string): Trial;
}

const SIGNATURE = '// Written by `weir';
const MAX_LOG_BYTES = 1e6;
/** What a plugin writes during a trial, in the folder that `WEIR_DOCTOR` names. */
export const TRIAL_FILES = { log: 'weir.log', report: 'probe.json' };

export const installedFiles = ({ home, plugins }: PluginHost): Record<'loader' | 'record' | 'log', string> => ({
  loader: join(home, plugins, 'weir.js'),
  record: join(home, 'weir.json'),
  log: join(home, 'weir.log'),
});

/** The source of the file that the host loads. It imports Weir lazily, so the host still starts if Weir was moved. */
export function loaderSource(host: PluginHost): string {
  const { record, log } = installedFiles(host);
  const urlOf = (...path: string[]): string => JSON.stringify(pathToFileURL(packageFile('dist', 'hosts', ...path)));
  return `${SIGNATURE} ${host.name} install\`. The settings are in weir.json, one folder up.
import { appendFileSync, statSync } from 'node:fs';

// Set only while \`weir ${host.name} doctor\` runs the host.
const trial = process.env.WEIR_DOCTOR;

function log(message) {
  const file = trial ? \`\${trial}/${TRIAL_FILES.log}\` : ${JSON.stringify(log)};
  try {
    const flag = statSync(file, { throwIfNoEntry: false })?.size > ${MAX_LOG_BYTES} ? 'w' : 'a';
    appendFileSync(file, \`\${new Date().toISOString()} \${message}\\n\`, { flag, mode: 0o600 });
  } catch {
    // The host owns the terminal, so there is nowhere else to report this.
  }
}

const entry = (name, fallback) => async (host) => {
  try {
    const plugin = await import(${urlOf(host.name, 'plugin.js')});
    const start = (given) => plugin[name](given, { ...${JSON.stringify({ record, keep: host.keep })}, log });
    const started = await start(host);
    if (trial) {
      const { probe } = await import(${urlOf('common', 'probe.js')});
      await probe(\`${host.name} \${name}\`, start, \`\${trial}/${TRIAL_FILES.report}\`);
    }
    return started;
  } catch (error) {
    log(\`weir: results pass unchanged, as Weir did not start: \${error?.message}\`);
    return fallback;
  }
};

export default ${host.defaultExport};
`;
}

/** The host's executables on the PATH. Two names for the same file count once. */
export function findPrograms({ name, aliases = [] }: PluginHost): string[] {
  const found = [name, ...aliases].flatMap((command) => findOnPath(command) ?? []);
  const files = found.map((program) => realpathSync(program));
  return found.filter((_, index) => files.indexOf(files[index]!) === index);
}

function checkWrittenByWeir(loader: string): void {
  if (readIfExists(loader)?.startsWith(SIGNATURE) === false)
    throw new Error(`${loader} was not written by Weir; move it away first`);
}

/** All checks come before the first write, so that a failed check changes nothing. */
export function install(host: PluginHost): string {
  const { loader, record } = installedFiles(host);
  checkWrittenByWeir(loader);
  readRecord(record);
  const made = mkdirSync(dirname(loader), { recursive: true });
  writeFileSync(loader, loaderSource(host));
  if (!existsSync(record)) writeRecord(record, { made, settings: {} });
  const nextStep =
    findPrograms(host).length > 0
      ? `${host.title} loads it when it next starts. \`weir ${host.name} doctor\` checks it.`
      : `${host.title} was not found on the PATH. It will load the plugin once it is installed.`;
  return `Installed the plugin as ${loader}.\n${nextStep}\n`;
}

export function uninstall(host: PluginHost): string {
  const files = installedFiles(host);
  checkWrittenByWeir(files.loader);
  const ownPaths = [...Object.values(files), host.keep];
  if (!ownPaths.some(existsSync)) return `The plugin is not installed in ${host.home}.\n`;
  // `made` is the outermost folder that the install had to create.
  const { made } = readRecordUnchecked(files.record);
  removeCopiesInUserFolders(files.record);
  for (const path of ownPaths) rmSync(path, { recursive: true, force: true });
  for (
    let folder = dirname(files.loader);
    typeof made === 'string' && folder.startsWith(made);
    folder = dirname(folder)
  ) {
    if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
  }
  return `Removed the plugin, its settings and its saved output from ${host.title}.\n`;
}
