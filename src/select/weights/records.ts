import type { Rule } from '../rules.js';

export const RECORDS_WEIGHTS = {} satisfies Record<string, Rule>;
