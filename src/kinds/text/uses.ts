import { marker } from '../../digest/markers.js';
import type { Measure } from '../../digest/measure.js';
import type { Terms } from '../../signals/terms.js';
import type { Passage } from './passage.js';

/** A file's name, or a name of several parts. One with digits is more often data than a name. */
const NAME =
  /(?<![\w-])[a-z][\w-]{2,40}\.(?:[cm]?[jt]sx?|py|go|r[bs]|java|md|json|ya?ml|toml|txt|sh)(?![\w(])|\b(?=\w{0,40}?(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z]))[A-Z_a-z]{7,48}\b/g;
/** A host masks a secret by its label, so no word of such a line is shown alone. */
const SECRET = /key|token|secret|passw|credential|auth|bearer|:\/\//i;
/** The share of the room that the list may take. */
const SHARE = 0.06;
/** What a name counts for if no term matches it, beside 1 for the best match. */
const UNASKED = 0.1;

interface Use {
  name: string;
  line: number;
  count: number;
}

const row = (labels: string[]): string => `${marker(`also used, with line: ${labels.join(', ')}`)}\n`;

/** Lists the names that only the text that was left out uses: what it calls and which files it speaks of. */
export class UsedNames {
  /** It is set aside before anything is chosen, since only then is it known which names are missing. */
  readonly cost: number;
  private readonly labels: { name: string; label: string }[];

  constructor(
    passages: Passage[],
    numberOf: (line: number) => number | undefined,
    terms: Terms | undefined,
    room: number,
    private readonly measure: Measure,
  ) {
    const worth = ({ name, count }: Use): number =>
      Math.log(1 + count) * (UNASKED + Math.sqrt(Math.max(0, ...Object.values({ ...terms?.match(name) }))));
    this.labels = usesIn(passages)
      .map((use) => ({ ...use, worth: worth(use), number: numberOf(use.line) }))
      .filter(({ number }) => number !== undefined)
      .sort((a, b) => b.worth - a.worth)
      .map(({ name, number }) => ({ name, label: `${name} ${number}` }));
    const share = Math.floor(room * SHARE);
    const isWorthwhile = this.labels.length > 0 && share > 3 * row([]).length;
    this.cost = isWorthwhile ? Math.min(share, measure(row(this.labels.map(({ label }) => label)))) : 0;
  }

  /** `said` is the rest of the digest. */
  beside(said: string): string {
    const known = new Set(said.match(NAME));
    const listed: string[] = [];
    for (const { name, label } of this.labels) {
      if (known.has(name)) continue;
      if (this.measure(row([...listed, label])) > this.cost) break;
      listed.push(label);
    }
    return listed.length > 0 ? row(listed) : '';
  }
}

function usesIn(passages: Passage[]): Use[] {
  const uses = new Map<string, Use>();
  for (const { number: line, text } of passages.flatMap(({ lines }) => lines)) {
    const label = text.search(SECRET);
    for (const { 0: name, index } of text.matchAll(NAME)) {
      if (label >= 0 && index > label) break;
      const use = uses.get(name) ?? { name, line, count: 0 };
      use.count++;
      uses.set(name, use);
    }
  }
  return [...uses.values()];
}
