import type { Settings } from './setting.js';

export const INTENT_SETTINGS = {
  useIntent: {
    type: 'switch',
    default: true,
    hasFlag: false,
    help: "Set to false to keep the user's request and the model's last message from shaping digests",
  },
} as const satisfies Settings;

/** Read by the plugin itself, from its weir.json or from variables. It passes all other settings to `weir serve`. */
export const PLUGIN_SETTINGS = {
  tap: {
    type: 'text',
    choices: ['all', 'background', 'off'],
    default: 'all',
    hasFlag: false,
    help: 'Which commands have their whole output followed',
  },
  deadlineSeconds: {
    type: 'number',
    default: 20,
    min: 1,
    hasFlag: false,
    help: 'How long the plugin waits before it passes a result unchanged, at most 25',
  },
  ...INTENT_SETTINGS,
} as const satisfies Settings;

/** The flags of the command `weir hermes`. */
export const HERMES_SETTINGS = {
  profile: { type: 'text', value: 'NAME', hasVariable: false, help: "The Hermes profile, if not Hermes' active one" },
  python: {
    type: 'text',
    value: 'PATH',
    hasVariable: false,
    help: 'For doctor: the Python that runs Hermes, where it cannot be found',
  },
} as const satisfies Settings;
