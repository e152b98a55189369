import { ByLine } from './by-line.js';
import { detectCsv } from './csv/detect.js';
import { ByRow } from './csv/line-ends.js';
import { CsvReducer } from './csv/reducer.js';
import { detectJson } from './json/detect.js';
import { JsonReducer } from './json/reducer.js';
import { JsonLinesReducer } from './jsonl/reducer.js';
import type { Detection, Factory, Hints } from './reducer.js';

export const DATA_REDUCERS: Record<'json' | 'jsonl' | 'csv', Factory> = {
  json: (hints, nest) => new JsonReducer(hints, nest),
  jsonl: (hints, nest) => new ByLine(new JsonLinesReducer(hints, nest), hints),
  csv: (hints) => new ByRow(new CsvReducer(hints), hints),
};

export function detectData(sample: string, hints: Hints): Detection | undefined {
  return detectJson(sample) ?? detectCsv(sample, hints);
}
