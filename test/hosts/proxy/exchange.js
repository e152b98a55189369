import { APIS } from './apis.js';
import { CLIENTS } from './client.js';
import { startProxy } from './proxy.js';
import { ScriptedServer } from './server.js';

/** A proxy before a scripted server, and a client of one API. */
export async function setUp(t, name, flags, options) {
  const [api, client, server] = [APIS[name], CLIENTS[name], await ScriptedServer.start(t)];
  const proxy = await startProxy(t, server.url, flags, options);

  /** Sends a request, and has the model answer with these calls. Gives what each side got. */
  async function exchange(request, calls = []) {
    const body = typeof request === 'string' ? request : JSON.stringify(request);
    const answer = proxy.send(api.path, { body, headers: { authorization: 'Bearer made-up-key' } });
    if (JSON.parse(body).tools) await server.startCalls(calls);
    const { text } = await answer;
    const { raw, body: sent, headers } = server.requests.findLast(({ method }) => method === 'POST');
    const results = api.results(sent).map((result) => result.text);
    return { raw, sent, headers, results, text, reply: client.parse(text, sent.stream) };
  }
  return { api, client, server, proxy, exchange };
}
