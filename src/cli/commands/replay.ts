// `weir replay`: shows what Weir would have saved in past Hermes sessions.
import { join } from 'node:path';
import { counted } from '../../digest/markers.js';
import { HERMES } from '../../hosts/hermes/profile.js';
import { hermesHome } from '../../hosts/hermes/setup/home.js';
import { sessionsIn } from '../../hosts/hermes/replay/history.js';
import { Replay } from '../../hosts/hermes/replay/replay.js';
import { Ledger, replayTable } from '../../hosts/hermes/replay/totals.js';
import { parsePolicy } from '../../session/policy.js';
import { OUTPUT_SETTINGS } from '../../settings/engine.js';
import { HERMES_SETTINGS, INTENT_SETTINGS } from '../../settings/hermes.js';
import { SESSION_SETTINGS } from '../../settings/session.js';
import { defineCommand } from '../command.js';
import { cannot, print, printError } from '../io/output.js';
import { Progress } from '../io/progress.js';

// Only the settings that affect a digest. A replay writes no audit log, saves no copy and calls no model.
const { budget, policy, minSaving, keepPatterns, dropPatterns, dedupe, dedupeMinChars, dedupeWindow } =
  SESSION_SETTINGS;
const DIGEST_SETTINGS = { budget, policy, minSaving, keepPatterns, dropPatterns, dedupe, dedupeMinChars, dedupeWindow };

export const command = defineCommand({
  settings: {
    ...DIGEST_SETTINGS,
    window: SESSION_SETTINGS.window,
    ...INTENT_SETTINGS,
    profile: HERMES_SETTINGS.profile,
    ...OUTPUT_SETTINGS,
  },
  maxOperands: 1,
  async run({ json, profile, useIntent, ...values }, [file = join(hermesHome(profile), 'state.db')]) {
    const options = { ...values, policy: parsePolicy(values.policy ?? '', HERMES) };
    const ledger = new Ledger(values.window);
    const progress = new Progress();
    let skipped = 0;
    try {
      for await (const messages of sessionsIn(file)) {
        if (!messages) {
          skipped++;
          continue;
        }
        ledger.sessions++;
        const replay = new Replay(options, ledger, useIntent);
        for (const message of messages) {
          await replay.take(message);
          progress.add(typeof message.content === 'string' ? message.content.length : 0);
        }
      }
    } catch (error) {
      throw cannot(`read ${file}`, error);
    } finally {
      progress.end();
    }
    if (skipped > 0 && ledger.sessions === 0)
      throw new Error(`${file} is neither a state.db nor an export of Hermes, in UTF-8 with a session on each line`);
    if (skipped > 0) printError(`weir: skipped ${counted(skipped, 'line')} without a session\n`);
    print(json ? `${JSON.stringify(ledger.report())}\n` : replayTable(ledger.report()));
    return 0;
  },
});
