import { once } from 'node:events';
import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import t from 'tap';
import { weir } from '../../support/index.js';
import { logOf } from '../texts.js';
import { APIS } from './apis.js';
import { CLIENTS } from './client.js';
import { startProxy } from './proxy.js';
import { ScriptedServer } from './server.js';

const BUILD = ['bash', { command: 'make' }, logOf(2000)];
const bodyOf = (name, fields) => JSON.stringify({ ...CLIENTS[name].request([BUILD]), ...fields });

/** A proxy whose server hands each POST to the test. */
async function setUp(t, flags) {
  const server = await ScriptedServer.start(t);
  const proxy = await startProxy(t, server.url, flags);
  const nextPost = () =>
    new Promise((resolve) => {
      server.handler = async (request, response) => {
        if (request.method !== 'POST') return response.writeHead(404).end();
        resolve({ request, response, body: await buffer(request) });
      };
    });
  return { server, proxy, nextPost };
}

/** Opens a streamed reply. `until` waits for a text, and gives all that the client has. */
async function openStream({ proxy, nextPost }, name) {
  const posted = nextPost();
  const outgoing = proxy.open(APIS[name].path, { body: bodyOf(name, { stream: true }) });
  const { response } = await posted;
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  const [reply] = await once(outgoing, 'response');
  return { response, reply };
}

function follow(reply) {
  let received = '';
  reply.setEncoding('utf8').on('data', (text) => (received += text));
  return async (text) => {
    while (!received.includes(text)) await once(reply, 'data');
    return received;
  };
}

t.test('other paths, statuses and headers pass as they came', async (t) => {
  const server = await ScriptedServer.start(t);
  const proxy = await startProxy(t, `${server.url}/models/v1/`);
  t.match(proxy.printed, `${proxy.url}/v1\n`);
  const seen = [];
  server.handler = async (request, response) => {
    seen.push({
      method: request.method,
      url: request.url,
      headers: request.headers,
      body: String(await buffer(request)),
    });
    response
      .writeHead(307, { location: `${server.url}/moved`, 'set-cookie': ['a=1', 'b=2'], 'retry-after': 3 })
      .end('gone');
  };
  const headers = { 'x-api-key': 'made-up-key', 'accept-encoding': 'zstd', 'transfer-encoding': 'chunked' };
  const reply = await proxy.send('/api/../show?name=a%20b', { method: 'DELETE', headers, body: 'bytes' });
  t.match(reply, { status: 307, text: 'gone', headers: { 'set-cookie': ['a=1', 'b=2'], 'retry-after': '3' } });
  const expected = { method: 'DELETE', url: '/models/api/../show?name=a%20b', body: 'bytes', headers };
  t.match(seen, { length: 1, 0: expected }, 'a redirect is not followed');
  t.equal(seen[0].headers.host, new URL(server.url).host);
});

t.test('the base URL that is printed leads to the API, however the server was named', async (t) => {
  const server = await ScriptedServer.start(t);
  server.handler = async (request, response) =>
    response.end(`${request.url} ${String(await buffer(request)).includes('[weir: shortened')}`);
  const cases = {
    '/v1//': '/v1',
    '/v1/chat/completions': '/v1',
    '/engines': '/engines/v1',
    '/api/v4': '/api/v4',
    '/v1beta/openai/': '/v1beta/openai',
  };
  for (const [given, expected] of Object.entries(cases)) {
    const proxy = await startProxy(t, server.url + given);
    const base = /http\S+/.exec(proxy.printed)[0].slice(proxy.url.length);
    for (const path of ['/chat/completions', '/chat/completions/'])
      t.equal((await proxy.send(base + path, { body: bodyOf('chat') })).text, `${expected}${path} true`, given);
  }
});

