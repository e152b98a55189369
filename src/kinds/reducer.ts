export { type Body, remarksCost } from '../digest/digest.js';
export type { View } from './reader.js';
