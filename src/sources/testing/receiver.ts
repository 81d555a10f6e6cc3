import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A local server that records each request, and lasts for one test. */
export async function startReceiver(answer = (response) => response.end(), tls = undefined) {
  const requests = [];
  async function handle(request, response) {
    const body = await text(request);
    const { method, url, headers, socket } = request;
    requests.push({ method, url, headers, body, json: body && JSON.parse(body), port: socket.remotePort });
    answer(response, requests.length);
  }
  const server = tls ? https.createServer(tls, handle) : http.createServer(handle);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address();
  return { url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`, port, requests, server };
}
