import { expect, test } from 'vitest';
import { addressesIn, formatAddress } from './addresses.ts';

test.for([
  ['dial tcp: lookup paymnts on 10.96.0.10:53: no such host', ['paymnts']],
  [
    'lookup db.shop.svc.cluster.local on 10.96.0.10:53: read udp 10.244.0.7:4410->10.96.0.10:53: i/o timeout',
    ['db.shop.svc.cluster.local'],
  ],
  [
    'Get "http://cart:8080/items": dial tcp 10.96.4.2:8080: connect: connection refused',
    ['cart:8080', '10.96.4.2:8080'],
  ],
  ["HTTPConnectionPool(host='stock', port=5000): Max retries exceeded with url: /v1", ['stock:5000']],
  ['connection to server at "pg" (10.96.1.9), port 5432 failed: Connection refused', ['pg:5432']],
  ['could not translate host name "pg-main" to address', ['pg-main']],
  ['java.net.UnknownHostException: kafka.streams', ['kafka.streams']],
  ['Error: getaddrinfo ENOTFOUND redis-cache', ['redis-cache']],
  ["wget: can't connect to remote host (10.96.7.7): Connection refused", ['10.96.7.7']],
  ["wget: bad address 'ledger:8080'", ['ledger:8080']],
  [
    'connect() failed (111: Connection refused) while connecting to upstream, client: 10.244.0.1, server: , request: "GET / HTTP/1.1", upstream: "http://10.96.3.3:81/", host: "web:80"',
    ['10.96.3.3:81'],
  ],
  ['postgres://app:[redacted-1]@db/orders', ['db:5432']],
  ['until nc -z -w 2 queue 5672; do sleep 1; done', ['queue:5672']],
  [
    '2026-03-01T10:15:30Z 10:15:30 main.go:142 File "/app/x.py", line 12 status:503 http://$HOST:80 http://${HOST}/x',
    [],
  ],
])('%s', ([text, expected]) => {
  expect(addressesIn(text).map(formatAddress)).toEqual(expected);
});
