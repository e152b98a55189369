import t from 'tap';
import { OPENCODE_1 } from './kinds.js';
import { scenarios } from './scenarios.js';

scenarios(t, OPENCODE_1);
