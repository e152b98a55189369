// The library's `createSession`, which picks the profile of the host.
import { LibrarySession, type Session } from '../session/history/library.js';
import { type SessionOptions, setUp } from '../session/options.js';
import { GENERIC, type Profile } from '../session/profile.js';
import { PROFILE_SETTINGS } from '../settings/session.js';
import { checkValues, type Values } from '../settings/setting.js';
import { HERMES } from './hermes/profile.js';

type Host = Values<typeof PROFILE_SETTINGS>['host'];

export interface HostSessionOptions extends SessionOptions {
  /** Whose tools the calls come from: Hermes Agent's by default, or those of a host with no quirks. */
  host?: Host | undefined;
}

export const PROFILES: Record<Host, Profile> = { hermes: HERMES, generic: GENERIC };

export function createSession({ host = PROFILE_SETTINGS.host.default, ...options }: HostSessionOptions = {}): Session {
  checkValues(PROFILE_SETTINGS, { host });
  return new LibrarySession(setUp(PROFILES[host], options));
}
