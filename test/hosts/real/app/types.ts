import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { wrapLanguageModel } from 'ai';
import { weirMiddleware } from 'weir/ai-sdk';

const model = createOpenAICompatible({ name: 'local', baseURL: 'http://127.0.0.1/v1' })('m');
wrapLanguageModel({ model, middleware: weirMiddleware({ budget: 2000, keep: 'kept' }) });
// @ts-expect-error A budget is a number.
weirMiddleware({ budget: 'small' });
