import { byLine } from './by-line.js';
import { LogReducer } from './log/reducer.js';
import type { Detection, Hints } from './reducer.js';

export const DATA_REDUCERS = { json: byLine(LogReducer), jsonl: byLine(LogReducer), csv: byLine(LogReducer) };

export const detectData: (sample: string, hints: Hints) => Detection | undefined = () => undefined;
