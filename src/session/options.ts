// Checks a session's options, and opens what sessions share: the folder of saved copies, the audit log and the fault
// log.
import { oneLineLabel } from '../digest/markers.js';
import type { Options } from '../engine/compact.js';
import { LLM_SETTINGS, llmFrom } from '../settings/llm.js';
import { defaultBudget, SESSION_SETTINGS, SESSION_VALUES } from '../settings/session.js';
import { checkValues, readSettings, type Values } from '../settings/setting.js';
import { AuditLog, type AuditRecord } from './audit/audit.js';
import { CopyFolder, keepLimitsOf } from './keep.js';
import { checkPolicy, parsePolicy, type Policy } from './policy.js';
import type { Profile } from './profile.js';

type PlainSettings = Omit<Values<typeof SESSION_VALUES>, 'keepPatterns' | 'dropPatterns'>;

/** `SESSION_VALUES` says what each of the plain settings means. */
export interface SessionOptions
  extends Partial<PlainSettings>, Pick<Options, 'keepPatterns' | 'dropPatterns' | 'llm' | 'signal'> {
  /** Rules that win over the built-in ones. */
  policy?: Policy | undefined;
  /** Is called once for each distinct fault, with one line. The default writes to stderr. */
  log?: ((message: string) => void) | undefined;
}

/** The checked options, and what any number of sessions can share. */
export interface Setup extends PlainSettings, Pick<SessionOptions, 'keepPatterns' | 'dropPatterns' | 'llm' | 'signal'> {
  budget: number;
  /** The budget for a model whose window the host has reported. */
  budgetFor(window: number): number;
  profile: Profile;
  policy: Policy;
  copyFolder: CopyFolder | undefined;
  /** `logFault` and `record` never throw. */
  logFault(what: string, error: unknown): void;
  record(record: AuditRecord): void;
}

/** Faults are limited in number and length, so that they never fill a pipe which nobody reads. */
const MAX_FAULTS = 50;
const MAX_FAULT_CHARS = 300;
const MEGABYTE = 1e6;

/** The flags and variables of a command that runs sessions. */
export const HOST_SETTINGS = { ...SESSION_SETTINGS, ...LLM_SETTINGS };

export function sessionOptionsFrom(values: Values<typeof HOST_SETTINGS>): SessionOptions {
  return { ...values, policy: parsePolicy(values.policy ?? ''), llm: llmFrom(values) };
}

export function setUp(profile: Profile, { policy = {}, log = console.error, ...options }: SessionOptions): Setup {
  checkValues(SESSION_VALUES, options);
  checkPolicy(policy, profile);
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const values = { ...readSettings(SESSION_VALUES, {}), ...Object.fromEntries(given) };
  const logLine = (message: string): void => {
    try {
      log(`weir: ${message}`);
    } catch {
      // A broken log must not cost the host its result, and there is nowhere else to report it.
    }
  };
  const loggedFaults = new Set<string>();
  const logFault = (what: string, error: unknown): void => {
    const { code, message = String(error) } = Object(error) as NodeJS.ErrnoException;
    // A full disk would otherwise be reported with every call, and with each file's name.
    const key = oneLineLabel(`${what}: ${code ?? message}`, MAX_FAULT_CHARS);
    if (loggedFaults.has(key) || loggedFaults.size === MAX_FAULTS) return;
    loggedFaults.add(key);
    logLine(
      oneLineLabel(`${what}: ${message}`, MAX_FAULT_CHARS) +
        (loggedFaults.size === MAX_FAULTS ? ' (no more faults are logged)' : ''),
    );
  };
  const copyFolder = values.keep
    ? new CopyFolder(values.keep, keepLimitsOf(values), (error, consequence) => logFault(consequence, error))
    : undefined;
  const audit = values.audit ? new AuditLog(values.audit, values.auditMegabytes * MEGABYTE) : undefined;
  const record = (decision: AuditRecord): void => {
    if (values.logDecisions) logLine(JSON.stringify(decision));
    try {
      audit?.write(decision);
    } catch (error) {
      logFault('the audit log was not written', error);
    }
  };
  const budgetFor = (window: number): number =>
    options.budget ?? defaultBudget(Math.min(window, options.window ?? Infinity));
  return { ...values, budget: budgetFor(Infinity), budgetFor, profile, policy, copyFolder, logFault, record };
}
