// What a value means, from its key. Knowledge of a tool enters here as a word in a row, and only moves a score.

export const enum Role {
  None,
  /** It tells one record from another, or says where something is. */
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
const ROWS: [RegExp, Role][] = [
  // Settings that are about failures report none.
  [
    /\b(?:on|allow|ignore|max|expected|continue|no) (?:err|fail|warn)|\b(?:threshold|policy|fast|handler|rate)$/,
    Role.None,
  ],
  [/\b(?:exit ?(?:code|status)|return ?code|errno)$|^(?:rc|exit)$/, Role.Exit],
  [
    /\b(?:err|errors?|errmsg|stderr|traceback|exceptions?|exc|fail(?:ed|ing|ures?)?|fatal|panic|crash|stack ?trace|longrepr|oom ?killed)\b|^(?:stack|problems)$/,
    Role.Error,
  ],
  [/\b(?:warn(?:ings?)?|deprecated|restart count|restarts)\b/, Role.Warning],
  [/^(?:is )?(?:ok|success(?:ful)?|succeeded|passed|healthy|ready|valid)$/, Role.Success],
  [
    /\b(?:status(?: ?code)?|state|phase|conclusion|outcome|level(?: ?name)?|lvl|severity|health|verdict|reason)$|^(?:result|actions?|event)$/,
    Role.Status,
  ],
  [/\b(?:command|cmd|query|approval|approved)\b|^(?:args|argv|method)$/, Role.Request],
  [/\b(?:messages?|msg|rendered|output|stdout|details?|summary|diagnostics?|hint)$|^(?:log|text)$/, Role.Message],
  [
    /\b(?:id|uuid|name|names|title|path|file|filename|line|lineno|rule|code)$|^(?:key|number|url|uri|nodeid|test|package|version|address|row|column|sku|email|namespace|metadata|location|loc|range|start|line (?:start|number))$/,
    Role.Identity,
  ],
];

/** Keys that are data, such as paths and ids, say nothing about their values. */
const NAME = /^[@_$]{0,2}[a-z](?:[a-z_ .-]|\d(?!\d\d)){0,47}$/i;

export function roleOf(key: string): Role {
  if (!NAME.test(key)) return Role.None;
  const words = key
    .replace(/(?<=[a-z\d])(?=[A-Z])|[@_$.-]+/g, ' ')
    .trim()
    .toLowerCase();
  return ROWS.find(([pattern]) => pattern.test(words))?.[1] ?? Role.None;
}
