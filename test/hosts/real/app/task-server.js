// An MCP server of revision 2026-07-28. Its one tool answers with a task, whose result is the text of a file.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const time = new Date().toISOString();
const task = (taskId, status) => ({ taskId, status, createdAt: time, lastUpdatedAt: time, ttlMs: null });
const uncached = { ttlMs: 0, cacheScope: 'private' };
const outputSchema = { type: 'object', properties: { log: { type: 'string' } }, required: ['log'] };

const METHODS = {
  'server/discover': () => ({
    supportedVersions: ['2026-07-28'],
    capabilities: { tools: {}, extensions: { 'io.modelcontextprotocol/tasks': {} } },
    ...uncached,
  }),
  'tools/list': () => ({ tools: [{ name: 'output', inputSchema: { type: 'object' }, outputSchema }], ...uncached }),
  'tools/call': (params) => ({ resultType: 'task', ...task(params.arguments.job, 'working') }),
  'tasks/get'({ taskId }) {
    const log = readFileSync(taskId, 'utf8');
    const result = { resultType: 'complete', content: [{ type: 'text', text: log }], structuredContent: { log } };
    return { ...task(taskId, 'completed'), result };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  console.log(JSON.stringify({ jsonrpc: '2.0', id, result: { resultType: 'complete', ...METHODS[method](params) } }));
}
