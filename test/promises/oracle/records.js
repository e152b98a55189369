// JSON and JSON Lines whose records are known.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { alikeBy, checkQuotes, counted, IMITATIONS, numberIn, range, textOf } from './digest.js';
import { rows } from './tables.js';

const recordOf = ({ name, state, load, value }) => ({ name, state, load, size: value });

/** Checks how often a field has a value, or a range of figures. `…` and `others` stand for the values not named. */
function checkCounts(all, field, counts) {
  const values = all.map((row) => String(recordOf(row)[field]));
  const sorted = all.toSorted((a, b) => a.value - b.value).map((row) => recordOf(row)[field]);
  let left = all.length;
  for (const [said, count] of counts) {
    // A notation may round, so the ends of a range are compared as written.
    if (said.includes(' to ')) assert.deepEqual([said, count], [`${sorted[0]} to ${sorted.at(-1)}`, all.length]);
    else
      assert.equal(count, /^(?:…|others)$/.test(said) ? left : values.filter((value) => value === said).length, said);
    left -= count;
  }
  assert.equal(left, 0, `the counts of ${field} add up`);
}

/** A record is shown as a row of `fields`, or by some of its keys and a count of the rest. */
function checkRecord(shown, record, fields) {
  if (Array.isArray(shown))
    return assert.deepEqual(
      shown,
      fields.flatMap((field) => record[field] ?? []),
    );
  const { '…': marker, ...members } = shown;
  for (const [key, value] of Object.entries(members)) assert.equal(value, record[key]);
  const missing = Object.keys(record).length - Object.keys(members).length;
  assert.equal(marker, missing > 0 ? `[… ${counted(missing, 'key')}]` : undefined);
}

function checkSummary({ _weir_total: total, counts = {} }, all, noun) {
  assert.equal(total, counted(all.length, noun));
  for (const [field, values] of Object.entries(counts)) checkCounts(all, field, Object.entries(values));
}

function checkList([summary, ...items], all) {
  checkSummary(summary, all, 'item');
  let next = 0;
  for (const item of items) {
    if (typeof item === 'string') next += numberIn(/^\[… ([\d,]+) items?\]$/.exec(item)[1]);
    else checkRecord(item, recordOf(all[next++]), summary.fields);
  }
  assert.equal(next, all.length, 'items and markers add up to the list');
}

function checkMap({ _weir_summary: summary, '…': marker, ...members }, all) {
  if (summary) checkSummary(summary, all, 'key');
  for (const [key, shown] of Object.entries(members))
    checkRecord(shown, recordOf(all.find(({ name }) => name === key)), summary?.fields);
  assert.equal(marker, `[… ${counted(all.length - Object.keys(members).length, 'key')}]`);
}

export const json = fc
  .tuple(rows, fc.boolean(), fc.constantFrom(0, 2), fc.constantFrom(undefined, 'which hosts have failed?'))
  .map(([{ all }, isMap, indent, intent]) => {
    const hosts = isMap ? Object.fromEntries(all.map((row) => [row.name, recordOf(row)])) : all.map(recordOf);
    const check = ({ text, remarks }) => {
      const digest = JSON.parse(text);
      assert.equal(remarks, text.includes('"fields":[') ? 'objects shown as rows' : '');
      assert.equal(JSON.stringify(digest).length + 1, text.length, 'no key comes twice');
      assert.equal(digest._weir_total, undefined, "the input's own key does not pass for Weir's");
      (isMap ? checkMap : checkList)(digest.hosts, all);
    };
    return { input: JSON.stringify({ _weir_total: '7 items', hosts }, null, indent), options: { intent }, check };
  });

function checkTotals(line, all, { isPart, hasBroken }) {
  const [, part, facts] = /^\[JSON Lines(, this part only)?: (.*)\]$/.exec(line);
  assert.equal(Boolean(part), isPart);
  if (hasBroken) return assert.equal(facts, `at least ${counted(all.length, 'record')}`);
  const [count, ...others] = facts.split('; ');
  assert.equal(count, counted(all.length, 'record'));
  for (const [, field, said] of others.map((fact) => /^(\w+): (.*)$/.exec(fact))) {
    const counts = [...said.matchAll(/"?(.+?)"? ×(\d+)(?:, |$)/g)].map(([, value, times]) => [value, Number(times)]);
    checkCounts(all, field, counts);
  }
}

const data = fc
  .tuple(rows, fc.constantFrom('Connection closed', '{"name":"last","sta', ...IMITATIONS), fc.boolean())
  .map(([{ all, peak }, other, isPart]) => {
    const lines = all.map((row) => JSON.stringify(recordOf(row))).toSpliced(peak, 0, other);
    const check = ({ remarks, body: [totals, ...body] }) => {
      assert.equal(remarks, '');
      checkTotals(totals, all, { isPart, hasBroken: other.startsWith('{') });
      checkQuotes(body, lines);
    };
    return {
      name: other,
      input: textOf(lines),
      options: { command: isPart ? 'tail -n +9 a.jsonl' : undefined },
      check,
    };
  });

/** Records that are a log. One job may end with another status than all the others. */
const log = fc
  .tuple(fc.integer({ min: 150, max: 1200 }), fc.option(fc.oneof(fc.constant(0), fc.nat(149)), { freq: 3 }))
  .map(([count, killed]) => {
    const keys = range(count, (at) =>
      at === killed ? 'ended with status 137' : at % 7 ? 'ended with status 0' : 'was put off',
    );
    const lines = keys.map((key, at) => JSON.stringify({ level: 'info', msg: `job ${at} ${key}` }));
    const check = ({ body: [totals, ...body] }) => {
      assert.equal(totals, `[JSON Lines: ${counted(count, 'record')}; level: "info" ×${count}]`);
      const quoted = checkQuotes(body, lines, { alikeOf: alikeBy(keys) });
      if (killed === null) assert.match(body.join(), /status 0"\} {2}\[×/);
      else assert.ok(quoted.includes(killed + 1), 'the other status is shown');
    };
    return { name: `job ${killed} killed`, input: textOf(lines), options: {}, check };
  });

export const jsonl = fc.oneof(data, log);
