// `weir stats`: adds up the savings in an audit log.
import { existsSync } from 'node:fs';
import { counted } from '../../digest/markers.js';
import { jsonLinesIn } from '../../hosts/hermes/json-lines.js';
import { hermesHome, recordIn } from '../../hosts/hermes/setup/home.js';
import { rotatedLogPath, parseRecord } from '../../session/audit/audit.js';
import { Savings, savingsTable } from '../../session/audit/savings.js';
import { OUTPUT_SETTINGS } from '../../settings/engine.js';
import { HERMES_SETTINGS } from '../../settings/hermes.js';
import { AUDIT_SETTINGS } from '../../settings/session.js';
import { UsageError } from '../../settings/setting.js';
import { defineCommand } from '../command.js';
import { cannot, print, printError } from '../io/output.js';

/** Adds a file's records to `savings`, and returns how many lines could not be parsed. */
async function addRecords(file: string, savings: Savings): Promise<number> {
  let skipped = 0;
  try {
    for await (const line of jsonLinesIn(file)) {
      const record = parseRecord(line);
      if (record) savings.add(record);
      else skipped++;
    }
  } catch (error) {
    throw cannot(`read ${file}`, error);
  }
  return skipped;
}

function auditOfPlugin(profile: string | undefined): string | undefined {
  const audit = recordIn(hermesHome(profile))?.settings.audit;
  return typeof audit === 'string' ? audit : undefined;
}

export const command = defineCommand({
  settings: { ...AUDIT_SETTINGS, profile: HERMES_SETTINGS.profile, ...OUTPUT_SETTINGS },
  maxOperands: 1,
  async run({ audit, json, profile }, [file = audit ?? auditOfPlugin(profile)]) {
    if (!file)
      throw new UsageError('name an audit log, or set WEIR_AUDIT or "audit" in the Hermes plugin\'s weir.json');
    const savings = new Savings();
    let skipped = existsSync(rotatedLogPath(file)) ? await addRecords(rotatedLogPath(file), savings) : 0;
    skipped += await addRecords(file, savings);
    const stats = savings.stats();
    if (skipped > 0 && stats.calls === 0) throw new Error(`${file} is not an audit log that this version can read`);
    if (skipped > 0) printError(`weir: skipped ${counted(skipped, 'line')} that this version cannot read\n`);
    print(json ? `${JSON.stringify(stats)}\n` : savingsTable(stats));
    return 0;
  },
});
