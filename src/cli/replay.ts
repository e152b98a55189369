import { defineCommand } from './command.js';

export const command = defineCommand({
  settings: {},
  maxOperands: 0,
  run: () => Promise.reject(new Error('replay is not built yet')),
});
