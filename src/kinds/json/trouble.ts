// What a value says about success or failure, by itself.
import { shorten } from '../../input/text.js';
import { FAILURE, severityOf, WARNING } from '../../signals/failure.js';
import type { Field } from './fields.js';
import { type Node, Type } from './nodes.js';
import { Role } from './roles.js';

const FAILED = FAILURE.weight;
/** It says that something failed, but not why. */
const VERDICT = 80;
const DOUBTFUL = 30;
/** From here up, a value reads as a failure. */
export const LEAST_FAILURE = 50;
/** Words of failure count for less where the key does not say that they are a report. */
const HEARSAY = 0.35;
const JUDGED_CHARS = 600;
const JUDGED_LINES = 12;

const FAILED_STATE =
  /fail|(?<![a-z])err(?:or(?:ed)?)?(?![a-z])|fatal|crit|panic|crash|backoff|oom|kill|evict|unhealthy|timed?.?out|denied|reject|refus|abort|broken|invalid|declin|unreach|unavail|unschedul|not.?(?:ok|ready|found)|emerg|severe|exception|exited \([1-9]|^(?:dead|down|lost|high|alarm|red)$/i;
const FAILED_NAME = /[a-z]Error|^Err[A-Z]/;
const DOUBTFUL_STATE = /warn|cancel|degrad|impair|block|conflict|expire|restarting|unknown|pending$|moderate|missing/i;
const ALL_WELL = /^(?:0|ok|none|null|nil|false|no|n\/a|-|success)?$/i;
/** What a key such as `es-errors` holds among dependencies. */
const VERSION = /^[\^~>=v]{0,2}\d{1,9}\.\d[\w.|^ -]{0,30}$/;
const NO = /^(?:false|no)$/i;

function numberTrouble({ role, key }: Field, number: number): number {
  if (role === Role.Exit || role === Role.Error) return number === 0 ? 0 : VERDICT;
  if (role === Role.Warning) return number === 0 ? 0 : WARNING.weight;
  if (role !== Role.Status) return 0;
  // An error to ESLint, a warning to a language server, and critical to syslog.
  if (key === 'severity' && number === 2) return DOUBTFUL;
  // The levels of pino and bunyan, and the statuses of HTTP.
  if (/level|lvl/i.test(key ?? '')) return number === 50 || number === 60 ? FAILED : number === 40 ? DOUBTFUL : 0;
  return number >= 500 && number < 600 ? VERDICT : number >= 400 && number < 500 ? DOUBTFUL : 0;
}

function wordsTrouble(text: string): number {
  const lines = shorten({ text }, JUDGED_CHARS).text.split('\n');
  const judged = lines.length > 2 * JUDGED_LINES ? lines.filter((line) => line.length > 8) : lines;
  return Math.min(FAILED, Math.max(0, ...judged.map((line) => severityOf(line).weight)));
}

function stringTrouble({ role, within }: Field, text: string): number {
  if (role === Role.Error) return ALL_WELL.test(text.trim()) || VERSION.test(text) ? 0 : FAILED;
  if (role === Role.Warning) return ALL_WELL.test(text) ? 0 : WARNING.weight;
  if (role === Role.Success) return NO.test(text) ? VERDICT : 0;
  if (within === Role.Error && role === Role.Message && text !== '') return FAILED;
  if ((role === Role.Status || (within === Role.Status && role !== Role.Message)) && text.length <= 40) {
    if (role === Role.Status && (FAILED_STATE.test(text) || FAILED_NAME.test(text))) return VERDICT;
    if (role === Role.Status && DOUBTFUL_STATE.test(text)) return DOUBTFUL;
    if (/^(?:fail(?:ed|ure)?|error)$/i.test(text)) return VERDICT;
  }
  // A test or an issue may be called anything.
  if (role === Role.Identity || role === Role.Request || !text.includes(' ')) return 0;
  return wordsTrouble(text) * (role === Role.None ? HEARSAY : 0.8);
}

/** On the log reader's scale: 100 for a failure with its reason, 18 for a warning, and 0 for most values. */
export function troubleOf(field: Field, type: Type, text: string): number {
  if (type === Type.String) return stringTrouble(field, text);
  if (field.role === Role.None) return 0;
  if (type === Type.Number || type === Type.Negative) return numberTrouble(field, Number(text));
  if (type !== Type.Boolean) return 0;
  return field.role === (text === 'true' ? Role.Error : Role.Success) ? VERDICT : 0;
}

export function worstTrouble(node: Node): number {
  if (!node.members) return troubleOf(node.field, node.type, node.text);
  return node.members.reduce((worst, member) => Math.max(worst, worstTrouble(member)), 0);
}
