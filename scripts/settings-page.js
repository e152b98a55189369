// Writes docs/settings.md from the tables that the commands read. Run it with `npm run docs`.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format } from 'prettier';
import { COMMANDS, DEFAULT_COMMAND } from '../dist/cli/commands.js';
import { PLUGIN_SETTINGS } from '../dist/settings/hermes.js';
import { flagOf, variableOf } from '../dist/settings/setting.js';

export const PAGE = fileURLToPath(new URL('../docs/settings.md', import.meta.url));

const INTRODUCTION = `# Settings

<!-- Written by \`npm run docs\` from src/settings/. -->

\`\`\`sh
WEIR_BUDGET=2400 weir run --timeout 60 -- make
\`\`\`

A flag beats a variable, and a variable beats the default. A switch's variable takes 1, true, yes or on, and 0, false,
no or off. A variable for patterns holds one a line. A wrong value ends the command with exit code 2.

The library takes [options](library.md#options) instead. The plugins for [Hermes](hermes.md#settings),
[OpenCode and pi](opencode.md#settings) also have a settings file. [Some \`TOOL_SLIM_*\` variables](sessions.md#variables-of-tool-output-compactor) work too.`;

const code = (text) => `\`${text}\``;

export async function settingsPage() {
  const owners = [['', DEFAULT_COMMAND], ...Object.entries(COMMANDS)];
  const tables = await Promise.all(
    owners.map(async ([name, { load }]) => [code(name || 'weir'), (await load()).command.settings]),
  );
  // Each setting stands once, under the commands that share it.
  const rows = new Map();
  for (const [owner, table] of [...tables, ['the Hermes plugin', PLUGIN_SETTINGS]]) {
    for (const [name, setting] of Object.entries(table)) {
      const flag = flagOf(name, setting);
      const help = setting.help + (setting.choices ? `: ${setting.choices.map(code).join(', ')}` : '');
      const names = [flag && `--${flag} ${setting.value ?? ''}`.trim(), variableOf(name, setting)].filter(Boolean);
      const usual = setting.default === undefined ? '' : `. Default: ${setting.default}`;
      const row = `${names.map(code).join(', ')}: ${help}${usual}`;
      rows.set(row, [...(rows.get(row) ?? []), owner]);
    }
  }
  const sections = new Map();
  for (const [row, users] of rows) sections.set(users.join(', '), `${sections.get(users.join(', ')) ?? ''}- ${row}\n`);
  const text = [...sections].map(([users, body]) => `## For ${users}\n\n${body}`);
  return format([INTRODUCTION, ...text].join('\n\n'), { parser: 'markdown' });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(PAGE, await settingsPage());
