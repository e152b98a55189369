import t from 'tap';
import { PI } from './kinds.js';
import { scenarios } from './scenarios.js';

scenarios(t, PI);
