// The tests import through this file, which stands in an application that has these packages.
export * from 'ai';
export { createOpenAICompatible } from '@ai-sdk/openai-compatible';
export { Client } from '@modelcontextprotocol/sdk/client/index.js';
export { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
export { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
export { weirMiddleware } from 'weir/ai-sdk';
