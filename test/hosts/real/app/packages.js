// The tests import through this file, which stands in an application that has these packages.
export * from 'ai';
export { Anthropic } from '@anthropic-ai/sdk';
export { createOpenAI } from '@ai-sdk/openai';
export { Client as Client2 } from '@modelcontextprotocol/client';
export { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
export { StdioClientTransport as StdioClientTransport2 } from '@modelcontextprotocol/client/stdio';
export { createOpenAICompatible } from '@ai-sdk/openai-compatible';
export { Client } from '@modelcontextprotocol/sdk/client/index.js';
export { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
export { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
export { weirMiddleware } from 'weir/ai-sdk';
