import { detach } from '../../input/text.js';
import type { Alike } from '../text/tally.js';
import { MAX_SIGNATURES } from './limits.js';
import { type Node, Type } from './nodes.js';
import { Role } from './roles.js';
import { EVENT, LEAST_ALARMING } from './signal.js';
import { isQuantity } from './spread.js';

/** So much of a record is enough to tell its kind. */
const MAX_SIGNATURE_CHARS = 400;

/** The same for records that stand out in the same way, whatever their ids. */
interface Signature {
  /** What it reports: its statuses, messages and errors. */
  report: string;
  /** What else is unusual in it. */
  oddity: string;
}

const masked = (text: string): string => text.slice(0, 100).replace(/\d[\da-f-]*|(?<=\s)\/\S+/g, '0');

function describe(node: Node, least: number, signature: Signature): Signature {
  const { role, key = '', values } = node.field;
  const standsOut = node.signal >= least;
  if (signature.report.length + signature.oddity.length > MAX_SIGNATURE_CHARS) return signature;
  if (node.members) {
    if (!standsOut && role !== Role.Message && role !== Role.Error) return signature;
    for (const member of node.members) describe(member, least, signature);
    if (standsOut && node.members.every(({ signal }) => signal < least)) signature.oddity += `${key}\n`;
  } else if (role === Role.Status) signature.report += `${node.text.slice(0, 40)}\n`;
  else if (role === Role.Message || role === Role.Error) signature.report += `${masked(node.text)}\n`;
  else if (standsOut) {
    // A number that is much further out than others is not their repeat.
    const detail =
      node.type !== Type.String || isQuantity(node.type, node.text)
        ? node.signal >> 2
        : values || node.signal > EVENT
          ? masked(node.text)
          : '';
    signature.oddity += `${key} ${node.type} ${detail}\n`;
  }
  return signature;
}

const signatureOf = (node: Node): Signature => describe(node, 0.6 * node.signal, { report: '', oddity: '' });

/** Counts records by their signatures, so that a flood of one failure does not push out another. */
export class Repeats {
  private readonly tallies = new Map<string, Alike>();

  /** What a record's signal counts for, given those like it before. Each failure has an id to act on, so those fade slowly. */
  novelty(node: Node): number {
    if (node.signal === 0) return 1;
    const { report, oddity } = signatureOf(node);
    const reported = this.count(report, node);
    const repeats = oddity === '' ? reported : this.count(`${report}\0${oddity}`, node);
    return 1 / (1 + repeats * (node.signal >= LEAST_ALARMING ? 0.4 : node.signal > EVENT ? 1.5 : 8));
  }

  /** The records that report the same as this one, unless it stands out for something else. */
  alike(node: Node): Alike | undefined {
    const { report, oddity } = signatureOf(node);
    return report !== '' && (oddity === '' || node.signal >= LEAST_ALARMING) ? this.tallies.get(report) : undefined;
  }

  private count(key: string, { place }: Node): number {
    const { tallies } = this;
    const tally = tallies.get(key);
    if (tally) {
      tally.lastLine = place;
      return tally.count++;
    }
    if (tallies.size >= MAX_SIGNATURES) {
      for (const [old, { count }] of tallies) if (count === 1) tallies.delete(old);
      if (tallies.size > MAX_SIGNATURES / 2) tallies.clear();
    }
    tallies.set(detach(key), { count: 1, lastLine: place });
    return 0;
  }
}

/** The novelty of each of these records. Of those alike, the one that stands out most counts as the first. */
export function noveltiesOf(records: Node[], repeats = new Repeats()): Map<Node, number> {
  return new Map(records.toSorted((a, b) => b.signal - a.signal).map((node) => [node, repeats.novelty(node)]));
}