t.test('a request that Weir cannot read passes unread', async (t) => {
  const { proxy, nextPost } = await setUp(t);
  const { input } = CLIENTS.responses.request([BUILD]);
  const cases = {
    'no JSON': ['chat', bodyOf('chat').slice(0, -1)],
    'no object': ['chat', '7'],
    'no UTF-8': ['chat', Buffer.from(bodyOf('chat', { user: 'é' }), 'latin1')],
    'a shape that makes a mapping fail': ['messages', bodyOf('messages', { messages: [null, 'PRIVATE'] })],
    compressed: ['chat', gzipSync(bodyOf('chat')), { 'content-encoding': 'gzip' }],
    'several replies': ['chat', bodyOf('chat', { n: 2 })],
    'a stored response': ['responses', bodyOf('responses', { previous_response_id: 'resp_1' })],
    'a stored conversation': ['responses', bodyOf('responses', { conversation: 'conv_1' })],
    'a stored item': ['responses', bodyOf('responses', { input: [{ type: 'item_reference', id: 'i' }, ...input] })],
    'no tools and no results': ['chat', JSON.stringify({ messages: [{ role: 'user', content: 'Hello' }] })],
    'past the limit': ['chat', bodyOf('chat', { user: 'x'.repeat(65 << 20) })],
  };
  for (const [label, [name, body, headers]] of Object.entries(cases)) {
    const posted = nextPost();
    const reply = proxy.send(APIS[name].path, { body, headers: { ...headers, authorization: 'Bearer made-up-key' } });
    const got = await posted;
    got.response.writeHead(400).end('no');
    t.ok(got.body.equals(Buffer.from(body)), label);
    t.match(await reply, { status: 400, text: 'no' });
  }
  await proxy.stop();
  t.match(proxy.log, 'a request passed unchanged');
  t.notMatch(proxy.log, /made-up-key|PRIVATE|worker/, 'the log has no key or content');
});

t.test('a client of HTTP/1.0 gets no chunks', async (t) => {
  const { server, proxy } = await setUp(t);
  server.handler = (_, response) => response.write('a', () => response.end('b'));
  const socket = connect(new URL(proxy.url).port, '127.0.0.1');
  socket.write('GET /health HTTP/1.0\r\nHost: localhost\r\n\r\n');
  t.equal(String(await buffer(socket)).split('\r\n\r\n')[1], 'ab');
});

t.test('only local clients are served', async (t) => {
  const { server, proxy } = await setUp(t);
  server.answers['/v1/models'] = {};
  const statusOf = async (headers, path = '/v1/models') => (await proxy.send(path, { headers })).status;
  for (const host of ['site.test', 'localhost.site.test:80', '127.0.0.1.site.test'])
    t.equal(await statusOf({ host }), 403);
  for (const origin of ['https://site.test', 'null', 'http://localhost.site.test'])
    t.equal(await statusOf({ origin }), 403);
  t.equal(await statusOf({}, `${server.url}/v1/models`), 400, 'it is no forward proxy');
  t.equal(await statusOf({ connection: 'upgrade', upgrade: 'websocket' }), 426);
  t.same(server.requests, []);
  t.equal(await statusOf({ host: 'localhost:1', origin: 'http://localhost:3000' }), 200);
  t.equal(await statusOf({ connection: 'upgrade', upgrade: 'h2c' }), 200);
  t.match(proxy.url, /^http:\/\/127\.0\.0\.1:/);
});

t.test("a server that is down gives a 502 in the API's own form", async (t) => {
  const { server, proxy } = await setUp(t);
  server.handler = (request) => request.socket.destroy();
  const errorOf = async (name) => {
    const { status, text } = await proxy.send(APIS[name].path, { body: bodyOf(name) });
    return { status, ...JSON.parse(text) };
  };
  const message = new RegExp(`^weir proxy: no answer from ${server.url}: (?:socket hang up|\\w+ E[A-Z]+)`);
  t.match(await errorOf('chat'), { status: 502, type: undefined, error: { type: 'server_error', message } });
  t.match(await errorOf('responses'), { status: 502, type: undefined, error: { type: 'server_error', message } });
  t.match(await errorOf('messages'), { status: 502, type: 'error', error: { type: 'api_error', message } });
});

t.test('an answer that comes before the request has been read passes', async (t) => {
  const { server, proxy } = await setUp(t);
  const body = bodyOf('chat', { user: 'x'.repeat(16 << 20) });
  async function sendAll(path, headers) {
    const outgoing = proxy.open(path, { body, headers });
    const [[reply]] = await Promise.all([once(outgoing, 'response'), once(outgoing, 'finish')]);
    return [reply.statusCode, String(await buffer(reply))];
  }
  for (const length of ['content-length: 9\r\n', '']) {
    server.handler = ({ socket }) =>
      socket.write(`HTTP/1.1 413 Too Large\r\n${length}\r\ntoo large`, () => socket.destroy());
    for (const path of [APIS.chat.path, '/v1/embeddings'])
      for (const connection of ['keep-alive', 'close'])
        t.same(await sendAll(path, { connection }), [413, 'too large'], `${path}, ${connection}`);
  }
  server.close();
  t.match(await sendAll('/v1/embeddings', { connection: 'close' }), [502, 'ECONNREFUSED']);
  t.match(await sendAll('/v1/embeddings', { connection: 'close', origin: 'null' }), [403, 'other origins']);
});

