import { chmodSync, existsSync, realpathSync, renameSync, statSync, writeFileSync } from 'node:fs';

/** Never leaves half a file. A link stays a link, a file keeps its mode, and a new one is private as it may hold keys. */
export function replaceFile(file: string, text: string): void {
  const exists = existsSync(file);
  const target = exists ? realpathSync(file) : file;
  const draft = `${target}.${process.pid}.tmp`;
  writeFileSync(draft, text, { mode: 0o600 });
  if (exists) chmodSync(draft, statSync(target).mode);
  renameSync(draft, target);
}
