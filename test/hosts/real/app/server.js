// An MCP server whose one tool gives the text of a file, as a result or as a failure.
import { readFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';

const server = new McpServer({ name: 'jobs', version: '1' });
server.registerTool(
  'output',
  { inputSchema: { job: z.string(), fails: z.boolean().optional() } },
  ({ job, fails }) => ({
    content: [{ type: 'text', text: readFileSync(job, 'utf8') }],
    isError: fails,
  }),
);
await server.connect(new StdioServerTransport());
