import { byLine } from './by-line.js';
import { detectJson } from './json/detect.js';
import { JsonReducer } from './json/reducer.js';
import { LogReducer } from './log/reducer.js';
import type { Detection, Factory, Hints } from './reducer.js';

export const DATA_REDUCERS: Record<'json' | 'jsonl' | 'csv', Factory> = {
  json: (hints, nest) => new JsonReducer(hints, nest),
  jsonl: byLine(LogReducer),
  csv: byLine(LogReducer),
};

export const detectData: (sample: string, hints: Hints) => Detection | undefined = detectJson;
