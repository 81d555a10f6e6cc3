// A sender that costs little, so that on two cores the figures are the server's and not the client's.
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';

export interface Target {
  port: number;
  token: string;
}

export interface Answer {
  status: number;
  ms: number;
  /** By `performance.now()`. */
  at: number;
}

function requestFor({ token }: Target, body: string): Buffer {
  const head = [
    'POST /webhook/alertmanager HTTP/1.1',
    'Host: 127.0.0.1',
    `Authorization: Bearer ${token}`,
    'Content-Type: application/json',
    `Content-Length: ${Buffer.byteLength(body)}`,
  ];
  return Buffer.from(`${head.join('\r\n')}\r\n\r\n${body}`);
}

function isWhole(response: string): boolean {
  const headEnd = response.indexOf('\r\n\r\n');
  return headEnd >= 0 && response.length >= headEnd + 4 + Number(/content-length: (\d+)/i.exec(response)?.[1]);
}

/** Sends each body once, over kept-alive connections that each wait for an answer before sending the next. */
export async function sendAll(target: Target, bodies: readonly string[], connections: number): Promise<Answer[]> {
  const requests = bodies.map((body) => requestFor(target, body));
  const answers: Answer[] = [];
  const sockets = Array.from({ length: connections }, () => connect({ port: target.port, host: '127.0.0.1' }));
  await Promise.all(sockets.map((socket) => once(socket.setNoDelay(), 'connect')));
  let next = 0;

  function drive(socket: Socket, done: () => void): void {
    let [index, start, response] = [0, 0, ''];
    function send(): void {
      [index, start, response] = [next++, performance.now(), ''];
      const request = requests[index];
      if (request) socket.write(request);
      else done();
    }
    socket.on('data', (chunk) => {
      response += chunk.toString('latin1');
      if (!isWhole(response)) return;
      const at = performance.now();
      answers[index] = { status: Number(response.slice(9, 12)), ms: at - start, at };
      send();
    });
    send();
  }

  try {
    const driven = sockets.map(
      (socket) =>
        new Promise<void>((resolve, reject) => {
          socket.on('error', reject).on('close', () => reject(new Error('The server closed a connection.')));
          drive(socket, resolve);
        }),
    );
    await Promise.all(driven);
    return answers;
  } finally {
    for (const socket of sockets) socket.destroy();
  }
}
