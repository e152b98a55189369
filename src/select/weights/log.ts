import type { Rule } from '../rules.js';

export const LOG_WEIGHTS = {} satisfies Record<string, Rule>;
