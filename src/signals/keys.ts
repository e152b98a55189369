// Derives what a value means from its key. What is known of a tool is a word in these patterns, and only affects
// scores.
import { SECRET_FIELD } from '../input/secrets.js';
import { FAILURE, PLAIN, type Severity, severityOfState, SUSPECT, VERDICT, WARNING } from './failure.js';
import { isDigit } from './numbers.js';

export const enum KeyRole {
  None,
  /** Distinguishes one record from another, or gives a location. */
  Identity,
  /** What was asked for: a command, a query, an approval. */
  Request,
  Message,
  Status,
  /** True when all is well. */
  Success,
  /** Zero when all is well. */
  Exit,
  /** Empty, zero or false when all is well. */
  Error,
  Warning,
}

/** Matched against a key's words, in lower case with one space between them. The first match wins. */
const ROLE_PATTERNS: [RegExp, KeyRole][] = [
  // A setting such as `on_error` is about failures, and does not report one.
  [
    /\b(?:on|allow|ignore|max|expected|continue|no) (?:\w+ )?(?:err|fail|warn|exc)|\b(?:threshold|policy|fast|handler|rate|reporting)$/,
    KeyRole.None,
  ],
  [/\b(?:exit ?(?:code|status)|return ?code|errno)$|^(?:rc|exit)$/, KeyRole.Exit],
  [
    /\b(?:err|errors?|errmsg|stderr|traceback|exceptions?|exc|fail(?:ed|ing|ures?)?|fatal|panic|crash|stack ?trace|longrepr|oom ?killed)\b|^(?:stack|problems)$/,
    KeyRole.Error,
  ],
  [/\b(?:warn(?:ings?)?|deprecated|restart count|restarts)\b/, KeyRole.Warning],
  [/^(?:is )?(?:ok|success(?:ful)?|succeeded|passed|healthy|ready|valid)$/, KeyRole.Success],
  [
    /\b(?:status(?: ?code)?|state|phase|conclusion|outcome|level(?: ?name)?|lvl|severity|health|verdict|reason)$|^(?:result|actions?|event)$/,
    KeyRole.Status,
  ],
  [/\b(?:command|cmd|query|approval|approved)\b|^(?:args|argv|method)$/, KeyRole.Request],
  [/\b(?:messages?|msg|rendered|output|stdout|details?|summary|diagnostics?|hint)$|^(?:log|text)$/, KeyRole.Message],
  [
    /\b(?:id|uuid|name|names|title|path|file|filename|line|lineno|rule|code)$|^(?:key|number|url|uri|nodeid|test|package|version|address|row|column|sku|email|namespace|metadata|location|loc|range|start|line (?:start|number))$/,
    KeyRole.Identity,
  ],
];

/** Keys that are data, such as paths and ids, say nothing about their values. */
const NAME = /^[@_$]{0,2}[a-z](?:[a-z_ .-]|\d(?!\d\d)){0,47}$/i;

export function keyRoleOf(key: string): KeyRole {
  if ((isDigit(key.charCodeAt(key.length - 1)) && isDigit(key.charCodeAt(key.length - 2))) || !NAME.test(key))
    return KeyRole.None;
  const words = key
    .replace(/(?<=[a-z\d])(?=[A-Z])|[@_$.-]+/g, ' ')
    .trim()
    .toLowerCase();
  return ROLE_PATTERNS.find(([pattern]) => pattern.test(words))?.[1] ?? KeyRole.None;
}

/** Whether a key's value is the name of its record. */
export const isNameKey = (key: string): boolean =>
  /^(?:(?:full_?)?names?|title|id|uuid|number|key|label|package|artifactid|host(?:name)?)$/i.test(key);

/** A host hides a secret by the key before it, so such a value must never be shown without its key. */
export const isSecretKey = (key: string): boolean => SECRET_FIELD.test(key);

const NO_ERROR = /^(?:0|ok|none|null|nil|false|no|on|off|n\/a|-|success)?$/i;
/** What a key such as `es-errors` holds among dependencies. */
const VERSION = /^[\^~>=v]{0,2}\d{1,9}\.\d[\w.|^ -]{0,30}$/;
/** A longer value is a message, and not a state. */
export const MAX_STATE_CHARS = 40;

function severityOfCode(key: string, code: number): Severity {
  // An error to ESLint, a warning to a language server, and critical to syslog.
  if (key === 'severity' && code === 2) return SUSPECT;
  // The levels of pino and bunyan, and the statuses of HTTP.
  if (/level|lvl/i.test(key)) return code === 50 || code === 60 ? FAILURE : code === 40 ? WARNING : PLAIN;
  return code >= 500 && code < 600 ? VERDICT : code >= 400 && code < 500 ? SUSPECT : PLAIN;
}

/**
 * The severity that a value has under its key: `exit_code: 137`, `ok: false`, `error: declined`. Undefined if the key
 * does not decide it.
 */
export function severityOfValue(key: string, role: KeyRole, value: string): Severity | undefined {
  if (role < KeyRole.Status) return undefined;
  if (role === KeyRole.Success) return /^(?:false|no)$/i.test(value) ? VERDICT : PLAIN;
  const isNumber = /^-?\d{1,10}$/.test(value);
  if (role === KeyRole.Status && isNumber) return severityOfCode(key, Number(value));
  if (role === KeyRole.Status) return value.length > MAX_STATE_CHARS ? undefined : severityOfState(value);
  if (NO_ERROR.test(value.trim()) || VERSION.test(value)) return PLAIN;
  if (role === KeyRole.Exit) return isNumber ? VERDICT : PLAIN;
  if (role === KeyRole.Warning) return WARNING;
  return isNumber || value === 'true' ? VERDICT : FAILURE;
}
