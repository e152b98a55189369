export { load } from './packages/load.js';
