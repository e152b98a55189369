// Says in plain words why a piece was chosen, for `--explain`.
import { type Feature, type Features, WEIGHTS } from './weights.js';

/** Words for the features whose own name would not be understood. A phrase that ends in `@` names another line there. */
const PHRASES: { [Name in Feature]?: string } = {
  keepPattern: 'matches a keep pattern',
  focus: 'matches the focus',
  intent: 'matches the intent',
  mention: 'partly matches the focus or intent',
  mentioningEntry: 'partly matches the focus or intent',
  spelledOut: 'named by the intent',
  named: 'named by the focus or intent',
  awaited: 'the line that was waited for',
  verdict: 'says that something failed',
  suspect: 'may report a problem',
  plain: 'ordinary line',
  summary: "the tool's totals",
  failedSummary: "the tool's totals, with failures",
  nearEnd: 'near the end',
  failedEnd: 'end of a failed run',
  endAfterCause: 'end of a failed run',
  skippedAmongPassed: 'test that did not pass',
  commandTarget: 'names an argument of the command',
  firstRunReason: 'reason for a failure',
  outageEnd: 'where failing status codes stopped',
  turningPoint: 'turning point in a series of numbers',
  otherCode: 'rare status code',
  changedConstant: 'differs in a number that is usually constant',
  fewVariants: 'one of a few similar lines',
  event: 'log entry',
  usualBlock: 'example of many similar records',
  oddBlock: 'record that differs from most',
  rareRecord: 'record that differs from most',
  exampleOfCause: 'first failed test with its cause',
  listedTest: 'name of a failed test',
  body: 'body of @',
  startOfBody: 'body of @',
  enclosingBlock: 'block around @',
  title: 'title for @',
  frame: 'stack frame for @',
  libraryFrame: 'library frame for @',
  comparison: 'compared values for @',
  detail: 'detail for @',
  faultyCode: 'faulty code for @',
  quotedCode: 'quoted code for @',
  context: 'context for @',
  usualRecord: 'example of many similar records',
  wholeRecord: 'the record around @',
  childLine: 'nested under @',
  partOfWhole: 'goes with @',
};

const nameInWords = (name: string): string => name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

/** Penalties are left out, since none is a reason to show a piece. `parent` names the piece that this one is a part of. */
export function explainFeatures(features: Features, parent = 'a shown line'): string {
  const names = Object.keys(features) as Feature[];
  const reasons = names.filter((name) => features[name] && WEIGHTS[name].effect !== 'penalty');
  const specific = reasons.length > 1 ? reasons.filter((name) => name !== 'plain') : reasons;
  return specific.map((name) => PHRASES[name]?.replace('@', parent) ?? nameInWords(name)).join(', ');
}
