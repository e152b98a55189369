import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** An empty folder, for as long as the test runs. */
export function scratch(t) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'weir-')));
  t.teardown(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}
