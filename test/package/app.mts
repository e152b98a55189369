// An application that reaches every package which the library loads on use. It hashes only if it is asked to.
import { compact, createCompactor, createSession, type Digest } from 'weir';

const log: string = 'step done\n'.repeat(900) + 'error: no route\n';
const json = JSON.stringify([...Array(900).fill({ ok: true }), { ok: false, error: 'no route' }]);
const html = `<!doctype html><html><body><h1>Error: no route</h1>${'<p>Step done.</p>'.repeat(900)}</body></html>`;

async function main(): Promise<void> {
  const compactor = createCompactor();
  compactor.end(log);
  // With no time to wait, nothing is sent.
  const llm = { baseUrl: 'http://model.invalid', minChars: 0, deadlineSeconds: 0 };
  const digests: Digest[] = [
    await compact(log, { llm }),
    await compact(json),
    await compact(html),
    await compactor.digest,
  ];
  if (process.argv.includes('session')) {
    const session = createSession();
    const call = { tool: 'terminal', result: JSON.stringify({ output: log, exit_code: 1 }) };
    digests.push(await session.compact(call), await session.compact(call));
  }
  const isSound = digests.every(({ text }) => text.includes('no route'));
  console.log(isSound ? digests.map(({ mode }) => mode).join(' ') : digests);
}

void main();
