import t from 'tap';
import { OPENCODE_2 } from './kinds.js';
import { scenarios } from './scenarios.js';

scenarios(t, OPENCODE_2);
