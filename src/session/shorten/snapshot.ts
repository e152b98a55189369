import { clip } from '../../digest/markers.js';
import { type Candidate, pack } from '../../digest/pack.js';
import { compose } from '../../engine/engine.js';
import { ALARM } from '../../input/text.js';
import type { Measure } from '../../digest/measure.js';
import { type Body, remarksCost } from '../../digest/digest.js';

const REF = /\bref=e?\d|\[@?e\d{1,6}\]|@e\d/;
const LINE_CHARS = 160;
const MAX_LINES = 10_000;
const REMARKS = ['indentation dropped'];

/** What a row of an accessibility tree is worth, by its role. A row with a ref has three times as much. */
const ROLES: [RegExp, number][] = [
  [/^(?:alert|alertdialog|dialog|status)$/, 100],
  [/^(?:textbox|searchbox|combobox|checkbox|radio|switch|slider|spinbutton|listbox)$/, 40],
  [/^(?:button|tab|menuitem)$/, 30],
  [/^heading$/, 25],
  [/^link$/, 10],
];

function candidate(line: string, index: number): Candidate {
  const text = line.trim();
  const role = /^(?:- )?(\w{1,20})/.exec(text)?.[1] ?? '';
  const hasRef = REF.test(text);
  const saysNothing = !hasRef && /^(?:- )?\w{0,20}:?$|^- \/url:/.test(text);
  const worth = ROLES.find(([pattern]) => pattern.test(role))?.[1] ?? (ALARM.test(text) ? 20 : 5);
  // A slight fall with the line keeps rows of equal worth together, which saves markers.
  const score = saysNothing ? 0 : (worth * (hasRef ? 3 : 1)) / (1 + index / 1000);
  return { line: index + 1, text: clip({ text }, LINE_CHARS, REF), score, why: hasRef ? 'has a ref' : role };
}

/** A browser's view of a page. The agent acts through the refs of elements, so rows are never folded as alike. */
export function shortenSnapshot(text: string, notes: string[], budget: number, measure: Measure): Body {
  const lines = text.trimEnd().split('\n');
  const candidates = lines.slice(0, MAX_LINES).map(candidate);
  return compose(
    ({ chars }) => {
      const packed = pack(candidates, { chars: chars - remarksCost(REMARKS), measure }, { lastLine: lines.length });
      return { ...packed, remarks: REMARKS, failures: 0 };
    },
    { inputChars: text.length, inputLines: lines.length, notes },
    { budget, measure },
  );
}
