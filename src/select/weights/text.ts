import type { Rule } from '../rules.js';

export const TEXT_WEIGHTS = {} satisfies Record<string, Rule>;
