import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

type Fault = 'lose the message' | 'lose the answer' | 'go silent';

/** Stands between a server and its database, where a test can break the line. It ends with the test. */
export async function relayTo(databaseUrl: string) {
  const url = new URL(databaseUrl);
  const target = { host: url.hostname, port: Number(url.port) };
  const sockets = new Set<Socket>();
  let trap: { text: string; fault: Fault; sprung: () => void } | undefined;
  let isRefusing = false;

  const listener = createServer({ noDelay: true }, (server) => {
    if (isRefusing) return server.destroy();
    const database = connect({ ...target, noDelay: true });
    for (const [socket, other] of [
      [server, database],
      [database, server],
    ]) {
      sockets.add(socket);
      socket.on('error', () => {}).on('close', () => other.destroy());
    }
    database.pipe(server);
    server.on('data', (chunk) => {
      if (!trap || !chunk.includes(trap.text)) return database.write(chunk);
      const { fault, sprung } = trap;
      trap = undefined;
      if (fault === 'lose the answer') {
        database.unpipe(server).write(chunk);
        database.once('data', () => server.destroy()).resume();
        server.once('close', sprung);
        return;
      }
      if (fault === 'lose the message') server.destroy();
      else server.removeAllListeners('data').resume();
      sprung();
    });
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  url.port = String((listener.address() as AddressInfo).port);

  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    cut();
    listener.close();
  });

  return {
    url: url.href,
    cut,
    /** Resolves once the server has sent this text, and the fault has struck. */
    trap: (text: string, fault: Fault) => new Promise<void>((sprung) => (trap = { text, fault, sprung })),
    refuse(isOn: boolean) {
      isRefusing = isOn;
    },
  };
}