for (const [name, api] of Object.entries(APIS)) {
  t.test(`${name}: text streams as it comes, and a call waits until it is complete`, async (t) => {
    const { response, reply } = await openStream(await setUp(t), name);
    const until = follow(reply);
    const call = { id: 'c', name: 'bash', args: JSON.stringify({ command: 'echo first second' }) };
    const events = api.events({ words: 'Änderung, später', calls: [call], tokens: 9 });
    const stream = `: comment\n\n${events.join('')}`.replaceAll('\n', '\r\n');
    const bytes = Buffer.from(stream);
    const middle = bytes.indexOf('second');
    for (const byte of bytes.subarray(0, middle)) response.write(Buffer.of(byte));
    await until('später');
    await sleep(100);
    t.notMatch(await until(''), 'bash');
    response.end(bytes.subarray(middle));
    await once(reply, 'end');
    t.equal(await until(''), stream, 'the bytes are the same');
  });

  t.test(`${name}: a call is checked however the reply is encoded`, async (t) => {
    const { proxy, nextPost } = await setUp(t);
    const args = JSON.stringify({ path: 'a.txt', content: 'a\n[… lines 2-899]\nb' });
    const turn = { calls: [{ id: 'c', name: 'write_file', args }], tokens: 9 };
    const [events, json] = [api.events(turn).join(''), JSON.stringify(api.reply(turn))];
    const SSE = { 'content-type': 'text/event-stream' };
    const cases = {
      'lines that end in CR': [true, SSE, events.replaceAll('\n', '\r')],
      'no type': [true, {}, events],
      identity: [true, { ...SSE, 'content-encoding': 'identity' }, events],
      gzip: [true, { ...SSE, 'content-encoding': 'gzip' }, gzipSync(events)],
      deflate: [false, { 'content-encoding': 'deflate' }, deflateSync(json)],
      brotli: [false, { 'content-encoding': 'br' }, brotliCompressSync(json)],
    };
    for (const [label, [stream, headers, bytes]] of Object.entries(cases)) {
      const posted = nextPost();
      const answer = proxy.send(api.path, { body: bodyOf(name, { stream }) });
      (await posted).response.writeHead(200, headers).end(bytes);
      const reply = await answer;
      const { words, calls } = CLIENTS[name].parse(reply.text, stream);
      t.match(words, 'a call of write_file was stopped', label);
      t.same([calls, reply.headers['content-encoding']], [[], undefined]);
    }
  });
}

t.test('a client that goes away cancels the request', async (t) => {
  const setup = await setUp(t);
  const posted = setup.nextPost();
  const outgoing = setup.proxy.open(APIS.chat.path, { body: bodyOf('chat') }).on('error', () => {});
  const prefill = (await posted).response;
  outgoing.destroy();
  await once(prefill, 'close');
  t.notOk(prefill.writableEnded, 'before the first byte');

  const { response, reply } = await openStream(setup, 'chat');
  reply.destroy();
  await once(response, 'close');
  t.notOk(response.writableEnded, 'and within a stream');
});

t.test('a stream that breaks off does not look complete', async (t) => {
  const { response, reply } = await openStream(await setUp(t), 'chat');
  response.destroy();
  await t.rejects(buffer(reply), { code: 'ECONNRESET' });
});

t.test('a client that does not read holds the server back', async (t) => {
  const { response, reply } = await openStream(await setUp(t), 'chat');
  const event = `data: ${JSON.stringify({ choices: [{ delta: { content: 'x'.repeat(60_000) } }] })}\n\n`;
  const LIMIT = 200e6;
  let written = 0;
  const isDrained = () => Promise.race([once(response, 'drain'), sleep(500, false)]);
  do written += event.length;
  while ((response.write(event) || (await isDrained())) && written < LIMIT);
  t.ok(written < LIMIT, `the server is held at ${written} bytes`);
  response.end();
  t.equal((await buffer(reply)).length, written);
});

t.test('bad flags name their cause', async (t) => {
  const server = await ScriptedServer.start(t);
  const { port } = new URL(server.url);
  const cases = [
    [[], 2, '--upstream URL'],
    [['--upstream', 'localhost:8080'], 2, 'starts with http://'],
    [['--upstream', 'http://user:PASSWORD@127.0.0.1:1'], 2, /^(?!.*PASSWORD).*no password/],
    [['--upstream', server.url, '--port', '70000'], 2, 'at most 65535'],
    [['--upstream', server.url, '--port', port], 2, 'the proxy itself'],
    [['--upstream', 'http://model.test', '--port', port], 1, `--port ${port}: it is in use`],
  ];
  for (const [flags, status, stderr] of cases) t.match(weir(['proxy', ...flags]), { status, stderr });
});
