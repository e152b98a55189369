import { defineCommand } from './command.js';

export const command = defineCommand({
  settings: {},
  maxOperands: 0,
  run: () => Promise.reject(new Error('run is not built yet')),
});
