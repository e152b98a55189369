import t from 'tap';
import { compact } from '../../dist/index.js';

const PLANTED = {
  'an outlier above': [83, { seconds: 9120.5 }],
  'an outlier below': [161, { seconds: 0.02 }],
  'a rare value': [247, { region: 'moon' }],
  'a rare shape of value': [322, { version: '2.4.0-rc1+local' }],
  'an empty value': [409, { owner: '' }],
  'a rare key': [468, { retried: 'yes' }],
  'a failing status': [531, { status: 'failed' }],
};

const records = Array.from({ length: 600 }, (_, at) => ({
  id: `job-${1000 + at}`,
  region: ['east', 'west', 'north'][at % 3],
  status: 'ok',
  seconds: 40 + ((at * 7) % 23) + ((at * 13) % 10) / 10,
  version: `2.${at % 17}.${at % 11}`,
  owner: `user${(at * 31) % 97}`,
}));
for (const [at, change] of Object.values(PLANTED)) Object.assign(records[at], change);

const keys = [...new Set(records.flatMap(Object.keys))];
const pairs = (record, mark) => Object.entries(record).map(([key, value]) => `${key}${mark}${value || '""'}`);

const FORMATS = {
  CSV: ['csv', [keys, ...records.map((record) => keys.map((key) => record[key]))].map((cells) => cells.join())],
  YAML: ['tree', records.map((record) => `- ${pairs(record, ': ').join('\n  ')}`)],
  JSON: ['json', [JSON.stringify(records, null, 2)]],
  'JSON Lines': ['jsonl', records.map((record) => JSON.stringify(record))],
  logfmt: ['log', records.map((record) => pairs(record, '=').join(' '))],
};

for (const [format, [expectedKind, lines]] of Object.entries(FORMATS)) {
  t.test(`the same records show the same seven oddities as ${format}`, async (t) => {
    const { text, kind } = await compact(`${lines.join('\n')}\n`, { budget: 3000 });
    t.equal(kind, expectedKind);
    for (const [oddity, [at, change]] of Object.entries(PLANTED)) {
      t.match(text, records[at].id, `the record with ${oddity} is named`);
      if (!('owner' in change)) t.match(text, String(Object.values(change)[0]), `${oddity} is shown`);
    }
  });
}
