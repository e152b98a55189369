// Writes the text of `--help` from a command's settings.
import { flagOf, type Setting, type Settings, variableOf } from '../settings/setting.js';
import { COMMANDS, DEFAULT_COMMAND, type CommandEntry } from './commands.js';

function columns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}\n`).join('');
}

function describe(name: string, setting: Setting): [string, string] {
  const flag = flagOf(name, setting);
  const variable = variableOf(name, setting);
  const details = [
    setting.choices?.join(', '),
    setting.default === undefined ? undefined : `default ${setting.default}`,
    flag && variable,
  ].filter(Boolean);
  const label = flag ? `--${flag} ${setting.value ?? ''}`.trimEnd() : variable!;
  return [label, setting.help + (details.length > 0 ? ` (${details.join('; ')})` : '')];
}

export function helpText(entry: CommandEntry, settings: Settings): string {
  const flags = Object.entries(settings).map(([name, setting]) => describe(name, setting));
  flags.push(['--help', 'Print this text'], ['--version', 'Print the version']);
  const others = Object.values(COMMANDS).map(({ usage, summary }): [string, string] => [usage, summary]);
  const rest = entry === DEFAULT_COMMAND ? `\nOther commands, each with its own --help:\n${columns(others)}` : '';
  return `Usage: ${entry.usage}\n\n${entry.summary}.\n\n${columns(flags)}${rest}`;
}
