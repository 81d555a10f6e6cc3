import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

type Mode = 'pass' | 'refuse' | 'hang';

export interface Relay {
  /** The target's URL, with the relay's port. */
  url: string;
  /** `refuse` closes the port. `hang` takes connections and drops their bytes; those never work again. */
  set(mode: Mode): Promise<void>;
}

/** A TCP relay to a service on this machine, which can fail as a network does. */
export async function startRelay(target: string): Promise<Relay> {
  const url = new URL(target);
  const upstream = { host: url.hostname, port: Number(url.port) };
  const sockets = new Set<Socket>();
  let mode: Mode = 'pass';

  function track(socket: Socket): Socket {
    sockets.add(socket);
    return socket.on('error', () => {}).on('close', () => sockets.delete(socket));
  }

  const server = createServer((client) => {
    if (mode === 'hang') return void track(client).resume();
    const service = track(connect(upstream)).on('close', () => mode === 'hang' || client.destroy());
    track(client).on('close', () => service.destroy());
    client.pipe(service).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  url.port = String(port);

  return {
    url: url.origin,
    async set(next) {
      mode = next;
      for (const socket of sockets) {
        if (next === 'hang') socket.unpipe().resume();
        if (next === 'refuse') socket.destroy();
      }
      if (next === 'refuse') server.close();
      else if (!server.listening) await once(server.listen(port, '127.0.0.1'), 'listening');
    },
  };
}
