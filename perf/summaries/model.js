import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { resolveLlm } from '../../dist/settings/llm.js';

const MAX_ANSWER_TOKENS = 48;

/** The server refused a prompt, as it does one that is longer than the model's window. */
export class Refused extends Error {}

export class Model {
  constructor({ baseUrl, model, apiKey, folder }) {
    Object.assign(this, { url: resolveLlm({ baseUrl }).url, model, apiKey, folder });
    mkdirSync(folder, { recursive: true });
  }

  /** Times `work` and keeps its result under `key`, so that a run that was stopped goes on where it was. */
  async once(key, work) {
    const hash = createHash('sha256').update(JSON.stringify([this.url, this.model, key]));
    const file = join(this.folder, `${hash.digest('hex')}.json`);
    if (!existsSync(file)) {
      const started = performance.now();
      const result = await work();
      writeFileSync(`${file}.part`, JSON.stringify({ ...result, seconds: (performance.now() - started) / 1000 }));
      renameSync(`${file}.part`, file);
    }
    return JSON.parse(readFileSync(file, 'utf8'));
  }

  /** What the model answers after seeing `view` as the output of a command. */
  ask({ command, question }, view) {
    const source = command ? `the command \`${command}\`` : 'a tool';
    const content = `This is the output of ${source}:\n<output>\n${view}\n</output>\n\nAnswer from it, in a few words: ${question}`;
    return this.once(content, async () => {
      const { choices, usage } = await this.post({
        model: this.model,
        messages: [{ role: 'user', content }],
        max_tokens: MAX_ANSWER_TOKENS,
        temperature: 0,
        ...{ chat_template_kwargs: { enable_thinking: false }, reasoning_effort: 'none' },
      });
      return { said: choices[0].message.content ?? '', promptTokens: usage?.prompt_tokens };
    });
  }

  async post(body) {
    const { url, apiKey } = this;
    const headers = { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
    // `fetch` gives up after five minutes, which a model on a busy CPU can take.
    const request = url.protocol === 'https:' ? httpsRequest : httpRequest;
    const sent = request(url, { method: 'POST', headers, agent: false }).end(JSON.stringify(body));
    const [response] = await once(sent, 'response');
    const [status, reply] = [response.statusCode, await text(response)];
    if (status !== 200) throw new (status === 400 ? Refused : Error)(`the server answered ${status}: ${reply}`);
    return JSON.parse(reply);
  }
}
