import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import t from 'tap';

const FOUR = 'compacted compacted compacted compacted';

for (const [format, name] of Object.entries({ cjs: 'app.cjs', esm: 'app.mjs' })) {
  t.test(`an application runs when it is bundled as ${format}`, async (t) => {
    // Outside the checkout, whose packages it must not find.
    const cwd = mkdtempSync(join(tmpdir(), 'weir-'));
    t.teardown(() => rmSync(cwd, { recursive: true }));
    const options = { bundle: true, platform: 'node', external: ['xxhash-addon'], logLevel: 'error' };
    await build({ ...options, entryPoints: ['test/package/app.mts'], format, outfile: join(cwd, name) });
    const run = (...args) => spawnSync(process.execPath, [name, ...args], { cwd, encoding: 'utf8' });
    t.has(run(), { stdout: `${FOUR}\n`, stderr: '' }, 'with no package at all');
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(resolve('node_modules/xxhash-addon'), join(cwd, 'node_modules/xxhash-addon'));
    t.has(run('session'), { stdout: `${FOUR} compacted duplicate\n`, stderr: '' }, 'and with the one that hashes');
  });
}
