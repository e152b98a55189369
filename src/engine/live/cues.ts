// Detects the lines by which a running process marks its cycles: a change seen, a restart, a finished build, a startup
// banner or a server's address. The patterns are ordinary English, and specific to no tool. A cycle is one pass of a
// watcher, such as a rebuild or a run of the tests.
import { anyOf, firstMatch, type PatternTable } from '../../signals/patterns.js';
import { MAY_HAVE_TOTALS, parseTotals } from '../comparison/totals.js';

export type Cue =
  /** The process has seen a file change, and starts again. */
  | 'edit'
  /** The process starts again, perhaps only to fail in the same way. */
  | 'restart'
  /** A build has succeeded. */
  | 'built'
  /** A build has ended, with or without errors. */
  | 'verdict'
  /** Test totals, which one run may print many times. */
  | 'totals'
  /** The process waits for a file change. */
  | 'idle';

/** Every cue, banner and address contains one of these. This cheap test spares most lines the patterns below. */
export const MAY_HAVE_CUE = anyOf(
  'i',
  /chang|modif|start|reload|buil|compil|run|spawn|hmr|ready|listen|serv|local|avail|bound|boot|launch|watch|fail|found| -> | → /,
  MAY_HAVE_TOTALS,
);

const CUES: PatternTable<Cue> = [
  [/\b(?:watching|waiting) for (?:\w{1,12} )?changes\b|^watch usage\b|\bready in \d/i, 'idle'],
  [
    anyOf(
      'i',
      /^(?:\S{1,12} )?(?:file )?changes? detected\b|^detected file changes?\b|\bdetected (?:changes?|modifi[a-z]{2,7})(?: in| to|:) \S{0,200}\.\w|\bdue to (?:file )?changes\b|\(change: |^change:\S{1,200}\.\w/,
      /\w\.[a-z]{1,6}['"]? (?:(?:has|was) (?:been )?)?(?:changed|modified)(?:$|[.,:]| re)|^(?:\S{1,12} ){0,3}file changed:/,
      /^re-?(?:build|compil)ing(?:$|[.…])|^restarting ['"`]\S{1,200}\.\w/,
    ),
    'edit',
  ],
  [
    // With another object, as in "restarting job 7" or "reloading the cache", the process itself goes on.
    /(?<!\b(?:by|try|after|before|without|when|while|not|for) )\bre-?(?:start|load|build|compil|runn|spawn)ing(?:$|[.…!]| (?:['"`]|with\b|in \d|due\b|(?:the )?(?:server|app|application|process|service|tests)\b))/i,
    'restart',
  ],
  [
    /^(?:[^\sa-z]{1,12} ){0,2}(?:(?:re)?compiled|rebuilt) (?!with)|\bcompiled successfully\b|\b(?:hmr update|page reload|built target) \S|^\S{1,200}\.[a-z]{1,6} (?:->|→) \S{1,200}\.[a-z]{1,6}$/i,
    'built',
  ],
  [/\bcompiled with \d|^found \d{1,9} errors?\b/i, 'verdict'],
];

const ADDRESS =
  /\b(?:listening|serving|running|started|available|ready|local)(?:(?: .{1,40}?)? (?:on|at))?:? (https?:\/\/(?:localhost|[\w.[\]:-]{1,80}:\d)[^\s"'<>)]{0,200}|(?:\d{1,3}(?:\.\d{1,3}){3}|localhost|\[[\da-f:]{2,40}\]|\*)?:\d{2,5}\b|(?:\S{1,40} )?port:? \d{2,5}\b)/i;
const LISTENS = /\b(?:listening|serving) /i;
const STARTS = /^(?:\S{1,80} ){0,3}\W{0,4}(?:start(?:s|ing|ed)|booting|launching|building|compiling|running)\b/i;
/** Captures the file or target that a successful build names. */
const TARGET =
  /\b(?:(?:re)?compiled|rebuilt|hmr update|page reload|built target) (?!successfully|in\b|\d)['"`]?([\w./\\@-]{1,200})|^(\S{1,200}) (?:->|→) /i;
export const REQUEST = /\b(?:GET|POST|PUT|PATCH|DELETE|HEAD)\b/;
/** What differs at each start. Other numbers stay, since "starting job 7" does not repeat "starting job 6". */
const VOLATILE_PARTS =
  /\d\d?:\d\d:\d\d\S{0,20}|\d{4}-\d\d-\d\d|\[\d{1,8}\]|\b(?:pid|attempt|try|restart)\W{1,3}\d[\d/]{0,9}/gi;

/** A line that announces work or echoes a command, and so says nothing about the outcome. */
export const IN_PROGRESS = /^(?:[A-Z]{4,7}:? |\W{1,4})?\w{2,20}ing\b|(?:\.{3}|…)\]?$|^[>$] /;

/** What a line says about the cycles of its process. */
export interface LineCues {
  cue?: Cue | undefined;
  /** Set if the cue is a successful build of one file or target. */
  target?: string | undefined;
  address?: string | undefined;
  /** Set if the line could be a startup banner: its text without what differs at each start. */
  banner?: string | undefined;
}

/** In a line with a timestamp, "2 failed" may count jobs or requests, so it needs a count of passed or run tests. */
function hasTestTotals(body: string, isTimed: boolean): boolean {
  const { passed, ran, failed } = parseTotals(body) ?? {};
  return (passed ?? ran ?? (isTimed ? undefined : failed)) !== undefined;
}

/** `body` is a line without its timestamp and its program's tag. */
export function parseCues({ body, isTimed }: { body: string; isTimed: boolean }): LineCues {
  if (!MAY_HAVE_CUE.test(body) || REQUEST.test(body)) return {};
  const address = ADDRESS.exec(body)?.[1];
  const isBanner = address === undefined ? STARTS.test(body) : LISTENS.test(body);
  const cue = firstMatch(CUES, body) ?? (hasTestTotals(body, isTimed) ? 'totals' : undefined);
  const target = cue === 'built' ? TARGET.exec(body)?.findLast(Boolean) : undefined;
  return { cue, target, address, banner: isBanner ? body.replace(VOLATILE_PARTS, '') : undefined };
}
