// Promises 3, 4 and 11, over every kind. Each case is made from known facts, and comes with a check of all that its
// digest says. A line or a remark that a check does not know fails it.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { compact } from '../../dist/index.js';
import { KINDS } from '../../dist/settings/kinds.js';
import { readDigest } from './oracle/digest.js';
import * as documents from './oracle/documents.js';
import * as records from './oracle/records.js';
import * as repositories from './oracle/repositories.js';
import * as tables from './oracle/tables.js';
import { holds } from './outputs.js';

/** For each kind, its cases and how many of them to try. */
const CASES = {
  csv: [tables.csv, 90],
  table: [tables.table, 90],
  mixed: [tables.mixed, 6],
  json: [records.json, 30],
  jsonl: [records.jsonl, 40],
  diff: [repositories.diff, 14],
  search: [repositories.search, 12],
  listing: [repositories.listing, 8],
  'git-status': [repositories.status, 6],
  'git-log': [repositories.log, 16],
  tree: [fc.oneof(documents.tree, repositories.packages), 14],
  source: [documents.source, 8],
  prose: [documents.prose, 5],
  text: [documents.text, 5],
  log: [documents.log, 5],
  html: [documents.html, 4],
  binary: [documents.binary, 2],
};

t.same(Object.keys(CASES).sort(), [...KINDS].sort(), 'every kind has cases');

const budgets = fc.integer({ min: 1800, max: 4000 });
const exitCodes = fc.constantFrom(undefined, 0);

for (const [kind, [cases, runs]] of Object.entries(CASES)) {
  // A failure prints the case's name and the digest, and not the long input.
  const named = cases.map((one) => ({ ...one, [fc.toStringMethod]: () => one.name ?? kind }));
  holds(`all that a digest of ${kind} says is true`, runs, named, budgets, exitCodes, async (one, budget, exitCode) => {
    const options = { ...one.options, budget, exitCode };
    const digest = await compact(one.input, options);
    try {
      assert.equal(digest.kind, kind);
      one.check(readDigest(digest.text, one.input, options));
    } catch (error) {
      throw new Error(`${error.message}\n${digest.text}`, { cause: error });
    }
  });
}
