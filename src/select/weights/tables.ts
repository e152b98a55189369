import type { Rule } from '../rules.js';

export const TABLES_WEIGHTS = {} satisfies Record<string, Rule>;
